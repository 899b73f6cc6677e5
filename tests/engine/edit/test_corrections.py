"""Corrects real masks, and checks the saved files with SciPy, nibabel and SimpleITK."""

import subprocess

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

from tests.support.paths import BUILD
from tests.support.references import dice

PROGRAM = BUILD / "tests/engine/edit/correct-file"
MYOCARDIUM, LEFT_KIDNEY = 2, 3
MM = 4.2


def correct(image, mask, output, label, operation):
    subprocess.run([PROGRAM, image, mask, output, str(label), operation, str(MM)], check=True)
    return np.asarray(nib.load(output).dataobj)


def largest_component(inside, spacing):
    components, _ = ndimage.label(inside, np.ones((3, 3, 3)))
    return components == np.bincount(components[inside]).argmax()


def majority(inside, spacing):
    steps = [np.arange(-int(MM / s), int(MM / s) + 1) * s for s in spacing]
    ball = sum(axis**2 for axis in np.ix_(*steps)) <= MM**2
    votes = ndimage.convolve(np.where(inside, 1, -1), ball.astype(int), mode="constant")
    return np.where(votes == 0, inside, votes > 0)


REFERENCES = {
    "Grow": lambda inside, spacing: ndimage.distance_transform_edt(~inside, spacing) <= MM,
    "Shrink": lambda inside, spacing: ndimage.distance_transform_edt(inside, spacing) > MM,
    "Smooth": majority,
    "Keep Largest Piece": largest_component,
}


@pytest.mark.parametrize("operation", REFERENCES)
def test_as_scipy_does(shared, tmp_path, operation):
    image = shared("data/heart/imagesVal/patient004_frame01.nii.gz")
    source = nib.load(shared("data/heart/labelsVal/patient004_frame01.nii.gz"))
    labels = np.asarray(source.dataobj).astype(np.uint8)
    labels[np.random.default_rng(6).random(labels.shape) < 0.001] = MYOCARDIUM
    # Stored mirrored, so that it has to come to the image's grid first.
    mask = nib.Nifti1Image(labels, source.affine).slicer[::-1]
    nib.save(mask, tmp_path / "mask.nii")

    found = correct(image, tmp_path / "mask.nii", tmp_path / "out.nii.gz", MYOCARDIUM, operation)
    inside = REFERENCES[operation](labels == MYOCARDIUM, source.header.get_zooms())
    neighbours = (labels != 0) & (labels != MYOCARDIUM)
    assert (found != labels).any()
    np.testing.assert_array_equal(found == MYOCARDIUM, inside & ~neighbours)
    np.testing.assert_array_equal(found[neighbours], labels[neighbours])

    # A speck goes back to the ventricle around it, and what the wall loses is background.
    components, _ = ndimage.label(labels == MYOCARDIUM, np.ones((3, 3, 3)))
    sizes = np.bincount(components.ravel())[components]
    removed = (labels == MYOCARDIUM) & ~inside
    assert not found[removed & (sizes > 100)].any()
    for ventricle in (1, 3):
        enclosed = ndimage.binary_erosion((labels == ventricle) | (sizes == 1))
        assert (found[removed & enclosed] == ventricle).all()

    assert np.array_equal(nib.load(tmp_path / "out.nii.gz").affine, nib.load(image).affine)
    ours, theirs = sitk.ReadImage(tmp_path / "out.nii.gz"), sitk.ReadImage(image)
    for read in ("GetSize", "GetSpacing", "GetOrigin", "GetDirection"):
        assert getattr(ours, read)() == getattr(theirs, read)()


def test_interpolation_restores_a_kidney(shared, tmp_path):
    """From every fourth slice, it must beat repeating the nearest one."""
    image = shared("data/abdomen/imagesVal/btcv_0001.nii.gz")
    source = nib.load(shared("data/abdomen/labelsVal/btcv_0001.nii.gz"))
    kidney = np.asarray(source.dataobj) == LEFT_KIDNEY
    slices = np.flatnonzero(kidney.any(axis=(0, 1)))
    drawn = slices[::4]
    sparse = np.zeros(kidney.shape, np.uint8)
    sparse[..., drawn] = kidney[..., drawn]
    nib.save(nib.Nifti1Image(sparse, source.affine), tmp_path / "sparse.nii")
    found = correct(image, tmp_path / "sparse.nii", tmp_path / "out.nii", 1, "Interpolate") == 1

    between = np.setdiff1d(np.arange(drawn[0], drawn[-1]), drawn)
    nearest = drawn[np.abs(between[:, None] - drawn).argmin(axis=1)]

    truth = kidney[..., between]
    np.testing.assert_array_equal(found[..., drawn], kidney[..., drawn])
    assert dice(found[..., between], truth) > max(dice(kidney[..., nearest], truth), 0.9)
