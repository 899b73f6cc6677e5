"""organza-cli register, with SimpleITK reading what it writes."""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

from tests.support.moves import largest_error, make_move, rescan

CT_VALUES, MR_VALUES = [-100, 40, 150, 600], [900, 300, 550, 100]


def make_scan(values, air, seed=1):
    """A body of four tissues in random shapes, with noise."""
    shape = (48, 64, 72)
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 3)
    tissues = np.digitize(field, np.quantile(field, [0.3, 0.6, 0.9]))
    _, y, x = np.indices(shape)
    voxels = np.where(np.hypot((y - 32) / 25, (x - 36) / 31) < 1, np.take(values, tissues), air)
    voxels = voxels + np.random.default_rng(abs(air)).normal(0, 15, shape)
    image = sitk.GetImageFromArray(voxels.astype(np.int16))
    image.SetSpacing([3, 3, 4])
    image.SetOrigin([-90, -130, 400])
    return image


CT, MR = make_scan(CT_VALUES, -1000), make_scan(MR_VALUES, 0)


@pytest.fixture
def register(tmp_path, cli):
    def run(fixed, moving, *options, status=0):
        paths = [tmp_path / name for name in ("fixed.nrrd", "moving.nrrd", "t.tfm")]
        sitk.WriteImage(fixed, paths[0])
        sitk.WriteImage(moving, paths[1])
        arguments = ["register", *paths[:2], "--transform", paths[2], *options]
        if status != 0:
            return cli(*arguments, status=status).stderr
        return cli.json(*arguments), sitk.ReadTransform(paths[2])

    return run


@pytest.mark.parametrize(
    ("fixed", "moving", "degrees"),
    [
        (CT, CT, 10),
        (CT, MR, 10),
        (MR, sitk.DICOMOrient(CT, "ASR"), 35),
        (CT[:, :, :32], MR[:, :, 16:], 10),
        (CT, MR[10:45, 20:50, 20:42], 10),
        (CT[10:45, 20:50, 20:42], sitk.BinShrink(MR, [2, 2, 1]), 10),
    ],
    ids=["same", "contrast", "turned", "overlap", "within", "around"],
)
def test_recovers_a_move(register, fixed, moving, degrees):
    move = make_move(moving, degrees)
    result, found = register(fixed, rescan(moving, move))
    assert largest_error(found, move, fixed) < 1
    assert (result["fit"], result["warning"]) == ("good", None)
    assert result["rotation_degrees"] == pytest.approx(degrees, abs=0.5)
    assert result["shift_mm"] == pytest.approx(150, abs=1)
    matrix = np.reshape(found.GetParameters()[:9], (3, 3))
    np.testing.assert_allclose(matrix @ matrix.T, np.eye(3), atol=1e-9)


def test_affine(register):
    move = make_move(MR, strain=0.08)
    result, found = register(CT, rescan(MR, move), "--affine")
    assert largest_error(found, move, CT) < 1
    assert (result["kind"], result["fit"]) == ("affine", "good")


def test_simpleitk_resamples_alike(tmp_path, register):
    moving = rescan(MR, make_move(MR))
    _, found = register(CT, moving, "-o", tmp_path / "out.nii")
    ours = sitk.ReadImage(tmp_path / "out.nii")
    lowest = float(sitk.GetArrayViewFromImage(moving).min())
    theirs = sitk.Resample(moving, CT, found, sitk.sitkLinear, lowest, sitk.sitkFloat64)
    assert ours.GetPixelID() == sitk.sitkInt16
    assert np.abs(sitk.GetArrayFromImage(sitk.Cast(ours, sitk.sitkFloat64) - theirs)).max() < 0.501


def test_poor_fits_say_so(register):
    result, _ = register(CT, make_scan(CT_VALUES, -1000, seed=2)[12:60, 16:48, :])
    assert result["fit"] == "poor"
    result, _ = register(CT, sitk.Flip(MR, [True, False, False], True))
    assert "left and right" in result["warning"]


def test_bad_input(tmp_path, register):
    assert "blank" in register(CT, CT * 0, status=1)
    assert "four slices" in register(CT[:, :, :1], CT, status=1)
    assert "no frame 1" in register(CT, CT, "--moving-frame", "1", status=1)
    assert "part of the input" in register(CT, CT, "-o", tmp_path / "moving.nrrd", status=1)
    assert ".tfm" in register(CT, CT, "--transform", tmp_path / "fixed.nrrd", status=2)
    assert not (tmp_path / "t.tfm").exists()


def test_decimal_points_in_german(tmp_path, run_in_german):
    path = tmp_path / "ct.nii"
    sitk.WriteImage(CT, path)
    run_in_german("register", path, path, "--transform", tmp_path / "t.tfm")
    assert largest_error(sitk.ReadTransform(tmp_path / "t.tfm"), sitk.Transform(), CT) < 0.3


@pytest.mark.parametrize(("name", "millimetres"), [("ct", 0.5), ("mr_t1", 7), ("pet", 10)])
def test_one_patients_scans(register, shared, name, millimetres):
    """The MR and PET came aligned, but not exactly."""
    fixed, moving = (sitk.ReadImage(shared(f"data/fusion/{n}_image.nii.gz")) for n in ("ct", name))
    move = make_move(moving)
    result, found = register(fixed, rescan(moving, move))
    assert largest_error(found, move, moving) < millimetres
    assert result["fit"] == "good"
