"""export-dataset. verify_dataset.py gives the same data sets to the real nnU-Net."""

import gzip
import json
import re
import shutil

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk

from tests.support.cohorts import MODEL, SHAPE, bars, read, save
from tests.support.dicom_files import AXIAL, circle, make_rtstruct, make_series, plane_affine
from tests.support.paths import ROOT

RELEASED = ROOT / "tests/releases/0e90d49/cohort"


@pytest.fixture(autouse=True)
def own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def voxels(path):
    return np.asarray(nib.load(path).dataobj)


def load(folder):
    """Checks what nnU-Net does, and returns the labels and each case's record."""
    dataset = json.loads((folder / "dataset.json").read_text(encoding="ascii"))
    labels = dataset["labels"]
    assert list(labels.values()) == list(range(len(labels)))
    assert "ignore" not in list(labels)[:-1]
    records = json.loads((folder / "provenance.json").read_text())["cases"]
    assert dataset["numTraining"] == len(records) == len(list(folder.glob("labelsTr/*")))
    for record in records:
        image = sitk.ReadImage(folder / f"imagesTr/{record['case']}_0000.nii.gz")
        mask = sitk.ReadImage(folder / f"labelsTr/{record['case']}.nii.gz")
        for ask in ("GetSize", "GetSpacing", "GetOrigin", "GetDirection"):
            assert getattr(image, ask)() == getattr(mask, ask)()
        assert np.isfinite(sitk.GetArrayViewFromImage(image)).all()
        assert set(np.unique(sitk.GetArrayViewFromImage(mask))) <= set(labels.values())
    return labels, {record["case"]: record for record in records}


def log(results, *changes):
    (results / "reviews").mkdir(parents=True, exist_ok=True)
    groups = [f"[Change {number}]\n{change}\n" for number, change in enumerate(changes)]
    (results / "reviews/test.ini").write_text("[Organza]\nversion=2\n" + "".join(groups))


def test_a_released_folder_gives_its_accepted_and_corrected_cases(cli, tmp_path):
    results = shutil.copytree(RELEASED, tmp_path / "cohort") / "results"
    cli("export-dataset", results, "-o", tmp_path / "set")
    labels, records = load(tmp_path / "set")
    names = {row["case"]: row["exported"] for row in read(results / "exported-names.csv")}
    assert len(labels) == 3
    assert {
        case: (records[name]["source"], records[name]["untouched_model"], records[name]["review"])
        for case, name in names.items()
    } == {"accepted": ("model", True, "accepted"), "corrected": ("correction", False, "corrected")}
    for case, path in [("accepted", "accepted"), ("corrected", "corrected/corrected")]:
        expected = np.searchsorted([0, 4, 300], voxels(results / f"{path}.nii.gz"))
        exported = voxels(tmp_path / f"set/labelsTr/{names[case]}.nii.gz")
        np.testing.assert_array_equal(exported, expected)
        np.testing.assert_array_equal(
            voxels(tmp_path / f"set/imagesTr/{names[case]}_0000.nii.gz"),
            voxels(results.parent / f"images/{case}.nii.gz"),
        )
    assert "Exported 5 cases. 4 have" in (
        cli("export-dataset", results, "-o", tmp_path / "all", "--all").stdout
    )
    assert set(records) < set(load(tmp_path / "all")[1])


def test_unreviewed_slices_are_ignored(cli, tmp_path):
    results = shutil.copytree(RELEASED, tmp_path / "cohort") / "results"
    log(results, f"case=corrected\nscan={0x4630D35AF426568A}\nslices=0:2:0-1 0:0:5-5")
    options = ["--ignore-unreviewed", "--keep-names", "--all"]
    done = cli("export-dataset", results, "-o", tmp_path / "set", *options)
    labels, records = load(tmp_path / "set")
    assert labels["ignore"] == 3
    assert set(records) == {"accepted", "corrected", "flagged"}
    assert "accepted: Nothing tells" in done.stderr
    mask = voxels(tmp_path / "set/labelsTr/corrected.nii.gz")
    assert (mask[..., 2:] == 3).all()
    assert (mask[..., :2] < 3).all()


def test_no_identity_goes_into_it(cli, tmp_path):
    pixels = np.random.default_rng(0).integers(-200, 300, (5, 21, 18), dtype=np.int16)
    make_series(tmp_path / "in/Doe_Jane", pixels=pixels, PatientName="Doe^Jane", PatientID="P-123")
    image = nib.Nifti1Image(pixels.T, np.eye(4))
    image.header["descrip"] = image.header["aux_file"] = b"Quux"
    image.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"Quux"))
    nib.save(image, tmp_path / "in/Xaver_Quux.nii.gz")
    cli("evaluate", "--images", tmp_path / "in", "-m", MODEL, "--force", "-o", tmp_path / "out")
    cli("export-dataset", tmp_path / "out", "-o", tmp_path / "set", "--all")
    assert len(load(tmp_path / "set")[1]) == 2
    for path in (tmp_path / "set").rglob("*.*"):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert not re.search(rb"Doe|Jane|P-123|Quux|Xaver", path.name.encode() + content)


def test_structures_named_after_their_patients_are_one(cli, tmp_path):
    for name in "Doe", "Roe":
        case = tmp_path / "in" / name
        make_series(
            case / "ct", PatientName=name, PatientID=name, StudyInstanceUID=f"2.25.{ord(name[0])}"
        )
        make_rtstruct(
            case / "truth.dcm",
            {
                f"GTV_{name}_19700101": [
                    circle(plane_affine((-10, 20, 34), AXIAL, (0.8, 0.5)), 4, 0)
                ]
            },
        )
    cli("export-dataset", tmp_path / "in", "-o", tmp_path / "set", "--all")
    labels = json.loads((tmp_path / "set/dataset.json").read_text())["labels"]
    assert labels == {"background": 0, "GTV": 1}


def write_awkward_cases(folder):
    """A cine, a tilted gantry, values that are not numbers, and a truth in another axis order."""
    rng = np.random.default_rng(1)
    save(folder / "images/cine.nii.gz", rng.integers(0, 300, (*SHAPE, 3)))
    save(folder / "labels/cine.nii.gz", np.stack([bars(5, 6), bars(0, 0), bars(7, 8)], axis=-1))
    tilted = np.diag([2.0, 2, 3, 1])
    tilted[1, 2] = 1
    scan = rng.normal(100, 50, SHAPE).astype(np.float32)
    scan[0, 0, 0] = np.nan
    nib.save(nib.Nifti1Image(scan, tilted), folder / "images/tilted.nii.gz")
    nib.save(nib.Nifti1Image(bars(9, 3).astype(np.int16), tilted), folder / "labels/tilted.nii.gz")
    save(folder / "images/turned.nii.gz", rng.integers(0, 300, SHAPE))
    save(folder / "labels/turned.nii.gz", bars(4, 11))
    path = folder / "labels/turned.nii.gz"
    nib.save(nib.load(path).slicer[::-1], path)


def test_awkward_cases(cli, tmp_path):
    write_awkward_cases(tmp_path / "in")
    cli("export-dataset", tmp_path / "in", "-o", tmp_path / "set", "--all", "--keep-names")
    _, records = load(tmp_path / "set")
    assert set(records) == {"cine_frame01", "cine_frame03", "tilted", "turned"}
    assert {record["source"] for record in records.values()} == {"truth"}
    for name, widths in [("turned", (4, 11)), ("cine_frame03", (7, 8)), ("tilted", (9, 3))]:
        exported = voxels(tmp_path / f"set/labelsTr/{name}.nii.gz")
        np.testing.assert_array_equal(exported, bars(*widths, labels=(1, 2)))


def test_a_protocol_chooses_the_labels(cli, tmp_path):
    save(tmp_path / "in/images/a.nii.gz", np.zeros(SHAPE))
    save(tmp_path / "in/labels/a.nii.gz", bars(5, 6))
    structures = [{"number": 2, "name": "background"}, {"number": 300, "name": "Läsion"}]
    log(
        tmp_path / "in/organza-results",
        "protocol=" + json.dumps({"structures": structures}, ensure_ascii=False),
    )
    done = cli("export-dataset", tmp_path / "in", "-o", tmp_path / "set", "--all", "--keep-names")
    assert "not in the protocol" in done.stderr
    assert load(tmp_path / "set")[0] == {"background": 0, "background 1": 1, "Läsion": 2}
    np.testing.assert_array_equal(voxels(tmp_path / "set/labelsTr/a.nii.gz"), bars(5, 6, (0, 2)))


def test_labels_follow_a_renamed_and_renumbered_structure(cli, tmp_path):
    save(tmp_path / "in/images/a.nii.gz", np.zeros(SHAPE))
    save(tmp_path / "in/labels/a.nii.gz", bars(5, 6, (1, 2)))
    (tmp_path / "in/dataset.json").write_text('{"labels": {"liver": 1, "spleen": 2}}')
    protocol = {
        "structures": [{"number": 1, "name": "Spleen"}, {"number": 2, "name": "Graft"}],
        "former_names": [{"number": 2, "name": "Liver"}],
    }
    log(tmp_path / "in/organza-results", "protocol=" + json.dumps(protocol))
    cli("export-dataset", tmp_path / "in", "-o", tmp_path / "set", "--all", "--keep-names")
    np.testing.assert_array_equal(voxels(tmp_path / "set/labelsTr/a.nii.gz"), bars(5, 6, (2, 1)))


def test_each_channel_of_the_cohorts_model_is_written(cli, tmp_path):
    for name, second in [("a", np.full(SHAPE, 7)), ("b", np.zeros((5, 5, 5)))]:
        save(tmp_path / f"images/{name}_0000.nii.gz", np.zeros(SHAPE))
        save(tmp_path / f"images/{name}_0001.nii.gz", second)
        save(tmp_path / f"labels/{name}.nii.gz", bars(5, 6))
    (tmp_path / "out").mkdir()
    (tmp_path / "out/worklist.ini").write_text(
        "[Organza]\nversion=1\n[Settings]\nscans=../images\ntruths=../labels\n"
        "channel=0000\nfurther-channels=1\n"
    )
    options = ["-o", tmp_path / "set", "--all", "--keep-names"]
    assert "another grid" in cli("export-dataset", tmp_path / "out", *options, status=1).stderr
    assert set(load(tmp_path / "set")[1]) == {"a"}
    assert (voxels(tmp_path / "set/imagesTr/a_0001.nii.gz") == 7).all()
    assert len(json.loads((tmp_path / "set/dataset.json").read_text())["channel_names"]) == 2


def test_failures_leave_nothing_behind(cli, tmp_path):
    for name in "ab":
        save(tmp_path / f"in/images/{name}.nii.gz", np.zeros(SHAPE))
        save(tmp_path / f"in/labels/{name}.nii.gz", bars(5, 6))
    out = tmp_path / "raw/set"
    assert "accepted" in cli("export-dataset", tmp_path / "in", "-o", out, status=1).stderr
    assert list(out.parent.iterdir()) == []
    cli("export-dataset", tmp_path / "in", "-o", tmp_path / "in/labels", "--all", status=1)
    cli("export-dataset", tmp_path / "in", status=2)

    (tmp_path / "in/labels/b.nii.gz").write_bytes(b"broken")
    out.mkdir()
    assert "b.nii.gz" in cli("export-dataset", tmp_path / "in", "-o", out, "--all", status=1).stderr
    assert len(load(out)[1]) == 1
