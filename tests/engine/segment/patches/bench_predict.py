"""Times organza-cli beside nnUNetv2_predict, from file to file, on the same cores and weights.

pip install -r tests/engine/segment/patches/requirements.txt
PYTHONPATH=. python tests/engine/segment/patches/bench_predict.py FOLDER [prepare] [compare] [large]

The network has the shape of TotalSegmentator's at 1.5 mm, with 117 classes and random weights.
Exits 1 when the two disagree or a target is missed.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import nibabel
import numpy as np

from tests.support.paths import ROOT, SAMPLES

# Sizes and spacings. The first takes 2 x 2 x 1 patches, and the second 4 x 4 x 6.
SCANS = {"small": ((256, 256, 96), (1.1, 1.1, 2.0)), "large": ((512, 512, 600), (0.8, 0.8, 1.0))}
RESULTS = "Dataset900_Synthetic/nnUNetTrainer__nnUNetPlans__3d_fullres"
LEAST_SPEED_UP, MOST_MEMORY_SHARE, MOST_LARGE_MB, LEAST_AGREEMENT = 2, 1 / 3, 3000, 0.995


def prepare(folder):
    from results import configuration, import_model, write_folder

    widths = [32, 64, 128, 256, 320, 320]
    stages = [(n, [3] * 3, [2 if i else 1] * 3, 2) for i, n in enumerate(widths)]
    labels = {"background": 0} | {f"class_{n}": n for n in range(1, 118)}
    settings = configuration([128] * 3, [1.5] * 3, stages, older=True)
    write_folder(folder / RESULTS, settings, {"labels": labels}, transpose=(2, 0, 1))
    import_model(folder / RESULTS, folder / "model.safetensors")

    source = nibabel.load(SAMPLES / "data/abdomen/imagesTr/btcv_0005.nii.gz").get_fdata(dtype="f4")
    for name, (size, spacing) in SCANS.items():
        places = [np.arange(n) * m // n for n, m in zip(size, source.shape, strict=True)]
        values = source.astype(np.int16)[np.ix_(*places)]
        values += np.random.default_rng(0).integers(-20, 21, size, np.int16)
        (folder / name).mkdir(exist_ok=True)
        image = nibabel.Nifti1Image(values, np.diag([*spacing, 1]))
        nibabel.save(image, folder / name / "scan_0000.nii.gz")


def resident_mb(pid):
    """Of a process and all below it, with shared pages counted once."""
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        children = " ".join(p.read_text() for p in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) * 1024 / 1e6
    return own + sum(map(resident_mb, children.split()))


def measure(name, command, environment=None):
    """Seconds, and the peak of the largest single process, which is kinder to a peer of several."""
    start, together = time.perf_counter(), 0
    process = subprocess.Popen(
        command, env=os.environ | (environment or {}), stdout=subprocess.DEVNULL
    )
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if round(20 * (time.perf_counter() - start)) % 20 == 0:
            together = max(together, resident_mb(process.pid))
        time.sleep(0.05)
    seconds, peak = time.perf_counter() - start, ended[2].ru_maxrss * 1024 / 1e6
    assert ended[1] == 0, f"{name} failed"
    print(
        f"{name}: {seconds:.1f} s, peak {peak:.0f} MB, all processes {together:.0f} MB as sampled"
    )
    return seconds, peak


def ours(folder, scan):
    command = [ROOT / "build/organza-cli", "segment", folder / scan / "scan_0000.nii.gz"]
    options = [
        "-m",
        folder / "model.safetensors",
        "-o",
        folder / f"{scan}.nii.gz",
        "--device",
        "cpu",
    ]
    return measure(f"organza-cli, {scan}", [*command, *options])


def compare(folder):
    seconds, peak = ours(folder, "small")
    command = [Path(sys.executable).with_name("nnUNetv2_predict"), "-i", folder / "small"]
    command += ["-o", folder / "peer", "-d", "900", "-c", "3d_fullres", "-f", "0", "-device", "cpu"]
    command += ["-npp", "1", "-nps", "1", "--disable_progress_bar"]
    peer_seconds, peer_peak = measure("nnUNetv2_predict", command, {"nnUNet_results": str(folder)})
    masks = [
        np.asarray(nibabel.load(folder / p).dataobj) for p in ("small.nii.gz", "peer/scan.nii.gz")
    ]
    agreement = np.mean(masks[0] == masks[1])
    print(f"{peer_seconds / seconds:.1f} times as fast, in {peak / peer_peak:.2f} of the memory")
    print(f"{agreement:.3%} of the voxels agree")
    return (
        peer_seconds >= LEAST_SPEED_UP * seconds
        and peak <= MOST_MEMORY_SHARE * peer_peak
        and agreement >= LEAST_AGREEMENT
    )


def main():
    folder, steps = Path(sys.argv[1]).resolve(), sys.argv[2:] or ["prepare", "compare", "large"]
    # In a process of its own, since a child's peak starts from its parent's size.
    if steps == ["prepare"]:
        return prepare(folder)
    if "prepare" in steps:
        subprocess.run([sys.executable, __file__, folder, "prepare"], check=True)
    met = "compare" not in steps or compare(folder)
    met &= "large" not in steps or ours(folder, "large")[1] < MOST_LARGE_MB
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
