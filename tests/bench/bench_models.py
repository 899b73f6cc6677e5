"""Times each bundled model from file to file, on an idle machine and on a busy one.

Run by hand after an optimised build: python tests/bench/bench_models.py. On the busy machine, as
many other processes spin as there are cores. The cine blends one heart's two frames into 30.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import nibabel as nib
import numpy as np
from bench_cli import DATA, ROOT, build_case, time_segment

SCANS = {
    "abdomen-ct": "image.nii.gz",
    "liver-tumor-ct": "image.nii.gz",
    "abdomen-mr": "mr.nii.gz",
    "heart-mr": "cine.nii.gz",
}
FRAMES = 30
RUNS = 3


def write_mr(folder: Path) -> None:
    small = nib.load(DATA / "formats/totalsegmentator/example_mr_sm.nii.gz")
    voxels = small.get_fdata(dtype=np.float32).repeat(3, 0).repeat(3, 1)
    there_and_back = np.tile(np.dstack([voxels, voxels[..., ::-1]]), 2)
    affine = small.affine * [1 / 3, 1 / 3, 1, 1]
    nib.save(nib.Nifti1Image(there_and_back, affine), folder / "mr.nii.gz")

    full, empty = map(nib.load, sorted((DATA / "data/heart/imagesVal").iterdir())[:2])
    share = np.sin(np.linspace(0, np.pi, FRAMES, endpoint=False)) ** 2
    cine = full.get_fdata()[..., None] * (1 - share) + empty.get_fdata()[..., None] * share
    nib.save(nib.Nifti1Image(cine.astype(np.float32), full.affine), folder / "cine.nii.gz")


def time_models(folder: Path) -> list[float]:
    program = ROOT / "build/organza-cli"
    return [
        statistics.median(time_segment(program, folder / scan, model)[0] for _ in range(RUNS))
        for model, scan in SCANS.items()
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as others:
        folder = Path(scratch)
        build_case(folder)
        write_mr(folder)
        idle = time_models(folder)
        for _ in os.sched_getaffinity(0):
            others.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        busy = time_models(folder)
        for (model, scan), *seconds in zip(SCANS.items(), idle, busy, strict=True):
            shape = " x ".join(map(str, nib.load(folder / scan).shape))
            print(f"| `{model}` | {shape} |", *(f"{each:.1f} s |" for each in seconds))


if __name__ == "__main__":
    main()
