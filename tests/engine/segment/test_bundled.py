"""The bundled models on validation scans, changed as scanners and users really vary them."""

from pathlib import Path

import nibabel
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

from tests.support.references import dice

LIVER = {"abdomen-ct": [6], "liver-tumor-ct": [1, 2]}
NOTHING = "found none of its structures"


@pytest.fixture
def segment(cli, tmp_path):
    def run(model, image):
        if not isinstance(image, Path):
            nibabel.save(image, tmp_path / "image.nii")
            image = tmp_path / "image.nii"
        done = cli("segment", image, "-m", model, "-o", tmp_path / "mask.nii")
        labels = np.asarray(nibabel.load(tmp_path / "mask.nii", mmap=False).dataobj)
        assert labels.any() != (NOTHING in done.stderr)
        return labels

    return run


def load_case(shared, folder, name):
    image, truth = (
        nibabel.load(shared(f"data/{folder}/{kind}/{name}.nii.gz"))
        for kind in ("imagesVal", "labelsVal")
    )
    return image.get_fdata(dtype=np.float32), np.asarray(truth.dataobj), image.affine


@pytest.fixture
def abdomen(shared):
    """From the liver's lower half to its dome."""
    voxels, truth, affine = load_case(shared, "abdomen", "btcv_0022")
    top = np.flatnonzero((truth == 6).any((0, 1)))[-1]
    return voxels[..., top - 27 : top + 1], truth[..., top - 27 : top + 1] == 6, affine


def thicken(voxels, liver, affine, axis, factor):
    def merged(values):
        values = np.moveaxis(values, axis, 0)
        values = values[: len(values) // factor * factor].reshape(-1, factor, *values.shape[1:])
        return np.moveaxis(values.mean(1), 0, axis)

    return merged(voxels), merged(liver) > 0.5, affine @ np.diag(np.insert([1, 1, 1], axis, factor))


def thick_slices(voxels, liver, affine):
    return thicken(voxels, liver, affine, 2, round(10 / affine[2, 2]))


def acquired_coronally(voxels, liver, affine):
    return thicken(voxels, liver, affine, 1, 3)


def noisy_half_millimetre_slices(voxels, liver, affine):
    zoom = (1, 1, affine[2, 2] / 0.5)
    voxels = ndimage.zoom(voxels[..., 10:16], zoom, order=1, mode="nearest", grid_mode=True)
    liver = ndimage.zoom(liver[..., 10:16], zoom, order=0, mode="nearest", grid_mode=True)
    noise = np.random.default_rng(0).normal(0, 25, voxels.shape).astype(np.float32)
    return np.where(voxels < -124, -1000, voxels) + noise, liver, affine / [*zoom, 1]


def two_slices(voxels, liver, affine):
    return voxels[..., 12:14], liver[..., 12:14], affine


def wider_than_the_field(voxels, liver, affine):
    return voxels[..., 8:18], liver[..., 8:18], affine * [1.45, 1.45, 1, 1]


def off_centre_in_a_wide_view(voxels, liver, affine):
    pad = (150, 0), (0, 100), (0, 0)
    return (
        np.pad(voxels[..., 8:18], pad, constant_values=-3024),
        np.pad(liver[..., 8:18], pad),
        affine,
    )


CHANGES = [
    thick_slices,
    acquired_coronally,
    noisy_half_millimetre_slices,
    two_slices,
    wider_than_the_field,
    off_centre_in_a_wide_view,
]


@pytest.mark.parametrize("model", LIVER)
@pytest.mark.parametrize("change", CHANGES)
def test_finds_the_liver(segment, abdomen, model, change):
    voxels, liver, affine = change(*abdomen)
    found = np.isin(segment(model, nibabel.Nifti1Image(voxels, affine)), LIVER[model])
    assert dice(found, liver) > 0.9
    # Nothing of it is cut off at the patient's right.
    assert np.flatnonzero(found.any((1, 2)))[0] <= np.flatnonzero(liver.any((1, 2)))[0] + 3


@pytest.mark.parametrize("model", LIVER)
def test_nothing_in_a_head_or_pelvis(segment, shared, model):
    assert not segment(model, shared("formats/dcm_qa_ct/GE")).any()
    body = nibabel.load(shared("formats/totalsegmentator/example_ct.nii.gz"))
    assert not segment(model, body.slicer[:, :, 5:25]).any()


def test_finds_the_organs_in_mr(segment, shared):
    """Against TotalSegmentator's output, which numbers the liver 5."""
    found = segment("abdomen-mr", shared("formats/totalsegmentator/example_mr_sm.nii.gz"))
    theirs = nibabel.load(shared("formats/totalsegmentator/example_seg_mr.nii.gz")).get_fdata()
    for ours, number in (1, 1), (2, 2), (3, 3), (6, 5):
        assert dice(found == ours, theirs == number) > 0.8


def test_a_second_tumor_stays(segment, shared):
    voxels, truth, affine = load_case(shared, "liver", "lits_037")
    spacing = np.abs(affine.diagonal()[:3])
    depth = ndimage.distance_transform_edt(truth == 1, spacing)
    centre = np.unravel_index(depth.argmax(), depth.shape)
    ball = np.linalg.norm((np.indices(depth.shape).T - centre) * spacing, axis=-1).T < 12
    assert not ball[truth == 2].any()
    found = segment("liver-tumor-ct", nibabel.Nifti1Image(voxels - 50 * ball.astype("f"), affine))
    assert (found[ball] == 2).mean() > 0.7
    assert (found[truth == 2] == 2).mean() > 0.5


def test_no_lesion_is_a_speck(segment, shared):
    voxels, _, affine = load_case(shared, "liver", "lits_037")
    noisy = voxels + np.random.default_rng(0).normal(0, 25, voxels.shape).astype("f")
    found = segment("liver-tumor-ct", nibabel.Nifti1Image(noisy, affine))
    lesions, _ = ndimage.label(found == 2, np.ones((3, 3, 3)))
    assert np.bincount(lesions.ravel()).min() * abs(np.linalg.det(affine)) >= 150


@pytest.mark.parametrize(
    ("model", "order"), [("abdomen-ct", (0, 1, 2)), ("liver-tumor-ct", (2, 0, 1))]
)
def test_the_liver_goes_on_beyond_missing_slices(segment, shared, model, order):
    voxels, truth, affine = load_case(shared, "abdomen", "btcv_0022")
    slices = np.flatnonzero((truth == 6).any((0, 1)))
    keep = slice(slices[0] - 3, slices[-1] + 4)
    voxels, liver = voxels[..., keep], truth[..., keep] == 6
    gap = slice(len(slices) // 2, len(slices) // 2 + 7)
    voxels[..., gap], liver[..., gap] = voxels.min(), False
    image = nibabel.Nifti1Image(voxels.transpose(order), affine[:, [*order, 3]])
    found = np.isin(segment(model, image), LIVER[model]).transpose(np.argsort(order))
    assert not found[..., gap].any()
    for part in slice(gap.start), slice(gap.stop, None), gap.start - 1, gap.stop:
        assert dice(found[..., part], liver[..., part]) > 0.9


def test_an_oblique_cine_in_a_corner_of_its_view(segment, shared):
    frames = [load_case(shared, "heart", f"patient024_frame{n}") for n in ("01", "09")]
    pad = (0, 90), (70, 0), (0, 0)
    cine = np.stack([np.pad(voxels * 7, pad) for voxels, _, _ in frames], -1)
    affine = frames[0][2].copy()
    affine[:3, :3] = Rotation.from_euler("xy", [70, 35], degrees=True).as_matrix() @ affine[:3, :3]
    found = segment("heart-mr", nibabel.Nifti1Image(cine, affine))
    for frame, (_, truth, _) in enumerate(frames):
        for label in 1, 2, 3:
            assert dice(found[..., frame] == label, np.pad(truth, pad) == label) > 0.85


def test_mr_for_a_ct_model_needs_force(cli, shared, tmp_path):
    scan, mask = shared("formats/acdc/patient004_frame01.nii.gz"), tmp_path / "mask.nii"
    refusal = cli("segment", scan, "-m", "abdomen-ct", "-o", mask, status=1).stderr
    assert "Hounsfield" in refusal and "--force" in refusal and not mask.exists()
    assert "unlikely" in cli("segment", scan, "-m", "abdomen-ct", "-o", mask, "--force").stderr


def test_mr_that_a_spline_took_below_zero_is_still_mr(cli, segment, shared, tmp_path):
    voxels, truth, affine = load_case(shared, "heart", "patient024_frame01")
    voxels = ndimage.zoom(voxels * 4, (1, 1, 2), order=3)
    assert (voxels < -25).mean() > 0.02
    found = segment("heart-mr", nibabel.Nifti1Image(voxels, affine / [1, 1, 2, 1]))
    assert dice(found == 3, ndimage.zoom(truth, (1, 1, 2), order=0) == 3) > 0.85
    scan, mask = tmp_path / "image.nii", tmp_path / "other.nii"
    assert "Hounsfield" in cli("segment", scan, "-m", "abdomen-ct", "-o", mask, status=1).stderr
