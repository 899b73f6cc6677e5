"""Files that SimpleITK, pynrrd and nibabel write are read, and ours are read by them."""

import nibabel as nib
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk

from tests.support.references import read_itk, read_nibabel

TO_LPS = np.diag([-1, -1, 1, 1])
TURN = nib.affines.from_matvec(nib.eulerangles.euler2mat(0.2, -0.1, 0.15), [-7, 11, 130])
AFFINES = {
    "oblique": TURN @ np.diag([0.7, 1.1, 3, 1]),
    "mirrored": TURN @ np.diag([-0.7, 1.1, 3, 1]),
    "sagittal": TURN @ np.array([[0, 0, 3, 0], [0.7, 0, 0, 0], [0, -1.1, 0, 0], [0, 0, 0, 1]]),
}
SHAPE = (9, 8, 7)


def noise(dtype, shape=SHAPE):
    return np.random.default_rng(1).uniform(0, 120, shape).astype(dtype)


def blocks():
    labels = np.zeros(SHAPE, "u2")
    labels[1:4, 1:3, 1:6], labels[5:8, 4:7, 2:4] = 2, 300
    return labels


def itk_image(values, affine):
    image = sitk.GetImageFromArray(values.T, isVector=False)
    axes, origin = nib.affines.to_matvec(TO_LPS @ affine)
    spacing, direction = np.ones(values.ndim), np.eye(values.ndim)
    spacing[:3] = np.linalg.norm(axes, axis=0)
    direction[:3, :3] = axes / spacing[:3]
    image.SetSpacing(spacing.tolist())
    image.SetDirection(direction.ravel().tolist())
    image.SetOrigin([*origin, 0][: values.ndim])
    return image


def assert_holds(volume, values, affine):
    np.testing.assert_array_equal(volume[0], values)
    np.testing.assert_allclose(volume[1], affine, atol=1e-4)


def assert_opens_as(cli, path, values, affine):
    cli("convert", path, path.parent / "out.nii")
    assert_holds(read_nibabel(path.parent / "out.nii"), values, affine)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("suffix", ["nrrd", "nhdr", "mha", "mhd", "hdr", "img.gz"])
def test_from_itk(cli, tmp_path, suffix, packed):
    types = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]
    for n, dtype in enumerate(types):
        values = noise(dtype, SHAPE + (3,) * (n % 4 == 0))
        affine = list(AFFINES.values())[n % 3]
        path = tmp_path / f"печень {n}.{suffix}"
        sitk.WriteImage(itk_image(values, affine), path, useCompression=packed)
        assert_opens_as(cli, path, values, affine)


@pytest.mark.parametrize("space", ["RAS", "LAS", "left-posterior-superior"])
@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "ascii"])
def test_from_pynrrd(cli, tmp_path, space, encoding):
    signs = {"RAS": [1, 1, 1, 1], "LAS": [-1, 1, 1, 1]}.get(space, [-1, -1, 1, 1])
    axes, origin = nib.affines.to_matvec(np.diag(signs) @ AFFINES["mirrored"])
    header = {"space": space, "space directions": axes.T, "space origin": origin}
    for name, values in [("a.nrrd", noise(">i2")), ("b.nhdr", noise("<f8"))]:
        nrrd.write(str(tmp_path / name), values, {**header, "encoding": encoding})
        assert_opens_as(cli, tmp_path / name, values, AFFINES["mirrored"])


def test_analyze_has_no_orientation(cli, tmp_path):
    nib.save(nib.AnalyzeImage(noise("i2"), np.diag([2, 3, 4, 1])), tmp_path / "a.hdr")
    seen = cli.json("info", tmp_path / "a.img")
    assert (seen["orientation"], seen["spacing"]) == (None, [2, 3, 4])
    assert seen["max"] == noise("i2").max()


def test_unoriented_mask_meets_its_copies(cli, tmp_path):
    bare = nib.Nifti1Image(blocks(), None)
    bare.header.set_zooms((2, 3, 4))
    nib.save(bare, tmp_path / "a.nii")
    nib.save(nib.Nifti1Image(blocks(), nib.load(tmp_path / "a.nii").affine), tmp_path / "b.nii")
    sitk.WriteImage(sitk.ReadImage(tmp_path / "a.nii"), tmp_path / "c.nii")
    for pair in ["ab", "ba", "ca"]:
        assert cli.json("compare", *(tmp_path / f"{name}.nii" for name in pair))["mean_dice"] == 1


def test_flat_mask_stays_flat(cli, tmp_path):
    nib.save(nib.Nifti1Image(blocks()[:, :, 2], np.eye(4)), tmp_path / "a.nii")
    cli("convert", tmp_path / "a.nii", tmp_path / "b.nii", "--as-labels")
    np.testing.assert_array_equal(read_nibabel(tmp_path / "b.nii")[0], blocks()[:, :, 2])


@pytest.mark.parametrize("affine", AFFINES.values(), ids=AFFINES)
def test_written_images(cli, tmp_path, affine):
    sitk.WriteImage(itk_image(noise("i2"), affine), tmp_path / "a.mha")
    for name in ["b.nii.gz", "b.nrrd"]:
        cli("convert", tmp_path / "a.mha", tmp_path / name)
        assert_holds(read_itk(tmp_path / name), noise("i2"), affine)

    scaled = nib.Nifti1Image(noise("f4", (*SHAPE, 2)), affine, dtype="u1")
    nib.save(scaled, tmp_path / "c.nii")
    cli("convert", tmp_path / "c.nii", tmp_path / "d.nrrd")
    values = read_nibabel(tmp_path / "c.nii")[0]
    np.testing.assert_allclose(nrrd.read(str(tmp_path / "d.nrrd"))[0], values, rtol=1e-6)
    cli("convert", tmp_path / "c.nii", tmp_path / "e.nii", "--frame", 1)
    assert_holds(read_nibabel(tmp_path / "e.nii"), values[..., 1], affine)


def test_a_tsv_file_is_known_for_a_label_table(cli, tmp_path):
    (tmp_path / "dseg.tsv").write_text("index\tname\tcolor\n2\tLeft kidney\t#ff0033\n")
    cli("convert", tmp_path / "dseg.tsv", tmp_path / "names.ctbl")
    assert "2 Left_kidney 255 0 51" in (tmp_path / "names.ctbl").read_text()


@pytest.mark.parametrize("affine", AFFINES.values(), ids=AFFINES)
def test_written_segments(cli, tmp_path, affine):
    nib.save(nib.Nifti1Image(blocks(), affine), tmp_path / "a.nii")
    (tmp_path / "names.ctbl").write_text("2 kidney_left 255 0 51 255\n300 a\\b 0 0 0 255\n")
    cli("convert", tmp_path / "a.nii", tmp_path / "b.seg.nrrd", "--labels", tmp_path / "names.ctbl")
    assert_holds(read_itk(tmp_path / "b.seg.nrrd"), blocks(), affine)
    field = sitk.ReadImage(tmp_path / "b.seg.nrrd").GetMetaData
    assert [field(f"Segment{n}_Name") for n in (0, 1)] == ["kidney_left", "a\\b"]
    assert (field("Segment1_LabelValue"), field("Segment0_Color")) == ("300", "1 0 0.2")
    assert "~SCT^64033007^Kidney~SCT^7771000^Left~" in field("Segment0_Tags")


def test_folder_keeps_overlaps_as_layers(cli, tmp_path):
    (tmp_path / "masks").mkdir()
    parts = {"aorta": blocks() == 2, "body": blocks() > 0, "liver": blocks() == 300}
    for name, part in {**parts, "spleen": blocks() < 0}.items():
        image = nib.Nifti1Image(part.astype("u1") * 255, AFFINES["oblique"])
        nib.save(image.slicer[4:] if name == "liver" else image, tmp_path / f"masks/{name}.nii.gz")
    (tmp_path / "masks/statistics.json").write_text("{}")
    assert "overlap" in cli("convert", tmp_path / "masks", tmp_path / "all.seg.nrrd").stderr
    layers = [parts["aorta"] * 1 + parts["liver"] * 3, parts["body"] * 2]
    assert_holds(read_itk(tmp_path / "all.seg.nrrd"), layers, AFFINES["oblique"])
    listed = cli.json("info", tmp_path / "all.seg.nrrd")["structures"]
    assert [(s["layer"], s["name"]) for s in listed] == [
        (1, "aorta"),
        (1, "liver"),
        (1, "spleen"),
        (2, "body"),
    ]


def test_only_drawn_frames_are_paired(cli, tmp_path):
    drawn, empty = blocks(), 0 * blocks()
    series = {"a": [drawn], "b": [empty, drawn], "c": [empty, empty, drawn], "d": [drawn] * 4}
    for name, frames in series.items():
        nib.save(nib.Nifti1Image(np.stack(frames, -1), TURN), tmp_path / f"{name}.nii")
    for pair in ("ab", "ba", "bc"):
        assert cli.json("compare", *(tmp_path / f"{name}.nii" for name in pair))["mean_dice"] == 1
    assert cli.json("compare", tmp_path / "a.nii", tmp_path / "b.nii", "--frame", 1)["misses"] == 0
    assert "--frame" in cli("compare", tmp_path / "a.nii", tmp_path / "d.nii", status=1).stderr


def test_table_meets_named_structures_by_name(cli, tmp_path):
    masks, table, out = tmp_path / "masks", tmp_path / "names.txt", tmp_path / "out.nii"
    masks.mkdir()
    labels = blocks()
    labels[0, 0, 0] = 3
    for name, number in {"clip": 3, "kidney_left": 2, "liver": 300}.items():
        part = nib.Nifti1Image((labels == number).astype("u1"), AFFINES["oblique"])
        nib.save(part, masks / f"{name}.nii")
    table.write_text("1 spleen\n2 Left kidney\n300 liver\n")
    cli("convert", masks, tmp_path / "all.seg.nrrd")
    for source in (masks, tmp_path / "all.seg.nrrd"):
        assert "were given" in cli("convert", source, out, "--labels", table).stderr
        np.testing.assert_array_equal(nib.load(out).dataobj, labels)
        listed = [(s["label"], s["name"]) for s in cli.json("info", out)["structures"]]
        assert listed == [(2, "Left kidney"), (3, "clip"), (300, "liver")]

    table.write_text("2 liver\n")
    renamed = cli.json("info", out, "--labels", table)
    assert renamed["structures"][0]["name"] == "liver"
    assert "replaced" in renamed["warnings"][0]


@pytest.mark.parametrize("affine", AFFINES.values(), ids=AFFINES)
def test_written_surface(cli, tmp_path, affine):
    labels = np.kron(blocks(), np.ones((4, 4, 4), "u2"))
    nib.save(nib.Nifti1Image(labels, affine), tmp_path / "a.nii")
    cli("convert", tmp_path / "a.nii", tmp_path / "b.stl", "--structure", 300)
    facet = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    corners = np.fromfile(tmp_path / "b.stl", facet, offset=84)["corners"].astype(float)
    volumes = np.linalg.det(corners) / 6
    voxels = np.argwhere(labels == 300)
    assert volumes.sum() == pytest.approx(len(voxels) * abs(np.linalg.det(affine)), rel=0.1)
    centre = volumes @ corners.sum(axis=1) / 4 / volumes.sum()
    expected = nib.affines.apply_affine(TO_LPS @ affine, voxels.mean(axis=0))
    np.testing.assert_allclose(centre, expected, atol=0.1)
