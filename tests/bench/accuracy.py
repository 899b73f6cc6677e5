"""Dice and HD95 of a model on the validation scans, through organza-cli with default settings.

python tests/bench/accuracy.py [MODEL]. Prints a Markdown table, with means over the scans.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("ORGANZA_TEST_DATA", ROOT.parent / "shared")) / "data/abdomen"
SYNAPSE_ORGANS = [1, 2, 3, 4, 6, 7, 8, 11]


def cli(*arguments):
    return subprocess.check_output([ROOT / "build/organza-cli", *arguments])


def print_row(name, scores):
    distances = [score["hd95_mm"] for score in scores if score["hd95_mm"] is not None]
    dice = [100 * score["dice"] for score in scores]
    hd95 = f"{mean(distances):.1f}" if distances else "-"
    print(
        f"| {name} | {mean(dice):.1f} | {min(dice):.1f} | {hd95} | {len(dice) - len(distances)} |"
    )


def main():
    model = sys.argv[1] if len(sys.argv) > 1 else "abdomen-ct"
    by_label = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        mask = Path(scratch) / "mask.nii.gz"
        for image in sorted((DATA / "imagesVal").iterdir()):
            cli("segment", image, "-m", model, "-o", mask)
            result = json.loads(cli("compare", mask, DATA / "labelsVal" / image.name, "--json"))
            for score in result["structures"]:
                by_label[score["label"]].append(score)

    print("| Structure | Dice (%) | Lowest | HD95 (mm) | Misses |\n" + "| --- " * 5 + "|")
    for _, scores in sorted(by_label.items()):
        print_row(scores[0]["name"], scores)
    print_row("**The 8 Synapse organs**", [s for label in SYNAPSE_ORGANS for s in by_label[label]])
    print_row("**All 13**", [score for scores in by_label.values() for score in scores])


if __name__ == "__main__":
    main()
