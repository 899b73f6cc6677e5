"""From a scan to the network's input: the twin of engine/segment/slices/oz-preprocess.c."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from .scan import Scan

BODY_THRESHOLD = 0.05
BODY_STRIDE = 4
PERCENTILE_SLICES = 32


@dataclass(frozen=True)
class Preprocessing:
    spacing_mm: float
    min_step_mm: float
    neighbours_mm: list[float]
    window: list[float]
    percentiles: bool = False
    modality: str | None = None
    acquired_planes: bool = False
    search: bool = False
    mirrors: bool = False

    def grey(self, hu: float) -> float:
        """Where a value lies in the window, from 0 to 1."""
        low, high = self.window
        return (hu - low) / (high - low)


def find_window(scan: Scan, settings: Preprocessing) -> list[float]:
    if not settings.percentiles:
        return settings.window
    step = math.ceil(len(scan.voxels) / PERCENTILE_SLICES)
    values = scan.voxels[::step, ::BODY_STRIDE, ::BODY_STRIDE]
    values = values[values.isfinite()].sort().values
    low, high = (float(values[int(p / 100 * (len(values) - 1))]) for p in settings.window)
    return [low, high if high > low else low + 1]


def normalise(scan: Scan, settings: Preprocessing) -> Scan:
    low, high = find_window(scan, settings)
    return replace(scan, voxels=((scan.voxels - low) / (high - low)).clamp(0, 1).nan_to_num(0))


def body_centre(scan: Scan) -> tuple[float, float]:
    """The row and column of the middle of a normalised scan's tissue."""
    rows = scan.voxels[:, ::BODY_STRIDE, ::BODY_STRIDE]
    body = (rows > BODY_THRESHOLD) & (rows != rows[..., :1]) & (rows != rows[..., -1:])
    if not body.any():
        return (scan.voxels.shape[1] - 1) / 2, (scan.voxels.shape[2] - 1) / 2
    _, row, column = (BODY_STRIDE * body.nonzero().double().mean(0)).tolist()
    return row, column


def tent_weights(positions: Tensor, length: int, radius: float) -> Tensor:
    """One row of weights over `length` voxels for each position, in voxels.

    A radius of 1 interpolates linearly and a wider one also removes aliasing. Taps outside the
    scan are left out; a position more than half a voxel outside it gets no weight at all.
    """
    weights = (1 - (torch.arange(length) - positions[:, None]).abs() / radius).clamp(min=0)
    weights *= ((positions >= -0.5) & (positions <= length - 0.5))[:, None]
    return (weights / weights.sum(1, keepdim=True).clamp(min=1e-12)).float()


class Planes:
    """The planes of a scan that the network sees: every slice, unless they are very thin."""

    def __init__(self, scan: Scan, settings: Preprocessing, size: int) -> None:
        scan = normalise(scan, settings)
        self.settings = settings
        self.slice_mm = scan.spacing[0]
        self.stride = max(1, math.floor(settings.min_step_mm / self.slice_mm + 0.01))
        self.count = math.ceil((len(scan.voxels) - 1) / self.stride) + 1
        self.centre = body_centre(scan)
        pixels = torch.arange(size, dtype=torch.float64) - (size - 1) / 2
        rows, columns = (
            tent_weights(centre + pixels * step, length, max(step, 1))
            for centre, length, step in zip(
                self.centre,
                scan.voxels.shape[1:],
                (settings.spacing_mm / spacing for spacing in scan.spacing[1:]),
                strict=True,
            )
        )
        self.slices = rows @ scan.voxels @ columns.T

    def input(self, plane: int) -> Tensor:
        """(size, size, neighbours). Neighbours past either end repeat the end."""
        offsets = torch.tensor(self.settings.neighbours_mm, dtype=torch.float64) / self.slice_mm
        positions = (plane * self.stride + offsets).clamp(0, len(self.slices) - 1)
        weights = tent_weights(positions, len(self.slices), self.stride)
        used = weights.any(0)
        return torch.einsum("cz,zyx->yxc", weights[:, used], self.slices[used])
