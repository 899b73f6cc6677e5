"""Today's programs read every part of what releases have written; README.md lists the files."""

import configparser
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import torch

from tests.support.cohorts import read
from tests.support.paths import MODELS
from training import dataset

RELEASE = Path(__file__).parent / "0e90d49"
STRUCTURES = [
    {"label": 4, "key": "liver", "name": "Liver", "color": "#d9675f"},
    {"label": 300, "key": None, "name": "Läsion, groß", "color": "#112233"},
]
TABLES = ["results.csv", "cases.csv", "summary.csv"]


@pytest.fixture(autouse=True)
def own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def cohort(tmp_path):
    return shutil.copytree(RELEASE / "cohort", tmp_path / "cohort")


def assert_includes(today, released):
    """Today's rows may have more keys than the release's."""
    pairs = zip(today, released, strict=True)
    assert [{key: new[key] for key in old} for new, old in pairs] == released


def assert_same_tables(folder, released):
    for table in TABLES:
        assert_includes(read(folder / table), read(released / table))


def stored_in(image):
    [extension] = image.header.extensions
    return json.loads(extension.get_content().rstrip(b"\0 "))


def masks_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.nii.gz")}


@pytest.mark.parametrize("suffix", ["nii.gz", "seg.nrrd", "dcm"])
@pytest.mark.parametrize("origin", ["model", "corrected"])
def test_masks(cli, tmp_path, origin, suffix):
    masks = RELEASE / "masks"
    done = cli(
        "convert", masks / f"{origin}.{suffix}", tmp_path / "out.nii", "--image", masks / "series"
    )
    assert done.stderr == ""
    today, released = nib.load(tmp_path / "out.nii"), nib.load(masks / f"{origin}.nii.gz")
    np.testing.assert_array_equal(today.dataobj, released.dataobj)
    np.testing.assert_allclose(today.affine, released.affine, atol=1e-4)
    stored = stored_in(today)
    assert (stored["origin"], stored["model"]) == (origin, "no-rope")
    assert_includes(stored["structures"], stored_in(released)["structures"])
    assert_includes(cli.json("info", masks / f"{origin}.{suffix}")["structures"], STRUCTURES)


@pytest.mark.parametrize("suffix", ["txt", "ctbl", "csv", "json"])
def test_label_tables(cli, suffix):
    expected = [dict(structure) for structure in STRUCTURES]
    for structure in expected:
        if suffix == "json":
            del structure["color"]
        if suffix == "ctbl":
            structure["name"] = structure["name"].replace(" ", "_")
    assert_includes(cli.json("info", RELEASE / f"tables/labels.{suffix}")["structures"], expected)


def test_model_files(cli, tmp_path):
    released = json.loads((RELEASE / "models.json").read_text(encoding="utf-8"))
    own = tmp_path / "data/organza/models"
    own.mkdir(parents=True)
    for model in released:
        shutil.copy(MODELS / f"{model['id']}.safetensors", own)
    today = {model["id"]: model for model in cli.json("models")["models"]}
    assert_includes([today[model["id"]] for model in released], released)


def test_a_reviewed_cohort_is_taken_up_again(cli, cohort):
    """Two cases can only be scored with the stored answer and the stored choice of a file."""
    results, released = cohort / "results", RELEASE / "cohort/results"
    for table in TABLES:
        (results / table).unlink()
    folders = ["--images", cohort / "images", "--truth", cohort / "labels", "-o", results]
    cli("evaluate", *folders, "-m", MODELS / "no-rope.safetensors", "--force", "--device", "cpu")

    assert_same_tables(results, released)
    reviews = [
        (row["case"], row["status"], row["review"], row["comment"], row["has_correction"])
        for row in read(results / "cases.csv")
    ]
    assert reviews == [
        ("accepted", "scored", "accepted", "", "0"),
        ("corrected", "scored", "corrected", "One voxel", "1"),
        ("flagged", "scored", "flagged", 'Läsion, 50% "sure"; see [2]', "0"),
        ("fractions", "scored", "", "", "0"),
        ("rivals", "scored", "", "", "0"),
    ]
    assert masks_in(results) == masks_in(released)

    today, before = (configparser.ConfigParser(interpolation=None) for _ in range(2))
    today.read(results / "worklist.ini", encoding="utf-8")
    before.read(released / "worklist.ini", encoding="utf-8")
    groups = [name for name in before.sections() if name != "Organza"]
    assert_includes([today[name] for name in groups], [dict(before[name]) for name in groups])


def test_shards_are_merged(cli, cohort):
    done = cli("merge", cohort / "shard-1", cohort / "shard-2", "-o", cohort / "out", status=1)
    assert "rivals" in done.stderr
    assert_same_tables(cohort / "out", cohort / "merged")
    assert masks_in(cohort / "out") == masks_in(cohort / "shard-1") | masks_in(cohort / "shard-2")


def test_training_pack():
    folder = RELEASE / "training"
    recipe, [packed] = dataset.load(folder / "recipe.json", folder / "pack")
    _, [prepared] = dataset.load(folder / "recipe.json", folder / "cases")
    assert [(s["number"], s["name"]) for s in recipe.structures] == [(300, "ball")]
    assert packed.classes.any()
    torch.testing.assert_close(asdict(packed), asdict(prepared))
