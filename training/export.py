"""Writes a checkpoint's network as a model file."""

import argparse
from pathlib import Path

from .model_file import save_trained


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("model", type=Path, help="the file to write, ending in .safetensors")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments(__doc__)
    save_trained(args.model, args.recipe, args.checkpoint)


if __name__ == "__main__":
    main()
