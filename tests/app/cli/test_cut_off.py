"""Cut-off structures and caveats, from a run through every file to every output."""

import csv
import io
import subprocess

import nibabel
import numpy as np
import pytest

from tests.support.paths import MODELS

MODEL = MODELS / "compact.safetensors"
AFFINE = np.array([[0, -1.2, 0, 30], [1.1, 0, 0, -7], [0, 0, 2.5, 100], [0, 0, 0, 1]])
BOX = np.s_[4:31, 3:22, 5:12]


def save(path, voxels, affine=AFFINE):
    nibabel.save(nibabel.Nifti1Image(voxels, affine), path)
    return path


def noise(*shape):
    return np.random.default_rng(1).integers(-300, 400, shape).astype(np.int16)


def flagged(rows, key="flags", label="label"):
    return {row[label] for row in rows if "cut_off" in row[key]}


def at_faces(labels):
    faces = [labels.take([0, -1], axis).ravel() for axis in range(3)]
    return set(np.concatenate(faces).tolist()) - {0}


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(scope="module")
def boxed(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("boxed")
    scan, mask = save(folder / "Doe.nii", noise(37, 30, 20)), folder / "Doe-mask.nii.gz"
    result = cli.json("segment", scan, "-m", MODEL, "-o", mask, "--box", "4:30,3:21,5:11")
    return scan, mask, result


def test_segment_json(boxed):
    _, mask, result = boxed
    labels = np.asarray(nibabel.load(mask).dataobj)
    assert flagged(result["structures"]) == at_faces(labels[BOX]) != set()
    for row in result["structures"]:
        assert row["volume_ml"] == pytest.approx((labels == row["label"]).sum() * 0.0033)
        assert row["expected_dice"] is None or 0 <= row["expected_dice"] <= 1
    assert result["caveats"] == ["box"]
    assert any("limited to a box" in warning for warning in result["warnings"])


def test_segment_json_of_frames_and_a_gap(cli, tmp_path):
    voxels = noise(37, 30, 20, 2)
    voxels[:, :, 8:13] = -1000
    scan = save(tmp_path / "a.nii", voxels)
    result = cli.json("segment", scan, "-m", MODEL, "-o", tmp_path / "m.nii")
    frames = [row["frame"] for row in result["structures"]]
    assert frames == [0] * (len(frames) // 2) + [1] * (len(frames) // 2)
    assert "missing_slices" in result["caveats"]


@pytest.mark.parametrize("name", ["copy.nii", "copy.seg.nrrd", "reordered.nii", "reset.nii"])
def test_a_box_stays_with_its_mask(cli, boxed, tmp_path, name):
    _, mask, result = boxed
    copy, source = tmp_path / name, nibabel.load(mask)
    if name == "reordered.nii":
        nibabel.save(nibabel.as_closest_canonical(source), copy)
    elif name == "reset.nii":
        nibabel.save(nibabel.Nifti1Image(source.dataobj, np.eye(4), source.header), copy)
    else:
        cli("convert", mask, copy)
    truth = save(tmp_path / "truth.nii", np.asarray(source.dataobj))
    arguments = ("compare", copy, truth, "--assume-geometry")
    scores = cli.json(*arguments)
    assert (scores["mask_caveats"], scores["truth_caveats"]) == (["box"], [])
    assert flagged(scores["structures"]) == flagged(result["structures"])
    assert flagged(scores["structures"], "truth_flags") == set()
    rows = read_csv(cli(*arguments, "--csv").stdout)
    assert flagged(rows) == set(map(str, flagged(result["structures"])))
    assert {row["mask_caveats"] for row in rows} == {"box"}
    text = cli(*arguments).stdout
    assert "cut off in the mask" in text
    assert "limited to a box" in text


def test_an_assumed_orientation_stays(cli, tmp_path):
    scan = save(tmp_path / "a.nii", noise(37, 30, 20), None)
    mask, copy = tmp_path / "m.nii", tmp_path / "m.seg.nrrd"
    options = ("--assume-orientation", "--box", "4:30,3:21,5:11")
    result = cli.json("segment", scan, "-m", MODEL, "-o", mask, *options)
    cli("convert", mask, copy)
    scores = cli.json("compare", copy, copy)
    assert scores["mask_caveats"] == ["box", "assumed_orientation"]
    assert flagged(scores["structures"]) == flagged(result["structures"])


def test_the_report_says_so_and_names_nobody(cli, boxed, tmp_path):
    scan, mask, _ = boxed
    cli("report", scan, "--mask", mask, "-o", tmp_path / "r.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "r.pdf", "-"], text=True)
    assert "limited to a box" in text
    assert "cut off" in text
    assert "Doe" not in text


@pytest.fixture
def organs():
    """Label 1 lies inside the scan, and label 2 ends at its top."""
    labels = np.zeros((20, 20, 20), np.uint8)
    labels[4:9, 4:9, 4:9] = 1
    labels[10:15, 10:15, 12:] = 2
    return labels


def test_a_grid_cropped_to_its_labels_cuts_nothing(cli, organs, tmp_path):
    whole = save(tmp_path / "whole.nii", organs)
    nibabel.save(nibabel.load(whole).slicer[4:15, 4:15, 4:], tmp_path / "crop.nii")
    scan = save(tmp_path / "scan.nii", noise(20, 20, 20))
    for options in ((), ("--image", scan)):
        rows = cli.json("compare", tmp_path / "crop.nii", whole, *options)["structures"]
        assert flagged(rows) == flagged(rows, "truth_flags") == {2}


def test_a_whole_truth_on_a_partial_scan(cli, organs, tmp_path):
    truth = save(tmp_path / "truth.nii", organs)
    mask = save(tmp_path / "mask.nii", organs[:, :, :7])
    scan = save(tmp_path / "scan.nii", noise(20, 20, 7))
    for options in ((), ("--image", scan)):
        rows = cli.json("compare", mask, truth, *options)["structures"]
        assert (flagged(rows), flagged(rows, "truth_flags")) == ({1}, {2})


@pytest.mark.parametrize("has_truth", [False, True])
def test_a_cohorts_table(cli, organs, tmp_path, has_truth):
    for folder, voxels in {"images": noise(20, 20, 20), "masks": organs, "truth": organs}.items():
        (tmp_path / folder).mkdir()
        save(tmp_path / folder / "a.nii", voxels)
    options = ["--images", tmp_path / "images", "--masks", tmp_path / "masks"]
    options += ["--truth", tmp_path / "truth"] * has_truth
    for _ in range(2):  # The second run reads the scores that the first kept.
        cli("evaluate", *options, "-o", tmp_path / "out")
        rows = read_csv((tmp_path / "out/results.csv").read_text())
        assert flagged(rows, label="mask_label") == {"2"}
        assert flagged(rows, "truth_flags") == ({"2"} if has_truth else set())
