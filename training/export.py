"""Writes a checkpoint's network as a model file."""

import argparse
from pathlib import Path

import torch

from .model_file import save_model
from .recipe import Recipe
from .rexswinunet import RexSwinUnet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("model", type=Path, help="the file to write, ending in .safetensors")
    args = parser.parse_args()

    recipe = Recipe.load(args.recipe)
    state = torch.load(args.checkpoint, weights_only=True)
    network = RexSwinUnet(recipe.config)
    network.load_state_dict(state["network"])
    recipe.card["training"] += f" {state['step']:,} steps in {state['seconds'] / 60:.0f} minutes."
    save_model(args.model, recipe, network)


if __name__ == "__main__":
    main()
