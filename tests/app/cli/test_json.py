"""The JSON of organza-cli under a strict parser, in a locale with decimal commas."""

import json

import nibabel
import numpy as np
import pytest


def parse(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_info_keeps_every_digit(run_in_german, tmp_path):
    values = np.array([-1e20, np.nan, np.inf, 1 / 3]).reshape(2, 2, 1)
    affine = np.diag([-0.75, 1.5, 2.5, 1])[:, [2, 0, 1, 3]]
    nibabel.save(nibabel.Nifti1Image(values, affine), tmp_path / "a.nii")
    assert b"0,75" in run_in_german("info", tmp_path / "a.nii")
    info = parse(run_in_german("info", tmp_path / "a.nii", "--json"))
    assert (info["min"], info["max"]) == (-1e20, 1 / 3)
    assert info["affine"] == affine.tolist()
    assert info["orientation"] == "".join(nibabel.aff2axcodes(affine))


def test_compare_has_the_promised_members(run_in_german, tmp_path):
    for name, labels in {"a.nii": [1, 1, 1, 2], "b.nii": [1, 0, 0, 0]}.items():
        volume = np.array(labels, np.uint8).reshape(4, 1, 1)
        nibabel.save(nibabel.Nifti1Image(volume, np.eye(4)), tmp_path / name)
    result = parse(run_in_german("compare", tmp_path / "a.nii", tmp_path / "b.nii", "--json"))
    assert result["mean_dice"] == 0.25
    promised = {
        "label": 2,
        "mask_label": 2,
        "name": "Label 2",
        "frame": 0,
        "dice": 0,
        "hd95_mm": None,
        "hd_mm": None,
        "assd_mm": None,
        "surface_dice": 0,
        "iou": 0,
        "precision": 0,
        "recall": None,
        "volume_ml": 0.001,
        "truth_volume_ml": 0,
    }
    assert result["structures"][1].items() >= promised.items()


def test_models(run_in_german):
    assert parse(run_in_german("models", "--json"))["models"][0]["id"] == "abdomen-ct"


def test_text_headers_ignore_the_locale(run_in_german, tmp_path):
    header = "NDims = 3\nDimSize = 2 1 1\nElementType = MET_FLOAT\nBinaryData = False\n"
    place = "TransformMatrix = 1 0 0 0 1 0 0 0 1\nElementSpacing = 0.75 1.5 2.5\n"
    (tmp_path / "a.mha").write_text(f"{header}{place}ElementDataFile = LOCAL\n0.25 0.75")
    run_in_german("convert", tmp_path / "a.mha", tmp_path / "b.seg.nrrd", "--threshold", "0.5")
    assert b"(0.75,0,0) (0,1.5,0) (0,0,2.5)" in (tmp_path / "b.seg.nrrd").read_bytes()
    info = parse(run_in_german("info", tmp_path / "b.seg.nrrd", "--json"))
    assert (info["spacing"], info["min"], info["max"]) == ([0.75, 1.5, 2.5], 0, 1)
