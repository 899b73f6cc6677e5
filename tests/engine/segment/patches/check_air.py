"""Compares Organza's mask with nnU-Net's on a CT with wide air, of which Organza skips patches.

pip install -r tests/engine/segment/patches/requirements.txt
PYTHONPATH=. python tests/engine/segment/patches/check_air.py FOLDER

A narrow network briefly learns the tissues of a training case. Its window lets the noise of air
through, which a norm amplifies in a patch that holds nothing else. Around the noise lies the
constant that scanners put beyond their field of view. Exits 1 when a structure's Dice is under
0.995, or when skipping saves less than a fifth of the CPU time.
"""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import torch
from make_fixtures import predict
from nnunetv2.inference.predict_from_raw_data import nnUNetPredictor
from results import configuration, import_model, write_folder
from scipy import ndimage

from tests.support.paths import CLI, SAMPLES
from tests.support.references import dice

LEAST_DICE, MOST_TIME = 0.995, 0.8
PATCH, ITERATIONS = 24, 300
LOW, HIGH, MEAN, DEVIATION = -1024, 420, 40, 210


def write_scan(path):
    """Returns its values and labels: fat, soft tissue and bone."""
    image = nibabel.load(min((SAMPLES / "data/abdomen/imagesTr").glob("*.nii.gz")))
    body = ndimage.zoom(
        image.get_fdata(dtype="f4"), np.array(image.header.get_zooms()) / 6, order=1
    )
    noise = np.random.default_rng(0).normal(-1000, 15, np.add(body.shape, [60, 60, 0]))
    noise[30:-30, 30:-30] = np.where(body > -950, body, noise[30:-30, 30:-30])
    values = np.pad(noise, [(26, 0), (26, 0), (0, 0)], constant_values=-1024).round().astype("i2")
    nibabel.save(nibabel.Nifti1Image(values, np.diag([6, 6, 6, 1])), path)
    return values.T, np.digitize(ndimage.gaussian_filter(values.T, 0.7), [-400, -20, 180])


def train(place, values, labels):
    stages = [(n, [3] * 3, [2 if i else 1] * 3, 1) for i, n in enumerate([8, 12])]
    names = {name: n for n, name in enumerate(["background", "fat", "soft tissue", "bone"])}
    write_folder(place, configuration([PATCH] * 3, [6] * 3, stages), {"labels": names})
    plans = json.loads((place / "plans.json").read_text())
    plans["foreground_intensity_properties_per_channel"]["0"]["percentile_00_5"] = LOW
    (place / "plans.json").write_text(json.dumps(plans))
    predictor = nnUNetPredictor(device=torch.device("cpu"), perform_everything_on_device=False)
    predictor.initialize_from_trained_model_folder(str(place), [0])
    network, random = predictor.network.train(), np.random.default_rng(0)
    inputs = torch.tensor((values.clip(LOW, HIGH) - MEAN) / DEVIATION, dtype=torch.float32)
    optimiser = torch.optim.Adam(network.parameters(), 0.03)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, ITERATIONS)
    for _ in range(ITERATIONS):
        corners = [[random.integers(n - PATCH + 1) for n in values.shape] for _ in range(4)]
        parts = [tuple(slice(first, first + PATCH) for first in corner) for corner in corners]
        scores = network(torch.stack([inputs[part] for part in parts])[:, None])
        wanted = torch.tensor(np.stack([labels[part] for part in parts]))
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores, wanted).backward()
        optimiser.step()
        schedule.step()
    # Only a network that is sure of air has it skipped. This gives it that, and the same labels.
    with torch.no_grad():
        for weight in network.decoder.seg_layers.parameters():
            weight *= 3
    path = place / "fold_0/checkpoint_final.pth"
    checkpoint = torch.load(path, weights_only=False) | {"network_weights": network.state_dict()}
    torch.save(checkpoint, path)


def segment(folder, mask, exact):
    """Returns the CPU seconds."""
    command = [CLI, "segment", "scan.nii.gz", "-m", "model.safetensors", "-o", mask]
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run(
        [*command, "--device", "cpu", "--overwrite", "--force"],
        cwd=folder,
        env=os.environ | {"ORGANZA_EXACT": str(int(exact)), "OMP_NUM_THREADS": "1"},
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def main():
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "nnunet.nii.gz").exists():
        train(folder / "results", *write_scan(folder / "scan.nii.gz"))
        predict(folder / "results", [folder / "scan.nii.gz"], folder / "nnunet.nii.gz")
    import_model(folder / "results", folder / "model.safetensors")
    share = segment(folder, "skipping.nii.gz", False) / segment(folder, "exact.nii.gz", True)
    print(f"Skipping takes {share:.0%} of the CPU time")
    theirs, scores = np.asarray(nibabel.load(folder / "nnunet.nii.gz").dataobj), []
    for name in ("exact", "skipping"):
        ours = np.asarray(nibabel.load(folder / f"{name}.nii.gz").dataobj)
        for label in np.union1d(ours[ours > 0], theirs[theirs > 0]):
            scores.append(dice(ours == label, theirs == label))
            print(
                f"{name}: Dice {scores[-1]:.5f} for label {label}, {np.sum(ours == label)} voxels"
            )
    sys.exit(0 if scores and min(scores) >= LEAST_DICE and share <= MOST_TIME else 1)


if __name__ == "__main__":
    main()
