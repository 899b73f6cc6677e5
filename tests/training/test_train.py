"""The trainer, end to end, on a tiny network and a synthetic case."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import pytest
import torch

from training import export, train
from training.prepare import Preprocessing
from training.recipe import Recipe
from training.rexswinunet import Config
from training.sampler import Sampler

ROOT = Path(__file__).parents[2]
CONFIG = Config(3, 2, 32, 16, 2, 2, 8, 4, 1, conv_stem=True, local_conv=True)
SETTINGS = Preprocessing(3.0, 2.5, [-3, 0, 3], [-125, 275])


@pytest.fixture
def folder(tmp_path):
    x, y, z = np.indices((48, 48, 12))
    ball = (x - 30) ** 2 + (y - 22) ** 2 + (1.5 * (z - 6)) ** 2 < 60
    for name, voxels in ("imagesTr", ball * 200 - 30), ("labelsTr", ball):
        (tmp_path / name).mkdir()
        image = nibabel.Nifti1Image(voxels.astype(np.int16), np.diag([2.0, 2, 3, 1]))
        nibabel.save(image, tmp_path / name / "case.nii.gz")
    card = Recipe.load(ROOT / "training/recipes/abdomen-ct.json").card
    recipe = Recipe(CONFIG, SETTINGS, [{"number": 1, "one_piece": True}], card)
    (tmp_path / "recipe.json").write_text(json.dumps(dataclasses.asdict(recipe)))
    return tmp_path


def run(monkeypatch, module, *arguments):
    monkeypatch.setattr(sys, "argv", ["program", *map(str, arguments)])
    monkeypatch.setattr(train.signal, "signal", lambda *_: None)
    module.main()


def test_resuming_gives_the_same_weights(folder, monkeypatch):
    common = [folder / "recipe.json", folder]
    run(monkeypatch, train, *common, folder / "whole.pt", "--steps", 6)

    real_batch = Sampler.batch

    def batch_that_dies(self, step, count):
        if step == 3:
            raise MemoryError
        return real_batch(self, step, count)

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(train, "CHECKPOINT_SECONDS", 0)
        patch.setattr(Sampler, "batch", batch_that_dies)
        run(patch, train, *common, folder / "resumed.pt", "--steps", 6)
    assert torch.load(folder / "resumed.pt")["step"] == 3
    run(monkeypatch, train, *common, folder / "resumed.pt", "--steps", 6)

    whole, resumed = (torch.load(folder / f"{name}.pt")["network"] for name in ("whole", "resumed"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


def test_the_engine_runs_what_was_learnt(folder, monkeypatch):
    recipe, checkpoint, model = (folder / n for n in ("recipe.json", "run.pt", "ball.safetensors"))
    run(monkeypatch, train, recipe, folder, checkpoint, "--steps", 120, "--rate", 0.01)
    run(monkeypatch, export, recipe, checkpoint, model)
    image, mask = folder / "imagesTr/case.nii.gz", folder / "mask.nii.gz"
    subprocess.run(
        [ROOT / "build/organza-cli", "segment", image, "-m", model, "-o", mask], check=True
    )
    found, truth = (nibabel.load(p).get_fdata() for p in (mask, folder / "labelsTr/case.nii.gz"))
    assert 2 * (found * truth).sum() / (found + truth).sum() > 0.85
