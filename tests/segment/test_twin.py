"""The engine against its PyTorch twin, with the bundled weights on real scans."""

import os
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
import torch

from training.model_file import load_model
from training.prepare import Planes
from training.scan import load_scan

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("ORGANZA_TEST_DATA", ROOT.parent / "shared"))
MODEL = ROOT / "data/models/abdomen-ct.safetensors"


def shared(relative):
    if not (SHARED / relative).exists():
        pytest.skip(f"{relative} is absent: set ORGANZA_TEST_DATA")
    return SHARED / relative


def validation_scan(_):
    return shared("data/abdomen/imagesVal/btcv_0022.nii.gz")


def other_hospital(_):
    return shared("formats/totalsegmentator/example_ct_sm.nii.gz")


def thin_slices_stored_sagittally(folder):
    image = nibabel.load(validation_scan(folder)).slicer[:, :, 40:81]
    thin = nibabel.Nifti1Image(image.get_fdata(dtype=np.float32), np.diag([-0.7, 0.8, 0.8, 1]))
    nibabel.save(thin.as_reoriented([[2, -1], [0, 1], [1, -1]]), folder / "thin.nii")
    return folder / "thin.nii"


@pytest.mark.parametrize("source", [validation_scan, other_hospital, thin_slices_stored_sagittally])
def test_input_and_scores_agree(source, tmp_path):
    path = source(tmp_path)
    recipe, network = load_model(MODEL)
    planes = Planes(load_scan(path), recipe.preprocessing, recipe.config.size)
    dumped = subprocess.check_output([ROOT / "build/tests/segment/dump-planes", path, MODEL])
    engine = np.frombuffer(dumped, np.float32).reshape(planes.count, -1)

    input_error = score_error = 0
    for plane in range(planes.count):
        image = planes.input(plane)
        our_input, our_scores = np.split(engine[plane], [image.numel()])
        input_error = np.maximum(input_error, np.abs(our_input - image.numpy().ravel()).max())
        if plane % 4 == 0:
            with torch.no_grad():
                scores = network(image[None]).numpy().ravel()
            score_error = np.maximum(score_error, np.abs(our_scores - scores).max())
    print(f"input within {input_error:.1e}, scores within {score_error:.1e}")
    assert input_error < 1e-5
    assert score_error < 1e-3
