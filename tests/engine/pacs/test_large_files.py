"""A file that is too large to wait in memory arrives as it was stored."""

import os
from pathlib import Path

import numpy as np
import pydicom
import pytest

from tests.engine.pacs.bench_pacs import STUDY, free_port, orthanc
from tests.support.dicom_files import make_series


@pytest.mark.skipif(not Path("/usr/sbin/Orthanc").exists(), reason="Orthanc is not installed")
def test_a_large_file_arrives_whole(cli, tmp_path, monkeypatch):
    for part in "CONFIG", "CACHE", "STATE":
        monkeypatch.setenv(f"XDG_{part}_HOME", str(tmp_path))
    pixels = np.random.default_rng(1).integers(-1000, 2000, (2, 2200, 2200), dtype=np.int16)
    sent = make_series(tmp_path / "ct", depths=[0, 2], pixels=pixels)
    port = free_port()
    cli("pacs", "add", "main", "--host", "127.0.0.1", "--port", port, "--called-ae", "ORTHANC")
    with orthanc(tmp_path, port, dict(os.environ)):
        cli("pacs", "send", tmp_path / "ct", "--yes")
        folder = Path(cli("pacs", "retrieve", STUDY).stdout.strip())
    arrived = sorted(map(pydicom.dcmread, folder.glob("*.dcm")), key=lambda d: d.InstanceNumber)
    assert [each.PixelData for each in arrived] == [each.PixelData for each in sent]
