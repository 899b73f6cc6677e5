"""Synthetic heads and limbs in CT. Scans of the trunk never show a network that a large, even mass
of soft tissue can be a brain or a thigh rather than a liver."""

import torch
from torch import Tensor

from .chance import Chance


def paint(image: Tensor, depth_mm: Tensor, value: Tensor | float) -> Tensor:
    """Gives `value` to what lies at a positive depth, with an edge about a pixel wide."""
    return image + (value - image) * (depth_mm / 2 + 0.5).clamp(0, 1)


def decoy_hu(chance: Chance, y: Tensor, x: Tensor, z: Tensor) -> Tensor:
    """In Hounsfield units, at millimetres from the middle of the field."""

    def blobs(knot_pixels: int) -> Tensor:
        fields = chance.smooth(2, x.shape[-1] // knot_pixels + 2, x.shape[-1])
        return fields[:, :1] + fields[:, 1:] * (z / 20)

    head = chance.happens(0.65)
    radius = torch.where(head, chance.uniform(55, 100), chance.uniform(40, 100))
    y, x = y + chance.uniform(-25, 25), x + chance.uniform(-15, 15)
    x = torch.where(head, x * chance.uniform(1.05, 1.35), x.abs() - radius - chance.uniform(-5, 25))
    from_middle = torch.hypot(x, y)
    depth = radius - from_middle + z * chance.uniform(-0.6, 0.6) + blobs(32) * chance.uniform(0, 4)
    fat = torch.where(head, chance.uniform(3, 8), chance.uniform(4, 25))
    skull = (chance.uniform(3, 9) + blobs(16).abs() * chance.uniform(0, 5)) * head

    tissue = torch.where(head, chance.uniform(25, 48), chance.uniform(35, 70))
    tissue = tissue + blobs(6) * chance.uniform(1, 7) + chance.normal(1, *depth.shape[-2:]) * 3
    # Ventricles and sulci, or the fat between muscles.
    tissue = paint(tissue, 6 * (blobs(12) - chance.uniform(1, 3)), torch.where(head, 6, -90))
    creases = chance.uniform(-1.5, 1) - 8 * blobs(14).abs()
    tissue = paint(tissue, creases, torch.where(head, 10, -60))
    # The base of the skull and the face.
    face = (radius * chance.uniform(-2.5, 0.4) - y) * head - 10 * ~head
    bone_and_air = blobs(9)
    tissue = paint(tissue, face.minimum(6 * (bone_and_air - 0.6)), 700)
    tissue = paint(tissue, face.minimum(6 * (-bone_and_air - 1)), chance.uniform(-900, 0))
    tissue = paint(tissue, (chance.uniform(9, 28) - from_middle) - 100 * head, 600)

    image = paint(torch.full_like(depth, -1000), depth, chance.uniform(-110, 40))
    image = paint(image, depth - fat - 100 * ~head, 900)
    return paint(image, depth - fat - skull, tissue)
