"""Scans turned to the orientation that the models work in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK
import torch
from nibabel import orientations
from nibabel.loadsave import load
from nibabel.nifti1 import Nifti1Pair
from numpy.typing import NDArray
from torch import Tensor


@dataclass(frozen=True)
class Scan:
    """Voxels are indexed [slice][row][column]; spacing is in that order, in mm.

    On axial planes that is [superior][posterior][left].
    """

    voxels: Tensor
    spacing: tuple[float, float, float]
    # As read() gives them, for telling whether two files share a grid.
    steps: NDArray[np.float64]


def read(path: Path) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """The voxels, and the steps between them in RAS millimetres as columns."""
    if ".nii" not in path.name.lower():
        other = SimpleITK.ReadImage(path, SimpleITK.sitkFloat32)
        if other.GetDimension() != 3:
            raise ValueError(f"{path} is not one volume")
        steps = np.reshape(other.GetDirection(), (3, 3)) * other.GetSpacing() * [[-1], [-1], [1]]
        return SimpleITK.GetArrayFromImage(other).T, steps
    image = load(path)
    assert isinstance(image, Nifti1Pair)
    if len(image.shape) < 3 or np.prod(image.shape[3:]) != 1:
        raise ValueError(f"{path} is not one volume")
    steps = image.affine[:3, :3]
    if np.allclose(np.linalg.norm(steps, axis=0), 1):
        # ACDC's files have the true spacing only in pixdim.
        steps = steps * image.header["pixdim"][1:4]
    return image.get_fdata(dtype=np.float32).reshape(image.shape[:3]), steps


def load_scan(path: Path, acquired_planes: bool = False) -> Scan:
    voxels, steps = read(path)
    affine = np.eye(4)
    affine[:3, :3] = steps
    turn = orientations.ornt_transform(
        orientations.io_orientation(affine), orientations.axcodes2ornt("LPS")
    )
    voxels = orientations.apply_orientation(voxels, turn)
    # Rounded as in the engine, so that noise in a header cannot move the sampling grid.
    spacing = np.linalg.norm(steps, axis=0).round(5)[np.argsort(turn[:, 0])]
    across = 2
    if acquired_planes:
        across = max((2, 1, 0), key=lambda axis: (voxels.shape[axis] == 1, spacing[axis].round(2)))
    order = [across, *(axis for axis in (2, 1, 0) if axis != across)]
    z, y, x = spacing[order].tolist()
    return Scan(torch.from_numpy(np.ascontiguousarray(voxels.transpose(order))), (z, y, x), steps)
