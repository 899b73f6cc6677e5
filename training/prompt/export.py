"""Writes a checkpoint of the promptable model as a model file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from ..export import make_parser
from ..model_file import write_model
from .network import PromptUnet
from .recipe import Recipe


def save_model(path: Path, recipe: Recipe, network: PromptUnet) -> None:
    fields: dict[str, Any] = asdict(recipe) | {"preprocessing": {}, "structures": []}
    del fields["training"], fields["kinds"]
    write_model(path, fields, network)


def save_trained(path: Path, recipe: Recipe, checkpoint: Path) -> None:
    state = torch.load(checkpoint, "cpu", weights_only=True)
    network = PromptUnet(recipe.config)
    network.load_state_dict(state["network"])
    recipe.card["training"] += " " + state["cost"]
    save_model(path, recipe, network)


if __name__ == "__main__":
    args = make_parser(__doc__).parse_args()
    save_trained(args.model, Recipe.load(args.recipe), args.checkpoint)
