"""A recipe: everything about a model but its weights."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .prepare import Preprocessing
from .rexswinunet import Config


@dataclass(frozen=True)
class Recipe:
    config: Config
    preprocessing: Preprocessing
    structures: list[dict[str, Any]]
    card: dict[str, Any]

    @staticmethod
    def from_fields(fields: dict[str, Any]) -> "Recipe":
        return Recipe(
            Config(**fields["config"]),
            Preprocessing(**fields["preprocessing"]),
            fields["structures"],
            fields["card"],
        )

    @staticmethod
    def load(path: Path) -> "Recipe":
        return Recipe.from_fields(json.loads(path.read_text(encoding="utf-8")))
