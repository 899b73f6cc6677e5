"""Synthetic lesions, for data that shows too few real ones, and patches that only resemble them."""

import torch
from torch import Tensor

from .chance import Chance
from .intensity import blur

SHARE_OF_SAMPLES = 0.4
MOST_PER_SAMPLE = 3
RIMMED_SHARE = 0.3
SHADED_SHARE = 0.3
PATCH_MM = 45


def nearness(chance: Chance, organ: Tensor, depths_mm: Tensor, pixel_mm: float) -> Tensor:
    """Millimetres inside the nearest of a few lumpy ellipsoids centred in the organ."""
    samples, _, size, _ = organ.shape
    line = torch.arange(size, device=organ.device) * pixel_mm
    middle = organ[:, len(depths_mm) // 2].flatten(1)
    centres = torch.multinomial(middle + 1e-12, MOST_PER_SAMPLE, True, generator=chance.generator)
    lumps = chance.smooth(2, size // 10, size)
    lumps = lumps[:, :1] + lumps[:, 1:] * (depths_mm / 10)
    inside = torch.full_like(organ, -100)
    for index, centre in enumerate(centres.T.reshape(-1, samples, 1, 1, 1)):
        radius = chance.between(3.5, 20 if index else 45)
        y, x = line[:, None] - centre // size * pixel_mm, line - centre % size * pixel_mm
        x = (x + y * chance.uniform(-0.3, 0.3)) * chance.between(0.8, 1.25)
        z = depths_mm - radius * chance.uniform(-0.9, 0.9)
        depth = radius - (x * x + y * y + z * z).sqrt() + lumps * (radius * 0.09)
        inside = inside.maximum(depth - 100 * chance.happens(0.5 if index else 0))
    return inside


def add_lesions(
    image: Tensor, organ: Tensor, chance: Chance, depths_mm: Tensor, pixel_mm: float
) -> tuple[Tensor, Tensor]:
    """Darkens parts of the organ, which is 1 or 0 in each channel, as most tumors in CT do.

    Returns the image and where the lesions are in its middle channel.
    """
    size, middle = image.shape[-1], len(depths_mm) // 2
    area = organ.sum((1, 2, 3), keepdim=True)
    level = (image * organ).sum((1, 2, 3), keepdim=True) / area.clamp(min=1)
    organ = organ * (chance.happens(SHARE_OF_SAMPLES) & (area > 300 * len(depths_mm)))
    inside = nearness(chance, organ, depths_mm[:, None, None], pixel_mm)

    # The scan's own noise stays, and its vessels go.
    grain = (image - blur(image, 1.0, 1.0)).clamp(-0.08, 0.08)
    mottle = chance.smooth(1, size // 4, size) * chance.uniform(0, 0.05)
    lumps = chance.smooth(1, size // 8, size)
    core = (inside / 8).clamp(0, 1) * chance.uniform(-0.25, 0.5)
    lesion = level * (1 - chance.between(0.13, 0.6) * (1 + core)) + mottle + grain * 1.3
    # An enhancing rim belongs to its tumor, and some small tumors are bright throughout.
    rim = ((chance.between(1.5, 9) + lumps - inside) / 1.2).sigmoid() * chance.happens(RIMMED_SHARE)
    enhancement = torch.where(
        chance.happens(0.6), chance.uniform(1.1, 1.35), chance.uniform(0.8, 0.92)
    )
    lesion = lesion.lerp(level * enhancement + mottle * 1.5 + grain * 1.3, rim)
    cover = ((inside - 0.4) / chance.uniform(0.5, 1.5)).sigmoid() * blur(organ, 1.0, 1.0)
    return image.lerp(lesion.clamp(0, 1), cover), (inside * organ)[:, middle] > 0


def add_patches(
    image: Tensor, organ: Tensor, chance: Chance, depths_mm: Tensor, pixel_mm: float
) -> Tensor:
    """Shades some or all of the organ, as fat and uneven perfusion do. Unlike a tumor, a patch has
    no shape of its own and keeps its vessels."""
    size = image.shape[-1]
    fields = chance.smooth(2, round(size * pixel_mm / PATCH_MM) + 1, size)
    field = fields[:, :1] + fields[:, 1:] * (depths_mm[:, None, None] / PATCH_MM)
    patch = ((field - chance.uniform(-1.5, 1.2)) / chance.uniform(0.1, 0.5)).sigmoid()
    change = chance.uniform(-0.24, 0.16) * chance.happens(SHADED_SHARE)
    return (image * (1 + change * patch * blur(organ, 1.0, 1.0))).clamp(max=1)
