"""Gives CT planes random contrasts, so that a network learns the organs' shapes and places rather
than their brightness, and finds them in MR."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .chance import Chance
from .intensity import blur

# As a share of the window. Fat is a little brighter, and air is clipped to 0.
AIR = 0.012
# Half way from fat to muscle.
FAT = 0.24
CURVE_KNOTS = 9
SHIFTED_SHARE = 0.65


def to_unit_range(image: Tensor) -> Tensor:
    low, high = image.amin((1, 2, 3), keepdim=True), image.amax((1, 2, 3), keepdim=True)
    return (image - low) / (high - low + 1e-6)


def random_filter(image: Tensor, chance: Chance) -> Tensor:
    """Passes each sample's planes through a small network of its own, with random weights."""
    samples = len(image)
    planes = image.transpose(0, 1) * 2 - 1
    for inputs, outputs, side in ((1, 2, 3), (2, 2, 1), (2, 2, 1), (2, 1, 1)):
        weights = chance.normal(outputs, inputs, side, side)
        middle = F.pad(weights.new_ones(1, 1), [side // 2] * 4)
        weights = weights * torch.where(chance.happens(0.5)[..., None], middle, 1)
        biases = chance.normal(outputs).flatten()
        planes = F.conv2d(planes, weights.flatten(0, 1), biases, padding="same", groups=samples)
        planes = F.leaky_relu(planes) if outputs > 1 else planes
    return to_unit_range(planes.transpose(0, 1)).lerp(image, chance.uniform(0, 1))


def random_curve(image: Tensor, chance: Chance) -> Tensor:
    """Gives fat, muscle, enhanced tissue and bone unrelated grey levels."""
    levels = (0.4 + 0.22 * chance.normal(CURVE_KNOTS + 1)).abs()
    # Fat is either suppressed or among the brightest tissues.
    fat = torch.where(chance.happens(0.55), chance.uniform(0.03, 0.25), chance.uniform(0.5, 1))
    levels[:, :2] = fat.flatten(1)
    position = blur(image, 0.7, 0.7).clamp(0, 1).flatten(1) * (CURVE_KNOTS - 1)
    below = levels.gather(1, position.long())
    return below.lerp(levels.gather(1, position.long() + 1), position.frac()).view_as(image)


def organ_means(image: Tensor, classes: Tensor, count: int) -> Tensor:
    flat, zeros = classes.flatten(1), image.new_zeros(len(image), count)
    areas = zeros.scatter_add(1, flat, torch.ones_like(image).flatten(1))
    return zeros.scatter_add(1, flat, image.flatten(1)) / areas.clamp(min=1)


def by_class(values: Tensor, classes: Tensor) -> Tensor:
    return values.gather(1, classes.flatten(1)).view_as(classes)


def vary_organs(image: Tensor, classes: Tensor, like: Tensor, chance: Chance) -> Tensor:
    """Gives most structures a level and a strength of texture of their own. `like` holds, for
    each class, the one whose change it shares."""
    means = organ_means(image, classes, len(like))
    draws = chance.normal(3, len(like))[..., like]
    changed = (torch.special.ndtr(draws[:, 0]) < SHIFTED_SHARE) & (like > 0)
    levels = torch.where(changed, (means + 0.24 * draws[:, 1]).abs().clamp(0.06, 1.1), means)
    gains = torch.where(changed, 0.7 + 0.6 * draws[:, 2], 1)
    offsets, gains = (by_class(v, classes) for v in (levels - gains * means, gains))
    return (image + blur(image * (gains - 1) + offsets, 0.8, 0.8)).clamp(min=0)


def fat_edges(image: Tensor) -> Tensor:
    """From 0 to 1 where fat meets other tissue. In opposed phase, their signals cancel there."""
    fat = blur(((FAT - image) * 12 + 0.5).clamp(0, 1), 1.0, 1.0)
    return 4 * fat * (1 - fat)


def lower_resolution(image: Tensor, chance: Chance) -> Tensor:
    """MR's pixels are often twice the size of CT's."""
    amount = chance.uniform(0.3, 1) * chance.happens(0.4)
    return blur(blur(image, amount, amount), amount, amount)


def random_contrast(image: Tensor, classes: Tensor, like: Tensor, chance: Chance) -> Tensor:
    opposed = chance.uniform(0.4, 0.95) * chance.happens(0.25)
    mixture = (3 * chance.smooth(1, 5, image.shape[-1]) + chance.uniform(-4, 4)).sigmoid()
    filtered = random_filter(image, chance).lerp(random_filter(image, chance), mixture)
    mixed = filtered.lerp(random_curve(image, chance), chance.uniform(0.6, 1) * chance.happens(0.4))
    return vary_organs(mixed, classes, like, chance) * (1 - fat_edges(image) * opposed)


def t2_contrast(
    image: Tensor, classes: Tensor, like: Tensor, ranges: Tensor, chance: Chance
) -> Tensor:
    """Muscle is dark and fluid bright. `ranges` has a row for each class, as in a recipe's `t2`."""
    size, smooth = image.shape[-1], blur(image, 1.0, 1.0)
    fields = chance.smooth(3, 9, size)
    is_fat = ((FAT - smooth) * 9 + 0.5).clamp(0, 1)
    # Suppression fails here and there.
    suppressed = chance.uniform(0.05, 0.3) * (1 + 2 * (fields[:, :1] - 1).clamp(min=0))
    fat = torch.where(chance.happens(0.75), suppressed, chance.uniform(0.5, 1))
    muscle = chance.uniform(0.1, 0.3)
    # The bowel, vessels and marrow are brighter than muscle in CT, and can be anything here.
    is_other = ((smooth - 0.48) * 12).clamp(0, 1)
    other = (chance.uniform(0.2, 0.75) + 0.3 * fields[:, 1:2]).clamp(0.05, 1.1)
    other = other * (1 - ((smooth - 0.8) * 4).clamp(0, 0.8))
    clear_of_fat = (1 - 5 * blur(blur(is_fat, 1.0, 1.0), 1.0, 1.0)).clamp(min=0)
    is_fluid = ((0.38 - smooth) * 20).clamp(0, 1) * clear_of_fat * (fields[:, 2:] + 0.7).clamp(0, 1)
    rest = muscle.lerp(other, is_other).lerp(chance.uniform(0.7, 1.2), is_fluid).lerp(fat, is_fat)
    rest = rest + (image - smooth) * chance.uniform(-0.5, 0.5)

    draws = torch.special.ndtr(chance.normal(2, len(like)))[..., like]
    levels, gains = (ranges[:, 2 * i].lerp(ranges[:, 2 * i + 1], draws[:, i]) for i in (0, 1))
    texture = (smooth - by_class(organ_means(image, classes, len(like)), classes)).clamp(-0.2, 0.3)
    organs = by_class(levels, classes) + by_class(gains, classes) * texture
    return blur(torch.where(classes > 0, organs, rest), 0.7, 0.7).clamp(min=0)


def imitate_mr(image: Tensor, contrast: Tensor, chance: Chance) -> Tensor:
    """From a CT and its new contrast. The result is scaled to its 99.5th percentile, as MR is."""
    body = (blur(image, 1.0, 1.0) / AIR).clamp(max=1) ** 2
    image = lower_resolution(contrast * body, chance)
    image = image * (chance.smooth(1, 4, image.shape[-1]) * chance.uniform(0, 0.25)).exp()
    bright = image[:, :, ::4, ::4].flatten(1).quantile(0.995, 1).clamp(min=0.05)
    return (image / bright[:, None, None, None]).clamp(0, 1) ** chance.between(0.8, 1.35)
