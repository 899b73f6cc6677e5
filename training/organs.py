"""What disease and surgery do to organs in CT, which a small set of scans seldom shows."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .chance import Chance
from .intensity import MUSCLE_HU, blur
from .prepare import Preprocessing

FAT_HU = (-115, -60)
CYST_HU = 10
# Anything brighter outside the organs is bone, which keeps its brightness without contrast agent.
BONE_HU = 230


def grain(image: Tensor) -> Tensor:
    return (image - blur(image, 1.0, 1.0)).clamp(-0.05, 0.05)


def fat(image: Tensor, chance: Chance, settings: Preprocessing) -> Tensor:
    """With the scan's own noise."""
    return (chance.uniform(*map(settings.grey, FAT_HU)) + grain(image)).clamp(min=0)


def cover(organ: Tensor) -> Tensor:
    """Reaches a little beyond the organ, whose edge is brighter than its surroundings too."""
    return (2.5 * blur(organ, 1.0, 1.0)).clamp(max=1)


def shrink(
    image: Tensor, classes: Tensor, index: int, chance: Chance, settings: Preprocessing
) -> tuple[Tensor, Tensor]:
    """As a failing kidney does: it gives way to fat, takes up less contrast agent and has cysts."""
    organ, size = (classes == index).float(), image.shape[-1]
    line = torch.linspace(-1, 1, size, device=image.device)
    places = torch.stack(torch.meshgrid(line, line, indexing="xy"), -1)
    weights = organ.sum(1)[..., None] + 1e-9
    centre = (weights * places).sum((1, 2), keepdim=True) / weights.sum((1, 2), keepdim=True)
    grid = centre + (places - centre) / chance.uniform(0.5, 0.9)
    both = F.grid_sample(torch.cat([image, organ], 1), grid, align_corners=True)
    tissue, small = both.chunk(2, 1)
    lumps = chance.smooth(2, size // 8, size)
    thinned = blur(blur(small, 1.0, 1.0), 1.0, 1.0) - chance.uniform(0.5, 0.8) + 0.08 * lumps[:, :1]
    small = (4 * thinned + 0.5).clamp(0, 1) * small
    dull = settings.grey(MUSCLE_HU) + grain(image)
    tissue = tissue.lerp(dull, chance.uniform(0, 0.9))
    cysts = (4 * (lumps[:, 1:] - chance.uniform(0.8, 3))).clamp(0, 1)
    tissue = tissue.lerp(settings.grey(CYST_HU) + grain(image), cysts)
    image = image.lerp(fat(image, chance, settings), cover(organ)).lerp(tissue, small)
    return image, torch.where(small > 0.5, index, classes * (classes != index))


def remove(
    image: Tensor, classes: Tensor, index: int, chance: Chance, settings: Preprocessing
) -> tuple[Tensor, Tensor]:
    """Fat takes its place, or the bowel and vessels that lie further to the patient's left."""
    beside, its_classes = (t.roll(-image.shape[-1] // 8, -1) for t in (image, classes))
    moves_in = (its_classes == 0) & chance.happens(0.6)
    filling = torch.where(moves_in, beside, fat(image, chance, settings))
    return image.lerp(filling, cover((classes == index).float())), classes * (classes != index)


def remove_contrast_agent(
    image: Tensor, classes: Tensor, chance: Chance, settings: Preprocessing
) -> Tensor:
    """Brings soft tissue down to about the level of muscle, and leaves the noise as it was."""
    smooth = blur(image, 1.0, 1.0)
    excess = (smooth - settings.grey(MUSCLE_HU) - chance.uniform(-0.03, 0.03)).clamp(min=0)
    organs = cover((classes > 0).float())
    bone = cover((smooth > settings.grey(BONE_HU)).float()) * (1 - organs)
    plain = (smooth + grain(image)).lerp(image, bone) - excess * (1 - bone)
    return image.lerp(plain, chance.uniform(0.85, 1))
