"""Headers whose qform and sform disagree about the orientation."""

import nibabel as nib
import numpy as np
import pytest

from tests.support.references import read_itk

SHAPE = (24, 20, 6)
RIGHT = np.array([[8.0, 0, 0, -90], [0, 8, 0, -70], [0, 0, 5, 12], [0, 0, 0, 1]])
MODEL = ["-m", "abdomen-ct", "--device", "cpu", "--force"]


def mirrored(axis):
    flip = np.eye(4)
    flip[axis, axis], flip[axis, 3] = -1, SHAPE[axis] - 1
    return RIGHT @ flip


def save(path, values, qform, sform):
    image = nib.Nifti1Image(values, None)
    image.set_qform(qform, 1)
    image.set_sform(sform, 1)
    nib.save(image, path)
    return path


def scan_values():
    values = np.full(SHAPE, -1000, np.int16)
    values[3:-3, 3:-3] = np.random.default_rng(0).integers(-100, 200, (18, 14, 6))
    return values


def labels():
    values = np.zeros(SHAPE, np.uint8)
    values[2:8, 4:12, 1:4] = 1
    return values


@pytest.mark.parametrize("wrong", [mirrored(0), mirrored(1), RIGHT[:, [1, 0, 2, 3]]])
def test_sides_are_unknown_until_a_form_is_chosen(wrong, cli, tmp_path):
    scan = save(tmp_path / "scan.nii", scan_values(), RIGHT, wrong)
    assert cli.json("info", scan)["orientation"] is None
    for option, affine in [("--use-qform", RIGHT), ("--use-sform", wrong)]:
        info = cli.json("info", scan, option)
        assert info["orientation"] == "".join(nib.aff2axcodes(affine))
        assert np.allclose(info["affine"], affine, atol=1e-3)
    cli("info", scan, "--use-qform", "--use-sform", status=2)

    cli("convert", scan, tmp_path / "copy.nrrd", status=1)
    cli("convert", scan, tmp_path / "copy.nii", "--use-qform")
    assert np.allclose(nib.load(tmp_path / "copy.nii").affine, RIGHT)


@pytest.mark.parametrize("box", [[], ["--box", "2:20,:,2:3"]])
def test_segment_asks_and_its_mask_lies_on_the_scan(box, cli, tmp_path):
    scan = save(tmp_path / "scan.nii", scan_values(), RIGHT, mirrored(0))
    mask = tmp_path / "mask.nii"
    refusal = cli("segment", scan, *MODEL, *box, "-o", mask, status=1).stderr
    assert "--use-qform" in refusal and "--use-sform" in refusal and not mask.exists()
    cli("segment", scan, *MODEL, *box, "-o", mask, "--use-qform")
    assert np.allclose(nib.load(mask).affine, nib.load(scan).affine)
    assert np.allclose(read_itk(mask)[1], read_itk(scan)[1])
    assert np.allclose(cli.json("info", mask)["affine"], RIGHT)


@pytest.mark.parametrize("suffix", ["nii", "seg.nrrd"])
@pytest.mark.parametrize("option", [[], ["--use-qform"], ["--use-sform"]])
def test_saved_mask_keeps_its_voxels(suffix, option, cli, tmp_path):
    scan = save(tmp_path / "scan.nii", scan_values(), RIGHT, mirrored(0))
    truth = save(tmp_path / "truth.nii", labels(), RIGHT, RIGHT)
    saved, again = tmp_path / f"saved.{suffix}", tmp_path / "again.nii"
    cli("convert", truth, saved, "--image", scan, "--use-qform")
    assert cli.json("compare", saved, truth)["mean_dice"] == 1
    if suffix != "nii" and option != ["--use-qform"]:
        assert "mirrored" in cli("convert", saved, again, "--image", scan, *option, status=1).stderr
        option = [*option, "--assume-geometry"]
    cli("convert", saved, again, "--image", scan, *option)
    assert np.array_equal(nib.load(again).dataobj, labels())


def test_evaluate_asks_and_runs_again_for_the_other_form(cli, tmp_path):
    images, results = tmp_path / "images", tmp_path / "results"
    images.mkdir()
    save(images / "one.nii.gz", scan_values(), RIGHT, mirrored(0))
    command = ["evaluate", "--images", images, *MODEL, "-o", results]
    assert "--use-qform" in cli(*command, status=1).stderr
    for option, affine in [("--use-qform", RIGHT), ("--use-sform", mirrored(0))]:
        cli(*command, option)
        (mask,) = results.rglob("one.nii.gz")
        assert np.allclose(cli.json("info", mask)["affine"], affine)
