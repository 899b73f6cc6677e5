"""The augmentations that need the labels: they paint into and around the structures."""

import re

import numpy as np
import torch
from torch import Tensor

from . import contrasts, intensity, organs
from .chance import Chance
from .fluid import add_fluid
from .lesions import add_lesions, add_patches
from .recipe import Recipe

SHRUNKEN_SHARE = 0.25
ABSENT_SHARE = 0.2
T2_SHARE = 0.5
# Of a model for which an organ's lesions are just part of it.
DISEASED_SHARE = 0.4


class Painter:
    """Images and classes are both shaped (samples, neighbours, rows, columns)."""

    def __init__(self, recipe: Recipe, depths_mm: Tensor) -> None:
        self.limits = limits = recipe.augmentation
        self.settings, self.depths_mm = recipe.training_preprocessing(), depths_mm
        self.numbers = [0, *(structure["number"] for structure in recipe.structures)]
        diseases = limits.lesions, limits.fluid, limits.shrunken, limits.absent
        self.needs_labels = any([*diseases, limits.tissues, limits.unenhanced, limits.ct_window])
        # Both of a pair of organs look alike in any sequence.
        keys = (s.get("key", str(s["number"])) for s in recipe.structures)
        kinds = ["", *(re.sub("^(left|right)_", "", key) for key in keys)]
        self.like = torch.tensor([kinds.index(kind) for kind in kinds], device=depths_mm.device)
        t2 = [limits.t2.get(kind, [0.1, 0.9, -1, 1]) for kind in kinds]
        self.t2_ranges = torch.tensor(t2, device=depths_mm.device)

    def chance(self, rng: np.random.Generator, samples: int) -> Chance:
        return Chance(int(rng.integers(2**62)), samples, self.depths_mm.device)

    def some(
        self, rng: np.random.Generator, count: int, share: float
    ) -> list[tuple[list[int], Chance]]:
        """A share of the samples and their random numbers, or nothing if none was drawn. Painting
        only those saves most of the time."""
        chosen = np.flatnonzero(rng.random(count) < share).tolist()
        return [(chosen, self.chance(rng, len(chosen)))] if chosen else []

    def change_organs(self, rng: np.random.Generator, images: Tensor, classes: Tensor) -> None:
        for change, numbers, share in (
            (organs.shrink, self.limits.shrunken, SHRUNKEN_SHARE),
            (organs.remove, self.limits.absent, ABSENT_SHARE),
        ):
            for at, chance in self.some(rng, len(images), share * bool(numbers)):
                for index in map(self.numbers.index, numbers):
                    changed = change(images[at], classes[at], index, chance, self.settings)
                    images[at], classes[at] = changed

    def add_lesions(self, rng: np.random.Generator, images: Tensor, classes: Tensor) -> None:
        organ, lesion = map(self.numbers.index, self.limits.lesions or [])
        where = self.depths_mm, self.settings.spacing_mm
        for at, chance in self.some(rng, len(images), DISEASED_SHARE if organ == lesion else 1):
            old = classes[at]
            whole = ((old == organ) | (old == lesion)).float()
            diseased, added = add_lesions(images[at], (old == organ).float(), chance, *where)
            images[at] = add_patches(diseased, whole, chance, *where)
            classes[at] = old.masked_fill(added[:, None] & (old == organ), lesion)

    def imitate_mr(self, rng: np.random.Generator, images: Tensor, classes: Tensor) -> Tensor:
        t2 = int(rng.binomial(len(images), T2_SHARE * bool(self.limits.t2)))
        contrast = torch.empty_like(images)
        if t2:
            contrast[:t2] = contrasts.t2_contrast(
                images[:t2], classes[:t2], self.like, self.t2_ranges, self.chance(rng, t2)
            )
        if others := len(images) - t2:
            contrast[t2:] = contrasts.random_contrast(
                images[t2:], classes[t2:], self.like, self.chance(rng, others)
            )
        return contrasts.imitate_mr(images, contrast, self.chance(rng, len(images)))

    def paint(
        self, rng: np.random.Generator, images: Tensor, classes: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Only the middle neighbour's classes are right afterwards."""
        count, limits = len(images), self.limits
        chance = self.chance(rng, count)
        self.change_organs(rng, images, classes)
        if limits.lesions:
            self.add_lesions(rng, images, classes)
        for at, few in self.some(rng, count, limits.unenhanced):
            images[at] = organs.remove_contrast_agent(images[at], classes[at], few, self.settings)
        if most := limits.tissues:
            images = intensity.vary_tissues(images, classes, len(self.numbers) - 1, chance, most)
        for at, few in self.some(rng, count, limits.fluid):
            images[at] = add_fluid(images[at], classes[at] > 0, few, self.settings.spacing_mm)
        if limits.ct_window:
            images = self.imitate_mr(rng, images, classes)
        if limits.thick:
            images = intensity.thicken(images, chance, self.depths_mm, limits.thick)
        return images, classes
