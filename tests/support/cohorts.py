"""Writes small cohorts, and reads what evaluate makes of them."""

import csv

import nibabel as nib
import numpy as np

from tests.support.paths import MODELS

MODEL = MODELS / "no-rope.safetensors"
SHAPE = (24, 24, 4)
TABLES = ["results.csv", "cases.csv", "summary.csv"]


def save(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    nib.save(nib.Nifti1Image(values.astype(np.int16), np.diag([2, 2, 3, 1])), path)


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def bars(first, second, labels=(4, 300)):
    values = np.zeros(SHAPE)
    values[:first, :10], values[:second, 14:] = labels
    return values


def write_cohort(folder, names):
    rng = np.random.default_rng(0)
    for name in names:
        save(folder / f"imagesTr/{name}_0000.nii.gz", rng.integers(-200, 300, SHAPE))
        save(folder / f"labelsTr/{name}.nii.gz", bars(*rng.integers(5, 24, 2)))
    return ["--images", folder / "imagesTr", "--truth", folder / "labelsTr", "-m", MODEL]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.*") if path.is_file()}
