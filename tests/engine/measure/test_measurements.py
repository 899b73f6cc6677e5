"""The figures of drawn measurements, checked against NumPy, SciPy and SimpleITK."""

import json
import subprocess

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage
from scipy.spatial.transform import Rotation

from tests.support.paths import BUILD

TO_LPS = np.array([-1, -1, 1])


def measure(path, shapes):
    """Each shape is a kind, a frame, the plane's two directions and the points."""
    measurements = [
        {"kind": kind, "number": number, "frame": frame, "points": np.ravel(points).tolist()}
        | {"right": list(right), "down": list(down)}
        for number, (kind, frame, right, down, points) in enumerate(shapes, 1)
    ]
    lists = {name: [] for name in ("lesions", "matches", "key_images", "lesion_structures")}
    rest = {"diastole": -1, "systole": -1, "height_cm": 0, "weight_kg": 0}
    findings = path.with_suffix(".json")
    findings.write_text(json.dumps({"measurements": measurements} | lists | rest))
    program = BUILD / "tests/engine/measure/measure-file"
    return np.loadtxt(subprocess.check_output([program, path, findings]).splitlines(), ndmin=2)


def save(tmp_path, shear=0.0):
    """Two frames of noise on a slope, scaled as a CT is, on a turned and mirrored grid."""
    random = np.random.default_rng(5)
    stored = random.normal(900, 60, (60, 50, 30, 2)) + 4 * np.arange(60)[:, None, None, None]
    affine = np.diag([-0.8, 1.1, 2.5, 1])
    affine[1, 2] = shear
    affine[:3, :3] = Rotation.from_rotvec([0.2, -0.1, 0.3]).as_matrix() @ affine[:3, :3]
    affine[:3, 3] = 30, -20, 100
    image = nibabel.Nifti1Image(stored.astype(np.int16), affine)
    image.header.set_slope_inter(2, -2048)
    nibabel.save(image, tmp_path / "scan.nii")
    image = nibabel.load(tmp_path / "scan.nii")
    return tmp_path / "scan.nii", image.get_fdata(), image.affine


def ellipse(frame, centre, normal, radii, random):
    right = np.cross(normal, random.normal(size=3))
    right /= np.linalg.norm(right)
    down = np.cross(normal / np.linalg.norm(normal), right)
    axes = zip(radii, (right, down), strict=True)
    ends = [centre + sign * radius * axis for radius, axis in axes for sign in (-1, 1)]
    return "ellipse", frame, right, down, ends


@pytest.mark.parametrize("shear", [0, 0.9])
def test_ellipses_in_the_scans_own_slices_take_its_voxels(tmp_path, shear):
    path, values, affine = save(tmp_path, shear)
    random = np.random.default_rng(1)
    voxels = np.indices(values.shape[:3]).reshape(3, -1).T
    points = nibabel.affines.apply_affine(affine, voxels)
    shapes, expected = [], []
    for number in range(30):
        axis, frame, radii = number % 3, number % 2, random.uniform(4, 30, 2)
        place = random.uniform(0, np.array(values.shape[:3]) - 1)
        place[axis] = round(place[axis])
        centre = nibabel.affines.apply_affine(affine, place)
        shapes.append(ellipse(frame, centre, np.linalg.inv(affine)[axis, :3], radii, random))
        shares = (points - centre) @ np.transpose(shapes[-1][2:4]) / radii
        is_inside = (voxels[:, axis] == place[axis]) & ((shares**2).sum(1) <= 1)
        inside = values[..., frame].ravel()[is_inside]
        expected.append([*sorted(2 * radii)[::-1], inside.mean(), inside.std(ddof=1), inside.size])
    np.testing.assert_allclose(measure(path, shapes)[:, [0, 1, 3, 4, 5]], expected, atol=1e-4)


def test_oblique_ellipses_take_interpolated_samples(tmp_path):
    path, values, affine = save(tmp_path)
    reference = sitk.ReadImage(path, sitk.sitkFloat64)
    random = np.random.default_rng(2)
    shapes, by_scipy, by_itk = [], [], []
    for number in range(12):
        frame, radii = number % 2, random.uniform(4, 15, 2)
        centre = nibabel.affines.apply_affine(affine, random.uniform([25, 20, 12], [35, 30, 18]))
        shapes.append(ellipse(frame, centre, random.normal(size=3), radii, random))
        lattice = 0.8 * (np.indices((41, 41)).reshape(2, -1).T - 20)
        points = centre + lattice[((lattice / radii) ** 2).sum(1) <= 1] @ np.array(shapes[-1][2:4])
        places = nibabel.affines.apply_affine(np.linalg.inv(affine), points)
        samples = ndimage.map_coordinates(values[..., frame], places.T, order=1)
        by_scipy.append([samples.mean(), samples.std(ddof=1), samples.size])
        volume = reference[:, :, :, frame]
        samples = np.array([volume.EvaluateAtPhysicalPoint(point) for point in points * TO_LPS])
        by_itk.append([samples.mean(), samples.std(ddof=1), samples.size])
    measured = measure(path, shapes)[:, 3:]
    np.testing.assert_allclose(measured, by_scipy, atol=1e-3)
    np.testing.assert_allclose(measured, by_itk, atol=1e-2)


def test_lengths_angles_and_an_ellipse_beside_the_scan(tmp_path):
    path, _, _ = save(tmp_path)
    plane = 0, (1, 0, 0), (0, 0.6, 0.8)
    ruler, caliper, angle, beside = measure(
        path,
        [
            ("ruler", *plane, [(0, 0, 0), (12, 3, 4)]),
            ("caliper", *plane, [(-2, 0, 0), (2, 0, 0), (0, -3, -4), (0, 3, 4)]),
            ("angle", *plane, [(9, 0, 0), (0, 0, 0), (-5, 3, 4)]),
            ("ellipse", *plane, [(-902, 0, 0), (-898, 0, 0), (-900, -3, -4), (-900, 3, 4)]),
        ],
    )
    assert [ruler[0], *caliper[:2], angle[2]] == pytest.approx([13, 10, 4, 135])
    assert np.isnan(beside[3:5]).all()
