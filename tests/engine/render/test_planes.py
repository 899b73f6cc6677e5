"""The pixels of oblique planes against SimpleITK, and those of thick slabs against SciPy."""

import subprocess

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage
from scipy.spatial.transform import Rotation

from tests.support.paths import BUILD

WIDTH, HEIGHT = 160, 120
SHAPE = np.array([90, 80, 70])
SLICE, MAXIMUM, MINIMUM, MEAN = range(4)
# Nearest to each axis in turn, and halfway between all three.
NORMALS = [(0.9, 0.3, -0.2), (0.1, -1, 0.4), (-0.3, 0.35, 1), (1, 1, 1)]


def save_scan(path, smoothing, dtype, slope=1.0, leans=True):
    """Returns the values that a reader of the file gets, and their affine."""
    values = ndimage.gaussian_filter(np.random.default_rng(3).normal(size=SHAPE), smoothing)
    values = np.clip(128 + 30 * values / values.std(), 2, 253).round()
    affine = np.diag([-0.9, 1.0, 1.25, 1])
    if leans:
        affine[:3, :3] = Rotation.from_euler("xz", [7, -12], True).as_matrix() @ affine[:3, :3]
    affine[:3, 3] = -affine[:3, :3] @ (SHAPE // 2)
    image = nibabel.Nifti1Image(((values - 100) / slope).astype(dtype), affine)
    image.header.set_slope_inter(slope, 100)
    nibabel.save(image, path)
    return values, affine


def draw(path, normal, mode=SLICE, mm=0):
    """Returns the picture, its first pixel's place, and the steps across and down."""
    out = path.with_suffix(".grey")
    command = [BUILD / "tests/engine/render/draw-plane", path, out, *normal, 0, 0, 0, mode, mm]
    printed = subprocess.check_output([str(word) for word in command], text=True)
    origin, right, below = np.array(printed.split(), float).reshape(3, 3)
    across, down = right - origin, below - origin
    assert np.allclose(np.array([origin, across, down]) @ normal, 0, atol=1e-6)
    assert np.allclose([across @ down, across @ across], [0, down @ down])
    return np.fromfile(out, np.uint8).reshape(HEIGHT, WIDTH).astype(float), origin, across, down


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
@pytest.mark.parametrize("normal", NORMALS)
def test_oblique_slice(tmp_path, normal, dtype):
    path = tmp_path / "scan.nii"
    save_scan(path, 0, dtype)
    picture, origin, across, down = draw(path, normal)
    lps, mm = np.array([-1, -1, 1]), np.linalg.norm(across)
    axes = np.array([across, down, np.cross(across, down) / mm]) / mm * lps
    resampled = sitk.Resample(
        sitk.ReadImage(path, sitk.sitkFloat64),
        [WIDTH, HEIGHT, 1],
        interpolator=sitk.sitkLinear,
        outputOrigin=origin * lps,
        outputSpacing=[mm] * 3,
        outputDirection=axes.T.ravel(),
    )
    expected = sitk.GetArrayFromImage(resampled)[0]
    assert (expected > 0).mean() > 0.4
    assert np.abs(picture - expected).max() <= 0.51


def project(values, affine, origin, across, down, mode, mm):
    """Samples each pixel's ray every 0.25 mm. Rays that leave the scan give NaN."""
    normal = np.cross(across, down) / (across @ across)
    depths = np.linspace(-mm / 2, mm / 2, 4 * mm + 1)
    depth, y, x = np.meshgrid(depths, range(0, HEIGHT, 3), range(0, WIDTH, 3), indexing="ij")
    points = origin + x[..., None] * across + y[..., None] * down + depth[..., None] * normal
    voxels = nibabel.affines.apply_affine(np.linalg.inv(affine), points)
    samples = ndimage.map_coordinates(values, np.moveaxis(voxels, -1, 0), order=1, cval=np.nan)
    return {MAXIMUM: np.max, MINIMUM: np.min, MEAN: np.mean}[mode](samples, axis=0)


@pytest.mark.parametrize("mode", [MAXIMUM, MINIMUM, MEAN])
@pytest.mark.parametrize(
    ("normal", "dtype", "slope"),
    list(zip(NORMALS, [np.int16, np.float32, np.int8, np.int16], [1, 1, -2, -1], strict=True)),
)
def test_oblique_slab(tmp_path, normal, dtype, slope, mode):
    """We sample a ray once for each voxel, so its ends can fall short by part of one."""
    path = tmp_path / "scan.nii"
    _, affine = save_scan(path, 4, dtype, slope)
    values = nibabel.load(path).get_fdata()
    picture, *geometry = draw(path, normal, mode, 20)
    whole = project(values, affine, *geometry, mode, 20)
    shorter = whole if mode == MEAN else project(values, affine, *geometry, mode, 16)
    inside = ~np.isnan(whole)
    picture, whole, shorter = picture[::3, ::3][inside], whole[inside], shorter[inside]
    allowed = np.clip(picture, np.minimum(whole, shorter), np.maximum(whole, shorter))
    assert inside.sum() > 500
    assert np.abs(picture - whole).mean() < (0.5 if mode == MEAN else 2)
    assert np.abs(picture - allowed).max() < 5


@pytest.mark.parametrize("mode", [MAXIMUM, MINIMUM, MEAN])
@pytest.mark.parametrize("axis", range(3))
def test_slab_of_whole_slices(tmp_path, axis, mode):
    """Along the grid, a slab is exactly the maximum, minimum or mean of its slices."""
    path = tmp_path / "scan.nii"
    values, affine = save_scan(path, 0, np.int16, leans=False)
    picture, origin, across, down = draw(path, np.eye(3)[axis], mode, 37 * abs(affine[axis, axis]))
    slices = np.take(values, range(SHAPE[axis] // 2 - 18, SHAPE[axis] // 2 + 19), axis)
    flat = {MAXIMUM: np.max, MINIMUM: np.min, MEAN: np.mean}[mode](slices, axis)
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    points = origin + x[..., None] * across + y[..., None] * down
    voxels = np.delete(nibabel.affines.apply_affine(np.linalg.inv(affine), points), axis, -1)
    expected = ndimage.map_coordinates(flat, np.moveaxis(voxels, -1, 0), order=1, cval=np.nan)
    assert np.nanmax(np.abs(picture - expected)) <= 0.51
