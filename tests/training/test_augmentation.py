"""What the augmentations may change, and what the loss weighs."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from training import contrasts, intensity, lesions
from training.chance import Chance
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
    mr = contrasts.imitate_mr(image, classes, like, chance)
    assert not mr[..., :4, :].any()
    assert 0.2 < (mr[:, 2, 25, 25] < mr[:, 2, 35, 25]).float().mean() < 0.8


@pytest.mark.parametrize(("balance", "weights"), [(0, (1, 1)), (1, (1 / 9, 1 / 2))])
def test_balance_weighs_a_small_lesion_against_a_large_one(balance, weights):
    classes = torch.zeros(2, 40, 40, dtype=torch.long)
    classes[0, :20], classes[1, :10, :10] = 1, 1
    only_the_large = 50.0 * F.one_hot(classes * torch.tensor([1, 0])[:, None, None])
    loss = segmentation_loss(only_the_large, classes, Training(dice_share=1, balance=balance))
    found, missed = 800 * weights[0], 100 * weights[1]
    assert loss / 2 == pytest.approx(1 - 2 * found / (2 * found + missed + 1), abs=1e-5)
