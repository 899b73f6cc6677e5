"""Packs a folder's training cases, prepared for a recipe, in parts under 30 MiB."""

import argparse
from pathlib import Path

from . import dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("data", type=Path, help="folder with imagesTr and labelsTr")
    parser.add_argument("pack", type=Path, help="new folder, which training takes as its data")
    args = parser.parse_args()
    for part in dataset.write_pack(args.pack, *dataset.load(args.recipe, args.data)):
        print(f"{part}  {part.stat().st_size / 2**20:.1f} MiB")


if __name__ == "__main__":
    main()
