"""Times opening a compressed DICOM series beside SimpleITK, and measures the peak memory.

    bench_dicom.py SERIES [--slices 500] [--syntax jpeg jpegls j2k rle] [--size 1024]

The slices of SERIES, a folder, are repeated to the length asked for. Organza's time is that of the
whole `organza-cli info`; SimpleITK's is that of listing and reading the series in a running Python.
"""

import argparse
import contextlib
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pydicom
import SimpleITK as sitk

CLI = Path(__file__).parents[3] / "build" / "organza-cli"


def write_series(source, folder, syntax, count, size):
    """Returns the volume's size in bytes."""
    models = []
    for path in sorted(source.iterdir())[:20]:
        packed = folder / "model"
        dataset = pydicom.dcmread(path)
        if dataset.file_meta.TransferSyntaxUID.is_compressed:
            dataset.decompress()
        dataset.SOPInstanceUID = pydicom.uid.generate_uid()
        if size:
            pixels = np.tile(dataset.pixel_array, (size // dataset.Rows + 1,) * 2)[:size, :size]
            dataset.set_pixel_data(pixels, "MONOCHROME2", dataset.BitsStored)
        dataset.SOPClassUID = pydicom.uid.CTImageStorage
        dataset.save_as(packed)
        subprocess.run(["gdcmconv", f"--{syntax}", packed, packed], check=True)
        models.append(pydicom.dcmread(packed))
        packed.unlink()
    for index in range(count):
        dataset = models[index % len(models)]
        dataset.SeriesInstanceUID, dataset.SOPInstanceUID = "2.25.1", f"2.25.1.{index}"
        dataset.InstanceNumber, dataset.ImagePositionPatient = index + 1, [0, 0, index]
        dataset.save_as(folder / f"{index:05}")
    return count * dataset.Rows * dataset.Columns * dataset.BitsAllocated // 8


def time_organza(folder):
    start = time.perf_counter()
    done = subprocess.run([CLI, "info", folder, "--json"], capture_output=True, check=True)
    facts = json.loads(done.stdout)
    return time.perf_counter() - start, (facts["size"], facts["min"], facts["max"])


def time_simpleitk(folder):
    start = time.perf_counter()
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))
    seconds = time.perf_counter() - start
    voxels = sitk.GetArrayViewFromImage(image)
    return seconds, (list(image.GetSize()), voxels.min(), voxels.max())


def memory_of(pid):
    """The proportional set sizes of a process and its children, with the shared file once."""
    process = Path(f"/proc/{pid}")
    children = [c for path in process.glob("task/*/children") for c in path.read_text().split()]
    total = 0
    for each in [pid, *children]:
        lines = Path(f"/proc/{each}/smaps_rollup").read_text().splitlines()[1:]
        sizes = {line.split()[0]: int(line.split()[1]) * 1024 for line in lines}
        total += sizes["Pss:"] - (sizes["Pss_Shmem:"] if children else 0)
    shared = [
        fd.stat().st_blocks * 512 for fd in process.glob("fd/*") if "memfd" in str(fd.readlink())
    ]
    return total + (max(shared, default=0) if children else 0)


def peak_memory(folder):
    peak = 0
    with subprocess.Popen([CLI, "info", folder], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError, KeyError):
                peak = max(peak, memory_of(process.pid))
            time.sleep(0.01)
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("series", type=Path)
    parser.add_argument("--slices", type=int, default=500)
    parser.add_argument("--syntax", nargs="+", default=["jpeg", "jpegls", "j2k", "rle"])
    parser.add_argument("--size", type=int, help="tile each slice to this many pixels a side")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--alone", action="store_true", help="leave SimpleITK out")
    arguments = parser.parse_args()
    for syntax in arguments.syntax:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            size = write_series(arguments.series, folder, syntax, arguments.slices, arguments.size)
            memory = peak_memory(folder)
            ours, facts = min(time_organza(folder) for _ in range(arguments.runs))
            line = f"{syntax:7} {arguments.slices} slices, {size / 1e6:.0f} MB: {ours:.2f} s, "
            line += f"peak {memory / size:.2f} x the volume"
            if not arguments.alone:
                theirs, expected = min(time_simpleitk(folder) for _ in range(arguments.runs))
                assert facts == expected
                line += f"; SimpleITK {theirs:.2f} s ({theirs / ours:.2f} x)"
            print(line, flush=True)


if __name__ == "__main__":
    main()
