"""Makes windowed planes look as if other scanners and protocols had taken them."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .chance import Chance
from .prepare import Preprocessing

MUSCLE_HU = 45


def blur(image: Tensor, down: Tensor | float, across: Tensor | float) -> Tensor:
    """An amount of 1 is the mean of three pixels, and a negative one sharpens."""
    padded = F.pad(image, (1, 1, 1, 1), mode="replicate")
    rows = padded[..., 1:-1, :]
    rows = rows + (padded[..., :-2, :] + padded[..., 2:, :] - 2 * rows) * (down / 3)
    image = rows[..., 1:-1]
    return image + (rows[..., :-2] + rows[..., 2:] - 2 * image) * (across / 3)


def vary_ct(image: Tensor, chance: Chance, settings: Preprocessing) -> Tensor:
    image = image ** chance.between(0.78, 1.28) * chance.uniform(0.85, 1.15)
    # Contrast agent changes what is brighter than muscle and leaves the rest.
    enhanced = (image - settings.grey(MUSCLE_HU)).clamp(min=0)
    return image + enhanced * (chance.uniform(-0.5, 0.65) * chance.happens(0.4))


def add_mr_artefacts(image: Tensor, chance: Chance) -> Tensor:
    """A balanced sequence's dark bands where the field is uneven, a ghost, and Rician noise.
    Far from uncorrected surface coils the signal is also weak, and the noise is not."""
    channels, size = image.shape[1], image.shape[-1]
    field = chance.smooth(1, 3, size) + 0.3 * chance.normal(channels, 1, 1) + chance.uniform(-1, 1)
    band = 1 / (1 + (field / chance.between(0.03, 0.15)) ** 2)
    image = image * (1 - band * (chance.uniform(0.3, 0.85) * chance.happens(0.15)))
    image = image + image.roll(size // 3, -1) * (chance.uniform(0, 0.25) * chance.happens(0.08))
    is_far = chance.happens(0.15)
    image = image * torch.where(is_far, chance.uniform(0.25, 0.8), 1)
    deviation = chance.uniform(0, 0.1) * (chance.happens(0.1) | is_far & chance.happens(0.6))
    real, imaginary = (chance.normal(channels, size, size) * deviation for _ in range(2))
    return torch.hypot(image + real, imaginary)


def vary_mr(image: Tensor, chance: Chance) -> Tensor:
    image = add_mr_artefacts(image, chance)
    coil = chance.smooth(1, 3, image.shape[-1]) * (chance.uniform(0, 0.3) * chance.happens(0.5))
    image = image ** chance.between(0.65, 1.5) * (coil.exp() * chance.between(0.7, 1.35))
    # Sequences differ in how they spread tissues over the grey scale.
    wave = torch.sin(image * chance.uniform(4, 12) + chance.uniform(0, 2 * torch.pi))
    return image + wave * image.clamp(max=0.25) * (chance.uniform(0, 0.25) * chance.happens(0.4))


def vary_tissues(image: Tensor, classes: Tensor, count: int, chance: Chance, most: float) -> Tensor:
    """Changes some of the `count` structures apart from the rest, as fat in a pancreas or sludge in
    a gallbladder does. `classes` has the image's shape."""
    draws = chance.normal(3, count + 1)
    amounts = draws[:, :2].clamp(-2, 2) * (most / 2) * (draws[:, 2:] > 0.3)
    amounts[..., 0] = 0
    shift, mottle = (amounts[:, i].gather(1, classes.flatten(1)).view_as(image) for i in (0, 1))
    grain = chance.smooth(image.shape[1], image.shape[-1] // 2, image.shape[-1])
    return (image + blur(shift + mottle * grain, 1.0, 1.0)).clamp(0, 1)


def thicken(image: Tensor, chance: Chance, depths_mm: Tensor, share: float) -> Tensor:
    """As if the outermost neighbours were the next slices, which leaves the engine to interpolate
    the others. A thick slice also takes in some of what lies beside it."""
    middle, depths = len(depths_mm) // 2, depths_mm[:, None, None]
    beside = image[:, middle - 1 : middle + 2 : 2].mean(1, keepdim=True)
    centre = image[:, middle, None].lerp(beside, chance.uniform(0, 0.5))
    ends = torch.where(depths < 0, image[:, :1], image[:, -1:])
    thick = centre.lerp(ends, depths / torch.where(depths < 0, depths[0], depths[-1]))
    return torch.where(chance.happens(share), thick, image)


def vary(image: Tensor, chance: Chance, settings: Preprocessing) -> Tensor:
    is_ct = settings.modality == "CT"
    image = vary_ct(image, chance, settings) if is_ct else vary_mr(image, chance)
    amount = chance.uniform(-0.7, 1.0) * chance.happens(0.35)
    # A scan taken in another plane is blurred along one axis only.
    image = blur(image, torch.where(chance.happens(0.05), 1.0, amount), amount)
    noise = chance.normal(*image.shape[1:]) * (chance.uniform(0, 0.05) * chance.happens(0.3))
    return (image + noise * (image > 0)).clamp(0, 1)
