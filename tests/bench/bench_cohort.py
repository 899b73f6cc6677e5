"""Time and memory of evaluate from 20 to 200 cases, beside segment and compare in a loop.

Run by hand, on an idle machine, after an optimised build: python tests/bench/bench_cohort.py
Exits 1 when memory is not flat or time is not linear.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODEL = ROOT / "tests/engine/models/fixtures/no-rope.safetensors"
SHAPE = (64, 64, 12)
COUNTS = (20, 200)
MOST_MEMORY_GROWTH = 1.15
MOST_TIME_GROWTH = 1.25  # for each case


def write_cohort(folder: Path, count: int) -> None:
    # A child inherits its parent's peak memory, so only the pool's process loads these.
    import nibabel as nib
    import numpy as np

    rng = np.random.default_rng(0)
    for kind in "imagesTr", "labelsTr":
        (folder / kind).mkdir(parents=True)
    for case in range(count):
        truth = np.zeros(SHAPE, np.int16)
        truth[8 : rng.integers(30, 60), 8:30], truth[8:40, 34 : rng.integers(40, 60)] = 4, 300
        image = rng.integers(-200, 300, SHAPE, np.int16)
        for kind, values in ("imagesTr", image), ("labelsTr", truth):
            nib.save(
                nib.Nifti1Image(values, np.diag([1, 1, 3, 1])), folder / kind / f"{case}.nii.gz"
            )


def measure(*command: Path | str) -> tuple[float, float]:
    """Seconds, and the peak in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[1]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def time_loop(program: Path, folder: Path) -> float:
    mask, seconds = folder / "mask.nii.gz", 0.0
    for image in (folder / "imagesTr").iterdir():
        seconds += measure(program, "segment", image, "-m", MODEL, "--device=cpu", "-o", mask)[0]
        seconds += measure(program, "compare", mask, folder / "labelsTr" / image.name)[0]
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/organza-cli")
    program = parser.parse_args().program
    print(f"{' x '.join(map(str, SHAPE))} voxels, {len(os.sched_getaffinity(0))} cores")
    runs = []
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as pool:
        for count in COUNTS:
            folder = Path(scratch) / str(count)
            pool.submit(write_cohort, folder, count).result()
            command: list[Path | str] = [program, "evaluate", "--images", folder, "-m", MODEL]
            command += ["--device=cpu", "-o", folder / "results"]
            seconds, peak_mb = measure(*command)
            again = measure(*command)[0]
            print(
                f"{count} cases: {seconds:.2f} s, peaking at {peak_mb:.1f} MB; {again:.2f} s again"
            )
            runs.append((seconds / count, peak_mb))
        loop = time_loop(program, Path(scratch) / str(COUNTS[0]))
    print(f"{COUNTS[0]} cases by segment and compare in a loop: {loop:.2f} s")
    slowing, growth = (large / small for small, large in zip(*runs, strict=True))
    print(
        f"A case of the larger takes {slowing:.2f} times as long, in {growth:.2f} times the memory"
    )
    return 0 if slowing <= MOST_TIME_GROWTH and growth <= MOST_MEMORY_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
