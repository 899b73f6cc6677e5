"""Random, augmented training planes, cut from cases that stay on the device that trains."""

import math
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from . import intensity
from .atria import extend_past_base
from .chance import Chance
from .dataset import Case
from .decoys import decoy_hu
from .painter import Painter
from .rdctrans import STRIDE
from .recipe import Recipe

POINTS_PER_STRUCTURE = 1000
WARP_KNOT_MM = 60
PINCHED_SHARE = 0.45
IGNORED = -1
NO_PINCH = (0.0, 0.0, 1.0, 0.0)

Affine = NDArray[np.float64]


@dataclass(frozen=True)
class Batch:
    images: Tensor
    classes: Tensor
    # Of each crop in the network's field, or None for whole fields.
    corners: list[tuple[int, int]] | None


@dataclass(frozen=True)
class Placement:
    case: int
    # From a sample's (row, column) in mm from its middle, and 1, to (slice, row, column) voxels.
    affine: Affine
    slices_per_mm: float
    slab: range
    corner: tuple[int, int]
    # The row, column and radius in mm of a part that is squeezed or swollen, and by how much.
    pinch: tuple[float, ...]


def structure_points(case: Case, count: int, rng: np.random.Generator) -> list[NDArray[np.int64]]:
    """Random voxels of each structure present. Slices that show little of it get more than
    their share, as mistakes gather at an organ's ends and in small lesions."""
    classes, points = case.classes.numpy(), []
    for index in np.flatnonzero(np.bincount(classes.ravel())[1 : count + 1]) + 1:
        voxels = np.argwhere(classes == index)
        weights = np.bincount(voxels[:, 0])[voxels[:, 0]] ** -0.6
        points.append(rng.choice(voxels, POINTS_PER_STRUCTURE, p=weights / weights.sum()))
    return points


def empty_slices(case: Case) -> list[int]:
    return np.flatnonzero(~case.classes.numpy().any((1, 2))).tolist()


class Sampler:
    """A batch depends only on the seed and the step, so a resumed run sees the same data."""

    def __init__(self, cases: list[Case], recipe: Recipe, seed: int, device: torch.device) -> None:
        if recipe.augmentation.atria:
            cases = cases + [extend_past_base(case, i) for i, case in enumerate(2 * cases)]
        self.cases, self.seed, self.device = cases, seed, device
        self.settings, self.limits = recipe.preprocessing, recipe.augmentation
        self.field = recipe.config.size
        rng = np.random.default_rng(seed)
        self.points = [structure_points(case, len(recipe.structures), rng) for case in cases]
        self.empty = [empty_slices(case) for case in cases]
        self.volumes = [(case.image.to(device), case.classes.to(device)) for case in cases]
        self.depths_mm = torch.tensor(self.settings.neighbours_mm, device=device).float()
        self.n_structures = len(recipe.structures)
        self.painter = Painter(recipe, self.depths_mm)

    def turn(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """From millimetres in a sample to millimetres in its scan's slices."""
        angle = rng.uniform(-1, 1) * self.limits.rotation
        scale, aspect = np.exp(rng.uniform(-1, 1, 2) * [1, 0.4] * self.limits.scale)
        mirror = rng.choice([-1, 1]) if self.limits.mirror else 1
        cos, sin = math.cos(angle), math.sin(angle)
        stretch = np.array([scale * aspect, mirror * scale / aspect])
        return np.asarray(stretch * [[cos, sin], [-sin, cos]])

    def field_centre(
        self, rng: np.random.Generator, index: int, point: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """Where the engine would put the field: on the body, or on what a search has found."""
        if not self.settings.search or not self.points[index]:
            return np.array(self.cases[index].centre)
        if rng.random() < 0.15:
            return point[1:] + rng.uniform(-110, 110, 2) / self.cases[index].spacing[1:]
        points = np.concatenate(self.points[index])[:, 1:]
        return np.asarray((points.min(0) + points.max(0)) / 2)

    def pinch(
        self, rng: np.random.Generator, case: Case, point: NDArray[np.int64], affine: Affine
    ) -> tuple[float, ...]:
        """Of the structure at a point: a ventricle that empties, or a gallbladder that fills."""
        plane = case.classes[int(point[0])].numpy()
        index = plane[point[1], point[2]]
        if not index or rng.random() > PINCHED_SHARE:
            return NO_PINCH
        part = (np.argwhere(plane == index) - affine[1:, 2]) @ np.linalg.inv(affine[1:, :2]).T
        radius = np.clip(np.sqrt(part.var(0).sum()) * rng.uniform(0.7, 1.4), 7, 25)
        return (*part.mean(0), radius, math.expm1(rng.uniform(-0.8, 1) * self.limits.pinch))

    def place(self, rng: np.random.Generator, size: int) -> Placement:
        index = int(rng.integers(len(self.cases)))
        case, points, pixel_mm = self.cases[index], self.points[index], self.settings.spacing_mm
        spacing, shape = np.array(case.spacing), np.array(case.image.shape)
        if self.limits.atria and self.empty[index] and rng.random() < self.limits.atria:
            point = np.array([rng.choice(self.empty[index]), *case.centre], np.int64)
        elif points and rng.random() < 0.7:
            point = points[rng.integers(len(points))][rng.integers(POINTS_PER_STRUCTURE)]
        else:
            point = (shape * rng.uniform([0, 0.15, 0.15], [1, 0.85, 0.85])).astype(np.int64)

        to_voxels = self.turn(rng) / spacing[1:, None]
        centre = self.field_centre(rng, index, point)
        centre = centre + rng.uniform(-1, 1, 2) * self.limits.shift_mm / spacing[1:]
        in_field = np.linalg.solve(to_voxels, point[1:] - centre) / pixel_mm + self.field / 2
        corner = np.round((in_field - size * rng.uniform(0.25, 0.75, 2)) / STRIDE) * STRIDE
        corner = corner.clip(0, self.field - size)
        centre = centre + to_voxels @ (corner + (size - self.field) / 2) * pixel_mm

        # A tilted plane cuts organs in combinations that no slice of the data shows.
        tilt = rng.uniform(-1, 1, 2) * self.limits.tilt * (rng.random() < 0.4) / spacing[0]
        affine = np.column_stack([np.vstack([tilt, to_voxels]), [point[0], *centre]])
        slices_per_mm = math.exp(rng.uniform(-1, 1) * self.limits.scale) / spacing[0]
        reach = max(map(abs, self.settings.neighbours_mm)) * slices_per_mm
        below = above = math.ceil(reach + np.abs(tilt).sum() * size * pixel_mm / 2)
        if not tilt.any():
            # Scans end anywhere, and some are a few slices long.
            below, above = (
                int(rng.integers(n + 1)) if rng.random() < 0.06 else n for n in [below] * 2
            )
        slab = range(max(point[0] - below, 0), min(point[0] + above + 1, shape[0]))
        if self.limits.mirror and rng.random() < 0.5:
            slices_per_mm = -slices_per_mm
        pinch = self.pinch(rng, case, point, affine)
        return Placement(
            index, affine, slices_per_mm, slab, (int(corner[0]), int(corner[1])), pinch
        )

    def grids(self, places: list[Placement], chance: Chance, size: int) -> Tensor:
        """For grid_sample: (sample, channel, row, column, xyz), from -1 to 1 across each slab."""
        rows = []
        for place in places:
            lengths = np.array([len(place.slab), *self.cases[place.case].image.shape[1:]])
            affine = np.column_stack([place.affine, [place.slices_per_mm, 0, 0]])
            affine[:, 2] += [0.5 - place.slab.start, 0.5, 0.5] - lengths / 2
            rows.append(np.column_stack([affine * 2 / lengths[:, None], 1 - 1 / lengths]))
        table = torch.from_numpy(np.stack(rows)).float().to(self.device)[..., None, None]

        pixel_mm = self.settings.spacing_mm
        line = (torch.arange(size, device=self.device) - (size - 1) / 2) * pixel_mm
        warp = (
            chance.smooth(2, round(size * pixel_mm / WARP_KNOT_MM) + 1, size) * self.limits.warp_mm
        )
        row, column = line[:, None] + warp[:, :1], line + warp[:, 1:]
        pinches = torch.tensor([place.pinch for place in places], device=self.device).float()
        middle_row, middle_column, radius, amount = pinches[..., None, None].chunk(4, 1)
        down, across = row - middle_row, column - middle_column
        pull = amount * (-(down**2 + across**2) / (2 * radius**2)).clamp(min=-30).exp()
        row, column = row + down * pull, column + across * pull
        z, y, x = (table[:, :, 0] * row + table[:, :, 1] * column + table[:, :, 2]).chunk(3, 1)
        last = table[:, :1, 4]
        z = (z + table[:, :1, 3] * self.depths_mm[:, None, None]).clamp(-last, last)
        return torch.stack([x.expand_as(z), y.expand_as(z), z], -1)

    def cut(self, place: Placement, grid: Tensor, which: int, mode: str) -> Tensor:
        slab = self.volumes[place.case][which][place.slab.start : place.slab.stop].float()
        return F.grid_sample(slab[None, None], grid[None], mode, align_corners=False)[0, 0]

    def decoys(self, rng: np.random.Generator, places: list[Placement], size: int) -> Tensor:
        chance = Chance(int(rng.integers(2**62)), len(places), self.device)
        corners = torch.tensor([place.corner for place in places], device=self.device)
        pixels = corners[..., None] + torch.arange(size, device=self.device) - self.field / 2
        y, x = (pixels * self.settings.spacing_mm)[:, :, None].unbind(1)
        hu = decoy_hu(chance, y[..., None], x[..., None, :], self.depths_mm[:, None, None])
        low, high = self.settings.window
        return ((hu - low) / (high - low)).clamp(0, 1)

    def batch(self, step: int, count: int, size: int) -> Batch:
        rng = np.random.default_rng([self.seed, step])
        chance = Chance(int(rng.integers(2**62)), count, self.device)
        places = [self.place(rng, size) for _ in range(count)]
        grids = self.grids(places, chance, size)
        middle = len(self.depths_mm) // 2
        labelled = grids if self.painter.needs_labels else grids[:, middle : middle + 1]
        images = torch.stack([self.cut(p, grids[i], 0, "bilinear") for i, p in enumerate(places)])
        stack = torch.stack([self.cut(p, labelled[i], 1, "nearest") for i, p in enumerate(places)])
        ignored = stack[:, stack.shape[1] // 2] > self.n_structures
        images, stack = images / 255, stack * (stack <= self.n_structures)
        images, stack = self.painter.paint(rng, images, stack.long())
        classes = stack[:, stack.shape[1] // 2].masked_fill(ignored, IGNORED)
        if replaced := int(rng.binomial(count, self.limits.decoys)):
            images[:replaced] = self.decoys(rng, places[:replaced], size)
            classes[:replaced] = 0
        if self.limits.intensity:
            images = intensity.vary(images, chance, self.settings)
        if self.limits.intensity and self.settings.modality == "CT":
            # Programs that resample a scan fill what lies outside it with 0 HU.
            outside = (grids[:, :1, ..., 0].abs() > 1) | (grids[:, :1, ..., 1].abs() > 1)
            water = min(max(self.settings.grey(0), 0), 1)
            images = images.masked_fill(outside & chance.happens(0.08), water)
        corners = [place.corner for place in places] if size < self.field else None
        return Batch(images.permute(0, 2, 3, 1).contiguous(), classes, corners)
