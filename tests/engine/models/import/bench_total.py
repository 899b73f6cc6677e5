"""Times `total` in organza-cli and in TotalSegmentator, from file to file, on the same cores.

pip install -r tests/engine/models/import/requirements.txt
PYTHONPATH=. python tests/engine/models/import/bench_total.py FOLDER [small] [ours]

The five networks have the shape of the published ones, with random weights, and the scan is
512 x 512 x 150. With `small` both are tiny, which only tries the script out. With `ours`,
TotalSegmentator does not run, and its mask from an earlier run is compared if there is one. Exits 1
when a structure's Dice is under 0.995 or a target is missed.
"""

import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import peer

from tests.engine.segment.patches.bench_predict import measure
from tests.support.paths import CLI, SAMPLES

LEAST_SPEED_UP, MOST_MB, LEAST_DICE = 4, 3000, 0.995
# The patch, the stages' features, and the scan's size.
FULL = 128, [32, 64, 128, 256, 320, 320], (512, 512, 150)
SMALL = 16, [4, 4], (40, 40, 12)
SPACING = 0.75, 0.75, 2.5


def prepare(folder, patch, widths, size):
    peer.write_home(folder / "home", patch, widths, 2, [291, 292, 293, 294, 295])
    command = [CLI, "import", folder / "home", "-o", folder / "total.safetensors", "--overwrite"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    source = nibabel.load(SAMPLES / "data/abdomen/imagesTr/btcv_0005.nii.gz").get_fdata(dtype="f4")
    places = [np.arange(n) * m // n for n, m in zip(size, source.shape, strict=True)]
    values = source.astype(np.int16)[np.ix_(*places)]
    values += np.random.default_rng(0).integers(-20, 21, size, np.int16)
    nibabel.save(nibabel.Nifti1Image(values, np.diag([*SPACING, 1])), folder / "scan.nii.gz")


def main():
    folder, words = Path(sys.argv[1]).resolve(), sys.argv[2:]
    # In a process of its own, since a child's peak starts from its parent's size.
    if "prepare" in words:
        return prepare(folder, *(SMALL if "small" in words else FULL))
    if not (folder / "scan.nii.gz").exists():
        subprocess.run([sys.executable, __file__, folder, "prepare", *words], check=True)
    scan, ours, theirs = (folder / f"{name}.nii.gz" for name in ("scan", "ours", "theirs"))
    command = [CLI, "segment", scan, "-m", folder / "total.safetensors", "-o", ours]
    seconds, peak = measure("organza-cli", [*command, "--device", "cpu", "--overwrite"])
    is_met = peak < MOST_MB
    if "ours" not in words:
        peer_seconds, _ = measure("TotalSegmentator", peer.command(folder / "home", scan, theirs))
        print(f"{peer_seconds / seconds:.1f} times as fast")
        is_met &= peer_seconds >= LEAST_SPEED_UP * seconds
    if theirs.exists():
        scores = peer.compare(ours, theirs)
        dice, voxels = min(scores.values())
        print(f"The least Dice of {len(scores)} structures is {dice:.5f}, for {voxels} voxels")
        is_met &= dice >= LEAST_DICE
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
