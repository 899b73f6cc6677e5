"""Times organza-cli register beside SimpleITK, on moves of 10 degrees and 150 mm.

Run by hand, on an idle machine: python -m tests.engine.register.bench_register [--moves N]

Both read the same uncompressed files. SimpleITK is tuned for each pair: of all its settings
below, the fastest that recovers every move to within 1.5 mm counts, and so does the fastest that is
as exact as Organza. Starting Python is not counted. Exits 1 when Organza misses 1.5 mm, or is not
twice as fast at equal accuracy.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from tests.support.moves import largest_error, make_move, rescan
from tests.support.paths import CLI, SAMPLES

MOST_ERROR_MM = 1.5
LEAST_SPEED_UP = 2
# The spacing of the finest level in millimetres, the number of levels, and the points in each.
SETTINGS = list(product((8, 4, 2), (2, 3), (3000, 15000, 60000)))


def make_pairs():
    """Fixed and moving scans in the same place, of a scanner's size and with its noise."""
    small = sitk.ReadImage(SAMPLES / "data/abdomen/imagesVal/btcv_0001.nii.gz", sitk.sitkFloat32)
    size = [512, 512, 150]
    spacing = np.multiply(small.GetSpacing(), small.GetSize()) / size
    ct = sitk.Resample(
        small, size, sitk.Transform(), sitk.sitkLinear, small.GetOrigin(), spacing.tolist(),
        small.GetDirection(), -125,
    )  # fmt: skip

    def scan(image, seed):
        return sitk.Cast(sitk.AdditiveGaussianNoise(image, 15, 0, seed), sitk.sitkInt16)

    fixed, other = scan(ct, 1), scan(sitk.BinShrink(sitk.Abs(ct - 60), [2, 2, 2]), 3)
    yield "CT and CT, 512 x 512 x 150", fixed, scan(ct, 2)
    yield "CT and another contrast", fixed, other
    yield "The same, overlapping by half", fixed[:, :, :100], other[:, :, 25:]


def run_organza(fixed, moving):
    path = fixed.with_suffix(".tfm")
    command = [CLI, "register", fixed, moving, "--transform", path]
    subprocess.run(command, check=True, capture_output=True)
    return sitk.ReadTransform(path)


def run_simpleitk(spacing, n_levels, n_points, fixed, moving):
    """Block means come first, as ITK's own pyramid would smooth the whole scans at every level."""

    def read(path):
        image = sitk.ReadImage(path)
        factors = [max(1, round(spacing / step)) for step in image.GetSpacing()]
        return sitk.Cast(sitk.BinShrink(image, factors), sitk.sitkFloat32)

    fixed, moving = read(fixed), read(moving)
    transform = sitk.CenteredTransformInitializer(
        fixed, moving, sitk.Euler3DTransform(), sitk.CenteredTransformInitializerFilter.GEOMETRY
    )
    for level in reversed(range(n_levels)):
        pair = [sitk.BinShrink(image, [2**level] * 3) for image in (fixed, moving)]
        method = sitk.ImageRegistrationMethod()
        method.SetMetricAsMattesMutualInformation(32)
        method.SetMetricSamplingStrategy(method.RANDOM)
        method.SetMetricSamplingPercentage(min(1, n_points / pair[0].GetNumberOfPixels()), 1)
        method.SetMetricUseFixedImageGradientFilter(False)
        method.SetMetricUseMovingImageGradientFilter(False)
        method.SetInterpolator(sitk.sitkLinear)
        step = spacing * 2**level
        method.SetOptimizerAsRegularStepGradientDescent(
            step / 2, step / 200, 150, relaxationFactor=0.6, gradientMagnitudeTolerance=1e-9
        )
        method.SetOptimizerScalesFromPhysicalShift()
        method.SetInitialTransform(transform, inPlace=True)
        method.Execute(*pair)
    return transform


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(run, cases, fixed, clock):
    """The median time and the largest error. It gives up at the first move that is missed.

    Each move counts with the quicker of two runs, as a virtual machine is slow to hand out memory
    that has lain unused.
    """
    seconds, error = [], 0
    for paths, move in cases:
        times = []
        for _ in range(2):
            start = clock()
            try:
                found = run(*paths)
            except RuntimeError:
                return np.inf, np.inf
            times.append(clock() - start)
            error = max(error, largest_error(found, move, fixed))
            if error > MOST_ERROR_MM:
                return times[0], error
        seconds.append(min(times))
    return np.median(seconds), error


def compare(folder, fixed, moving, n_moves, clock):
    sitk.WriteImage(fixed, folder / "fixed.nii")
    cases = []
    for seed in range(n_moves):
        move = make_move(moving, seed=seed)
        sitk.WriteImage(rescan(moving, move), folder / f"{seed}.nii")
        cases.append(((folder / "fixed.nii", folder / f"{seed}.nii"), move))
    seconds, error = measure(run_organza, cases, fixed, clock)
    print(f"  Organza: {seconds:.3f} s, {error:.2f} mm", flush=True)
    theirs = [(*measure(partial(run_simpleitk, *s), cases, fixed, clock), s) for s in SETTINGS]
    is_met = error <= MOST_ERROR_MM
    # Where no setting is as exact, its most exact one stands in.
    equal = min(max(error, min(result[1] for result in theirs)), MOST_ERROR_MM)
    for name, bound in (("within 1.5 mm", MOST_ERROR_MM), ("nearest in accuracy", equal)):
        best = min((result for result in theirs if result[1] <= bound), default=None)
        if best is None:
            print("  SimpleITK: no setting recovers every move")
            return is_met
        print(f"  SimpleITK, {name}: {best[0]:.3f} s, {best[1]:.2f} mm with {best[2]};", end=" ")
        print(f"{best[0] / seconds:.1f} times as long")
    return is_met and best[0] >= LEAST_SPEED_UP * seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=3)
    parser.add_argument("--busy", action="store_true", help="count processor time, on one thread")
    arguments = parser.parse_args()
    if arguments.busy:
        os.environ["OMP_NUM_THREADS"] = "1"
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    clock = processor_time if arguments.busy else time.perf_counter
    is_met = True
    for name, fixed, moving in make_pairs():
        print(name)
        with tempfile.TemporaryDirectory() as folder:
            is_met &= compare(Path(folder), fixed, moving, arguments.moves, clock)
    return not is_met


if __name__ == "__main__":
    sys.exit(main())
