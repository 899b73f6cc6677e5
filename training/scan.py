"""Scans turned to the orientation that the models work in."""

from dataclasses import dataclass
from pathlib import Path

import nibabel
import numpy as np
import torch
from nibabel import orientations
from torch import Tensor


@dataclass(frozen=True)
class Scan:
    """Voxels are indexed [superior][posterior][left]; spacing is in that order, in mm."""

    voxels: Tensor
    spacing: tuple[float, float, float]


def load_scan(path: Path) -> Scan:
    image = nibabel.Nifti1Image.from_filename(path)
    turn = orientations.ornt_transform(
        orientations.io_orientation(image.affine), orientations.axcodes2ornt("LPS")
    )
    image = image.as_reoriented(turn)
    # Rounded as in the engine, so that noise in a header cannot move the sampling grid.
    x, y, z = (round(float(step), 5) for step in np.linalg.norm(image.affine[:3, :3], axis=0))
    voxels = np.ascontiguousarray(image.get_fdata(dtype=np.float32).T)
    return Scan(torch.from_numpy(voxels), (z, y, x))


def labelled_cases(folder: Path, split: str) -> list[tuple[Path, Path]]:
    """Pairs the images and labels of split "Tr" or "Val" in an nnU-Net style folder."""
    labels = sorted((folder / f"labels{split}").glob("*.nii*"))
    return [(folder / f"images{split}" / path.name, path) for path in labels]
