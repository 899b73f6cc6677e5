"""Times the opening of a .nii.gz scan beside SimpleITK, at the usual size and at ten times that.

Run by hand, on an idle machine, after an optimised build: python tests/engine/io/bench_reading.py
Ours is the whole of `organza-cli info`; SimpleITK's is ReadImage alone, once Python has started.
Exits 1 when the two disagree or a target is missed.
"""

import argparse
import gzip
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLI = Path(__file__).resolve().parents[3] / "build" / "organza-cli"
SIDE, SLICES = 512, 150
LEAST_SPEED_UP, MOST_MEMORY, MOST_GROWTH = 1.3, 1.3, 12

# In processes of their own, so that this one stays small: a child starts with its parent's peak.
MAKE = """
import sys, nibabel as nib, numpy as np
side, slices = int(sys.argv[2]), int(sys.argv[3])
y, x = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
body = np.where(x**2 + 2 * y**2 < 0.8, 40 + 90 * np.sin(9 * x) * np.cos(7 * y), -1000)
noise = 15 * np.random.default_rng(0).standard_normal((slices, side, side), np.float32)
scan = np.where(x**2 + y**2 < 1, body + noise, -1024).astype(np.int16)
nib.save(nib.Nifti1Image(scan.T, np.diag([0.8, 0.8, 3, 1])), sys.argv[1])
"""
PEER = """
import json, sys, time, SimpleITK as sitk
start = time.perf_counter()
image = sitk.ReadImage(sys.argv[1])
seconds = time.perf_counter() - start
values = sitk.GetArrayViewFromImage(image)
print(json.dumps({"seconds": seconds, "min": int(values.min()), "max": int(values.max())}))
"""


def write_scans(folder):
    """The long one repeats the usual one's slices, as further gzip members, to save the packing."""
    plain, usual, long = folder / "a.nii", folder / "usual.nii.gz", folder / "long.nii.gz"
    subprocess.run([sys.executable, "-c", MAKE, plain, str(SIDE), str(SLICES)], check=True)
    with plain.open("rb") as file, gzip.open(folder / "voxels.gz", "wb", 6) as packed:
        header = bytearray(file.read(352))
        shutil.copyfileobj(file, packed)
    for path, times in [(usual, 1), (long, 10)]:
        header[46:48] = (SLICES * times).to_bytes(2, sys.byteorder)
        path.write_bytes(gzip.compress(header))
        with path.open("ab") as file:
            subprocess.run(["cat", *[folder / "voxels.gz"] * times], stdout=file, check=True)
    return {usual: 1, long: 10}


def measure(command):
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    output = process.stdout.read()
    peak_bytes = os.wait4(process.pid, 0)[2].ru_maxrss * 1024
    return {"seconds": time.perf_counter() - start, "peak": peak_bytes, **json.loads(output)}


def compare(path, volume_bytes, rounds):
    """Returns our median time, and whether the targets for this size were met."""
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(measure([CLI, "info", path, "--json"]))
        theirs.append(measure([sys.executable, "-c", PEER, path]))
    mine, peers = (statistics.median(run["seconds"] for run in runs) for runs in (ours, theirs))
    memory = max(run["peak"] for run in ours) / volume_bytes
    agree = all(ours[0][key] == theirs[0][key] for key in ("min", "max"))
    print(
        f"{' x '.join(map(str, ours[0]['size']))}: {mine:.2f} s, SimpleITK {peers:.2f} s, "
        f"{peers / mine:.1f} times as fast; peak {memory:.2f} times the volume"
    )
    return mine, agree and peers / mine >= LEAST_SPEED_UP and memory <= MOST_MEMORY


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        (usual, usual_met), (long, long_met) = (
            compare(path, 2 * SIDE * SIDE * SLICES * times, rounds)
            for path, times in write_scans(Path(folder)).items()
        )
    print(f"Ten times the size took {long / usual:.1f} times as long")
    return 0 if usual_met and long_met and long / usual <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
