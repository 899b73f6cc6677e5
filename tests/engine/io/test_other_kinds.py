"""Volumes in ZIP files, MITK's older segmentations, label tables, and what is refused by name."""

import gzip
import io
import lzma
import tarfile
import zipfile

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk

SCAN = np.random.default_rng(1).integers(-1000, 2000, (40, 90, 80), dtype=np.int16)


def zip_folder(folder):
    path = folder.with_suffix(".zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.iterdir():
            archive.write(file, f"export/{file.name}")
    return path


def write(path, voxels):
    path.parent.mkdir(exist_ok=True)
    sitk.WriteImage(sitk.GetImageFromArray(voxels), path)


def read(path):
    return np.asarray(nib.load(path).dataobj).T


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".hdr", ".nhdr", ".mhd"])
def test_zipped_volume(tmp_path, cli, suffix):
    write(tmp_path / f"a/scan{suffix}", SCAN)
    cli("convert", zip_folder(tmp_path / "a"), tmp_path / "out.nii")
    np.testing.assert_array_equal(read(tmp_path / "out.nii"), SCAN)


def test_zipped_header_cannot_reach_outside(tmp_path, cli):
    write(tmp_path / "a/scan.mhd", SCAN)
    (tmp_path / "a/scan.raw").rename(tmp_path / "scan.raw")
    header = tmp_path / "a/scan.mhd"
    text = header.read_text()
    for name, words in [(tmp_path / "scan.raw", "unrelated"), ("../../scan.raw", "No such file")]:
        header.write_text(text.replace("scan.raw", str(name)))
        assert words in cli("info", zip_folder(tmp_path / "a"), status=1).stderr


def test_several_zipped_volumes(tmp_path, cli):
    write(tmp_path / "a/liver.nii.gz", (SCAN > 1500).astype("u1"))
    write(tmp_path / "a/spleen.nii.gz", (SCAN < 0).astype("u1"))
    cli("convert", zip_folder(tmp_path / "a"), tmp_path / "out.nii")
    np.testing.assert_array_equal(read(tmp_path / "out.nii"), (SCAN > 1500) + 2 * (SCAN < 0))

    write(tmp_path / "a/scan.nii.gz", SCAN)
    study = zip_folder(tmp_path / "a")
    assert "export/scan.nii.gz" in cli("info", study, status=1).stderr
    cli("convert", study, tmp_path / "out.nii", "--series", "2")
    np.testing.assert_array_equal(read(tmp_path / "out.nii"), SCAN)


def table_of(cli, source, folder):
    cli("convert", source, folder / "out.csv")
    return [line.split(",")[:5] for line in (folder / "out.csv").read_text().splitlines()[1:]]


def test_layers_of_older_mitk(tmp_path, cli):
    layers = np.stack([SCAN > 1500, (SCAN < 0) + 1 * (SCAN < -500)], -1).astype("u2")
    image = sitk.GetImageFromArray(layers, isVector=True)
    for layer, names in enumerate([["Exterior", "R&amp;D"], ["Exterior", "Cyst", "Node"]]):
        for number, name in enumerate(names):
            image.SetMetaData(
                f"org.mitk.label_{layer:03}_{number:05}",
                '<?xml version="1.0" encoding="UTF-8"?>\n<Label>\n'
                f'<property key="color"><color r="1" g="{layer}" b="0.2"/></property>\n'
                f'<property key="name"><string value="{name}"/></property>\n'
                '<property key="opacity"><float value="0.6"/></property>\n'
                f'<property key="value"><unsigned value="{number}"/></property>\n</Label>\n',
            )
    sitk.WriteImage(image, tmp_path / "mask.nrrd")
    assert "new ones" in cli("convert", tmp_path / "mask.nrrd", tmp_path / "out.nii").stderr
    expected = layers[..., 0] + np.array([0, 3, 2])[layers[..., 1]]
    np.testing.assert_array_equal(read(tmp_path / "out.nii"), expected)
    assert table_of(cli, tmp_path / "mask.nrrd", tmp_path) == [
        ["1", "R&D", "255", "0", "51"],
        ["2", "Node", "255", "255", "51"],
        ["3", "Cyst", "255", "255", "51"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1 Big cyst FF0000\n2 Node 008000",
        "0\tBackground\n1\tBig cyst\tff0000\n2\tNode\t008000",
        "1;Big cyst;0xFF0000\n2;Node;0x008000",
        "1,FF0000,Big cyst\n2,008000,Node",
        "FF0000,1,Big cyst\n008000,2,Node",
        "id,name,RGB\n1,Big cyst,FF0000\n2,Node,008000",
        '{"1": {"name": "Big cyst", "color": "FF0000"}, "Node": {"id": 2, "color": "#008000"}}',
        '[{"value": 1, "label": "Big cyst", "color": [1, 0, 0]},\n'
        '{"label": 2, "name": "Node", "colour": [0, 128, 0, 255]}]',
    ],
)
def test_colours(tmp_path, cli, text):
    (tmp_path / "table.txt").write_text(text)
    assert table_of(cli, tmp_path / "table.txt", tmp_path) == [
        ["1", "Big cyst", "255", "0", "0"],
        ["2", "Node", "0", "128", "0"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"0": "background", "1": "Lesion 202401", "2": "Old facade"}',
        '{"Lesion 202401": 1, "Old facade": 2}',
        '{"labels": ["Background", "Lesion 202401", "Old facade"]}',
        "[Labels]\n1 Lesion 202401\n2 Old facade",
    ],
)
def test_names(tmp_path, cli, text):
    (tmp_path / "table.txt").write_text(text)
    names = [row[:2] for row in table_of(cli, tmp_path / "table.txt", tmp_path)]
    assert names == [["1", "Lesion 202401"], ["2", "Old facade"]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{\n"1": "a",\n"2": b c\n}', "line 3"),
        ('{\r\n"1": "a"\r\n"2": "b"\r\n}', "line 2"),
        ('{\n"1": "a"\n}\n}', "line 4"),
        ('{\n"1": "a",\n\n2: "b"\n}', "line 4"),
        ('{\n"1": "a,\n"2": "b",\n"3": "c"\n}', "line 2"),
        ('["liver", "spleen"]', "number"),
    ],
)
def test_json_errors(tmp_path, cli, text, words):
    (tmp_path / "a.json").write_bytes(text.encode())
    assert words in cli("convert", tmp_path / "a.json", tmp_path / "b.csv", status=1).stderr


def test_refusals_name_the_format(tmp_path, cli):
    for name in ("a.gipl", "a.gipl.gz", "a.mnc", "a.tif", "a.vtk"):
        write(tmp_path / name, SCAN[:3].astype("u2"))
    np.savez(tmp_path / "a.npz", SCAN[0])
    nib.freesurfer.write_geometry(tmp_path / "lh.pial", np.eye(3), np.array([[0, 1, 2]]))
    (tmp_path / "a.nii.xz").write_bytes(lzma.compress(bytes(400)))
    (tmp_path / "a.mnc.gz").write_bytes(gzip.compress(b"CDF\2" + bytes(400)))
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a"), io.BytesIO())
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / "a.npz", "b.zip")
    (tmp_path / "a.doc").write_text("A letter")
    names = {
        "a.gipl": "GIPL",
        "a.gipl.gz": "GIPL",
        "a.mnc": "MINC",
        "a.mnc.gz": "MINC",
        "a.tif": "This is a TIFF file",
        "a.vtk": "VTK",
        "a.npz": "NumPy",
        "lh.pial": "FreeSurfer",
        "a.nii.xz": "with xz",
        "a.tgz": "tar archive",
        "a.zip": "other ZIP files",
        "a.doc": "not a NIfTI",
    }
    for name, words in names.items():
        message = cli("info", tmp_path / name, status=1).stderr
        assert words in message
        assert "corrupt" not in message
