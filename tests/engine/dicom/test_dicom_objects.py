"""RTSTRUCT, structured reports and PDF documents, as other programs read them."""

import shutil
import subprocess

import nibabel as nib
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from tests.support.dicom_files import (
    AXIAL,
    MIRRORED,
    OBLIQUE,
    SAGITTAL,
    SHAPE,
    assert_same,
    make_series,
    to_nifti,
)


def need(program):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is absent")
    return program


def assert_valid(path):
    said = subprocess.run([need("dciodvfy"), path], capture_output=True, text=True, check=False)
    assert [line for line in said.stderr.splitlines() if line.startswith("Error")] == []


def awkward_labels():
    """An island in a hole, holes side by side, a gap between slices, corners that touch, noise."""
    labels = np.zeros(SHAPE[::-1], np.uint8)
    labels[1:16, 2:19, [0, 2]] = 3
    labels[3:14, 4:12, 0] = 0
    labels[5:12, 6:10, 0] = 3
    labels[7:9, 7:9, 0] = 7
    labels[[3, 5, 6, 3], [14, 14, 15, 17], 2] = 0
    labels[:, :, 3] = np.random.default_rng(4).choice([0, 3, 7], SHAPE[:0:-1], p=[0.2, 0.7, 0.1])
    labels[:, :, 4] = 7
    return labels


def save_mask(cli, folder, labels):
    scan = to_nifti(cli, folder, folder / "series")
    nib.Nifti1Image(labels, scan.affine).to_filename(folder / "mask.nii")
    return nib.load(folder / "mask.nii")


def write_rtstruct(cli, folder, status=0):
    arguments = [folder / "mask.nii", folder / "rt.dcm", "--image", folder / "series"]
    return cli("convert", *arguments, "--format", "rtstruct", status=status)


def assert_reads_back(cli, folder, mask):
    assert_same(to_nifti(cli, folder, folder / "rt.dcm", "--image", folder / "series"), mask)


@pytest.mark.parametrize("orientation", [AXIAL, MIRRORED, SAGITTAL, OBLIQUE])
def test_rtstruct_keeps_every_voxel(cli, tmp_path, orientation):
    series = make_series(tmp_path / "series", orientation)
    labels = awkward_labels()
    mask = save_mask(cli, tmp_path, labels)
    write_rtstruct(cli, tmp_path)
    assert_valid(tmp_path / "rt.dcm")
    assert_reads_back(cli, tmp_path, mask)

    written = pydicom.dcmread(tmp_path / "rt.dcm")
    assert written.PatientName == "Doe^Jane" and written.StudyInstanceUID == "2.25.1"
    slices = {dataset.SOPInstanceUID: dataset for dataset in series}
    normal = np.cross(orientation[:3], orientation[3:])
    for contour in (c for roi in written.ROIContourSequence for c in roi.ContourSequence):
        source = slices[contour.ContourImageSequence[0].ReferencedSOPInstanceUID]
        offsets = np.reshape(contour.ContourData, (-1, 3)) - source.ImagePositionPatient
        assert np.abs(offsets @ normal).max() < 1e-4


@pytest.mark.parametrize("orientation", [AXIAL, OBLIQUE])
def test_plastimatch_reads_the_rtstruct(cli, tmp_path, orientation):
    make_series(tmp_path / "series", orientation)
    labels = awkward_labels()
    save_mask(cli, tmp_path, labels)
    write_rtstruct(cli, tmp_path)
    command = [need("plastimatch"), "convert", "--input", "rt.dcm", "--fixed", "mask.nii"]
    command += ["--output-prefix", "read", "--prefix-format", "nrrd"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for label in (3, 7):
        (path,) = (tmp_path / "read").glob(f"*{label}.nrrd")
        read = sitk.GetArrayFromImage(sitk.ReadImage(path)).T
        np.testing.assert_array_equal(read != 0, labels == label)


def test_rtstruct_with_contours_too_long_for_explicit_vr(cli, tmp_path):
    make_series(tmp_path / "series", OBLIQUE, (0, 2), np.zeros((2, 150, 150), np.int16))
    labels = (np.random.default_rng(5).random((150, 150, 2)) < 0.9).astype(np.uint8)
    mask = save_mask(cli, tmp_path, labels)
    write_rtstruct(cli, tmp_path)
    contours = pydicom.dcmread(tmp_path / "rt.dcm").ROIContourSequence[0].ContourSequence
    assert max(contour.NumberOfContourPoints for contour in contours) > 5000
    assert_reads_back(cli, tmp_path, mask)


def test_rtstruct_on_a_tilted_gantry(cli, tmp_path):
    for index, dataset in enumerate(make_series(tmp_path / "series")):
        dataset.ImagePositionPatient[1] += 0.7 * index
        dataset.save_as(tmp_path / "series" / f"I{index}")
    mask = save_mask(cli, tmp_path, awkward_labels())
    write_rtstruct(cli, tmp_path)
    assert_reads_back(cli, tmp_path, mask)


def test_rtstruct_refusals(cli, tmp_path):
    make_series(tmp_path / "series")
    save_mask(cli, tmp_path, np.zeros(SHAPE[::-1], np.uint8))
    assert "empty" in write_rtstruct(cli, tmp_path, status=1).stderr
    mask, options = tmp_path / "mask.nii", ["--format", "rtstruct"]
    assert "--image" in cli("convert", mask, tmp_path / "rt.dcm", *options, status=1).stderr
    assert "suffix" in cli("convert", mask, tmp_path / "rt.nii", *options, status=1).stderr
    assert not list(tmp_path.glob("rt*"))


def test_seg_repeats_the_compression_of_any_slice(cli, tmp_path):
    lossy = make_series(tmp_path / "series")[3]
    lossy.LossyImageCompression = "01"
    lossy.LossyImageCompressionRatio = [8.5, 2]
    lossy.LossyImageCompressionMethod = ["ISO_10918_1", "ISO_15444_1"]
    lossy.save_as(tmp_path / "series/I3")
    save_mask(cli, tmp_path, awkward_labels())
    cli("convert", tmp_path / "mask.nii", tmp_path / "seg.dcm", "--image", tmp_path / "series")
    assert_valid(tmp_path / "seg.dcm")
    seg = pydicom.dcmread(tmp_path / "seg.dcm")
    for keyword in ("", "Ratio", "Method"):
        assert seg["LossyImageCompression" + keyword] == lossy["LossyImageCompression" + keyword]
