"""Reading and saving, checked against nibabel and SimpleITK."""

import json

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk

from tests.support.references import read_itk

SMALL_CT = "formats/totalsegmentator/example_ct_sm.nii.gz"
TURN = nib.affines.from_matvec(nib.eulerangles.euler2mat(0.2, -0.1, 0.15), [-7, 11, 130])


def assert_reads_as_nibabel(cli, path):
    ours, theirs = cli.json("info", path), nib.load(path)
    values = theirs.get_fdata()
    assert ours["size"] == list(values.shape[:3])
    assert ours["frames"] == np.prod(values.shape[3:])
    assert [ours["min"], ours["max"]] == pytest.approx([values.min(), values.max()], rel=1e-6)
    np.testing.assert_allclose(ours["affine"], theirs.affine, atol=1e-4)
    assert ours["warnings"] == []


@pytest.mark.parametrize("kind", [nib.Nifti1Image, nib.Nifti2Image])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"])
def test_types_with_scaling(cli, tmp_path, kind, order, dtype):
    values = np.random.default_rng(1).normal(0, 300, (5, 4, 3, 2))
    header = kind.header_class(endianness=order)
    header.set_data_dtype(dtype)
    image = kind(values, TURN, header)
    if dtype in ("u8", "i8"):  # nibabel does not scale floats into 64 bits safely
        image = kind(np.abs(values).astype(dtype), TURN, header)
    nib.save(image, tmp_path / "a.nii.gz")
    assert_reads_as_nibabel(cli, tmp_path / "a.nii.gz")


@pytest.mark.parametrize("seed", range(8))
def test_qforms(cli, tmp_path, seed):
    random = np.random.default_rng(seed)
    axes = np.linalg.qr(random.normal(size=(3, 3)))[0] * random.uniform(0.5, 5, 3)
    axes[:, 2] *= (-1) ** seed
    image = nib.Nifti1Image(np.arange(60, dtype="i2").reshape(5, 4, 3), None)
    image.set_qform(nib.affines.from_matvec(axes, random.uniform(-200, 200, 3)), code=1)
    image.set_sform(None, code=0)
    path = tmp_path / "a.nii"
    nib.save(image, path)
    assert_reads_as_nibabel(cli, path)
    np.testing.assert_allclose(cli.json("info", path)["affine"], read_itk(path)[1], atol=1e-3)


def test_unit_sform_reads_as_in_itk(cli, shared):
    path = shared("formats/acdc/patient004_frame01.nii.gz")
    assert cli.json("info", path)["spacing"] == pytest.approx(sitk.ReadImage(path).GetSpacing())


def as_stored(image):
    return image


def oblique_and_reordered(image):
    turned = nib.Nifti1Image(np.asarray(image.dataobj), TURN @ image.affine)
    turned = turned.as_reoriented([[2, -1], [0, 1], [1, -1]])
    turned.set_qform(turned.affine, code=1)
    return turned


def with_unit_sform(image):
    image.set_sform(np.eye(4), code=2)
    image.header.set_zooms((3, 3, 3))
    return nib.Nifti1Image(np.asarray(image.dataobj), None, image.header)


@pytest.mark.parametrize(
    ("change", "name"),
    [(as_stored, "m.nii.gz"), (oblique_and_reordered, "m.nii"), (with_unit_sform, "m.nii.gz")],
)
def test_mask_lies_on_its_image(cli, shared, tmp_path, change, name):
    scan, saved = tmp_path / "ct.nii.gz", tmp_path / name
    changed = change(nib.load(shared(SMALL_CT)))
    changed.header["descrip"] = "Doe^Jane"
    nib.save(changed, scan)
    cli("segment", scan, "-m", "abdomen-ct", "-o", saved)

    image, mask = nib.load(scan), nib.load(saved)
    assert mask.shape == image.shape
    np.testing.assert_array_equal(mask.affine, image.affine)
    np.testing.assert_array_equal(read_itk(saved)[1], read_itk(scan)[1])
    assert mask.header.get_intent()[0] == "label"
    assert b"Doe" not in mask.header.binaryblock

    labels = np.asarray(mask.dataobj)
    assert labels.any()
    np.testing.assert_array_equal(sitk.GetArrayFromImage(sitk.ReadImage(saved)).T, labels)
    described = json.loads(mask.header.extensions[0].content)
    assert (described["origin"], described["model"]) == ("model", "abdomen-ct")
    for structure in described["structures"]:
        assert structure["voxels"] == np.count_nonzero(labels == structure["number"])


def with_equal_display_range(labels):
    image = nib.Nifti1Image(labels, TURN)
    image.header["cal_min"] = image.header["cal_max"] = 5
    return image


def in_microns(labels):
    image = nib.Nifti1Image(labels, np.diag([1000, 1000, 1000, 1]) @ TURN)
    image.header.set_xyzt_units("micron")
    return image


@pytest.mark.parametrize(
    "store",
    [
        with_equal_display_range,
        in_microns,
        lambda labels: nib.Nifti1Image(labels[..., None], TURN),
        lambda labels: nib.Nifti1Image(np.where(labels > 0, labels - 6e-5, np.nan), TURN),
        lambda labels: nib.Nifti1Image(labels, TURN).as_reoriented([[2, -1], [0, 1], [1, -1]]),
        lambda labels: nib.Nifti1Image(labels, TURN).slicer[2:9, 1:5, 3:6],
        lambda labels: nib.Nifti1Image(labels, TURN.round(3)),
    ],
)
def test_awkward_mask_scores_as_a_clean_one(cli, tmp_path, store):
    labels = np.zeros((12, 10, 8), "i2")
    labels[2:6, 1:5, 3:6], labels[6:9, 2:4, 3:5] = 6, 300
    nib.save(nib.Nifti1Image(labels, TURN), tmp_path / "a.nii")
    nib.save(nib.Nifti1Image(np.roll(labels, 1, axis=0), TURN), tmp_path / "truth.nii")
    nib.save(store(labels), tmp_path / "a.nii.gz")
    nib.save(store(labels), tmp_path / "b.nii.gz")
    (tmp_path / "b.nii.gz").rename(tmp_path / "маска 1.NII.GZ")
    clean, *awkward = (
        cli.json("compare", tmp_path / name, tmp_path / "truth.nii")["structures"]
        for name in ("a.nii", "a.nii.gz", "маска 1.NII.GZ")
    )
    for scores in awkward:
        for key in ("label", "dice", "hd95_mm", "volume_ml"):
            assert [s[key] for s in scores] == pytest.approx([s[key] for s in clean], rel=1e-5)
