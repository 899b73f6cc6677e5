"""Telling a folder's studies apart, and finding a slice in a PACS by its instance number."""

import re
import subprocess

import nibabel as nib
import numpy as np
import pytest

from tests.support.dicom_files import make_series


def test_list_tells_studies_apart_and_names_nobody(tmp_path, cli):
    # As after an anonymiser that keeps the name, and blanks the ID and the study's UID.
    studies = [("Doe^Jane", "20240331", "Baseline"), ("Doe^Jane", "20240630", "")]
    for index, (name, date, description) in enumerate([*studies, ("Roe^Ann", "20240331", "")]):
        attributes = {"PatientName": name, "StudyDate": date, "StudyDescription": description}
        make_series(tmp_path / str(index), PatientID="", StudyInstanceUID="", **attributes)
    message = cli("info", tmp_path, status=1).stderr.replace(str(tmp_path), "")
    assert re.findall(r"^ +(3\w) .*\[patient (\d)\]  \[study (.*)\]", message, re.M) == [
        ("3a", "1", "1: Baseline"),
        ("3b", "1", "2"),
        ("3c", "2", "3"),
    ]
    assert not re.search("Doe|Roe|2024", message)


@pytest.fixture
def report_lesions(tmp_path, cli):
    """Reports on a lesion in each of these slices, smaller in turn; gives the text and the rows."""

    def report(scan, slices):
        cli("convert", scan, tmp_path / "scan.nii")
        image = nib.load(tmp_path / "scan.nii")
        labels = np.zeros(image.shape, np.uint8)
        for index, k in enumerate(slices):
            labels[1 : 12 - index, 3 * index + 1, k] = 2
        nib.save(nib.Nifti1Image(labels, image.affine), tmp_path / "mask.nii")
        mask = ["--mask", tmp_path / "mask.nii", "--mask-numbering", "lits"]
        cli("report", scan, *mask, "-o", tmp_path / "out.pdf")
        text = subprocess.check_output(
            ["pdftotext", "-layout", tmp_path / "out.pdf", "-"], text=True
        )
        rows = re.findall(r"^ *Lesion \d.*?  +(\d.*)$", text, re.M)
        return text, [re.split("  +", row)[:2] for row in rows]

    return report


def test_instances_that_run_against_the_slices(tmp_path, report_lesions):
    make_series(tmp_path / "scan", depths=(8, 6, 4, 2, 0))
    text, rows = report_lesions(tmp_path / "scan", [1, 4])
    assert rows == [["2", "4"], ["5", "1"]]
    assert "Instance 4" in text


def test_no_instance_for_interpolated_and_blank_slices(tmp_path, report_lesions):
    pixels = np.zeros((12, 21, 18), np.int16)
    make_series(tmp_path / "scan", depths=range(0, 24, 2), pixels=pixels)
    for index in 2, 6, 7, 8, 9:
        (tmp_path / f"scan/I{index}").unlink()
    _, rows = report_lesions(tmp_path / "scan", [2, 7, 10])
    assert rows == [["3", "\N{EN DASH}"], ["8", "\N{EN DASH}"], ["11", "11"]]


def test_instances_of_uneven_slices(tmp_path, report_lesions):
    make_series(tmp_path / "scan", depths=(0, 2, 4, 7, 10))
    _, rows = report_lesions(tmp_path / "scan", [2, 3, 5])
    assert rows == [["3", "3"], ["4", "\N{EN DASH}"], ["6", "5"]]


def test_instance_of_a_multi_frame_file(shared, report_lesions):
    _, rows = report_lesions(shared("formats/pydicom-data/eCT_Supplemental.dcm"), [0, 1])
    assert sorted(row[1] for row in rows) == ["1, frame 1", "1, frame 2"]
