"""Compares Organza's masks with TotalSegmentator's own, from one home folder.

pip install -r tests/engine/models/import/requirements.txt
PYTHONPATH=. python tests/engine/models/import/check_totalsegmentator.py FOLDER [CHECK...]

The checks are total, total_fast, total_mr, total_mr_fast and chosen; by default all. Narrow
networks learn a few made-up structures of a training case, so that their masks have
borders like real ones. If FOLDER/home exists, its weights are used as they are, so it can be a link
to the published ones. Exits 1 when a structure's Dice is under 0.995.
"""

import os
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import peer

from tests.support.paths import CLI, SAMPLES

LEAST_DICE = 0.995
PATCH, ITERATIONS = 24, 60
LOCATOR = 298  # It learns that all tissue is the first structure.
SOURCES = {"CT": "abdomen", "MR": "heart"}
NUMBERS = {
    "total": [291, 292, 293, 294, 295],
    "total_fast": [297],
    "total_mr": [850, 851],
    "total_mr_fast": [852],
    "chosen": [291, 292, 293, 294, 295, 298],
}


def write_scan(path, modality):
    """The middle of a training case, 10 cm wide. Air beside a CT lets `chosen` crop it."""
    image = nibabel.load(min((SAMPLES / "data" / SOURCES[modality] / "imagesTr").glob("*.nii.gz")))
    spacing = np.array(image.header.get_zooms()[:3])
    half = (np.minimum(np.array([100, 80, 60]) / spacing, image.shape[:3]) // 2).astype(int)
    part = tuple(slice(n // 2 - h, n // 2 + h) for n, h in zip(image.shape, half, strict=False))
    affine = np.diag([*(spacing * [-1, -1, 1]), 1])
    values = image.get_fdata(dtype="f4")[part]
    if modality == "CT":
        values = np.pad(values, [(int(45 / spacing[0]), 0), (0, 0), (0, 0)], constant_values=-1024)
    nibabel.save(nibabel.Nifti1Image(values, affine), path)


def train(place, scan, modality, spacing, number):
    """Three bands of smoothed intensity, which overlap those of the other parts."""
    import torch
    from nnunetv2.inference.predict_from_raw_data import nnUNetPredictor
    from scipy import ndimage

    predictor = nnUNetPredictor(device=torch.device("cpu"), perform_everything_on_device=False)
    predictor.initialize_from_trained_model_folder(str(place), [0])
    network, image = predictor.network.train(), nibabel.load(scan)
    values = ndimage.zoom(image.get_fdata(), np.array(image.header.get_zooms()) / spacing, order=1)
    values = np.pad(values, [(0, max(PATCH - n, 0)) for n in values.shape], mode="symmetric")
    if modality == "CT":
        values = (values.clip(-500, 420) - 40) / 210
    else:
        values = (values - values.mean()) / values.std()
    smooth = ndimage.gaussian_filter(values, 1.5)
    edges = np.quantile(
        smooth[smooth > smooth.min() + 0.01], np.array([0.05, 0.2, 0.35, 0.5]) + 0.1 * (number % 5)
    )
    labels = np.digitize(smooth, edges) % 4
    if number == LOCATOR:
        labels = (smooth > smooth.min() + 1).astype(int)
    random = np.random.default_rng(number)
    optimiser = torch.optim.Adam(network.parameters(), 0.05)
    for _ in range(ITERATIONS):
        corner = [random.integers(n - PATCH + 1) for n in values.shape]
        part = tuple(slice(first, first + PATCH) for first in corner)
        scores = network(torch.tensor(values[part], dtype=torch.float32)[None, None])
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores, torch.tensor(labels[part])[None]).backward()
        optimiser.step()
    path = place / "fold_0/checkpoint_final.pth"
    checkpoint = torch.load(path, weights_only=False) | {"network_weights": network.state_dict()}
    torch.save(checkpoint, path)


def prepare(folder, numbers):
    peer.write_home(folder / "home", PATCH, [6, 8], 1, numbers)
    for number in numbers:
        name, _, modality, spacing, _ = peer.list_datasets()[number]
        place = next((folder / "home/nnunet/results" / name).iterdir())
        train(place, folder / f"{modality}.nii.gz", modality, spacing, number)


def check(folder, name):
    model, theirs, ours = name, peer.TASKS.get(name), []
    if name == "chosen":
        model, theirs, ours = "total", ["--roi_subset", "spleen"], ["--structures", "spleen"]
    scan = folder / ("MR.nii.gz" if "mr" in name else "CT.nii.gz")
    masks = [folder / f"{name}-{maker}.nii.gz" for maker in ("organza", "totalsegmentator")]
    if not masks[1].exists():
        subprocess.run(peer.command(folder / "home", scan, masks[1], *theirs), check=True)
    command = [CLI, "segment", scan, "-m", model, "-o", masks[0], "--overwrite", "--force", *ours]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    scores = peer.compare(*masks)
    for label, (dice, voxels) in scores.items():
        print(f"{name}: Dice {dice:.5f} for label {label}, {voxels} voxels")
    return bool(scores) and all(dice >= LEAST_DICE for dice, _ in scores.values())


def main():
    folder, names = Path(sys.argv[1]).resolve(), sys.argv[2:] or list(NUMBERS)
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_DATA_HOME"] = str(folder)
    for modality in SOURCES:
        write_scan(folder / f"{modality}.nii.gz", modality)
    if not (folder / "home").exists():
        prepare(folder, sorted({number for name in names for number in NUMBERS[name]}))
    subprocess.run([CLI, "import", folder / "home", "--overwrite"], check=True)
    results = [check(folder, name) for name in names]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
