"""Times organza-cli on a 512 x 512 x 150 scan with 13 organs, beside SciPy.

Run by hand, on an idle machine, after an optimised build: python tests/bench/bench_cli.py
Exits 1 when the two disagree or a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nibabel as nib
import numpy as np
from scipy import ndimage

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("ORGANZA_TEST_DATA", ROOT.parent / "shared"))
CASE = "btcv_0001.nii.gz"
SHAPE = (512, 512, 150)
NOISE_HU = 15
LEAST_SPEED_UP = 8
MOST_PEAK_MB = 600
BUDGET_GFLOP = 300

Scores = dict[int, dict[str, float]]


def enlarge_labels(labels: np.ndarray, shifts: Callable[..., np.ndarray | float]) -> np.ndarray:
    """Redraws each organ smoothly on the larger grid, moved by shifts(shape) source voxels."""
    zoom = np.divide(SHAPE, labels.shape)
    result = np.zeros(SHAPE, np.uint8)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        low = np.maximum([(side.start - 8) * z for side, z in zip(box, zoom, strict=True)], 0)
        high = np.minimum([(side.stop + 8) * z for side, z in zip(box, zoom, strict=True)], SHAPE)
        region = tuple(slice(int(a), int(b)) for a, b in zip(low, high, strict=True))
        points = (np.mgrid[region] + 0.5) / zoom[:, None, None, None] - 0.5
        points += shifts(points.shape[1:])
        share = ndimage.map_coordinates(labels == label, points, np.float32, 1, mode="nearest")
        result[region][share > 0.5] = label
    return result


def build_case(folder: Path) -> None:
    """Writes the image, its truth, and a prediction whose outlines wander by a few millimetres."""
    rng = np.random.default_rng(0)
    source = nib.load(DATA / "data/abdomen/imagesVal" / CASE)
    labels = np.asarray(nib.load(DATA / "data/abdomen/labelsVal" / CASE).dataobj).astype(np.uint8)
    step = np.divide(source.shape, SHAPE)
    affine = source.affine @ nib.affines.from_matvec(np.diag(step), (step - 1) / 2)

    def wander(shape: tuple[int, ...]) -> np.ndarray:
        knots = np.ceil(np.divide(shape, (30, 30, 8))).astype(int) + 1
        zoom = np.divide(shape, knots)
        voxels = 2.5 / np.array(source.header.get_zooms())
        return np.stack([ndimage.zoom(rng.normal(0, v, knots), zoom, order=1) for v in voxels])

    values = source.get_fdata(dtype=np.float32)
    image = ndimage.zoom(values, 1 / step, order=1, mode="nearest", grid_mode=True)
    image[image < -124] = -1000  # the shared scans are clipped; air is not
    image += NOISE_HU * rng.standard_normal(SHAPE, np.float32)
    volumes = {
        "image": image.round().astype(np.int16),
        "truth": enlarge_labels(labels, lambda shape: 0.0),
        "prediction": enlarge_labels(labels, wander),
    }
    for name, volume in volumes.items():
        nib.save(nib.Nifti1Image(volume, affine), folder / f"{name}.nii.gz")


def score_organ(ours: np.ndarray, theirs: np.ndarray, spacing: np.ndarray) -> dict[str, float]:
    both, n_ours, n_theirs = (np.count_nonzero(v) for v in (ours & theirs, ours, theirs))
    a, b = ours ^ ndimage.binary_erosion(ours), theirs ^ ndimage.binary_erosion(theirs)
    distances = np.concatenate(
        [
            ndimage.distance_transform_edt(~b, spacing)[a],
            ndimage.distance_transform_edt(~a, spacing)[b],
        ]
    )
    return {
        "dice": 2 * both / (n_ours + n_theirs),
        "iou": both / (n_ours + n_theirs - both),
        "precision": both / n_ours,
        "recall": both / n_theirs,
        "hd95_mm": np.percentile(distances, 95),
        "hd_mm": distances.max(),
        "assd_mm": distances.mean(),
        "surface_dice": np.mean(distances <= 2),
        "volume_ml": n_ours * spacing.prod() / 1000,
        "truth_volume_ml": n_theirs * spacing.prod() / 1000,
    }


def compare_with_scipy(folder: Path) -> Scores:
    """Each organ is cropped to its box, and arrays are walked in the order they are stored."""
    files = [nib.load(folder / f"{name}.nii.gz") for name in ("prediction", "truth")]
    mask, truth = (np.asarray(file.dataobj).T for file in files)
    spacing = np.array(files[1].header.get_zooms()[::-1], float)
    scores = {}
    boxes = zip(ndimage.find_objects(mask), ndimage.find_objects(truth), strict=True)
    for label, pair in enumerate(boxes, 1):
        box = tuple(
            slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(*pair, strict=True)
        )
        scores[label] = score_organ(mask[box] == label, truth[box] == label, spacing)
    return scores


def compare_with_organza(program: Path, folder: Path) -> Scores:
    command = [program, "compare", folder / "prediction.nii.gz", folder / "truth.nii.gz", "--json"]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return {score["label"]: score for score in result["structures"]}


def timed(function: Callable[..., Scores], *arguments: Path) -> tuple[float, Scores]:
    start = time.perf_counter()
    scores = function(*arguments)
    return time.perf_counter() - start, scores


def bench_compare(program: Path, folder: Path, runs: int) -> bool:
    times: dict[str, list[float]] = {"organza-cli": [], "SciPy": []}
    for _ in range(runs):
        seconds, ours = timed(compare_with_organza, program, folder)
        times["organza-cli"].append(seconds)
        seconds, theirs = timed(compare_with_scipy, folder)
        times["SciPy"].append(seconds)
    error = max(abs(ours[n][key] - value) for n in theirs for key, value in theirs[n].items())
    dice = statistics.mean(score["dice"] for score in ours.values())
    print(f"compare: {len(ours)} organs, mean Dice {dice:.3f}, largest disagreement {error:.1e}")
    for name, values in times.items():
        spread = f"{min(values):.3f} to {max(values):.3f}"
        print(f"  {name:12} {statistics.median(values):.3f} s ({spread})")
    speed_up = statistics.median(times["SciPy"]) / statistics.median(times["organza-cli"])
    print(f"  {speed_up:.1f} times faster (target {LEAST_SPEED_UP})")
    return ours.keys() == theirs.keys() and error < 1e-4 and speed_up >= LEAST_SPEED_UP


def sgemm_seconds() -> float:
    """What this machine needs for the budget, at the best rate of NumPy's BLAS."""
    side = 2048
    matrix = np.ones((side, side), np.float32)
    best = min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=5))
    return best * BUDGET_GFLOP * 1e9 / (2 * side**3)


def write_ten_times(folder: Path) -> None:
    image = nib.load(folder / "image.nii.gz")
    voxels = np.tile(np.asarray(image.dataobj).T, (10, 1, 1)).T
    nib.save(nib.Nifti1Image(voxels, image.affine), folder / "long.nii")
    nib.save(image, folder / "short.nii")


def time_segment(program: Path, image: Path, model: str) -> tuple[float, float]:
    """Seconds from file to file, and the peak in MB."""
    mask = image.with_name("mask.nii.gz")
    command = [program, "segment", image, "-m", model, "--device", "cpu", "-o", mask]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    seconds, peak_mb = time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6
    if status != 0:
        sys.exit("segment failed")
    print(f"segment {image.name} with {model}: {seconds:.2f} s, peaking at {peak_mb:.0f} MB")
    return seconds, peak_mb


def bench_segment(program: Path, folder: Path) -> bool:
    seconds, peak_mb = time_segment(program, folder / "image.nii.gz", "abdomen-ct")
    time_segment(program, folder / "image.nii.gz", "liver-tumor-ct")
    short, long = (
        time_segment(program, folder / f"{n}.nii", "abdomen-ct") for n in ("short", "long")
    )
    # The image and its labels take two bytes a voxel each.
    growth = (long[1] - short[1]) / (9 * 4 * np.prod(SHAPE) / 1e6)
    budget = sgemm_seconds()
    print(f"  {BUDGET_GFLOP} GFLOP of SGEMM take {budget:.1f} s; the most allowed is that")
    print(f"  abdomen-ct took the time of {BUDGET_GFLOP * seconds / budget:.0f} GFLOP")
    print(f"  ten times the slices take {long[0] / short[0]:.1f} times as long")
    print(f"  and memory grows by {growth:.2f} of what the image and its labels do")
    return seconds <= budget and peak_mb < MOST_PEAK_MB and long[0] < 12 * short[0] and growth <= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/organza-cli")
    parser.add_argument("--case", type=Path, help="a folder that keeps the scan between runs")
    parser.add_argument("--runs", type=int, default=5, help="of compare, for the median")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.case or Path(scratch)
        folder.mkdir(exist_ok=True)
        # A child inherits this process's peak memory, so that stays small until segment has run.
        with ProcessPoolExecutor(1) as pool:
            for last, write in ("prediction.nii.gz", build_case), ("short.nii", write_ten_times):
                if not (folder / last).exists():
                    pool.submit(write, folder).result()
        print(f"{' x '.join(map(str, SHAPE))} voxels, {len(os.sched_getaffinity(0))} cores")
        lean = bench_segment(options.program, folder)
        quick = bench_compare(options.program, folder, options.runs)
    return 0 if lean and quick else 1


if __name__ == "__main__":
    sys.exit(main())
