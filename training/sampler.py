"""Random, augmented training planes."""

import math
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .prepare import Preprocessing, body_centre, normalise
from .scan import labelled_cases, load_scan


class Case:
    def __init__(self, image: Path, labels: Path, settings: Preprocessing) -> None:
        self.scan = normalise(load_scan(image), settings)
        self.labels = load_scan(labels).voxels.to(torch.uint8)
        if self.labels.shape != self.scan.voxels.shape:
            raise ValueError(f"{labels} is not on the grid of {image}")
        self.centre = body_centre(self.scan)
        areas = np.stack(
            [np.bincount(plane.ravel(), minlength=256) for plane in self.labels.numpy()]
        )
        # For each structure present, the share of it that lies in each slice.
        self.shares = [area / area.sum() for area in areas.T[1:] if area.any()]


class Sampler:
    """A batch depends only on the seed and the step, so a resumed run sees the same data."""

    def __init__(self, folder: Path, settings: Preprocessing, size: int, seed: int) -> None:
        self.cases = [Case(*pair, settings) for pair in labelled_cases(folder, "Tr")]
        if not self.cases:
            raise ValueError(f"{folder / 'labelsTr'} holds no NIfTI files")
        self.settings, self.size, self.seed = settings, size, seed
        line = (torch.arange(size) - (size - 1) / 2) * settings.spacing_mm
        self.y_mm, self.x_mm = torch.meshgrid(line, line, indexing="ij")

    def batch(self, step: int, count: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([self.seed, step])
        images, labels = zip(*(self.sample(rng) for _ in range(count)), strict=True)
        return torch.stack(images).permute(0, 2, 3, 1).contiguous(), torch.stack(labels)

    def smooth_field(self, rng: np.random.Generator, channels: int, knots: int) -> Tensor:
        coarse = torch.from_numpy(rng.standard_normal((1, channels, knots, knots), np.float32))
        return F.interpolate(coarse, self.size, mode="bicubic", align_corners=True)[0]

    def place(self, rng: np.random.Generator, case: Case) -> tuple[Tensor, Tensor, Tensor]:
        """Slice, row and column of every pixel of a random plane. CT is never mirrored."""
        if case.shares and rng.random() < 0.75:
            share = case.shares[rng.integers(len(case.shares))]
            middle = rng.choice(len(share), p=share)
        else:
            middle = int(rng.integers(len(case.labels)))
        angle = rng.uniform(-0.2, 0.2)
        scale = math.exp(rng.uniform(-0.17, 0.17))
        aspect = math.exp(rng.uniform(-0.07, 0.07))
        warp = 4.0 * self.smooth_field(rng, 2, 7)
        x = math.cos(angle) * self.x_mm - math.sin(angle) * self.y_mm
        y = math.sin(angle) * self.x_mm + math.cos(angle) * self.y_mm
        x = x * (scale * aspect) + warp[0] + rng.uniform(-20, 20)
        y = y * (scale / aspect) + warp[1] + rng.uniform(-20, 20)
        # A tilted plane cuts organs in combinations that no slice of the data shows.
        tilt = rng.uniform(-0.15, 0.15, 2) * (rng.random() < 0.4)
        z = x * float(tilt[0]) + y * float(tilt[1])
        dz, dy, dx = case.scan.spacing
        return z / dz + middle, y / dy + case.centre[0], x / dx + case.centre[1]

    def sample(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        case = self.cases[rng.integers(len(self.cases))]
        depth, height, width = case.labels.shape
        z, y, x = self.place(rng, case)

        reach = math.exp(rng.uniform(-0.2, 0.2)) / case.scan.spacing[0]
        offsets = torch.tensor(self.settings.neighbours_mm)[:, None, None] * reach
        planes = (z + offsets).clamp(0, depth - 1)
        axes = ((x, width), (y, height), (planes, depth))
        grid = torch.stack(
            [((2 * at + 1) / length - 1).expand_as(planes) for at, length in axes], -1
        )
        volume = case.scan.voxels.expand(len(planes), 1, -1, -1, -1)
        image = F.grid_sample(volume, grid[:, None], align_corners=False)[:, 0, 0]

        z, y, x = (at.round().long() for at in (z, y, x))
        inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        labels = case.labels[z.clamp(0, depth - 1), y.clamp(0, height - 1), x.clamp(0, width - 1)]
        image = self.degrade(rng, image)
        if rng.random() < 0.08:
            # Programs that resample a scan fill what lies outside it with 0 HU.
            low, high = self.settings.window
            image = torch.where(inside, image, min(max(-low / (high - low), 0), 1))
        return image, labels.long() * inside

    def degrade(self, rng: np.random.Generator, image: Tensor) -> Tensor:
        """Other contrast phases, reconstruction kernels and doses."""
        image = image ** math.exp(rng.uniform(-0.25, 0.25)) * rng.uniform(0.85, 1.15)
        if rng.random() < 0.3:
            # Contrast agent changes what is brighter than muscle and leaves the rest.
            image = image + (image - 0.42).clamp(min=0) * rng.uniform(-0.5, 0.4)
        if rng.random() < 0.3:
            image = image.lerp(F.avg_pool2d(image, 3, 1, 1), rng.uniform(-0.7, 1.0))
        if rng.random() < 0.3:
            noise = torch.from_numpy(rng.standard_normal(tuple(image.shape), np.float32))
            image = image + noise * rng.uniform(0, 0.04) * (image > 0)
        return image.clamp(0, 1)
