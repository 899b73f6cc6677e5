"""The engine against its PyTorch twin: the bundled weights, and the papers' full sizes."""

import subprocess

import nibabel
import numpy as np
import pytest
import torch

from tests.engine.models.make_fixtures import randomise
from tests.support.paths import ROOT
from training.model_file import load_model, save_model
from training.prepare import Planes
from training.recipe import Recipe
from training.scan import load_scan

ABDOMEN = "data/abdomen/imagesVal/btcv_0022.nii.gz"


def with_cores(scores, recipe):
    """The last class wins where a lesion's score passes the organ's by `core_score`."""
    lesion = recipe.structures[-1]
    if "core_score" not in lesion:
        return scores
    background, organ, tumor = scores.unbind(-1)
    raised = tumor - lesion["edge_score"]
    core = raised + 0.1 * (tumor - organ - lesion["core_score"])
    return torch.stack([background, organ, raised, core], -1)


def check_agreement(model, image, path):
    nibabel.save(image, path)
    recipe, network = load_model(model)
    scan = load_scan(path, recipe.preprocessing.acquired_planes)
    planes = Planes(scan, recipe.preprocessing, recipe.config.size)
    dumped = subprocess.check_output([ROOT / "build/tests/engine/segment/dump-planes", path, model])
    engine = np.frombuffer(dumped, np.float32).reshape(planes.count, -1)

    input_error = score_error = 0
    for plane in range(planes.count):
        image = planes.input(plane)
        our_input, our_scores = np.split(engine[plane], [image.numel()])
        input_error = np.maximum(input_error, np.abs(our_input - image.numpy().ravel()).max())
        if plane % 4 == 0:
            with torch.no_grad():
                scores = with_cores(network(image[None]), recipe).numpy().ravel()
            score_error = np.maximum(score_error, np.abs(our_scores - scores).max())
    print(f"{model.stem}: input within {input_error:.1e}, scores within {score_error:.1e}")
    assert input_error < 1e-5
    assert score_error < 1e-3


def stored_sagittally(image, spacing):
    plain = nibabel.Nifti1Image(image.get_fdata(dtype=np.float32), np.diag([*spacing, 1]))
    return plain.as_reoriented([[2, -1], [0, 1], [1, -1]])


def acquired_sagittally(image):
    affine = image.affine[[2, 0, 1, 3]]
    return nibabel.Nifti1Image(image.get_fdata(dtype=np.float32), affine)


@pytest.mark.parametrize(
    ("model", "scan", "change"),
    [
        ("abdomen-ct", "formats/totalsegmentator/example_ct_sm.nii.gz", lambda image: image),
        (
            "abdomen-ct",
            ABDOMEN,
            lambda i: stored_sagittally(i.slicer[..., 40:81], (-0.7, 0.8, 0.8)),
        ),
        ("abdomen-mr", "formats/totalsegmentator/example_mr_sm.nii.gz", lambda image: image),
        ("liver-tumor-ct", "data/liver/imagesVal/lits_037.nii.gz", lambda i: i.slicer[..., 25:42]),
        ("heart-mr", "data/heart/imagesVal/patient024_frame01.nii.gz", acquired_sagittally),
    ],
)
def test_bundled_models_agree(model, scan, change, shared, tmp_path):
    image = change(nibabel.load(shared(scan)))
    check_agreement(ROOT / f"data/models/{model}.safetensors", image, tmp_path / "scan.nii")


@pytest.mark.parametrize(("name", "millions"), [("re-xswinunet", 30), ("rdctrans-unet", 73)])
def test_the_papers_sizes_agree(name, millions, tmp_path):
    torch.manual_seed(0)
    structures = [{"number": number, "one_piece": False} for number in (1, 2)]
    recipe = Recipe.load(ROOT / f"training/recipes/{name}-paper.json", structures)
    network = recipe.network()
    assert round(sum(weight.numel() for weight in network.parameters()) / 1e6) == millions
    randomise(network)
    model = tmp_path / f"{name}.safetensors"
    save_model(model, recipe, network)
    voxels = np.random.default_rng(0).uniform(-200, 300, (90, 90, 1)).astype(np.float32)
    check_agreement(
        model, nibabel.Nifti1Image(voxels, np.diag([4, 4, 4, 1])), tmp_path / "scan.nii"
    )
