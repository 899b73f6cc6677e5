"""Volumes as other readers see them: values by (x, y, z), and the affine to RAS millimetres."""

import nibabel as nib
import numpy as np
import SimpleITK as sitk


def read_nibabel(path):
    image = nib.load(path, mmap=False)
    return image.get_fdata(), image.affine


def read_itk(path):
    """The components of a vector image come first, and frames last."""
    image = sitk.ReadImage(path)
    n = image.GetDimension()
    to_lps, space = np.eye(4), min(n, 3)
    axes = np.reshape(image.GetDirection(), (n, n)) * image.GetSpacing()
    to_lps[:space, :space] = axes[:space, :space]
    to_lps[:space, 3] = image.GetOrigin()[:space]
    return sitk.GetArrayFromImage(image).T, np.diag([-1, -1, 1, 1]) @ to_lps


def sample_on(values, affine, shape, target):
    """The nearest voxel for each of another grid's, and 0 outside."""
    indices = np.indices(shape).reshape(3, -1).T
    voxels = nib.affines.apply_affine(np.linalg.inv(affine) @ target, indices).round().astype(int)
    inside = ((voxels >= 0) & (voxels < values.shape)).all(axis=1)
    result = np.zeros(len(voxels))
    result[inside] = values[tuple(voxels[inside].T)]
    return result.reshape(shape)


def dice(a, b):
    """The Dice coefficient of two boolean arrays."""
    return 2 * np.count_nonzero(a & b) / (np.count_nonzero(a) + np.count_nonzero(b))
