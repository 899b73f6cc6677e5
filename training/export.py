"""Writes a checkpoint's network as a model file."""

import argparse
from pathlib import Path

from .model_file import save_trained


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("model", type=Path, help="the file to write, ending in .safetensors")
    return parser


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument(
        "--average", type=Path, help="the model that the run started from, to take the mean with"
    )
    args = parser.parse_args()
    save_trained(args.model, args.recipe, args.checkpoint, args.average)


if __name__ == "__main__":
    main()
