"""What `organza-cli report` prints, read back with poppler and checked against numpy and scipy."""

import json
import re
import subprocess

import nibabel
import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import linprog
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist, pdist


@pytest.fixture
def report(cli, tmp_path):
    def write_and_read(*arguments):
        path = tmp_path / "out.pdf"
        cli("report", *arguments, "-o", path)
        return subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True)

    return write_and_read


def figures(text, name):
    """The numbers of each row that starts with this name."""
    rows = re.findall(rf"^\s*{re.escape(name)}  +(.*)$", text.replace("\N{MINUS SIGN}", "-"), re.M)
    return [[float(number) for number in re.findall(r"-?\d[\d.]*", row)] for row in rows]


def save(path, values, affine):
    image = nibabel.Nifti1Image(values, None)
    image.set_sform(affine, 1)
    image.header["pixdim"][1:4] = np.linalg.norm(affine[:3, :3], axis=0)
    nibabel.save(image, path)
    return path


def longest_diameter(lesion, affine):
    edges = np.array([[0.5, 0, 0], [-0.5, 0, 0], [0, 0.5, 0], [0, -0.5, 0]])
    rim = lesion & ~ndimage.binary_erosion(lesion, np.ones((3, 3, 1)))
    voxels = np.argwhere(rim)
    return max(
        pdist((voxels[voxels[:, 2] == z][:, None] + edges).reshape(-1, 3) @ affine[:3, :3].T).max()
        for z in np.unique(voxels[:, 2])
    )


def short_axes(lesion, affine):
    """Across the convex outline, for each chord that ties for the longest."""
    edges = np.array([[0.5, 0, 0], [-0.5, 0, 0], [0, 0.5, 0], [0, -0.5, 0]])
    in_plane, longest = np.linalg.qr(affine[:3, :2])[1], longest_diameter(lesion, affine)
    voxels = np.argwhere(lesion)
    for z in np.unique(voxels[:, 2]):
        points = (voxels[voxels[:, 2] == z][:, None] + edges).reshape(-1, 3)[:, :2] @ in_plane.T
        hull = ConvexHull(points)
        corners = points[hull.vertices]
        for a, b in np.argwhere(np.triu(cdist(corners, corners)) > longest - 1e-6):
            across = (corners[a] - corners[b])[::-1] * [1, -1] / longest
            # The farthest that a point of the outline can move across, and stay within it.
            normals, limits = hull.equations[:, :2], -hull.equations[:, 2]
            sides = np.block([[normals, 0 * limits[:, None]], [normals, normals @ across[:, None]]])
            yield -linprog([0, 0, -1], sides, np.tile(limits, 2), bounds=(None, None)).fun


def check_liver(text, values, labels, affine):
    voxel_ml = abs(np.linalg.det(affine)) / 1000
    parts = {"Liver": labels == 1, "Liver tumor": labels == 2, "Whole liver": labels > 0}
    for name, part in parts.items():
        expected = [part.sum() * voxel_ml, values[part].mean(), values[part].std(ddof=1)]
        assert figures(text, name)[0][-3:] == pytest.approx(expected, abs=0.051)

    components, count = ndimage.label(labels == 2, np.ones((3, 3, 3)))
    lesions = [components[box] == i + 1 for i, box in enumerate(ndimage.find_objects(components))]
    expected = sorted((x.sum() * voxel_ml, longest_diameter(x, affine)) for x in lesions)
    assert f"{count} lesions" in text
    for number, lesion in enumerate(reversed(expected), 1):
        assert figures(text, f"Lesion {number}")[0][1:3] == pytest.approx(lesion, abs=0.051)
    rows = [figures(text, f"Lesion {number}")[0][1:5] for number in range(1, count + 1)]
    for label, lesion in enumerate(lesions[:25], 1):
        size = [lesion.sum() * voxel_ml, longest_diameter(lesion, affine)]
        mean = values[components == label].mean()
        assert any(
            pytest.approx([*size, short, mean], abs=0.051) in rows
            for short in short_axes(lesion, affine)
        )


def test_random_lesions_on_a_sheared_grid(report, tmp_path):
    random = np.random.default_rng(3)
    noise = ndimage.gaussian_filter(random.normal(size=(70, 60, 24)), 1.3)
    labels = np.where(noise > 0.16, 2, noise > -0.05).astype(np.uint8)
    values = random.normal(-30, 200, labels.shape).astype(np.int16)
    affine = np.array([[-1.4, 0.3, 0, 9], [0.2, 1.9, 0.8, -4], [0, 0.1, 3, 70], [0, 0, 0, 1]])
    image, mask = save(tmp_path / "i.nii", values, affine), save(tmp_path / "m.nii", labels, affine)
    text = report(image, "--mask", mask, "--mask-numbering", "lits")
    check_liver(text, values, labels, affine)
    # The table runs over a page, and repeats its headings there.
    assert text.count("Axial slice") > 1


def test_real_tumors(report, shared):
    image, mask = (shared(f"data/liver/{part}Val/lits_037.nii.gz") for part in ("images", "labels"))
    text = report(image, "--mask", mask, "--mask-numbering", "lits")
    truth = nibabel.load(mask)
    check_liver(text, nibabel.load(image).get_fdata(), truth.get_fdata(), truth.affine)


def test_heart_with_two_frames_of_six(report, tmp_path):
    x, y = np.mgrid[-20:20, -20:20]
    labels = np.zeros((40, 40, 6, 6), np.uint8)
    for frame, cavity in {1: 12, 4: 8}.items():
        radius = np.hypot(x, y)
        labels[..., frame] = np.select([radius < cavity, radius < 15], [3, 2])[..., None]
    affine = np.diag([1.5, 1.5, 10, 1])
    path = save(tmp_path / "cine.nii", labels, affine)
    text = report(path, "--mask", path, "--mask-numbering", "acdc")
    full, empty = ((labels[..., frame] == 3).sum() * 0.0225 for frame in (1, 4))
    for name, expected in {
        "End-diastolic volume": full,
        "End-systolic volume": empty,
        "Ejection fraction": 100 * (1 - empty / full),
        "Myocardial mass": (labels[..., 1] == 2).sum() * 0.0225 * 1.05,
    }.items():
        assert figures(text, name) == [[pytest.approx(expected, abs=0.051)]]
    assert "Only 2 of the 6 frames" in text
    assert "2 of 6 is shown" in text


@pytest.fixture
def bars(tmp_path):
    labels = np.zeros((30, 20, 8), np.uint8)
    for label in 1, 2, 3:
        labels[label * 8 - 6 : label * 8, 4:16, 2:6] = label
    affine = np.diag([2, 2, 3, 1])
    swapped = np.array([0, 3, 1, 2], np.uint8)[labels]
    swapped[:, 4:7] = 0
    return [
        save(tmp_path / f"JaneDoe-{name}.nii", values, affine)
        for name, values in {"scan": labels * 50, "mask": labels, "truth": swapped}.items()
    ]


def test_mappings_are_those_of_compare(cli, report, tmp_path, bars):
    image, mask, truth = bars
    result = cli(
        "report", image, "--mask", mask, "--truth", truth, "-o", tmp_path / "out.pdf", status=1
    )
    assert not (tmp_path / "out.pdf").exists()
    proposal = re.search(r"--map (\S+)", result.stderr)[1]
    text = report(image, "--mask", mask, "--truth", truth, "--map", proposal)
    assert figures(text, "Mean")[0][0] == pytest.approx(2 * 9 / (9 + 12), abs=5e-5)
    assert "Most errors" in text


def test_identity_only_when_asked_for(report, tmp_path, bars):
    arguments = [bars[0], "--mask", bars[1], "--truth", bars[2], "--keep-numbers"]
    assert "JaneDoe" not in report(*arguments)
    assert b"JaneDoe" not in subprocess.check_output(["pdfinfo", tmp_path / "out.pdf"])
    assert b"JaneDoe" not in (tmp_path / "out.pdf").read_bytes()
    assert report(*arguments, "--identify").count("JaneDoe") == 3


def test_names_from_a_folder_of_masks_only_when_asked_for(report, tmp_path, bars):
    labelled, folder = nibabel.load(bars[1]), tmp_path / "masks"
    folder.mkdir()
    for number, name in enumerate(["liver", "RichardRoe_tumor", "RichardRoe"], 1):
        part = (labelled.get_fdata() == number).astype(np.uint8)
        save(folder / f"{name}.nii.gz", part, labelled.affine)
    for masks in (
        ["--mask", folder],
        ["--mask", folder, "--truth", folder],
        ["--mask", bars[1], "--truth", folder, "--keep-numbers"],
    ):
        text = report(bars[0], *masks)
        assert "RichardRoe" not in text and "liver" in text.lower()
        assert "RichardRoe" in report(bars[0], *masks, "--identify")


def test_names_stay_text(report, tmp_path, bars):
    names = {"<b>R&D</b> 100%s": 1, "Печень": 2, "long " * 400: 3}
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": {"background": 0, **names}}))
    text = report(bars[0], "--mask", bars[1], "--labels", tmp_path / "dataset.json")
    assert figures(text, "<b>R&D</b> 100%s")[0][:2] == [1, 3.46]
    assert figures(text, "Печень")[0][0] == 2
    assert "Page 2" not in text


def test_failures_write_nothing(cli, tmp_path, bars):
    image, mask, _ = bars
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    output = tmp_path / "out.pdf"
    for status, arguments in [
        (1, [image, "--mask", mask, "-o", mask]),
        (1, [image, "--mask", mask, "-o", tmp_path / "absent/out.pdf"]),
        (1, [image, "--mask", tmp_path / "absent.nii", "-o", output]),
        (1, [image, "--mask", mask, "--mask-numbering", "lits", "-o", output]),
        (1, [image, "--mask", mask, "--frame", "1", "-o", output]),
        (2, [image, "--mask", mask, "--window", "0/40", "-o", output]),
        (2, [image, "--mask", mask, "--lesions", "x", "-o", output]),
        (2, [image, "-o", output]),
        (2, [image, "--mask", mask]),
    ]:
        cli("report", *arguments, status=status)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_lesions_are_tagged_with_their_numbers_in_the_table(cli, tmp_path):
    x, y, z = np.mgrid[:90, :60, :30]
    labels = (np.hypot(np.hypot((x - 45) / 3, (y - 30) / 2), z - 15) < 14).astype(np.uint8)
    # From the patient's right, which is the picture's left: Lesion 2, 3 and 1.
    for centre, radius in (70, 5), (45, 4), (20, 6):
        labels[np.hypot(np.hypot(x - centre, y - 30), z - 15) < radius] = 2
    path = save(tmp_path / "m.nii", labels, np.diag([2, 2, 2, 1]))
    cli("report", path, "--mask", path, "--mask-numbering", "lits", "-o", tmp_path / "out.pdf")
    boxes = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "out.pdf", "-"], text=True)
    words = re.findall(r'xMin="([\d.]+)" yMin="([\d.]+)".*>(.*)</word>', boxes)
    captions = [float(y) for _, y, word in words if word.startswith("Surfaces")]
    first_row = sorted((float(x), word) for x, y, word in words if 0 < captions[0] - float(y) < 170)
    # The surfaces, the largest lesion's axial slice, and a coronal slice.
    assert [word for _, word in first_row if re.fullmatch(r"L\d|2", word)] == ["L2", "L3", "L1"] * 3
