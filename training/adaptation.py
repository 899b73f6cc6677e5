"""Fits a trained model to a data set that has other structures, or other numbers for them."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from . import dataset
from .recipe import Recipe

# By so much the background beats a new structure at first.
HANDICAP = 3.0


def plain(name: str) -> str:
    """Its words in any order, since "kidney_left" is the "Left kidney"."""
    return " ".join(sorted(re.findall(r"[^\W_]+", name.casefold())))


class Adaptation:
    """The model keeps its structures and their numbers, and those that it lacks follow them."""

    def __init__(self, recipe: Recipe, folder: Path) -> None:
        self.recipe = recipe
        self.structures: list[dict[str, Any]] = list(recipe.structures)
        by_name = {plain(s["name"]): s["number"] for s in recipe.structures}
        # From the data set's numbers to the model's.
        self.mapping: dict[int, int] = {}
        for structure in dataset.listed_structures(folder):
            if (number := by_name.get(plain(structure["name"]))) is None:
                number = self.structures[-1]["number"] + 1
                self.structures.append(structure | {"number": number})
            self.mapping[structure["number"]] = number
        self.ignored: int = self.structures[-1]["number"] + 1
        self.mapping |= dict.fromkeys(dataset.ignore_labels(folder), self.ignored)

    def numbers(self) -> list[int]:
        return [structure["number"] for structure in self.structures]

    def old_numbers(self) -> list[int]:
        return self.numbers()[: len(self.recipe.structures)]

    def labelled(self) -> set[int]:
        return set(self.mapping.values()) - {self.ignored}

    def labels_all(self) -> bool:
        return self.labelled() == set(self.numbers())

    def relabel(self, guess: Tensor | None, labels: Tensor) -> Tensor:
        """The data set's labels in the model's numbers. A structure that it does not label comes
        from the old model's `guess`, or the new one would learn that it is background."""
        result = torch.zeros_like(labels)
        for theirs, ours in self.mapping.items():
            result[labels == theirs] = ours
        for structure in self.recipe.structures:
            if guess is not None and structure["number"] not in self.labelled():
                is_free = (result == 0) | (result == structure.get("part_of", 0))
                result[is_free & (guess == structure["number"])] = structure["number"]
        return result

    def extend(self, network: nn.Module) -> tuple[Recipe, nn.Module]:
        """With a class for each new structure, which gives the same masks until it is trained."""
        old, classes = len(self.recipe.structures) + 1, len(self.structures) + 1
        config = replace(self.recipe.config, classes=classes)
        recipe = replace(self.recipe, config=config, structures=self.structures)
        weights = network.state_dict()
        for name, handicap in ("classify.weight", 0.0), ("classify.bias", HANDICAP):
            by_class = weights[name].unflatten(0, (-1, old))
            added = by_class[:, [0] * (classes - old)] - handicap
            weights[name] = torch.cat([by_class, added], 1).flatten(0, 1)
        extended = recipe.network()
        extended.load_state_dict(weights)
        return recipe, extended
