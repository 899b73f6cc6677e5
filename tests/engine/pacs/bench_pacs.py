"""Times retrieving and opening 500 CT slices beside DCMTK's getscu, which only retrieves them.

    python -m tests.engine.pacs.bench_pacs [--runs N] [--slices N]

Needs Debian's orthanc and dcmtk, and a build with the tests. Orthanc runs on the loopback
interface. It and getscu are timed with Nagle's algorithm off, which is getscu at its best, and then
once as Debian sets them up.
"""

import argparse
import contextlib
import json
import os
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.dicom_files import make_series
from tests.support.paths import BUILD, CLI

SHIM = BUILD / "tests/support/liborthanc-shim.so"
STUDY = "2.25.1"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def orthanc(folder, port, environment):
    assert SHIM.is_file(), "Without the shim, Orthanc would listen on every interface"
    settings = {
        "HttpServerEnabled": False,
        "DicomPort": port,
        "DicomModalities": {"us": ["ORGANZA", "127.0.0.1", port]},
        "StorageDirectory": str(folder / "storage"),
        "IndexDirectory": str(folder / "storage"),
    }
    (folder / "orthanc.json").write_text(json.dumps(settings))
    with subprocess.Popen(
        ["/usr/sbin/Orthanc", folder / "orthanc.json"],
        cwd=SHIM.parent,
        env=environment | {"LD_PRELOAD": f"./{SHIM.name}"},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert any("Orthanc has started" in line for line in server.stderr)
            yield
        finally:
            server.kill()


def measure(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def compare(folder, port, environment, arguments, runs):
    def run(*command):
        return subprocess.check_output(list(map(str, command)), env=environment, text=True).strip()

    def ours():
        series = run(CLI, "pacs", "retrieve", STUDY)
        assert json.loads(run(CLI, "info", series, "--json"))["size"][2] == arguments.slices

    def theirs():
        keys = ["-k", "QueryRetrieveLevel=STUDY", "-k", f"StudyInstanceUID={STUDY}"]
        run("getscu", "-S", "-aet", "ORGANZA", "-od", folder / "got", *keys, "127.0.0.1", port)
        assert len(list((folder / "got").iterdir())) == arguments.slices

    seconds = {ours: [], theirs: []}
    for _ in range(runs):
        (folder / "got").mkdir()
        seconds[theirs].append(measure(theirs))
        shutil.rmtree(folder / "got")
        seconds[ours].append(measure(ours))
        run(CLI, "pacs", "cache", "--clear")
    organza, getscu = (statistics.median(seconds[job]) for job in (ours, theirs))
    print(f"  Organza {organza:.2f} s, getscu {getscu:.2f} s, ratio {organza / getscu:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--slices", type=int, default=500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        plain = os.environ | {f"XDG_{part}_HOME": name for part in ("CONFIG", "CACHE", "STATE")}
        pixels = np.random.default_rng(1).integers(-1000, 2000, (512, 512), dtype=np.int16)
        count = arguments.slices
        make_series(folder / "series", depths=range(count), pixels=np.array([pixels] * count))
        add = ["add", "main", "--host", "127.0.0.1", "--port", str(port), "--called-ae", "ORTHANC"]
        subprocess.run([CLI, "pacs", *add], env=plain, check=True)
        quick = plain | {"TCP_NODELAY": "1"}
        with orthanc(folder, port, quick):
            send = [CLI, "pacs", "send", folder / "series", "--yes"]
            subprocess.run(send, env=plain, check=True, capture_output=True)
            print("With TCP_NODELAY=1:")
            compare(folder, port, quick, arguments, arguments.runs)
        with orthanc(folder, port, plain):
            print("As Debian sets them up:")
            compare(folder, port, plain, arguments, 1)


if __name__ == "__main__":
    main()
