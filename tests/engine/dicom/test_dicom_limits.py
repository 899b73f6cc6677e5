"""DICOM under the limits that `ulimit` sets."""

import resource
import subprocess

import numpy as np
import pytest

from tests.support.dicom_files import make_series
from tests.support.paths import CLI


def info_within(limit, size, folder):
    return subprocess.run(
        [CLI, "info", folder, "--json"],
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
    )


@pytest.mark.parametrize("depths", [(0, 2, 4, 6, 8), (0, 2, 4, 7, 10)])
def test_opens_under_a_limit_on_file_size(tmp_path, cli, depths):
    make_series(tmp_path, depths=depths)
    limited = info_within(resource.RLIMIT_FSIZE, 512, tmp_path)
    assert (limited.returncode, limited.stdout) == (0, cli("info", tmp_path, "--json").stdout)


def test_lack_of_memory_is_not_taken_for_damage(tmp_path, cli):
    # A large private element, which only the helper holds in memory.
    dataset = make_series(tmp_path)[2]
    dataset.private_block(0x0009, "TEST", create=True).add_new(
        1, "OB", np.zeros(60 << 20, "u1").tobytes()
    )
    dataset.save_as(tmp_path / "I2")
    whole, statuses = cli("info", tmp_path, "--json").stdout, set()
    for megabytes in range(60, 300, 20):
        limited = info_within(resource.RLIMIT_AS, megabytes << 20, tmp_path)
        statuses.add(limited.returncode)
        assert limited.stdout == whole or "Not enough memory" in limited.stderr
    assert statuses == {0, 1}
