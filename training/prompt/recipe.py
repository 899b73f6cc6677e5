"""Everything about the promptable model but its weights."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..recipe import Training
from .network import Config
from .targets import Kind


@dataclass(frozen=True)
class Recipe:
    architecture: str
    config: Config
    card: dict[str, Any]
    training: Training
    kinds: list[Kind]

    @staticmethod
    def load(path: Path) -> "Recipe":
        fields = json.loads(path.read_text(encoding="utf-8-sig"))
        return Recipe(
            fields["architecture"],
            Config(**fields["config"]),
            fields["card"],
            Training(**fields["training"]),
            [Kind(**kind) for kind in fields["kinds"]],
        )
