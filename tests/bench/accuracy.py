"""A bundled model on its validation scans, through organza-cli with default settings.

python tests/bench/accuracy.py ID [MODEL_FILE]. Prints a Markdown table, with means over the scans.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import nibabel
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("ORGANZA_TEST_DATA", ROOT.parent / "shared")) / "data"
# Each model's data set, if it has one, and the groups of structures whose means are given.
SETS = {
    "abdomen-ct": (
        "abdomen",
        {"The 8 Synapse organs": [1, 2, 3, 4, 6, 7, 8, 11], "All 13": range(1, 14)},
    ),
    "abdomen-mr": (None, {"Liver, kidneys and spleen": [1, 2, 3, 6]}),
    "heart-mr": ("heart", {"All 3": [1, 2, 3]}),
    "liver-tumor-ct": ("liver", {}),
}
TUMOR = 2
EXAMPLES = DATA.parent / "formats/totalsegmentator"
# From our numbers to those of total_mr, whose output is the only reference for abdominal MR.
MR_NUMBERS = {1: 1, 2: 2, 3: 3, 4: 4, 6: 5, 7: 6, 8: 23, 9: 24}


def cli(*arguments):
    return subprocess.check_output([ROOT / "build/organza-cli", *arguments])


def print_row(name, scores):
    distances = [score["hd95_mm"] for score in scores if score["hd95_mm"] is not None]
    dice = [100 * score["dice"] for score in scores]
    hd95 = f"{mean(distances):.1f}" if distances else "-"
    print(
        f"| {name} | {mean(dice):.1f} | {min(dice):.1f} | {hd95} | {len(dice) - len(distances)} |"
    )


def confusion_in_tumor_slices(mask_path, truth_path):
    mask, truth = (nibabel.load(path).get_fdata().astype(int) for path in (mask_path, truth_path))
    pairs = (3 * truth + mask)[..., (truth == TUMOR).any((0, 1))]
    return np.bincount(pairs.ravel(), minlength=9).reshape(3, 3)


def print_papers_measure(confusion):
    hits, both = confusion.diagonal(), confusion.sum(0) + confusion.sum(1)
    dice, iou = 200 * hits / both, 100 * hits / (both - hits)
    print(
        f"Pooled over the slices with tumor: liver Dice {dice[1]:.1f}, tumor Dice {dice[2]:.1f}, "
        f"mean IoU {iou.mean():.1f}, accuracy {100 * hits.sum() / confusion.sum():.1f}"
    )


def list_cases(name, scratch):
    if name:
        images = sorted((DATA / name / "imagesVal").iterdir())
        return [(image, DATA / name / "labelsVal" / image.name) for image in images]
    theirs = nibabel.load(EXAMPLES / "example_seg_mr.nii.gz")
    labels = sum(ours * (theirs.get_fdata() == number) for ours, number in MR_NUMBERS.items())
    nibabel.save(nibabel.Nifti1Image(labels.astype(np.uint8), theirs.affine), scratch / "truth.nii")
    return [(EXAMPLES / "example_mr_sm.nii.gz", scratch / "truth.nii")]


def main():
    (name, groups), model = SETS[sys.argv[1]], sys.argv[-1]
    by_label, unions, lesions, confusion = defaultdict(list), [], Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        mask = Path(scratch) / "mask.nii"
        for image, truth in list_cases(name, Path(scratch)):
            cli("segment", image, "-m", model, "-o", mask)
            result = json.loads(cli("compare", mask, truth, "--json"))
            scores = result["structures"] + result["unions"]
            print(image.name, *(f"{100 * s['dice']:.1f}" for s in scores), file=sys.stderr)
            for score in result["structures"]:
                by_label[score["label"]].append(score)
            unions += result["unions"]
            if result["lesions"]:
                lesions.update(
                    {key: result["lesions"][key] for key in ("found", "missed", "false")}
                )
                confusion += confusion_in_tumor_slices(mask, truth)

    print("| Structure | Dice (%) | Lowest | HD95 (mm) | Misses |\n" + "| --- " * 5 + "|")
    for _, scores in sorted(by_label.items()):
        print_row(scores[0]["name"], scores)
    for title, labels in groups.items():
        print_row(f"**{title}**", [score for label in labels for score in by_label[label]])
    if unions:
        print_row(f"**{unions[0]['name']}**", unions)
    if lesions:
        print("Lesions:", ", ".join(f"{count} {key}" for key, count in lesions.items()))
        print_papers_measure(confusion)


if __name__ == "__main__":
    main()
