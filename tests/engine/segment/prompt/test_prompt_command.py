"""organza-cli prompt, on two balls of which one is meant."""

import subprocess

import nibabel
import numpy as np
import pytest

from tests.support.paths import ROOT

PLACES = np.indices((70, 50, 30)).transpose(1, 2, 3, 0) * [1, 1, 2]
MEANT, OTHER = (np.linalg.norm(PLACES - [x, 25, 30], axis=-1) < 12 for x in (18, 52))


def save(voxels, path):
    nibabel.save(nibabel.Nifti1Image(voxels.astype(np.int16), np.diag([1, 1, 2, 1])), path)


@pytest.fixture
def prompt(tmp_path):
    noise = np.random.default_rng(0).normal(0, 8, MEANT.shape)
    save(noise - 80 + 200 * (MEANT | OTHER), tmp_path / "scan.nii")

    def run(*options, output="mask.nii"):
        command = [ROOT / "build/organza-cli", "prompt", "scan.nii", *options, "-o", output]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def dice(path, truth):
    mask = np.asarray(nibabel.load(path).dataobj)
    assert set(np.unique(mask)) == {0, 1}
    return 2 * (mask & truth).sum() / (mask.sum() + truth.sum())


@pytest.mark.parametrize(
    "options",
    [
        ["--inside", "18,25,15"],
        ["--inside", "12,25,15/24,25,15", "--outside", "52,25,15"],
        ["--box", "4:32,11:39,15:15"],
        ["--box", "18:18,11:39,8:22"],
        ["--lasso", "1,25,15/6,12,15/18,9,15/30,12,15/34,25,15/30,38,15/18,41,15/6,38,15"],
    ],
)
def test_each_prompt_finds_the_ball(prompt, tmp_path, options):
    assert prompt(*options).returncode == 0
    assert dice(tmp_path / "mask.nii", MEANT) > 0.85


def test_a_mask_to_start_from_keeps_what_is_not_pointed_at(prompt, tmp_path):
    save(3 * OTHER + 5 * (PLACES[..., 2] == 0), tmp_path / "start.nii")
    assert "--label" in prompt("--start", "start.nii", "--inside", "18,25,15").stderr
    assert (
        prompt("--start", "start.nii", "--label", "3", "--box", "4:32,11:39,15:15").returncode == 0
    )
    assert dice(tmp_path / "mask.nii", MEANT | OTHER) > 0.92
    assert np.array_equal(nibabel.load(tmp_path / "mask.nii").dataobj[36:] == 1, OTHER[36:])


def test_a_result_is_not_replaced_unasked(prompt, tmp_path):
    prompt("--inside", "18,25,15")
    assert "--overwrite" in prompt("--inside", "52,25,15").stderr
    assert dice(tmp_path / "mask.nii", MEANT) > 0.85
    prompt("--inside", "52,25,15", "--overwrite")
    assert dice(tmp_path / "mask.nii", OTHER) > 0.85
    assert prompt("--inside", "52,25,15", "--overwrite", output="scan.nii").returncode == 1


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--inside", "70,0,0"], 1, "30 voxels, which count from 0"),
        (["--inside", "1,2"], 2, "“1,2”"),
        (["--outside", "1,2,3"], 2, "--inside"),
        (["--box", "1:9,1:9,1:9"], 1, "one slice"),
        (["--inside", "1,2,3", "--in-frame", "1"], 1, "last frame is 0"),
        (["--inside", "1,2,3", "-m", "heart-mr"], 1, "takes no prompts"),
    ],
)
def test_bad_prompts_are_named(prompt, tmp_path, options, status, cause):
    result = prompt(*options)
    assert (result.returncode, cause in result.stderr) == (status, True)
    assert not (tmp_path / "mask.nii").exists()
