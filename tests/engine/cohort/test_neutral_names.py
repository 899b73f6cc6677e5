"""Cases that are named after their patients, through evaluate and merge."""

import gzip
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.cohorts import MODEL, contents, read
from tests.support.dicom_files import make_series

PATIENTS = {
    "Doe_Jane": ("Doe^Jane", "P-123"),
    "juergen MUELLER/ct": ("Müller^Jürgen", "77"),
    "ct_4711": ("Roe^Richard", "0004711"),
    "p4": ("Quux^Xaver", "P-9"),
}
SECRETS = re.compile(rb"Doe|Jane|juergen|MUELLER|ct_4711|Quux")
OPTIONS = ["-m", MODEL, "--force", "-o"]


@pytest.fixture(autouse=True)
def own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def write_patient(folder, number, name, patient_id):
    make_series(
        folder,
        pixels=np.random.default_rng(number).integers(-200, 300, (5, 21, 18), dtype=np.int16),
        SpecificCharacterSet="ISO_IR 192",
        PatientName=name,
        PatientID=patient_id,
        StudyInstanceUID=f"2.25.{number + 1}",
    )


def write_patients(folder):
    for number, (path, patient) in enumerate(PATIENTS.items()):
        write_patient(folder / path, number, *patient)


def assert_names_nobody(folder, *runs):
    texts = [(run.stdout + run.stderr).encode() for run in runs]
    for path in folder.rglob("*"):
        texts.append(str(path.relative_to(folder)).encode())
        if path.suffix == ".gz":
            texts.append(gzip.decompress(path.read_bytes()))
        elif path.is_file():
            texts.append(path.read_bytes())
    assert [text for text in texts if SECRETS.search(text)] == []


def test_names_are_neutral_and_stable(cli, tmp_path):
    scans, out = tmp_path / "in", tmp_path / "out"
    write_patients(scans)
    done = cli("evaluate", "--images", scans, *OPTIONS, out)
    assert_names_nobody(out, done)
    cases = [row["case"] for row in read(out / "cases.csv")]
    assert [case[:5] for case in cases] == ["case-"] * 3 + ["p4"]

    key = Path(re.search("The key is in (.*)", done.stderr)[1])
    assert key.is_relative_to(tmp_path / "data") and key.stat().st_mode & 0o077 == 0
    assert [row["case"] for row in read(key)] == cases[:3]
    for row in read(key):
        cli("segment", row["scan"], "--overwrite", *OPTIONS, tmp_path / "alone.nii.gz", "--json")
        assert (tmp_path / "alone.nii.gz").read_bytes() == contents(out)[row["case"] + ".nii.gz"]

    assert cli("evaluate", "--images", scans, *OPTIONS, out).stderr.count("as before") == 4
    for shard in "12":
        copy = shutil.copytree(scans, tmp_path / f"machine{shard}/in")
        cli("evaluate", "--images", copy, *OPTIONS, copy.parent / "out", "--shard", f"{shard}/2")
    cli("merge", *tmp_path.glob("machine*/out"), "-o", tmp_path / "merged")
    assert read(tmp_path / "merged/results.csv") == read(out / "results.csv")
    cli("evaluate", "--images", scans, "--masks", out, "-o", tmp_path / "again")
    assert [row["status"] for row in read(tmp_path / "again/cases.csv")] == ["no_truth"] * 4


def test_messages_and_paths_name_nobody(cli, tmp_path):
    scans, out = tmp_path / "Doe Jane", tmp_path / "out"
    for number, study in enumerate(["a", "b", "c"]):
        write_patient(scans / study, number, "Doe^Jane", "P-123")
    for name in "a/Doe_gt.nii", "a_gt.nii", "b_gt.nii", "b_seg.nii", "Jane_gt.nii":
        (scans / name).write_text("no mask")
    (scans / "c/Doe_Jane.dcm").write_bytes(next((scans / "c").iterdir()).read_bytes()[:300])
    done = cli("evaluate", "--images", scans, *OPTIONS, out, status=1)
    assert "a_gt.nii" in done.stderr and "belongs to no case" in done.stderr
    assert_names_nobody(out, done, cli("merge", out, status=1))
    assert_names_nobody(tmp_path / "all", cli("merge", out, "-o", tmp_path / "all", status=1))
    stored = re.search("scans=(.*)", (out / "worklist.ini").read_text())[1]
    assert Path(stored).resolve() == scans.resolve()


def test_earlier_results_keep_their_names(cli, tmp_path):
    """The fixture is what an earlier release left of a run on the first patient."""
    write_patients(tmp_path / "in")
    out = shutil.copytree(Path(__file__).parent / "fixtures/version-1", tmp_path / "out")
    (out / "records").rename(out / ".organza")
    cli("evaluate", "--images", tmp_path / "in", *OPTIONS, out)
    cases = [row["case"][:5] for row in read(out / "cases.csv")]
    assert cases == ["Doe_J", "case-", "case-", "p4"]
    assert not (out / "uncorrected").exists()
