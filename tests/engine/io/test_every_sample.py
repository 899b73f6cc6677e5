"""Each file in the folder of samples opens as an independent reader has it, or is refused by name.

A file that none of the tests below accounts for fails the last one.
"""

import csv
import shlex

import nibabel as nib
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from tests.support.references import dice, read_itk, read_nibabel, sample_on

NIBABEL = (".nii", ".nii.gz", ".hdr", ".img")
ITK = (".nrrd", ".nhdr", ".mha", ".mhd")
TABLES = (".label", ".txt", ".ctbl", ".csv")
LAYERED = "slicerio/SegmentationOverlapping.seg.nrrd"
REFUSED = {
    "niivue/demos/images/ct_perfusion.nii.gz": "colour (RGB)",
    "pynrrd/BallBinary30x30x30.raw": "without a header",
    "elastix/dox/exampleinput/fixed.raw": "without a header",
}
STS = "mirp-sts/STS_001/MR_T1"
SERIES = [
    "totalsegmentator/example_ct_dicom",
    f"{STS}/dicom/image",
    "dcmqi/ct-3slice",
    "dcmqi/23x38x3/image",
    "dcmqi/24x38x3/image",
    "dicom2nifti/generic/compressed_jpeg/001",
    "dicom2nifti/generic/compressed_j2k/001",
    "dicom2nifti/generic/compressed_rle/001",
    "dicom2nifti/generic/anatomical/002_non_isotropic",
    "dcm_qa_ct/GE",
]
MULTI_FRAME = [
    "pydicom-data/eCT_Supplemental.dcm",
    "pydicom-data/emri_small_big_endian.dcm",
    "pydicom-data/emri_small_jpeg_2k_lossless.dcm",
    "pydicom-data/explicit_VR-UN.dcm",
    "niivue/demos/images/enh.dcm",
]
MODALITY_LUT = "pydicom-data/mlut_18.dcm"
# test_dicom_masks.py checks these.
PACKED_SEGS = ["pydicom-data/liver_rle.dcm", "pydicom-data/liver_deflate.dcm"]
# Each with its series, and the references that together hold its structures.
DICOM_MASKS = {
    "dcmqi/liver.dcm": ("dcmqi/ct-3slice", "dcmqi/liver_seg.nrrd"),
    "dcmqi/partial_overlaps.dcm": ("dcmqi/ct-3slice", "dcmqi/partial_overlaps-?.nrrd"),
    "dcmqi/23x38x3/seg/label.seg": ("dcmqi/23x38x3/image", "dcmqi/23x38x3/nrrd/label.nrrd"),
    "dcmqi/sparse-labelmap-noppv.dcm": ("dcmqi/24x38x3/image", "dcmqi/sparse_*_seg.nrrd"),
    f"{STS}/dicom/mask/RS.dcm": (f"{STS}/dicom/image", f"{STS}/nifti/mask/mask.nii.gz"),
}


@pytest.fixture(scope="module")
def root(shared):
    return shared("formats")


@pytest.fixture(scope="module")
def names(root):
    return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())


def with_suffix(names, suffixes):
    return [n for n in names if n.endswith(suffixes) and n not in REFUSED and n != LAYERED]


def assert_converts_to(cli, path, tmp_path, values, affine):
    cli("convert", path, tmp_path / "out.nii")
    ours = read_nibabel(tmp_path / "out.nii")[0]
    np.testing.assert_allclose(ours.reshape(values.shape), values, rtol=1e-6, err_msg=str(path))
    if affine is not None:
        np.testing.assert_allclose(cli.json("info", path)["affine"], affine, atol=1e-3)


def test_nifti(cli, root, names, tmp_path):
    for name in with_suffix(names, NIBABEL):
        values, affine = read_nibabel(root / name)
        if name.startswith("acdc"):  # nibabel believes its unit sform
            affine = affine @ np.diag([*sitk.ReadImage(root / name).GetSpacing(), 1])
        unplaced = name.endswith("minimal.nii.gz")
        assert_converts_to(cli, root / name, tmp_path, values, None if unplaced else affine)


def test_nrrd_and_metaimage(cli, root, names, tmp_path):
    for name in with_suffix(names, ITK):
        assert_converts_to(cli, root / name, tmp_path, *read_itk(root / name))


def test_layers(cli, root, tmp_path):
    cli("convert", root / LAYERED, tmp_path / "out.nii")
    layers, affine = read_itk(root / LAYERED)
    for layer, name in enumerate(["out.nii", "out_layer2.nii"]):
        np.testing.assert_array_equal(read_nibabel(tmp_path / name)[0], layers[layer])
        np.testing.assert_allclose(nib.load(tmp_path / name).affine, affine, atol=1e-3)
    last = cli.json("info", root / LAYERED)["structures"][-1]
    assert (last["layer"], last["name"], last["color"]) == (2, "overlapping sphere", "#dcf514")


def table_rows(path):
    lines = [line for line in path.read_text().splitlines() if line.strip()[:1] not in ("", "#")]
    if path.suffix == ".csv":
        return [row[:5] for row in csv.reader(lines[1:])]
    rows = map(shlex.split, lines) if '"' in lines[0] else map(str.split, lines)
    return [[row[0], row[7], *row[1:4]] if len(row) == 8 else row[:5] for row in rows]


def test_label_tables(cli, root, names):
    for name in with_suffix(names, TABLES):
        expected = sorted(
            (int(number), text, "#" + bytes(map(int, colour)).hex())
            for number, text, *colour in table_rows(root / name)
            if int(number) > 0
        )
        ours = cli.json("info", root / name)["structures"]
        assert [(s["label"], s["name"], s["color"]) for s in ours] == expected


@pytest.mark.parametrize("name", SERIES)
def test_dicom_series(cli, root, name, tmp_path):
    """Each slice, decoded by SimpleITK and placed by its own tags, is found in the volume."""
    cli("convert", root / name, tmp_path / "out.nii")
    volume = read_nibabel(tmp_path / "out.nii")
    on_a_plane = 0
    for path in sorted((root / name).iterdir()):
        tags = pydicom.dcmread(path, stop_before_pixels=True)
        row, column = np.reshape(np.array(tags.ImageOrientationPatient, float), (2, 3))
        axes = [row * tags.PixelSpacing[1], column * tags.PixelSpacing[0], np.cross(row, column)]
        position = np.array(tags.ImagePositionPatient, float)
        affine = np.diag([-1, -1, 1, 1]) @ nib.affines.from_matvec(np.transpose(axes), position)
        first = (np.linalg.inv(volume[1]) @ affine)[:3, 3]
        if np.abs(first - first.round()).max() < 0.02:
            values = read_itk(path)[0]
            np.testing.assert_allclose(sample_on(*volume, values.shape, affine), values, atol=0.51)
            on_a_plane += 1
    # Uneven slices are resampled, and only some of them then lie on a plane of the grid.
    assert on_a_plane >= (1 if name == "dcm_qa_ct/GE" else len(list((root / name).iterdir())))


@pytest.mark.parametrize("name", MULTI_FRAME)
def test_single_dicom_files(cli, root, name, tmp_path):
    cli("convert", root / name, tmp_path / "out.nii")
    ours, theirs = read_nibabel(tmp_path / "out.nii")[0], read_itk(root / name)[0]
    ours = ours.reshape(*theirs.shape[:2], -1)
    assert np.allclose(ours, theirs) or np.allclose(ours[:, :, ::-1], theirs)


def test_modality_lut(cli, root, tmp_path):
    cli("convert", root / MODALITY_LUT, tmp_path / "out.nii")
    dataset = pydicom.dcmread(root / MODALITY_LUT)
    theirs = pydicom.pixels.apply_modality_lut(dataset.pixel_array, dataset)
    np.testing.assert_array_equal(read_nibabel(tmp_path / "out.nii")[0].squeeze(), theirs.T)


@pytest.mark.parametrize("name", DICOM_MASKS)
def test_dicom_masks(cli, root, name, tmp_path):
    series, references = DICOM_MASKS[name]
    cli("convert", root / name, tmp_path / "out.nii", "--image", root / series)
    ours = [read_nibabel(path) for path in tmp_path.glob("out*.nii")]
    shape, affine = ours[0][0].shape, ours[0][1]
    found = [labels == n for labels, _ in ours for n in np.unique(labels)[1:]]
    theirs = [sample_on(*read_itk(path), shape, affine) for path in root.glob(references)]
    expected = [labels == n for labels in theirs for n in np.unique(labels)[1:]]
    assert len(found) == len(expected) > 0
    for structure in expected:
        best = max(dice(structure, f) for f in found)
        assert best >= (0.99 if name.endswith("RS.dcm") else 1)


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(cli, root, name):
    assert REFUSED[name] in cli("info", root / name, status=1).stderr


def test_none_is_left_out(names):
    checked = {*with_suffix(names, NIBABEL + ITK + TABLES), LAYERED, "SOURCES.tsv"}
    checked |= {*REFUSED, *MULTI_FRAME, *DICOM_MASKS, *PACKED_SEGS, MODALITY_LUT}
    assert [n for n in names if n not in checked and n.rpartition("/")[0] not in SERIES] == []
