"""The engine's pass of the promptable model against its PyTorch twin, and its training."""

import json
import subprocess
import sys

import nibabel
import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from scipy import ndimage

from tests.support.paths import ROOT
from training.prompt.inputs import Cube, Prompts, network_input
from training.prompt.interaction import grid
from training.prompt.network import PromptUnet
from training.prompt.recipe import Recipe
from training.prompt.targets import Volume

RECIPE = ROOT / "training/recipes/click.json"
SPACING = torch.tensor([2.5, 1.25, 1.0])


def save(voxels, path):
    """`voxels` are [superior][posterior][left]."""
    x, y, z = SPACING.flip(0).tolist()
    nibabel.save(nibabel.Nifti1Image(voxels.T, np.diag([-x, -y, z, 1])), path)


def texture(level, amplitude):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(24, 50, 60)), 2)
    return (level + amplitude * noise / noise.std()).astype(np.float32)


@pytest.mark.parametrize(("level", "amplitude", "is_ct"), [(0, 300, True), (900, 100, False)])
def test_a_pass_agrees_with_pytorch(tmp_path, level, amplitude, is_ct):
    voxels, side = texture(level, amplitude), 71.3
    save(voxels, tmp_path / "scan.nii")
    program = ROOT / "build/tests/engine/segment/prompt/dump-pass"
    dumped = subprocess.check_output([program, tmp_path / "scan.nii", "20", "25", "10", str(side)])

    recipe = Recipe.load(RECIPE)
    size, click = recipe.config.size, torch.tensor([10, 25, 20])
    cube = Cube(click * SPACING, side, size)
    box = torch.cartesian_prod(torch.tensor([0]), torch.arange(-2, 3), torch.arange(-3, 4))
    # The engine puts a point on the corner of eight voxels in the last of them.
    inside, outside, enclosed = (
        (click + offsets) * SPACING + 1e-4
        for offsets in (torch.zeros(1, 3), torch.tensor([[1, 0, 7]]), box)
    )
    scan = Volume(torch.from_numpy(voxels), -SPACING / 2, SPACING * torch.tensor(voxels.shape))
    places = scan.normalised(grid(cube))
    in_scan = (places.abs().amax(-1) <= 1).float()
    previous = torch.zeros(size, size, size)
    previous[: size // 3] = 0.75
    prompts = Prompts(inside, outside, enclosed, cube.centre)
    expected = network_input(cube, scan.sample(places, "border"), in_scan, is_ct, prompts, previous)
    network = PromptUnet(recipe.config)
    network.load_state_dict(load_file(ROOT / "data/models/click.safetensors"))
    with torch.no_grad():
        scores, rating = network(expected[None].movedim(-1, 1))

    ours = np.split(np.frombuffer(dumped, np.float32), [expected.numel(), -1])
    assert 0 < in_scan.mean() < 1
    assert np.abs(ours[0] - expected.numpy().ravel()).max() < 1e-3
    assert np.abs(ours[1] - scores.numpy().ravel()).max() < 2e-2
    assert ours[2][0] == pytest.approx(float(rating.sigmoid()), abs=1e-3)


def test_training_gives_a_model_that_the_engine_runs(tmp_path):
    ball = np.linalg.norm(np.indices((24, 50, 60)).T * SPACING.numpy() - 30, axis=-1).T < 14
    for kind, voxels in ("imagesTr", texture(0, 20) + 150 * ball), ("labelsTr", ball):
        (tmp_path / "set" / kind).mkdir(parents=True)
        save(voxels.astype(np.float32), tmp_path / "set" / kind / "a.nii")
    fields = json.loads(RECIPE.read_text()) | {
        "config": {"size": 16, "widths": [16, 16], "blocks": [1, 1]},
        "kinds": [{"data": "set", "labels": [1], "share": 1, "components": True, "invented": 0.2}],
    }
    (tmp_path / "recipe.json").write_text(json.dumps(fields))
    model = tmp_path / "tiny.safetensors"
    train = [sys.executable, "-m", "training.prompt.train", tmp_path / "recipe.json", tmp_path]
    options = ["--steps", "60", "--batch", "3", "--rate", "0.02", "--export", model]
    subprocess.run([*train, tmp_path / "run.pt", *options], cwd=ROOT, check=True)

    prompt = [ROOT / "build/organza-cli", "prompt", tmp_path / "set/imagesTr/a.nii", "-m", model]
    subprocess.run([*prompt, "--inside", "30,24,12", "-o", tmp_path / "mask.nii"], check=True)
    mask = nibabel.load(tmp_path / "mask.nii").get_fdata().T == 1
    assert 2 * (mask & ball).sum() / (mask.sum() + ball.sum()) > 0.6
