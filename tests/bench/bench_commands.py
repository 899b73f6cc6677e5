"""Times each command of organza-cli on a small input and on one of ten times the usual size.

Run by hand after an optimised build: python -m tests.bench.bench_commands [--keep DIR] [NAME…]

The small scan is a raw CT at 3 mm with 61 structures, and the large one is that on 732 x 606 x 896
voxels. The cohorts have 20 and 500 small cases with two annotators. The window's benchmark
`commands` reads the scans from a folder that was kept. PACS and import have other benchmarks.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.support.paths import CLI, SAMPLES

# How many times the scan is enlarged along each axis, and the number of cases.
SIZES = {"small": ((1, 1, 1), 20), "large": ((6, 6, 8), 500)}
IN_THE_LIVER = (85, 55, 100)
NOISE_HU = 15

# Each runs in its size's folder, and writes into out/.
COMMANDS = {
    "models": "models",
    "devices": "devices",
    "info": "info scan.nii",
    "convert to .nii.gz": "convert scan.nii out/scan.nii.gz",
    "info of .nii.gz": "info out/scan.nii.gz",
    "convert a mask to .seg.nrrd": "convert mask.nii.gz out/mask.seg.nrrd",
    "convert a mask to STL": "convert mask.nii.gz out/mask.stl",
    "segment": "segment scan.nii -m abdomen-ct --device cpu -o out/found.nii.gz",
    "prompt": "prompt scan.nii --inside {liver} -o out/clicked.nii.gz",
    "compare": "compare mask.nii.gz truth.nii.gz --json",
    "register": "register scan.nii prior.nii --transform out/prior.tfm",
    "register, resampling": "register scan.nii prior.nii -o out/prior.nii",
    "report": "report scan.nii --mask mask.nii.gz --truth truth.nii.gz -o out/report.pdf",
    "evaluate": "evaluate --images cohort --truth cohort/labels --masks cohort/predictions"
    " -o out/results",
    "merge": "merge out/results",
    "check": "check out/results",
    "agreement": "agreement out/results",
    "consensus": "consensus out/results",
    "export-dataset": "export-dataset out/results --all -o out/dataset",
}


def write_inputs(folder: Path, factors: tuple[int, int, int], n_cases: int) -> None:
    # A child inherits its parent's peak memory, so only the pool's process loads these.
    import nibabel as nib
    import numpy as np

    samples = SAMPLES / "formats/totalsegmentator"
    ct = nib.load(samples / "example_ct.nii.gz")
    seg = nib.load(samples / "example_seg_fast_force_split.nii.gz")
    values, labels = np.asarray(ct.dataobj).astype(np.int16), np.asarray(seg.dataobj)
    step = 1 / np.array(factors)
    affine = ct.affine @ nib.affines.from_matvec(np.diag(step), (step - 1) / 2)

    def enlarge(voxels: np.ndarray) -> np.ndarray:
        stored = voxels.T
        for axis in 2, 1, 0:
            stored = stored.repeat(factors[2 - axis], axis)
        return stored.T

    def save(voxels: np.ndarray, name: str, place: np.ndarray = affine) -> None:
        image = nib.Nifti1Image(voxels, place)
        if voxels.dtype == np.uint8:
            image.header.extensions.extend(seg.header.extensions)  # the structures' names
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        nib.save(image, folder / name)

    scan = enlarge(values)
    noise = np.random.default_rng(0).normal(0, NOISE_HU, (7, *scan.shape[1::-1])).astype(np.int16)
    for k, plane in enumerate(scan.T):
        plane += noise[k % len(noise)]
    save(scan, "scan.nii")
    turn = nib.affines.from_matvec(nib.eulerangles.euler2mat(0.1, 0.05, 0), (20, -10, 60))
    save(scan, "prior.nii", turn @ affine)
    save(enlarge(labels), "truth.nii.gz")
    save(np.roll(enlarge(labels), (1, 1, 1), (0, 1, 2)), "mask.nii.gz")

    part = np.s_[30:94, 20:84, 80:92]
    for shift, kind in enumerate(["images", "labels", "predictions", "annotator1", "annotator2"]):
        first = f"cohort/{kind}/0.nii.gz"
        save(np.roll(labels[part], shift, 0) if shift else values[part], first, ct.affine)
        for case in range(1, n_cases):
            os.link(folder / first, folder / f"cohort/{kind}/{case}.nii.gz")


def measure(arguments: list[str], folder: Path) -> str:
    """The seconds, the processor's seconds and the peak in MB, as cells of a table."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [CLI, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(arguments)} failed: {errors.read()[-500:].decode()}")
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return f"{seconds:8.2f} {cpu:8.2f} {usage.ru_maxrss * 1024 / 1e6:6.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs between runs")
    parser.add_argument("names", nargs="*", help="of the rows to run; all by default")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as pool:
        root = options.keep or Path(scratch)
        for size, (factors, n_cases) in SIZES.items():
            if not (root / size).exists():
                pool.submit(write_inputs, root / size, factors, n_cases).result()
            shutil.rmtree(root / size / "out", ignore_errors=True)
            (root / size / "out").mkdir()
        print(f"{'':28}" + "".join(f"{size + ' s':>8} {'CPU s':>8} {'MB':>6}" for size in SIZES))
        for name in options.names or COMMANDS:
            print(f"{name:28}", end="")
            for size, (factors, _) in SIZES.items():
                liver = ",".join(str(i * n) for i, n in zip(IN_THE_LIVER, factors, strict=True))
                print(measure(COMMANDS[name].format(liver=liver).split(), root / size), end="")
            print(flush=True)


if __name__ == "__main__":
    main()
