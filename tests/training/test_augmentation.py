"""What the augmentations may change, and what the loss weighs."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from training import atria, contrasts, intensity, lesions, organs
from training.chance import Chance
from training.dataset import Case
from training.prepare import Preprocessing
from training.recipe import Training
from training.train import segmentation_loss

DEPTHS = torch.tensor([-8.0, -3, 0, 3, 8])
SAMPLES = 40


@pytest.fixture
def chance():
    return Chance(0, SAMPLES, torch.device("cpu"))


def test_thick_slices_interpolate_the_inner_neighbours(chance):
    image = chance.normal(5, 1, 1)
    thick = intensity.thicken(image, chance, DEPTHS, 1.0)
    torch.testing.assert_close(thick[:, ::4], image[:, ::4])
    for profile in thick.flatten(1).numpy():
        assert profile == pytest.approx(np.interp(DEPTHS, DEPTHS[::2], profile[::2]), abs=1e-6)
    assert torch.equal(intensity.thicken(image, chance, DEPTHS, 0.0), image)


def test_weak_signal_is_rare_and_mostly_noisy():
    chance = Chance(0, 1000, torch.device("cpu"))
    images = intensity.add_mr_artefacts(torch.ones(1000, 1, 12, 12), chance).flatten(1)
    weak = images[images.quantile(0.75, 1) < 0.6]
    assert 0.05 < len(weak) / len(images) < 0.15
    assert 0.5 < (weak.std(1) > 0.01).float().mean() < 0.85


def test_patches_shade_the_organ_alone(chance):
    image = torch.full((SAMPLES, 5, 64, 64), 0.5)
    organ = F.pad(torch.ones(SAMPLES, 5, 32, 32), [16] * 4)
    change = lesions.add_patches(image, organ, chance, DEPTHS, 1.5) / image - 1
    assert -0.25 < change.min() < -0.1 and 0.05 < change.max() < 0.25
    assert not change[F.max_pool2d(organ, 3, 1, 1) == 0].any()


def test_random_contrasts_keep_air_dark_and_pairs_alike(chance):
    classes = torch.zeros(SAMPLES, 5, 64, 64, dtype=torch.long)
    classes[..., 20:30, 20:30], classes[..., 20:30, 36:46] = 1, 2
    image = F.pad(torch.full((SAMPLES, 5, 48, 48), 0.4), [8] * 4) + 0.3 * (classes > 0)
    like = torch.tensor([0, 1, 1])
    varied = contrasts.vary_organs(image, classes, like, chance)
    torch.testing.assert_close(varied[..., 25, 25], varied[..., 25, 41])
    mr = contrasts.imitate_mr(
        image, contrasts.random_contrast(image, classes, like, chance), chance
    )
    assert not mr[..., :4, :].any()
    assert 0.2 < (mr[:, 2, 25, 25] < mr[:, 2, 35, 25]).float().mean() < 0.8


CT = Preprocessing(1.4, 2.5, DEPTHS.tolist(), [-125, 275])


@pytest.fixture
def kidney():
    """Of 200 HU, in muscle, beside a bone."""
    classes = torch.zeros(SAMPLES, 5, 64, 64, dtype=torch.long)
    classes[..., 10:40, 10:40] = 1
    hu = 45.0 + 155 * classes
    hu[..., 50:60, 50:60] = 275
    return CT.grey(hu), classes


def test_t2_gives_an_organ_a_level_in_its_range(kidney, chance):
    ranges = torch.tensor([[0.0, 0, 0, 0], [0.6, 0.9, -1, 1]])
    t2 = contrasts.t2_contrast(*kidney, torch.tensor([0, 1]), ranges, chance)
    assert 0.58 < t2[..., 25, 25].min() < 0.7 and 0.8 < t2[..., 25, 25].max() < 0.92
    assert t2[..., 45, 5].max() < 0.31


def test_a_shrunken_organ_leaves_fat_around_its_label(kidney, chance):
    image, classes = organs.shrink(*kidney, 1, chance, CT)
    shares = classes.sum((1, 2, 3)) / kidney[1][0].sum()
    assert 0.1 < shares.min() < 0.35 and 0.55 < shares.max() < 0.85
    assert (classes <= kidney[1]).all()
    assert image[..., 10, 10].max() < CT.grey(-30) < image[..., 25, 25].min()


def test_a_removed_organ_leaves_neither_label_nor_brightness(kidney, chance):
    image, classes = organs.remove(*kidney, 1, chance, CT)
    assert not classes.any() and image[..., :45, :45].max() < CT.grey(60)


def test_bone_alone_stays_bright_without_contrast_agent(kidney, chance):
    image = organs.remove_contrast_agent(*kidney, chance, CT)
    assert CT.grey(25) < image[..., 25, 25].min() and image[..., 25, 25].max() < CT.grey(85)
    torch.testing.assert_close(image[..., 55, 55], kidney[0][..., 55, 55])


@pytest.mark.parametrize("order", [[], [0]])
def test_atria_go_beyond_the_wider_end_of_the_heart(order):
    away = torch.hypot(
        *torch.meshgrid(torch.arange(96.0) - 48, torch.arange(80.0) - 40, indexing="ij")
    )
    classes = torch.stack([2 * (away < r + 6) + (away < r) for r in (18, 16, 12, 6)]).byte()
    image = torch.tensor([20, 0, 60, 220], dtype=torch.uint8)[classes.long()]
    case = Case(image.flip(order), classes.flip(order), (10, 1.3, 1.3), (48, 40))
    longer = atria.extend_past_base(case, 0)
    assert torch.equal(longer.image[2:], image) and torch.equal(longer.classes[2:], classes)
    assert not longer.classes[:2].any()
    # Much of the thick wall has become blood.
    assert (longer.image[:2, classes[0] == 2] > 150).float().mean() > 0.25


@pytest.mark.parametrize(("balance", "weights"), [(0, (1, 1)), (1, (1 / 9, 1 / 2))])
def test_balance_weighs_a_small_lesion_against_a_large_one(balance, weights):
    classes = torch.zeros(2, 40, 40, dtype=torch.long)
    classes[0, :20], classes[1, :10, :10] = 1, 1
    only_the_large = 50.0 * F.one_hot(classes * torch.tensor([1, 0])[:, None, None])
    loss = segmentation_loss(only_the_large, classes, Training(dice_share=1, balance=balance))
    found, missed = 800 * weights[0], 100 * weights[1]
    assert loss / 2 == pytest.approx(1 - 2 * found / (2 * found + missed + 1), abs=1e-5)
