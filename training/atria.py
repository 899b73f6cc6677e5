"""Synthetic slices above the base of the heart. Four in five of ACDC's stacks end at the base, and
other hospitals' go on through the atria and great vessels, which look much like ventricles."""

from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from .chance import Chance
from .dataset import Case
from .fluid import distance_mm
from .intensity import blur

RIGHT_VENTRICLE, MYOCARDIUM, LEFT_VENTRICLE = 1, 2, 3
ADDED_MM = 25
# From the left ventricle towards the right one and across that, and the radius, all in units of the
# left ventricle's radius: the left atrium, aorta, right atrium, pulmonary trunk and a vein.
CHAMBERS = [(-0.2, 0, 0.8), (0.7, 0.35, 0.5), (1.2, -0.8, 0.8), (1.2, 1.3, 0.5), (0.1, -1.5, 0.35)]


def warp(planes: Tensor, chance: Chance, pixels: Tensor) -> Tensor:
    size = planes.shape[-1]
    line = torch.linspace(-1, 1, size)
    places = torch.stack(torch.meshgrid(line, line, indexing="xy"))
    grid = places + chance.smooth(2, size // 24, size) * pixels * 2 / size
    return F.grid_sample(planes, grid.movedim(1, -1), padding_mode="border", align_corners=True)


def draw_chambers(image: Tensor, classes: Tensor, chance: Chance, pixel_mm: float) -> Tensor:
    """Puts pools of blood with thin walls in the place of the ventricles of a square slice, in one
    way for each of the samples of `chance`."""
    size, left = len(image), classes >= MYOCARDIUM
    places = torch.stack(torch.meshgrid(*[torch.arange(size).float()] * 2, indexing="ij"))
    centre, radius = places[:, left].mean(1), (left.sum() / torch.pi).sqrt().clamp(min=15)
    right = places[:, classes == RIGHT_VENTRICLE].mean(1).nan_to_num(0)
    along = F.normalize(right - centre, dim=0)
    across = along.flip(0) * torch.tensor([1, -1]) * chance.normal(1)[0].sign()
    table = torch.tensor(CHAMBERS) + 0.13 * chance.normal(len(CHAMBERS), 3)
    middles = centre + radius * (table[..., :1] * along + table[..., 1:2] * across)
    bent = places + chance.smooth(2, size // 16, size) * 2.5
    distances = (bent[:, None] - middles[..., None, None]).norm(dim=2)
    depths = (radius * table[..., 2, None, None] - distances) * pixel_mm
    deepest, which = depths.topk(2, 1)
    first, second = deepest.split(1, 1)
    wall = chance.uniform(0.3, 2.5) * (1 + 0.6 * chance.smooth(1, size // 12, size))
    inside = (first.minimum((first - second) / 2) - wall / 2).clamp(0, 1)

    blood, muscle = (image[classes == c].mean() for c in (LEFT_VENTRICLE, MYOCARDIUM))
    levels = 0.95 + 0.1 * chance.normal(len(CHAMBERS), 1, 1).expand_as(depths)
    flow = chance.smooth(1, size // 6, size) * chance.uniform(0.02, 0.12)
    pools = blood * (levels.gather(1, which[:, :1]) + flow)
    fat = (chance.smooth(1, size // 8, size) + chance.uniform(-1, 0.5)).clamp(0, 1)
    between = muscle.lerp(blood, fat * (-first / 3 - 0.3).clamp(0, 1))
    plane, heart = image[None, None], (classes > 0).float()[None, None]
    near = (1.5 - distance_mm(heart, pixel_mm) / 3).clamp(0, 1)
    drawn = blur(between.lerp(pools, inside), 0.7, 0.7) + (plane - blur(plane, 1.0, 1.0)) * 0.7
    return plane.lerp(drawn, near.maximum((first / 2 + 1).clamp(0, 1)))


def extend_past_base(case: Case, seed: int) -> Case:
    """The base is the end at which the heart is wider. Where the stack has a real slice above it,
    that one is repeated, bent."""
    areas = case.classes.flatten(1).count_nonzero(1)
    shown = areas.nonzero()[:, 0]
    order = [0] if areas[shown[:2]].sum() < areas[shown[-2:]].sum() else []
    image, classes = case.image.flip(order), case.classes.flip(order)
    rows, columns = image.shape[1:]
    size = max(rows, columns)
    top, its_classes = (F.pad(v[0], (0, size - columns, 0, size - rows)) for v in (image, classes))
    count = max(round(ADDED_MM / case.spacing[0]), 1)
    chance = Chance(seed, count, torch.device("cpu"))
    planes = top.float().expand(count, 1, -1, -1)
    if its_classes.any():
        planes = draw_chambers(top.float(), its_classes, chance, case.spacing[1])
    distances = torch.arange(count, 0, -1)[:, None, None, None] * case.spacing[0]
    planes = warp(planes, chance, distances.sqrt() * 0.8 / case.spacing[1])
    added = planes[:, 0, :rows, :columns].nan_to_num(0).clamp(0, 255).round().byte()
    return replace(
        case, image=torch.cat([added, image]), classes=torch.cat([torch.zeros_like(added), classes])
    )
