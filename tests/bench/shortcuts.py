"""What the CPU's shortcuts cost the bundled models, on their validation scans.

python tests/bench/shortcuts.py [ID...]. Prints a Markdown table, and exits 1 on a missed target.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import mean

from accuracy import SETS, cli, list_cases

MOST_LOSS = 0.1  # points of mean Dice


def dice(mask, truth):
    return [
        score["dice"] for score in json.loads(cli("compare", mask, truth, "--json"))["structures"]
    ]


def measure(model, scratch):
    quick, exact = scratch / "quick.nii", scratch / "exact.nii"
    cases = list_cases(SETS[model][0], scratch)
    of_quick, of_exact, between = [], [], []
    for image, truth in cases:
        cli("segment", image, "-m", model, "-o", quick)
        os.environ["ORGANZA_EXACT"] = "1"
        cli("segment", image, "-m", model, "-o", exact)
        del os.environ["ORGANZA_EXACT"]
        of_quick += dice(quick, truth)
        of_exact += dice(exact, truth)
        between += dice(quick, exact)
    ours, theirs = 100 * mean(of_quick), 100 * mean(of_exact)
    print(f"| `{model}` | {len(cases)} | {ours:.2f} | {theirs:.2f} | {min(between):.4f} |")
    return theirs - ours <= MOST_LOSS


def main():
    print("| Model | Scans | Dice (%) | Exact | Lowest Dice of a structure between the two |")
    print("| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        met = [measure(model, Path(scratch)) for model in sys.argv[1:] or SETS]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
