"""Writes a checkpoint's network as a model file."""

import argparse
from pathlib import Path

from .model_file import save_trained


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("model", type=Path, help="the file to write, ending in .safetensors")
    args = parser.parse_args()
    save_trained(args.model, args.recipe, args.checkpoint)


if __name__ == "__main__":
    main()
