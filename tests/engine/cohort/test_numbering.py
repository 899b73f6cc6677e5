"""A cohort's one numbering, through evaluate."""

import json

import numpy as np
import pytest

from tests.support.cohorts import SHAPE, bars, read, save, write_cohort

ORGANS = {
    "a": ["psoas_left"],
    "b": ["psoas_right"],
    "c": ["aorta", "Left Psoas", "psoas_right"],
}
WIDTHS = {"psoas_left": 5, "Left Psoas": 5, "psoas_right": 9, "aorta": 13}


def write_folders(folder):
    for case, organs in ORGANS.items():
        save(folder / f"in/{case}/ct.nii.gz", np.arange(np.prod(SHAPE)).reshape(SHAPE))
        for place, organ in enumerate(["liver", *organs]):
            values = np.zeros(SHAPE)
            values[: WIDTHS.get(organ, 2), 5 * place : 5 * place + 4] = 1
            save(folder / f"in/{case}/segmentations/{organ}.nii.gz", values)
            save(folder / f"masks/{case}/{organ}.nii.gz", values)
    return ["evaluate", "--images", folder / "in", "--masks", folder / "masks", "-o"]


@pytest.mark.parametrize("declared", [{}, {"psoas right": 1, "liver": 7}])
def test_folders_of_masks_are_numbered_alike(cli, tmp_path, declared):
    options = write_folders(tmp_path)
    if declared:
        (tmp_path / "in/dataset.json").write_text(json.dumps({"labels": declared}))
    assert "contradicts" not in cli(*options, tmp_path / "out").stderr
    rows = read(tmp_path / "out/results.csv")
    numbers = {}
    for row in rows:
        assert row["dice"] == "1" and row["label"] == row["mask_label"]
        # A structure is known by its width, whatever its row is called.
        width = round(float(row["volume_ml"]) / (4 * 4 * 0.012))
        assert numbers.setdefault(width, row["label"]) == row["label"]
    assert len(rows) == 8 and len(set(numbers.values())) == 4
    if declared:
        assert (numbers[9], numbers[2]) == ("1", "7")
    for shard in "21":
        cli(*options, tmp_path / f"part{shard}", "--shard", f"{shard}/2")
    cli("merge", tmp_path / "part1", tmp_path / "part2", "-o", tmp_path / "merged")
    assert read(tmp_path / "merged/results.csv") == rows

    # A case that comes first changes nobody's numbers.
    save(tmp_path / "in/0/ct.nii.gz", np.arange(np.prod(SHAPE)).reshape(SHAPE))
    save(tmp_path / "masks/0/spleen.nii.gz", bars(4, 0, (1, 1)))
    cli(*options, tmp_path / "out")
    first, *others = read(tmp_path / "out/results.csv")
    assert others == rows and first["mask_label"] not in numbers.values()


def save_named(cli, path, name, number):
    path.parent.mkdir(exist_ok=True)
    plain, table = path.parents[2] / "plain.nii", path.parents[2] / "names.csv"
    save(plain, bars(10, 0, (number, 0)))
    table.write_text(f"{number},{name}\n")
    cli("convert", plain, path, "--labels", table)


@pytest.mark.parametrize("suffix", ["nii.gz", "seg.nrrd"])
def test_a_mask_that_contradicts_the_dataset_is_named(cli, tmp_path, suffix):
    cohort = tmp_path / "cohort"
    options = write_cohort(cohort, "abc")[:2]
    (cohort / "dataset.json").write_text('{"labels": {"1": "psoas left", "2": "psoas right"}}')
    for case, name in ("a", "psoas right"), ("b", "Left psoas"), ("c", "spleen"):
        save_named(cli, cohort / f"masks/{case}.{suffix}", name, 1)
    for _ in range(2):
        told = cli("evaluate", *options, "--masks", cohort / "masks", "-o", tmp_path / "out").stderr
        first, second = (line for line in told.splitlines() if "contradicts" in line)
        assert "a: Mask" in first and "“psoas right” is 1 rather than 2" in first
        assert "c: Mask" in second and "1 is “spleen” rather than “psoas left”" in second


def test_corrections_that_contradict_each_other_are_named(cli, tmp_path):
    options = ["evaluate", *write_cohort(tmp_path, "abc"), "-o", tmp_path / "out"]
    assert "contradicts" not in cli(*options).stderr
    for case, name, number in (
        ("a", "psoas left", 1),
        ("b", "psoas right", 1),
        ("c", "psoas left", 2),
    ):
        save_named(cli, tmp_path / f"out/corrected/{case}.nii.gz", name, number)
    first, second = (line for line in cli(*options).stderr.splitlines() if "contradicts" in line)
    assert "b: Correction" in first and "c: Correction" in second
