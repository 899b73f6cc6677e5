"""A recipe: all of a model but its weights. docs/development/training.md describes the fields."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from torch import nn

from . import rdctrans, rexswinunet
from .prepare import Preprocessing

ARCHITECTURES: dict[str, tuple[type[Any], type[nn.Module]]] = {
    "RE-XSwinUNet": (rexswinunet.Config, rexswinunet.RexSwinUnet),
    "RDCTrans U-Net": (rdctrans.Config, rdctrans.RdcTransUnet),
}


@dataclass(frozen=True)
class Augmentation:
    """Each number is the most by which a sample is changed; scales are natural logarithms."""

    rotation: float = 0.2
    mirror: bool = False
    scale: float = 0.17
    shift_mm: float = 20.0
    warp_mm: float = 4.0
    tilt: float = 0.15
    # The scale of one structure apart from its surroundings.
    pinch: float = 0.0
    intensity: bool = True
    # Of each structure's own brightness and texture, as a share of the window.
    tissues: float = 0.0
    # The share of samples with bright fluid or fat around the structures.
    fluid: float = 0.0
    # The labels of an organ and of the synthetic lesions to put in it, which can be the same.
    lesions: list[int] | None = None
    # The labels of organs that are sometimes shrunken, and of those that are sometimes removed.
    shrunken: list[int] = field(default_factory=list)
    absent: list[int] = field(default_factory=list)
    # The share of samples without contrast agent.
    unenhanced: float = 0.0
    # For a model of the ventricles and myocardium: the share of samples from beyond the heart.
    atria: float = 0.0
    # The share of samples with slices as far apart as the outermost neighbours.
    thick: float = 0.0
    # The share of samples that are synthetic heads and limbs, with no structures.
    decoys: float = 0.0
    # For an MR model that learns from CT with random contrasts: the window of those scans.
    ct_window: list[float] | None = None
    # For such a model, by a structure's key: its least and greatest level in T2-weighted scans,
    # where fluid has 1, and then those of the factor for its texture in CT.
    t2: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Training:
    steps: int = 10_000
    batch: int = 6
    optimiser: str = "muon"
    rate: float = 2e-3
    decay: float = 0.1
    # Of the loss; cross-entropy has the rest.
    dice_share: float = 0.5
    # At 0 every pixel weighs the same in the Dice, so a large tumor hides the small ones in its
    # batch. At 1 every sample does.
    balance: float = 0.0
    # RDCTrans U-Net alone can learn from squares of this size, cut from its field.
    crop: int | None = None


@dataclass(frozen=True)
class Recipe:
    architecture: str
    config: rexswinunet.Config | rdctrans.Config
    preprocessing: Preprocessing
    structures: list[dict[str, Any]]
    card: dict[str, Any]
    training: Training = field(default_factory=Training)
    augmentation: Augmentation = field(default_factory=Augmentation)

    def network(self) -> nn.Module:
        return ARCHITECTURES[self.architecture][1](self.config)

    def training_preprocessing(self) -> Preprocessing:
        if window := self.augmentation.ct_window:
            return replace(self.preprocessing, window=window, percentiles=False, modality="CT")
        return self.preprocessing

    @staticmethod
    def from_fields(fields: dict[str, Any]) -> "Recipe":
        architecture = fields["architecture"]
        preprocessing = Preprocessing(**fields["preprocessing"])
        ends = {
            "in_channels": len(preprocessing.neighbours_mm),
            "classes": len(fields["structures"]) + 1,
        }
        return Recipe(
            architecture,
            ARCHITECTURES[architecture][0](**fields["config"] | ends),
            preprocessing,
            fields["structures"],
            fields["card"],
            Training(**fields.get("training", {})),
            Augmentation(**fields.get("augmentation", {})),
        )

    @staticmethod
    def load(path: Path, structures: list[dict[str, Any]] | None = None) -> "Recipe":
        """`structures` are those of the data, for a recipe that names none."""
        fields = json.loads(path.read_text(encoding="utf-8-sig"))
        return Recipe.from_fields({"structures": structures} | fields)
