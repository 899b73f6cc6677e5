"""RTSTRUCT, structured reports and PDF documents, as other programs read them."""

import shutil
import subprocess

import highdicom as hd
import nibabel as nib
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom.sr.codedict import codes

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
from tests.support.paths import BUILD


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


def write_rtstruct(cli, folder, *options, status=0):
    arguments = [folder / "mask.nii", folder / "rt.dcm", "--image", folder / "series"]
    return cli("convert", *arguments, "--format", "rtstruct", *options, status=status)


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


def figures_of(group):
    return {
        (m.name.meaning, m.derivation.meaning if m.derivation else None): m.value
        for m in group.get_measurements()
    }


@pytest.mark.parametrize("orientation", [AXIAL, OBLIQUE])
def test_highdicom_reads_the_structured_report(cli, tmp_path, orientation):
    make_series(tmp_path / "series", orientation)
    labels = np.zeros(SHAPE[::-1], np.uint8)
    labels[2:9, 3:12, 1:4] = 4
    labels[11:15, 5:17, 2] = 9
    save_mask(cli, tmp_path, labels)
    values = to_nifti(cli, tmp_path, tmp_path / "series").get_fdata()
    (tmp_path / "names.csv").write_text("LabelValue,Name\n4,Left kidney\n9,Liver tumor\n")
    (tmp_path / "sr_seg.dcm").write_text("somebody's")
    report = ["report", tmp_path / "series", "--format", "sr", "-o", tmp_path / "sr.dcm"]
    cli(*report, "--mask", tmp_path / "mask.nii", "--labels", tmp_path / "names.csv")
    assert (tmp_path / "sr_seg.dcm").read_text() == "somebody's"
    seg = pydicom.dcmread(tmp_path / "sr_seg_2.dcm")

    # The second report refers to the SEG that it is given.
    for again in (False, True):
        if again:
            cli(*report, "--mask", tmp_path / "sr_seg_2.dcm")
        assert_valid(tmp_path / "sr.dcm")
        sr = hd.sr.srread(tmp_path / "sr.dcm")
        assert sr.PatientID == "P-123" and sr.StudyInstanceUID == seg.StudyInstanceUID
        assert seg.SOPInstanceUID in [uids[2] for uids in sr.get_evidence()]
        groups = sr.content.get_volumetric_roi_measurement_groups()
        assert [group.tracking_identifier for group in groups] == ["Left kidney", "Liver tumor"]
        assert groups[0].finding_sites[0].laterality.meaning == "Left"
        for number, (group, label) in enumerate(zip(groups, (4, 9), strict=True), 1):
            assert group.referenced_segment.referenced_sop_instance_uid == seg.SOPInstanceUID
            assert group.referenced_segment.referenced_segment_numbers == [number]
            figures, inside = figures_of(group), values[labels == label]
            assert figures["Volume", None] == pytest.approx(inside.size * 0.8 * 0.5 * 2 / 1000)
            assert figures["Attenuation Coefficient", "Mean"] == pytest.approx(inside.mean())

    (lesion,) = sr.content.get_image_measurement_groups()
    (axis,) = lesion.get_measurements(name=codes.SCT.LongAxis)
    (line,) = axis.referenced_coordinates
    spacing = [0.5, 0.8] if line.value.shape[1] == 2 else 1
    assert np.linalg.norm(np.diff(line.value, axis=0) * spacing) == pytest.approx(axis.value, 1e-4)


@pytest.mark.filterwarnings("ignore:The value length")
def test_pdf_as_a_dicom_document(cli, tmp_path):
    series = make_series(tmp_path / "series", PatientName="Müller^Anna", StudyID="S" * 20)
    save_mask(cli, tmp_path, awkward_labels())
    cli("report", tmp_path / "series", "--mask", tmp_path / "mask.nii", "-o", tmp_path / "pdf.dcm")
    assert_valid(tmp_path / "pdf.dcm")
    document = pydicom.dcmread(tmp_path / "pdf.dcm")
    assert document.SOPClassUID == pydicom.uid.EncapsulatedPDFStorage
    assert document.PatientName == "Müller^Anna"
    assert len(document.SourceInstanceSequence) == len(series)
    pdf = document.EncapsulatedDocument[: document.EncapsulatedDocumentLength]
    assert pdf.endswith(b"%%EOF\n")
    text = subprocess.check_output([need("pdftotext"), "-", "-"], input=pdf).decode()
    assert "Müller, Anna" in text and "Label 7" in text


def test_structured_report_of_the_readers_measurements(tmp_path):
    series = make_series(tmp_path / "series")
    program = BUILD / "tests/engine/report/report-drawn"
    subprocess.run([program, tmp_path / "series", tmp_path / "sr.dcm"], check=True)
    assert_valid(tmp_path / "sr.dcm")
    sr = hd.sr.srread(tmp_path / "sr.dcm")
    assert sr.SOPClassUID == pydicom.uid.Comprehensive3DSRStorage
    groups = {g.tracking_identifier: g for g in sr.content.get_image_measurement_groups()}
    assert {name: figures_of(groups[name]) for name in ("Caliper", "Angle", "Look here")} == {
        "Caliper": {("Long axis", None): 7, ("Short axis", None): 4},
        "Angle": {("Angle", None): 90},
        "Look here": {},
    }
    assert figures_of(groups["Ellipse"])["Area", None] == pytest.approx(np.pi * 4 * 3)

    (flat,) = groups["In a slice \\ ü"].get_measurements()
    (line,) = flat.referenced_coordinates
    assert flat.value == 5 and line.value.tolist() == [[2.5, 3.5], [8.5, 8.5]]
    assert line.ContentSequence[0].referenced_sop_instance_uid == series[1].SOPInstanceUID
    (across,) = groups["Across slices"].get_measurements()
    assert across.value == 5
    lps = [[-9, 22.4, 30], [-6, 22.4, 34]]
    np.testing.assert_allclose(across.referenced_coordinates[0].value, lps, atol=1e-4)


def test_objects_of_a_cine(cli, tmp_path):
    for frame in range(3):
        make_series(tmp_path / f"series/{frame}", SeriesInstanceUID="2.25.3", TriggerTime=frame * 9)
    labels = np.zeros((*SHAPE[::-1], 3), np.uint8)
    for frame, width in enumerate((10, 4, 8)):
        labels[2 : 2 + width, 3:13, 1:4, frame] = 1
    save_mask(cli, tmp_path, labels)
    (tmp_path / "names.csv").write_text("LabelValue,Name\n1,Left ventricle\n")
    mask = ["--mask", tmp_path / "mask.nii", "--labels", tmp_path / "names.csv"]
    cli("report", tmp_path / "series", *mask, "--format", "sr", "-o", tmp_path / "sr.dcm")
    assert_valid(tmp_path / "sr.dcm")
    content = hd.sr.srread(tmp_path / "sr.dcm").content
    volumes = [
        figures_of(g)["Volume", None] for g in content.get_volumetric_roi_measurement_groups()
    ]
    assert volumes == pytest.approx([0.24, 0.096, 0.192])
    (function,) = content.get_image_measurement_groups()
    assert figures_of(function)["Cardiac ejection fraction", None] == pytest.approx(60)

    assert "--frame" in write_rtstruct(cli, tmp_path, status=1).stderr
    write_rtstruct(cli, tmp_path, "--frame", 1)
    assert_valid(tmp_path / "rt.dcm")
    read = to_nifti(
        cli, tmp_path, tmp_path / "rt.dcm", "--image", tmp_path / "series", "--frame", 1
    )
    np.testing.assert_array_equal(read.get_fdata()[..., 1], labels[..., 1])
