"""From a cube of the scan and the prompts in it to the network's input: the twin of
engine/segment/prompt/oz-prompt-pass.c."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

SOFT_TISSUE_HU = (-125, 275)
# The window widens so as to reach this far beyond what is prompted, as for a lung or a bone.
MARGIN_HU = 100
NEAR_MM = 20
MARK_HEIGHT = 3


@dataclass(frozen=True)
class Cube:
    """Its places are in millimetres, in the order [slice][row][column]."""

    centre: Tensor
    side: float
    size: int

    @property
    def step(self) -> float:
        return self.side / self.size

    def lines(self) -> Tensor:
        """The places of the voxels' centres along each axis."""
        return self.centre[:, None] + (torch.arange(self.size) - (self.size - 1) / 2) * self.step

    def mark(self, points: Tensor) -> Tensor:
        """1 in the voxels that hold a point, falling to a half in those beside them."""
        index = ((points - self.centre) / self.step + self.size / 2).floor().long()
        index = index[((index >= 0) & (index < self.size)).all(1)]
        marks = torch.zeros([self.size] * 3)
        if len(index):
            marks[index.unbind(1)] = 1
            for _ in range(3):
                padded = F.pad(marks, (0, 0, 0, 0, 1, 1))
                marks = marks.maximum(padded[2:].maximum(padded[:-2]) / 2).permute(1, 2, 0)
        return marks


@dataclass(frozen=True)
class Prompts:
    """Points, a row each. `enclosed` fills the boxes and lassos."""

    inside: Tensor
    outside: Tensor
    enclosed: Tensor
    latest: Tensor


def network_input(
    cube: Cube, values: Tensor, in_scan: Tensor, is_ct: bool, prompts: Prompts, previous: Tensor
) -> Tensor:
    """(size, size, size, channels). `previous` holds the last answer's probabilities."""
    inside, outside, enclosed = map(cube.mark, (prompts.inside, prompts.outside, prompts.enclosed))
    weights = (inside + 0.1 * (enclosed + previous) + 1e-9) * in_scan
    total, count = weights.sum().clamp(min=1e-9), in_scan.sum().clamp(min=1)
    if is_ct:
        level = float((weights * values).sum() / total)
        low, high = SOFT_TISSUE_HU
        values = values.clamp(min(low, level - MARGIN_HU), max(high, level + MARGIN_HU))
    values = (values - (values * in_scan).sum() / count) * in_scan
    values = values / (values.square().sum() / count).sqrt().clamp(min=1e-20)
    apart = 3 * (values - (weights * values).sum() / total)
    likeness = in_scan / (1 + apart.square())
    z, y, x = ((cube.lines() - prompts.latest[:, None]) / NEAR_MM).square()
    near = 2 / (1 + z[:, None, None] + y[:, None] + x)
    marks = (MARK_HEIGHT * inside, MARK_HEIGHT * outside, 2 * enclosed)
    image = (values.clamp(-5, 5), apart * likeness.sqrt(), 2 * likeness)
    return torch.stack([*image, *marks, near, 2 * previous], -1)
