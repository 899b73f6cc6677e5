"""Annotators' folders, their agreement and their consensus, and the check of a cohort's masks."""

import json

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

from tests.support.cohorts import SHAPE, bars, save

SIZE = (40, 36, 12)
LABELS = (1, 2, 7)


def draw(rng, sloppiness):
    """Three balls, which each annotator draws too large or too small in other places."""
    values, grid = np.zeros(SIZE), np.indices(SIZE)
    for label, centre in zip(LABELS, [(12, 12, 5), (24, 14, 6), (20, 27, 5)], strict=True):
        distance = np.linalg.norm(grid - np.reshape(centre, (3, 1, 1, 1)), axis=0)
        noise = ndimage.gaussian_filter(rng.normal(size=SIZE), 1.5)
        values[distance < 6 + sloppiness * noise / noise.std()] = label
    return values


def write_team(folder, count, name="annotator{}"):
    rng = np.random.default_rng(count)
    save(folder / "images/a.nii.gz", rng.integers(-200, 300, SIZE))
    masks = [draw(rng, 0.4 + 0.5 * number) for number in range(count)]
    for number, mask in enumerate(masks):
        save(folder / name.format(number + 1) / "a.nii.gz", mask)
    return masks


def read_consensus(folder):
    return np.asarray(nib.load(folder / "organza-results/consensus/a.nii.gz").dataobj)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_staple_is_simpleitks(cli, tmp_path, count):
    masks = write_team(tmp_path, count)
    cli("consensus", tmp_path, "--method", "staple")
    chances = [np.full(SIZE, 0.5)]
    for label in LABELS:
        images = [sitk.GetImageFromArray((mask == label).astype(np.uint8)) for mask in masks]
        chances.append(sitk.GetArrayFromImage(sitk.STAPLE(images, 1.0, 1.0)))
    ours = read_consensus(tmp_path)
    np.testing.assert_array_equal(ours, np.array([0, *LABELS])[np.argmax(chances, axis=0)])
    if count > 2:
        images = [sitk.GetImageFromArray(mask.astype(np.uint8)) for mask in masks]
        theirs = sitk.GetArrayFromImage(sitk.MultiLabelSTAPLE(images, 0))
        assert (ours != theirs).sum() < 0.05 * (theirs > 0).sum()


def test_majority_and_a_consensus_that_stays(cli, tmp_path):
    masks = np.array(write_team(tmp_path, 3))
    cli("consensus", tmp_path, "--method", "majority")
    ours = read_consensus(tmp_path)
    np.testing.assert_array_equal(ours > 0, (masks > 0).sum(0) >= 2)
    for label in LABELS:
        assert (ours[(masks == label).sum(0) >= 2] == label).all()
    assert "0 cases" in cli("consensus", tmp_path).stdout
    np.testing.assert_array_equal(read_consensus(tmp_path), ours)


@pytest.mark.parametrize("name", ["annotator{}", "labels/Rater_{}", "annotators/x{}"])
def test_agreement_of_each_structure_and_pair(cli, tmp_path, name):
    masks = write_team(tmp_path, 3, name)
    pairs = cli.json("agreement", tmp_path)["pairs"]
    assert len(pairs) == 9
    for pair in pairs:
        label = int(pair["name"].split()[-1])
        a, b = (masks[int(pair[who][-1]) - 1] == label for who in ("first", "second"))
        assert pair["dice"] == pytest.approx(2 * (a & b).sum() / (a.sum() + b.sum()))
        assert pair["worst_slice"] == (a != b).sum((0, 1)).argmax()


def test_annotators_are_matched_in_patient_space(cli, tmp_path):
    write_team(tmp_path, 2)
    flipped = nib.load(tmp_path / "annotator1/a.nii.gz").slicer[::-1]
    nib.save(flipped, tmp_path / "annotator2/a.nii.gz")
    assert {pair["dice"] for pair in cli.json("agreement", tmp_path)["pairs"]} == {1}


def test_a_folder_with_its_own_scans_is_no_annotators(cli, tmp_path):
    for name in ("reader1/images/a", "reader2/images/a", "reader_study/b"):
        save(tmp_path / f"{name}.nii.gz", np.zeros(SHAPE))
    listed = cli("evaluate", "--images", tmp_path, "--list").stdout
    assert all(name in listed for name in ("reader1_a", "reader2_a", "reader_study_b"))


def test_the_check_finds_each_kind(cli, tmp_path):
    structures = [
        {"number": 1, "name": "Liver", "required": True},
        {"number": 2, "name": "Spleen", "required": True},
        {"number": 3, "name": "Tumor"},
    ]
    log = tmp_path / "organza-results/reviews/lead.ini"
    log.parent.mkdir(parents=True)
    protocol = json.dumps({"structures": structures})
    log.write_text(f"[Organza]\nversion=2\n[Change 1]\nprotocol={protocol}\n")
    masks = {}
    for number, name in enumerate(["a", "b", "c", "stray", "missing", "fragments", "volume"]):
        masks[name] = np.pad(bars(9 + number % 3, 12, labels=(1, 2)), 3)
    masks["a"][1, 1, 1] = masks["a"][25:28, 1:4, 1:4] = 3
    masks["stray"][28, 28, 1] = 9
    masks["missing"][masks["missing"] == 2] = 0
    masks["fragments"][28, 28, 1] = 1
    masks["volume"][5:, :13] = 0
    for name, mask in masks.items():
        save(tmp_path / f"images/{name}.nii.gz", np.zeros(mask.shape))
        save(tmp_path / f"labels/{name}.nii.gz", mask)
    found = cli.json("check", tmp_path)
    assert found["checked"] == 7
    assert [(each["case"], each["kind"], each["name"]) for each in found["deviations"]] == [
        ("fragments", "fragments", "Liver"),
        ("missing", "missing", "Spleen"),
        ("stray", "stray", "Label 9"),
        ("volume", "volume", "Liver"),
    ]
