"""The things that a user might click on: labelled structures, and invented ones."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK
import torch
import torch.nn.functional as F
from torch import Tensor

from ..dataset import labelled_files
from ..scan import load_scan

LEAST_ML = 0.06
INVENTED_SIZE = 32


@dataclass(frozen=True)
class Volume:
    """Voxels in a box, whose corner and sides are in millimetres."""

    voxels: Tensor
    corner: Tensor
    sides: Tensor

    def normalised(self, places: Tensor) -> Tensor:
        """From -1 to 1 within the box, in the order of the axes that grid_sample() takes."""
        return torch.addcmul(-1 - 2 * self.corner / self.sides, places, 2 / self.sides).flip(-1)

    def sample(self, grid: Tensor, padding: str = "zeros") -> Tensor:
        voxels = self.voxels[None, None].float()
        return F.grid_sample(voxels, grid[None], padding_mode=padding, align_corners=False)[0, 0]

    def at(self, places: Tensor) -> Tensor:
        return self.sample(self.normalised(places))


@dataclass(frozen=True)
class Kind:
    """A recipe's entry: labels of one data set that together make a structure."""

    data: str
    labels: list[int]
    share: float
    # Whether each connected component is a structure of its own, as lesions are.
    components: bool = False
    # The share of its samples in which an invented structure lies in or beside it.
    invented: float = 0.0


@dataclass(frozen=True)
class Target:
    scan: Volume
    is_ct: bool
    shape: Volume
    cubic_mm: float


def crop(mask: Tensor, spacing: Tensor) -> Volume:
    spans = [
        mask.amax([a for a in range(3) if a != axis]).nonzero()[[0, -1], 0] for axis in range(3)
    ]
    low, high = torch.stack(spans).T + torch.tensor([[0], [1]])
    voxels = mask[tuple(map(slice, low.tolist(), high.tolist()))]
    return Volume(voxels.float(), low * spacing, (high - low) * spacing)


def split(shape: Volume, spacing: Tensor) -> list[Volume]:
    image = SimpleITK.GetImageFromArray(shape.voxels.byte().numpy())
    numbers = SimpleITK.GetArrayFromImage(SimpleITK.ConnectedComponent(image, True))
    parts = (crop(torch.from_numpy(numbers == n), spacing) for n in range(1, numbers.max() + 1))
    return [Volume(part.voxels, part.corner + shape.corner, part.sides) for part in parts]


def load_targets(folder: Path, kinds: list[Kind]) -> list[list[list[Target]]]:
    """For each kind, the targets of each training scan that has any."""
    targets: list[list[list[Target]]] = [[] for _ in kinds]
    for name in sorted({kind.data for kind in kinds}):
        for image, truth in labelled_files(folder / name, "Tr"):
            loaded, labels = load_scan(image), load_scan(truth).voxels.byte()
            spacing = torch.tensor(loaded.spacing)
            scan = Volume(loaded.voxels, torch.zeros(3), spacing * torch.tensor(labels.shape))
            is_ct = bool(scan.voxels.min() < -30)
            for kind, found in zip(kinds, targets, strict=True):
                if kind.data != name:
                    continue
                mask = torch.stack([labels == label for label in kind.labels]).amax(0)
                shapes = [crop(mask, spacing)] if mask.any() else []
                if shapes and kind.components:
                    shapes = split(shapes[0], spacing)
                each = (
                    Target(scan, is_ct, s, float(s.voxels.sum() * spacing.prod())) for s in shapes
                )
                if kept := [target for target in each if target.cubic_mm > 1000 * LEAST_ML]:
                    found.append(kept)
    return targets


def smooth_noise(rng: np.random.Generator, channels: int, knots: int, size: int) -> Tensor:
    coarse = torch.from_numpy(rng.standard_normal((1, channels, knots, knots, knots), np.float32))
    return F.interpolate(coarse, size, mode="trilinear", align_corners=True)[0]


def invent(rng: np.random.Generator, host: Target) -> Target:
    """A lobed blob, a bent tube or a plate, around a random point of the host."""
    line = torch.linspace(-1, 1, INVENTED_SIZE)
    places = torch.stack(torch.meshgrid(line, line, line, indexing="ij"))
    places = places + smooth_noise(rng, 3, 3, INVENTED_SIZE) * rng.uniform(0.03, 0.25)
    places = places + smooth_noise(rng, 3, 7, INVENTED_SIZE) * rng.uniform(0, 0.08)
    turn = torch.from_numpy(np.linalg.qr(rng.standard_normal((3, 3)))[0]).float()
    thinnest = [[0.5, 0.5, 0.5], [0.75, 0.15, 0.15], [0.6, 0.5, 0.15]][
        rng.choice(3, p=[0.7, 0.2, 0.1])
    ]
    radii = torch.tensor(thinnest) * torch.from_numpy(rng.uniform(1, 1.45, 3)).float()
    distance = (places.permute(1, 2, 3, 0) @ turn / radii).norm(dim=-1)
    voxels = ((1 - distance) * radii.min() * INVENTED_SIZE / 2 + 0.5).clamp(0, 1)

    side = math.exp(rng.uniform(math.log(5), math.log(70))) / float(radii.min())
    side = min(side, 0.7 * float(host.scan.sides.max()))
    tries = torch.from_numpy(rng.random((1, 1, 64, 3), np.float32)) * host.shape.sides
    centre = (tries + host.shape.corner)[0, 0, host.shape.at(tries + host.shape.corner).argmax()]
    shape = Volume(voxels, centre - side / 2, torch.full([3], side))
    return Target(host.scan, host.is_ct, shape, float(voxels.mean()) * side**3)
