"""Fine-tuning, end to end, of a tiny model that knows a bright ball."""

import json

import nibabel
import numpy as np
import pytest
import torch

from tests.support.references import dice
from tests.training.test_train import run, write_recipe
from training import finetune, train
from training.recipe import Training
from training.sampler import IGNORED
from training.train import segmentation_loss

X, Y, Z = np.indices((64, 64, 12))


def ball(x, y):
    return (X - x) ** 2 + (Y - y) ** 2 + (2 * (Z - 6)) ** 2 < 90


def write_set(folder, labels, cases):
    for kind in "imagesTr", "labelsTr":
        (folder / kind).mkdir(parents=True)
    for n, volumes in enumerate(cases):
        for name, voxels in zip([f"imagesTr/{n}_0000", f"labelsTr/{n}"], volumes, strict=True):
            image = nibabel.Nifti1Image(voxels.astype(np.int16), np.diag([1.5, 1.5, 3, 1]))
            nibabel.save(image, folder / f"{name}.nii.gz")
    (folder / "dataset.json").write_text(json.dumps({"labels": {"background": 0} | labels}))
    return folder


def test_a_model_is_installed_only_if_it_is_better(tmp_path, monkeypatch, cli, capsys):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "own"))
    first = write_set(tmp_path / "first", {"Ball": 7}, [(200 * ball(44, 30), 7 * ball(44, 30))])
    write_recipe(first, "swin")
    old, options = tmp_path / "ball.safetensors", ["--rate", 0.01, "--batch", 4]
    begin = [first / "recipe.json", first, tmp_path / "run.pt", "--export", old]
    run(monkeypatch, train, *begin, "--steps", 100, *options)

    # The second set labels only a dark ball beside the bright one, and not on every slice.
    scans = [200 * ball(44, y) - 120 * ball(20, y) for y in (28, 32, 30)]
    labels = [np.where(Z == 5, 2, scan < 0) for scan in scans]
    second = write_set(
        tmp_path / "second", {"Cyst": 1, "ignore": 2}, zip(scans, labels, strict=True)
    )
    installed = tmp_path / "own/organza/models/ball-tuned.safetensors"
    with pytest.raises(SystemExit):
        run(monkeypatch, finetune, old, second, "--steps", 1)
    assert "no better" in capsys.readouterr().out
    assert not installed.exists()

    run(monkeypatch, finetune, old, second, "--steps", 120, *options)
    cli(
        "segment",
        second / "imagesTr/2_0000.nii.gz",
        "-m",
        installed,
        "-o",
        tmp_path / "m.nii",
        "--force",
    )
    mask = nibabel.load(tmp_path / "m.nii").get_fdata()
    assert dice(mask == 7, scans[2] > 0) > 0.75
    assert dice(mask == 8, scans[2] < 0) > 0.75
    with pytest.raises(SystemExit, match="--name"):
        run(monkeypatch, finetune, old, second)


def test_frames_stay_together_and_a_models_masks_do_not_judge(tmp_path):
    write_set(tmp_path, {"Ball": 1}, [(X[:2, :2], X[:2, :2])] * 8)
    cases = [{"case": str(n), "scan": str(n // 2), "untouched_model": n < 4} for n in range(8)]
    (tmp_path / "provenance.json").write_text(json.dumps({"cases": cases}))
    kept, held = finetune.hold_back(tmp_path)
    assert len(kept) == 6
    assert "".join(labels.name[0] for _, labels in held) in ("45", "67")


def test_ignored_pixels_teach_nothing():
    scores = torch.randn(1, 4, 4, 3, requires_grad=True)
    classes = torch.tensor([[[0, 1, 2, IGNORED]] * 4])
    segmentation_loss(scores, classes, Training()).backward()
    assert torch.equal(scores.grad.abs().sum(-1) == 0, classes == IGNORED)
