"""STL from `organza-cli convert`, read with numpy alone and set against the voxels."""

import nibabel
import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def check_surface(cli, folder, inside, affine):
    nibabel.save(nibabel.Nifti1Image(inside.astype(np.uint8), affine), folder / "mask.nii")
    cli("convert", folder / "mask.nii", folder / "mask.stl")
    data = (folder / "mask.stl").read_bytes()
    facets = np.frombuffer(data, FACET, offset=84)
    assert b"SPACE=LPS" in data[:80]
    assert int.from_bytes(data[80:84], "little") == len(facets)

    points, corners = np.unique(facets["corners"].reshape(-1, 3), axis=0, return_inverse=True)
    corners = corners.reshape(-1, 3)
    edges = (corners * len(points) + np.roll(corners, 1, axis=1)).ravel()
    reversed_edges = (np.roll(corners, 1, axis=1) * len(points) + corners).ravel()
    assert len(np.unique(edges)) == len(edges)
    assert np.array_equal(np.sort(edges), np.sort(reversed_edges))

    a, b, c = facets["corners"].astype(float).transpose(1, 0, 2)
    assert (np.einsum("ij,ij->i", np.cross(b - a, c - a), facets["normal"]) > 0).all()
    volumes = np.einsum("ij,ij->i", a, np.cross(b, c)) / 6
    assert volumes.sum() == pytest.approx(inside.sum() * abs(np.linalg.det(affine)), rel=1e-3)

    voxels = nibabel.affines.apply_affine(affine, np.argwhere(inside)) * [-1, -1, 1]
    centre = volumes @ (a + b + c) / 4 / volumes.sum()
    assert centre == pytest.approx(voxels.mean(axis=0), abs=0.2)
    assert KDTree(voxels).query(points)[0].max() < 1.5 * nibabel.affines.voxel_sizes(affine).max()


@pytest.mark.parametrize("mirror", [1, -1])
def test_oblique_shape_with_a_cavity_a_thread_and_a_speck(cli, tmp_path, mirror):
    inside = np.zeros((30, 26, 12), bool)
    inside[:14, 3:20, 2:9] = inside[14:28, 10, 4] = inside[27, 23, 11] = True
    inside[4:8, 8:12, 4:6] = False
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_rotvec([0.5, -0.3, 0.9]).as_matrix() * [mirror * 0.8, 0.9, 2.5]
    affine[:3, 3] = 120, -80, -900
    check_surface(cli, tmp_path, inside, affine)


def test_real_pancreas(cli, shared, tmp_path):
    truth = nibabel.load(shared("data/abdomen/labelsVal/btcv_0001.nii.gz"))
    check_surface(cli, tmp_path, np.asarray(truth.dataobj) == 11, truth.affine)
