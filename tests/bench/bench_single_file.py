"""Times the single file from its start until the demo's mask is on the screen.

Run by hand, on an idle machine, after build-aux/build-single-file:
python tests/bench/bench_single_file.py [FILE]. A first start has an empty home folder, so it
unpacks the file and indexes the fonts. Exits 1 when a median misses the target.
"""

import argparse
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
WIDTH, HEIGHT = 1366, 768
MOST_SECONDS = 5
# The lower left pane, where the liver is large. The truth's outlines are there before the mask.
PANE = np.s_[420:640:2, 60:400:2]
LEAST_FILLED = 0.15


def is_mask_shown(screen: np.ndarray) -> bool:
    """The scan is grey, so a pane that is this colourful has filled structures."""
    return bool((np.ptp(screen[PANE][..., :3], axis=2) > 25).mean() > LEAST_FILLED)


def map_screen(path: Path) -> np.ndarray:
    """Xvfb's file is a header, a table of colours and then the pixels."""
    with path.open("rb") as file:
        header = struct.unpack(">25I", file.read(100))
    return np.memmap(path, np.uint8, "r", header[0] + 12 * header[19], (HEIGHT, WIDTH, 4))


def time_start(file: Path, home: Path, display: str, screen: np.ndarray) -> float:
    while is_mask_shown(screen):
        time.sleep(0.05)
    # Without a graphics card, Mesa's imitation of one would take its share of the cores.
    environment = {"GDK_DEBUG": "gl-disable", "GSETTINGS_BACKEND": "memory", "LANG": "C.UTF-8"}
    environment |= {"HOME": str(home), "DISPLAY": display, "PATH": os.defpath}
    start = time.perf_counter()
    with subprocess.Popen([file, "--demo"], env=environment) as window:
        try:
            while not is_mask_shown(screen):
                if window.poll() is not None or time.perf_counter() > start + 60:
                    sys.exit("The mask did not appear.")
                time.sleep(0.02)
            return time.perf_counter() - start
        finally:
            window.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    file = (options.file or next(ROOT.glob("build-single-file/*.run"))).resolve()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    seconds: dict[str, list[float]] = {"First start": [], "Later start": []}
    with tempfile.TemporaryDirectory() as folder:
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-fbdir", folder]
        command += ["-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                display = ":" + server.stdout.readline().strip()
                screen = map_screen(Path(folder, "Xvfb_screen0"))
                for _ in range(options.rounds):
                    with tempfile.TemporaryDirectory() as home:
                        for times in seconds.values():
                            times.append(time_start(file, Path(home), display, screen))
            finally:
                server.terminate()
    print(f"{file.name}: {file.stat().st_size / 1e6:.1f} MB")
    for name, times in seconds.items():
        print(f"{name}: {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})")
    sys.exit(any(statistics.median(times) >= MOST_SECONDS for times in seconds.values()))


if __name__ == "__main__":
    main()
