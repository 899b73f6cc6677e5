"""Scans under a known move, and how far a registration is from it."""

from itertools import product

import numpy as np
import SimpleITK as sitk


def point_at(image, shares):
    index = (np.array(image.GetSize()) - 1) * shares
    return image.TransformContinuousIndexToPhysicalPoint(index.astype(float).tolist())


def make_move(image, degrees=10, millimetres=150, seed=0, strain=0):
    """A transform from fixed to moving: a turn about the image's middle, and a shift."""
    random = np.random.default_rng(seed)
    axis, direction = (v / np.linalg.norm(v) for v in random.normal(size=(2, 3)))
    turn = np.reshape(sitk.VersorTransform(axis.tolist(), np.radians(degrees)).GetMatrix(), (3, 3))
    matrix = turn @ (np.eye(3) + random.uniform(-strain, strain, (3, 3)))
    shift = millimetres * direction
    return sitk.AffineTransform(matrix.ravel().tolist(), shift.tolist(), point_at(image, 0.5))


def rescan(image, move):
    """The moved patient, on an upright grid that has only followed the shift."""
    grid = sitk.Image(image)
    grid.SetOrigin(np.add(image.GetOrigin(), move.GetTranslation()).tolist())
    lowest = float(sitk.GetArrayViewFromImage(image).min())
    return sitk.Resample(image, grid, move.GetInverse(), sitk.sitkLinear, lowest)


def largest_error(found, move, image):
    """In millimetres, at the corners of the middle 80% of the image."""
    points = [point_at(image, np.array(shares)) for shares in product((0.1, 0.9), repeat=3)]
    return max(
        np.linalg.norm(np.subtract(found.TransformPoint(point), move.TransformPoint(point)))
        for point in points
    )
