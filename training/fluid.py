"""A synthetic pericardial effusion, which is as bright as blood and is no ventricle."""

import torch.nn.functional as F
from torch import Tensor

from .chance import Chance
from .intensity import blur

WIDEST_MM = 20


def distance_mm(inside: Tensor, pixel_mm: float) -> Tensor:
    """Roughly how far each pixel is from what is inside, up to a little over WIDEST_MM."""
    reached = F.max_pool2d(inside, 2)
    steps = 1 - reached
    for _ in range(round(WIDEST_MM / pixel_mm / 2) + 1):
        reached = (blur(reached, 1.0, 1.0) * 3).clamp(max=1)
        steps = steps + (1 - reached)
    return F.interpolate(steps, inside.shape[2:], mode="bilinear") * (2 * pixel_mm)


def add_fluid(image: Tensor, heart: Tensor, chance: Chance, pixel_mm: float) -> Tensor:
    """Draws a bright band of changing width around the heart, beyond a thin dark wall."""
    size, away = image.shape[-1], distance_mm(heart.float(), pixel_mm)
    wall = chance.uniform(1.5, 4.5)
    width = (chance.uniform(1, 9) + 6 * chance.smooth(1, 4, size)).clamp(0, WIDEST_MM - 5)
    cover = (wall + width - away).clamp(0, 1) * (width / 3).clamp(max=1) * ~heart
    fluid = chance.uniform(0.5, 1.1) * (1 + 0.12 * chance.smooth(1, 6, size))
    band = image.clamp(max=0.3).lerp(fluid.clamp(0, 1), (away - wall).clamp(0, 1))
    return image.lerp(band, cover)
