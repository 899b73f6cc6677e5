"""The trainer, end to end, on a tiny network and a synthetic case."""

import json
import signal
import sys

import nibabel
import numpy as np
import pytest
import SimpleITK
import torch

from tests.support.paths import ROOT
from tests.support.references import dice
from training import dataset, export, pack, train
from training.layers import ConvNorm
from training.model_file import load_model, save_model
from training.recipe import Recipe
from training.sampler import Sampler

RECIPES = ROOT / "training/recipes"
SWIN = dict(size=32, width=16, stages=2, head_width=8, window=4, mlp_ratio=1, conv_stem=True)
RDC = dict(size=48, stem_width=8, blocks=[1, 1, 1, 1], width=8, inner_width=4, layers=1)
RDC |= dict(group_widths=[4] * 4, token_width=16, heads=2, decoder_widths=[16, 8, 8])
ARCHITECTURES = {
    "swin": dict(architecture="RE-XSwinUNet", config=SWIN | dict(local_conv=True)),
    "rdc": dict(architecture="RDCTrans U-Net", config=RDC, training=dict(crop=32)),
}
LABEL = 300


def write_recipe(folder, kind):
    """One that leaves the structures to dataset.json."""
    settings = dict(spacing_mm=3, min_step_mm=2.5, neighbours_mm=[-3, 0, 3], window=[-125, 275])
    card = Recipe.load(RECIPES / "abdomen-ct.json").card
    fields = ARCHITECTURES[kind] | dict(preprocessing=settings | dict(modality="CT"), card=card)
    (folder / "recipe.json").write_text(json.dumps(fields))


@pytest.fixture
def folder(tmp_path):
    x, y, z = np.indices((64, 64, 12))
    ball = (x - 40) ** 2 + (y - 29) ** 2 + (2 * (z - 6)) ** 2 < 110
    for name, voxels in ("imagesTr/case_0000", ball * 200 - 30), ("labelsTr/case", ball * LABEL):
        (tmp_path / name).parent.mkdir()
        image = nibabel.Nifti1Image(voxels.astype(np.int16), np.diag([1.5, 1.5, 3, 1]))
        nibabel.save(image, tmp_path / f"{name}.nii.gz")
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": {"background": 0, "ball": LABEL}}))
    write_recipe(tmp_path, "swin")
    return tmp_path


def weights(checkpoint):
    return torch.load(checkpoint)["network"]


def run(monkeypatch, module, *arguments):
    monkeypatch.setattr(sys, "argv", ["program", *map(str, arguments)])
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    module.main()


def test_resuming_gives_the_same_weights(folder, monkeypatch):
    common = [folder / "recipe.json", folder]
    run(monkeypatch, train, *common, folder / "whole.pt", "--steps", 6)

    real_batch = Sampler.batch

    def batch_that_dies(self, step, *rest):
        if step == 3:
            raise MemoryError
        return real_batch(self, step, *rest)

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr("training.run.CHECKPOINT_SECONDS", 0)
        patch.setattr(Sampler, "batch", batch_that_dies)
        run(patch, train, *common, folder / "resumed.pt", "--steps", 6)
    assert torch.load(folder / "resumed.pt")["spent"][0] == 3
    run(monkeypatch, train, *common, folder / "resumed.pt", "--steps", 6)

    whole, resumed = (weights(folder / f"{name}.pt") for name in ("whole", "resumed"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


@pytest.mark.parametrize(("kind", "steps"), [("swin", 100), ("rdc", 220)])
def test_the_engine_runs_what_was_learnt(folder, monkeypatch, cli, kind, steps):
    write_recipe(folder, kind)
    recipe, checkpoint, model = (folder / n for n in ("recipe.json", "run.pt", "ball.safetensors"))
    options = "--steps", steps, "--rate", 0.01, "--batch", 4, "--export", model
    run(monkeypatch, train, recipe, folder, checkpoint, *options)
    run(monkeypatch, export, recipe, checkpoint, folder / "again.safetensors")
    assert (folder / "again.safetensors").stat().st_size == model.stat().st_size

    image, mask = folder / "imagesTr/case_0000.nii.gz", folder / "mask.nii.gz"
    cli("segment", image, "-m", model, "-o", mask)
    found, truth = (
        nibabel.load(path).get_fdata() == LABEL for path in (mask, folder / "labelsTr/case.nii.gz")
    )
    assert dice(found, truth) > 0.8


def test_a_continued_run_can_be_averaged_with_its_start(folder, monkeypatch):
    recipe = folder / "recipe.json"
    start, end, mean = (folder / f"{name}.safetensors" for name in ("start", "end", "mean"))
    run(monkeypatch, train, recipe, folder, folder / "first.pt", "--steps", 2, "--export", start)
    options = "--steps", 3, "--rate", 0.1, "--init", start, "--export", end
    run(monkeypatch, train, recipe, folder, folder / "second.pt", *options)
    run(monkeypatch, export, recipe, folder / "second.pt", mean, "--average", start)
    before, after, between = (
        torch.nn.utils.parameters_to_vector(load_model(path)[1].parameters())
        for path in (start, end, mean)
    )
    assert (after - before).abs().max() > 0.05
    # Model files hold half precision.
    torch.testing.assert_close(between, (before + after) / 2, rtol=2e-3, atol=1e-3)


def test_variances_beyond_half_precision_are_exported(folder):
    write_recipe(folder, "rdc")
    recipe = Recipe.load(folder / "recipe.json", dataset.listed_structures(folder))
    torch.manual_seed(0)
    network, image = recipe.network().eval(), torch.rand(1, 48, 48, 3)
    with torch.no_grad():
        for layer in (m for m in network.modules() if isinstance(m, ConvNorm)):
            layer.conv.weight[::2] *= 1e3
            layer.norm.running_mean[::2] = 100
            layer.norm.running_var[::2] = 1e6
    save_model(folder / "model.safetensors", recipe, network)
    _, loaded = load_model(folder / "model.safetensors")
    torch.testing.assert_close(loaded(image), network(image), atol=3e-3, rtol=0)


def test_a_pack_trains_as_its_folder_does(folder, monkeypatch):
    recipe = folder / "recipe.json"
    monkeypatch.setattr(dataset, "PART_BYTES", 500)
    run(monkeypatch, pack, recipe, folder, folder / "pack")
    run(monkeypatch, train, recipe, folder, folder / "plain.pt", "--steps", 2)
    run(monkeypatch, train, recipe, folder / "pack", folder / "packed.pt", "--steps", 2)
    torch.testing.assert_close(
        weights(folder / "packed.pt"), weights(folder / "plain.pt"), rtol=0, atol=0
    )
    with pytest.raises(ValueError, match="another recipe"):
        dataset.load(RECIPES / "abdomen-ct.json", folder / "pack")
    (folder / "pack/pack.0001").unlink()
    with pytest.raises(ValueError, match="missing or damaged"):
        dataset.load(recipe, folder / "pack")


def test_other_formats_give_the_same_cases(folder):
    _, [expected] = dataset.load(folder / "recipe.json", folder)
    for path in list(folder.glob("*Tr/*")):
        turned = SimpleITK.DICOMOrient(SimpleITK.ReadImage(path), "SAL")
        SimpleITK.WriteImage(turned, str(path).replace(".nii.gz", ".nrrd"))
        path.unlink()
    _, [case] = dataset.load(folder / "recipe.json", folder)
    assert torch.equal(case.image, expected.image) and torch.equal(case.classes, expected.classes)
    assert (case.spacing, case.centre) == (expected.spacing, expected.centre)


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_mixed_precision_follows_single(folder, monkeypatch, kind):
    write_recipe(folder, kind)
    for name, options in ("single", []), ("mixed", ["--mixed"]):
        run(
            monkeypatch,
            train,
            folder / "recipe.json",
            folder,
            folder / name,
            "--steps",
            2,
            *options,
        )
    single, mixed = (weights(folder / name)["classify.weight"] for name in ("single", "mixed"))
    assert 0 < (mixed - single).abs().max() < 0.01


@pytest.mark.parametrize(
    "path", sorted(set(RECIPES.iterdir()) - {RECIPES / "click.json"}), ids=lambda path: path.stem
)
def test_every_recipe_makes_batches_on_the_device_alone(folder, path):
    """The meta device has no values, so reading one back or mixing in the host's would fail."""
    _, cases = dataset.load(folder / "recipe.json", folder)
    recipe = Recipe.load(path, [{"number": 1}])
    size = recipe.config.size
    with pytest.MonkeyPatch.context() as patch:
        generator = torch.Generator
        patch.setattr(torch, "Generator", lambda _: generator())
        batch = Sampler(cases, recipe, 0, torch.device("meta")).batch(0, 2, size)
    assert batch.images.is_meta and batch.classes.is_meta
    assert batch.images.shape == (2, size, size, recipe.config.in_channels)


def test_labels_with_another_header_are_refused(folder):
    path = folder / "labelsTr/case.nii.gz"
    labels = nibabel.load(path)
    nibabel.save(nibabel.Nifti1Image(labels.get_fdata(), labels.affine * [-1, 1, 1, 1]), path)
    with pytest.raises(ValueError, match="not on the grid"):
        dataset.load(folder / "recipe.json", folder)
