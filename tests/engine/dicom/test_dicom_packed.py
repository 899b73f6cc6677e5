"""Studies in ZIP files, gzipped slices, and the compressions that GDCM does not know."""

import gzip
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pydicom import uid
from pydicom.encaps import encapsulate

from tests.support.dicom_files import (
    SHAPE,
    assert_same,
    circle,
    make_rtstruct,
    make_seg,
    make_series,
)

# Large enough for a header to be read from the start of a slice alone.
LARGE = np.random.default_rng(2).integers(-1000, 2000, (5, 128, 128), dtype=np.int16)


def pack(path, folder, name=lambda file: f"DOE JANE/CT/{file.name}", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("README.txt", "Start the viewer.")
        archive.writestr("__MACOSX/._I0", b"\0\5\26\7")
        for file in sorted(folder.iterdir()):
            archive.writestr(name(file), file.read_bytes())
    return path


def gzip_all(folder):
    for file in list(folder.iterdir()):
        whole = file.read_bytes()
        members = gzip.compress(whole[:1000]) + gzip.compress(whole[1000:])
        file.with_suffix(".dcm.gz").write_bytes(members)
        file.unlink()


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    "name",
    [
        lambda file: file.name,
        lambda file: f"..\\..\\Müller\\{file.name}.dcm",
        lambda file: "IM0001",
    ],
)
def test_zipped_study(tmp_path, convert, name):
    make_series(tmp_path / "ct", pixels=LARGE)
    expected = convert(tmp_path / "ct")
    study = pack(tmp_path / "study", tmp_path / "ct", name)
    before = set(tmp_path.rglob("*"))
    assert_same(convert(study), expected)
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    "syntax", [uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian, uid.RLELossless]
)
def test_gzipped_slices(tmp_path, convert, syntax):
    folder = tmp_path / "ct"
    datasets = make_series(folder, pixels=LARGE)
    expected = convert(folder)
    for dataset in datasets:
        if syntax.is_compressed:
            dataset.compress(syntax)
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.save_as(dataset.filename, enforce_file_format=True)
    gzip_all(folder)
    for source in (folder, folder / "I3.dcm.gz", pack(tmp_path / "a.zip", folder)):
        assert_same(convert(source), expected)


def test_series_and_masks_in_a_zip(tmp_path, cli, convert):
    folder = tmp_path / "ct"
    datasets = make_series(folder)
    labels = np.random.default_rng(3).integers(0, 3, SHAPE, dtype=np.uint8)
    make_seg(folder / "seg", datasets, labels, "BINARY")
    study = pack(tmp_path / "a.zip", folder)
    assert_same(convert(study, "--image", study), convert(folder / "seg", "--image", folder))

    (folder / "seg").unlink()
    make_rtstruct(folder / "rs", {"Liver": [circle(convert(folder).affine, 4, 2)]})
    expected = convert(folder / "rs")
    assert expected.get_fdata().any()
    assert_same(convert(pack(study, folder), "--as-labels"), expected)

    make_series(tmp_path / "other", SeriesNumber=7)
    with zipfile.ZipFile(study, "a") as archive:
        for file in (tmp_path / "other").iterdir():
            archive.write(file, f"other/{file.name}")
    assert "several DICOM series" in cli("info", study, status=1).stderr
    assert_same(convert(study, "--series", "7"), convert(tmp_path / "other"))


def test_damage_is_named(tmp_path, cli):
    folder = tmp_path / "ct"
    make_series(folder, pixels=LARGE)
    study = pack(tmp_path / "a.zip", folder, method=zipfile.ZIP_STORED)
    whole = study.read_bytes()
    study.write_bytes(whole[:-2000] + bytes([whole[-2000] ^ 1]) + whole[-1999:])
    assert "I4: The ZIP file is damaged" in cli("info", study, status=1).stderr
    study.write_bytes(whole[:-2000])
    assert "incomplete" in cli("info", study, status=1).stderr

    gzip_all(folder)
    last = folder / "I4.dcm.gz"
    last.write_bytes(last.read_bytes()[:-5])
    assert "I4.dcm.gz: The gzip file is damaged" in cli("info", folder, status=1).stderr
    last.write_bytes(last.read_bytes()[:30])
    assert "I4.dcm.gz" in cli("info", folder).stderr


@pytest.mark.parametrize(
    ("offset", "value", "words"),
    [(8, b"\1\0", "password"), (24, struct.pack("<I", 4_100_000_000), "more than 4")],
)
def test_refused_zips(tmp_path, cli, offset, value, words):
    make_series(tmp_path / "ct")
    study = pack(tmp_path / "a.zip", tmp_path / "ct")
    head, *entries = study.read_bytes().split(b"PK\1\2")
    changed = [entry[: offset - 4] + value + entry[offset - 4 + len(value) :] for entry in entries]
    study.write_bytes(b"PK\1\2".join([head, *changed]))
    assert words in cli("info", study, status=1).stderr


def encapsulate_as(dataset, syntax, frame):
    """pydicom writes only the syntaxes that it knows, so the UID is put in afterwards."""
    dataset.PixelData = encapsulate([frame])
    dataset["PixelData"].is_undefined_length = True
    dataset["PixelData"].VR = "OB"
    known = uid.HTJ2KLossless if len(syntax) > 22 else uid.JPEG2000Lossless
    dataset.file_meta.TransferSyntaxUID = known
    dataset.save_as(dataset.filename)
    path = Path(dataset.filename)
    path.write_bytes(path.read_bytes().replace(known.encode(), syntax.encode(), 1))


@pytest.mark.parametrize("syntax", ["4.201", "4.202", "4.203", "1.98"])
def test_newer_syntaxes(tmp_path, convert, syntax):
    first = make_series(tmp_path / "ct")[0]
    expected = convert(tmp_path / "ct")
    # OpenJPH made the fixture from the same pixels.
    stream = (Path(__file__).parent / "fixtures/signed.jph").read_bytes()
    encapsulate_as(
        first, f"1.2.840.10008.1.2.{syntax}", first.PixelData if syntax == "1.98" else stream
    )
    assert_same(convert(tmp_path / "ct"), expected)
    assert_same(convert(pack(tmp_path / "a.zip", tmp_path / "ct")), expected)


@pytest.mark.parametrize(
    ("syntax", "name"),
    [("4.110", "JPEG XL"), ("4.102", "H.264"), ("4.92", "Part 2"), ("4.999", "1.2.4.999")],
)
def test_refused_compression_is_named(tmp_path, cli, syntax, name):
    (dataset,) = make_series(tmp_path, depths=[0])
    encapsulate_as(dataset, f"1.2.840.10008.1.2.{syntax}", bytes(100))
    assert name in cli("info", tmp_path, status=1).stderr


def test_a_makers_own_compression_is_named(tmp_path, cli):
    (dataset,) = make_series(tmp_path, depths=[0])
    encapsulate_as(dataset, "1.2.752.24.3.7.7.10000", bytes(100))
    assert "compression (1.2.752.24.3.7.7.10000)" in cli("info", tmp_path, status=1).stderr


def test_a_zip_files_compression_is_named(tmp_path, cli):
    make_series(tmp_path / "ct")
    path = pack(tmp_path / "a.zip", tmp_path / "ct", method=zipfile.ZIP_LZMA)
    assert "compression (LZMA)" in cli("info", path, status=1).stderr


def test_packed_files_are_not_sent(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    cli("pacs", "add", "main", "--host", "127.0.0.1", "--called-ae", "NONE")
    make_series(tmp_path / "ct")
    (tmp_path / "I0").write_bytes(gzip.compress((tmp_path / "ct/I0").read_bytes()))
    for path in tmp_path / "I0", pack(tmp_path / "a.zip", tmp_path / "ct"):
        assert "must be unpacked" in cli("pacs", "send", path, status=1).stderr
