"""Masks that are stored otherwise than as one label map, and scans with channels."""

import csv
import json
import locale

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk

AFFINE = np.array([[-0.9, 0, 0, 30], [0, -1.2, 0, -20], [0, 0, 4, 7], [0, 0, 0, 1]])
LABELS = np.zeros((14, 12, 5), np.uint8)
LABELS[1:5, 2:7, 1:3], LABELS[5:9, 3:9, 2:4], LABELS[10:13, 8:11, :2] = 1, 2, 4


def save(path, values):
    nib.save(nib.Nifti1Image(values, AFFINE), path)
    return path


def itk_image(values):
    """A fourth axis becomes the channels."""
    image = sitk.GetImageFromArray(np.swapaxes(values, 0, 2), isVector=values.ndim == 4)
    image.SetSpacing((0.9, 1.2, 4))
    image.SetOrigin((-30, 20, 7))
    return image


def save_channels(folder, layout, values, stem="channels"):
    if layout == "4d.nii":
        return save(folder / f"{stem}.nii", values)
    path = folder / f"{stem}.{layout}"
    if layout.startswith("4d"):
        image = sitk.JoinSeries([itk_image(channel) for channel in np.moveaxis(values, 3, 0)])
    else:
        image = itk_image(values)
    sitk.WriteImage(image, path)
    return path


def one_hot(labels, order=range(5)):
    return np.stack([labels == label for label in order], 3).astype(np.uint8)


@pytest.fixture(autouse=True)
def keep_locale():
    """Some of ITK's writers leave the process in the C locale."""
    before = locale.setlocale(locale.LC_ALL)
    yield
    locale.setlocale(locale.LC_ALL, before)


@pytest.fixture
def scan(tmp_path):
    return save(tmp_path / "scan.nii", np.zeros(LABELS.shape, np.int16))


@pytest.fixture
def converted(cli, scan, tmp_path):
    def convert(path, *options):
        cli("convert", path, tmp_path / "out.nii", "--image", scan, *options)
        return np.asarray(nib.load(tmp_path / "out.nii", mmap=False).dataobj)

    return convert


@pytest.mark.parametrize("layout", ["4d.nii", "nii", "nrrd", "mha", "4d.nrrd", "4d.mha"])
@pytest.mark.parametrize("order", [range(5), range(1, 5), [1, 2, 3, 4, 0]])
def test_one_hot(layout, order, cli, scan, converted, tmp_path):
    path = save_channels(tmp_path, layout, one_hot(LABELS, order))
    question = cli("convert", path, tmp_path / "out.nii", "--image", scan, status=1)
    assert "--one-hot" in question.stderr
    assert np.array_equal(converted(path, "--one-hot"), LABELS)

    moved = np.roll(LABELS, 1, 0)
    plain = [save(tmp_path / "moved.nii", moved), save(tmp_path / "labels.nii", LABELS)]
    expected = cli.json("compare", *plain)["structures"]
    both = [save_channels(tmp_path, "4d.nii", one_hot(moved), "moved-channels"), path]
    for pair in (both, [plain[0], path]):
        assert "--one-hot" in cli("compare", *pair, status=1).stderr
        found = cli.json("compare", *pair, "--one-hot")["structures"]
        assert [(s["label"], s["dice"]) for s in found] == [
            (s["label"], s["dice"]) for s in expected
        ]


def test_softmax_takes_two_answers(converted, tmp_path):
    path = save(tmp_path / "softmax.nii", one_hot(LABELS) * np.float32(0.75) + np.float32(0.05))
    assert np.array_equal(converted(path, "--threshold", "0.5", "--one-hot"), LABELS)


def test_overlapping_channels_become_layers(cli, scan, converted, tmp_path):
    path = save(tmp_path / "regions.nii", np.stack([LABELS > 0, LABELS == 2], 3).astype(np.uint8))
    question = cli("convert", path, tmp_path / "out.nii", "--image", scan, status=1)
    assert "--one-hot" in question.stderr
    assert np.array_equal(converted(path, "--one-hot", "--layer", "2"), 2 * (LABELS == 2))


def test_binary_cine_keeps_its_frames(cli, tmp_path):
    beating = np.stack([np.roll(LABELS == 2, n, 0) for n in range(3)], 3).astype(np.uint8)
    jumping = np.stack([np.roll(LABELS == 4, -4 * n, 0) for n in range(3)], 3).astype(np.uint8)
    cine = save(tmp_path / "cine.nii", np.zeros(beating.shape, np.int16))
    for values, options in [
        (beating, []),
        (beating, ["--image", cine, "--one-hot"]),
        (jumping, ["--image", cine]),
        (jumping, ["--as-frames"]),
    ]:
        path = save(tmp_path / "mask.nii", values)
        scores = cli.json("compare", path, path, *options)["structures"]
        assert [(s["label"], s["frame"]) for s in scores] == [(1, 0), (1, 1), (1, 2)]


def test_evaluate_one_hot(cli, tmp_path):
    for name in ("masks", "truth"):
        (tmp_path / name).mkdir()
        save(tmp_path / name / "a.nii.gz", one_hot(LABELS))
    command = ["evaluate", "--masks", tmp_path / "masks", "--truth", tmp_path / "truth"]
    assert "--one-hot" in cli(*command, "-o", tmp_path / "asked", status=1).stderr
    cli(*command, "-o", tmp_path / "out", "--one-hot")
    with open(tmp_path / "out/results.csv") as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["1", "2", "4"]


@pytest.mark.parametrize("layout", ["nii", "nrrd", "mha"])
def test_channels_of_a_scan_are_frames(layout, cli, tmp_path):
    values = np.random.default_rng(0).integers(0, 900, (*LABELS.shape, 2), np.int16)
    cli("convert", save_channels(tmp_path, layout, values), tmp_path / "out.nii")
    assert np.array_equal(nib.load(tmp_path / "out.nii").dataobj, values)


@pytest.mark.parametrize("outside", [np.int8(-1), np.float32(-1000)])
def test_negative_outside(outside, cli, scan, converted, tmp_path):
    values = LABELS.astype(outside.dtype)
    values[0] = outside
    path = save(tmp_path / "mask.nii", values)
    question = cli("convert", path, tmp_path / "out.nii", "--image", scan, status=1)
    assert "--negative-as-background" in question.stderr
    assert np.array_equal(converted(path, "--negative-as-background"), LABELS)


def test_empty_slicer_segmentation(cli, converted, tmp_path):
    image = sitk.Image(1, 1, 1, sitk.sitkUInt8)
    image.SetMetaData("Segment0_Name", "Liver")
    sitk.WriteImage(image, empty := tmp_path / "empty.seg.nrrd")
    assert np.array_equal(converted(empty), 0 * LABELS)
    labels = save(tmp_path / "labels.nii", LABELS)
    for pair in ([empty, labels], [labels, empty]):
        assert [score["dice"] for score in cli.json("compare", *pair)["structures"]] == [0, 0, 0]


@pytest.mark.parametrize("overlap", [False, True])
def test_mitk_groups(overlap, cli, converted, tmp_path):
    second = 4 * np.isin(LABELS, [2, 4] if overlap else [4])
    first = LABELS * (LABELS < 4)
    image = itk_image(np.stack([first, second], 3).astype(np.uint16))
    red = {"type": "ColorProperty", "value": [1.0, 0.0, 0.2]}
    groups = [[{"name": "A", "value": 1}], [{"name": "B", "value": 4, "color": red}]]
    text = json.dumps([{"labels": labels} for labels in groups])
    image.SetMetaData("org.mitk.multilabel.segmentation.labelgroups", text)
    sitk.WriteImage(image, path := tmp_path / "mitk.nrrd")
    assert np.array_equal(converted(path), first if overlap else LABELS)
    last = cli.json("info", path)["structures"][-1]
    assert (last["layer"], last["name"], last["color"]) == (1 + overlap, "B", "#ff0033")


def test_dicom_series_as_a_mask(cli, converted, tmp_path):
    image, folder = itk_image((LABELS > 0).astype(np.int16) * 255), tmp_path / "series"
    folder.mkdir()
    writer = sitk.ImageFileWriter()
    writer.KeepOriginalImageUIDOn()
    for k in range(image.GetDepth()):
        plane = image[:, :, k]
        tags = {"0008|0060": "CT", "0008|0018": f"2.25.3{k}", "0020|000d": "2.25.1"}
        tags |= {"0020|000e": "2.25.2", "0020|0052": "2.25.4", "0020|0037": r"1\0\0\0\1\0"}
        tags["0020|0032"] = "\\".join(map(str, image.TransformIndexToPhysicalPoint((0, 0, k))))
        for tag, value in tags.items():
            plane.SetMetaData(tag, value)
        writer.SetFileName(str(folder / f"{k}.dcm"))
        writer.Execute(plane)
    assert np.array_equal(converted(folder), 255 * (LABELS > 0))


@pytest.mark.parametrize("name", ["a.mgz", "a.mgh"])
@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.int32, np.float32])
def test_freesurfer(name, kind, cli, converted, tmp_path):
    turned = nib.Nifti1Image(LABELS, AFFINE).as_reoriented([[2, -1], [0, 1], [1, -1]])
    nib.save(nib.MGHImage(np.asarray(turned.dataobj, kind), turned.affine), tmp_path / name)
    info = cli.json("info", tmp_path / name)
    assert np.allclose(info["affine"], turned.affine, atol=1e-4) and not info["warnings"]
    assert np.array_equal(converted(tmp_path / name), LABELS)


def test_other_formats_are_named(cli, tmp_path):
    sitk.WriteImage(itk_image(LABELS), tmp_path / "a.tif")
    sitk.WriteImage(itk_image(LABELS), tmp_path / "a.vtk")
    np.save(tmp_path / "a.npy", LABELS)
    (tmp_path / "b.tif").write_bytes(b"MM\0*" + bytes(99))
    for name, word in [("a.tif", "TIFF"), ("b.tif", "TIFF"), ("a.vtk", "VTK"), ("a.npy", "NumPy")]:
        assert word in cli("info", tmp_path / name, status=1).stderr
