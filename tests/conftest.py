"""Fixtures that the cross-checks share."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.paths import CLI, SAMPLES


@pytest.fixture(scope="session")
def shared():
    """Finds a path below ORGANZA_TEST_DATA, or skips the test."""

    def find(relative):
        if not (SAMPLES / relative).exists():
            pytest.skip(f"{relative} is absent: set ORGANZA_TEST_DATA")
        return SAMPLES / relative

    return find


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    """The environment variables for a locale with decimal commas."""
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("the locales package is absent")
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"}


class Cli:
    """Runs organza-cli, which must end with the given status."""

    def __call__(self, *arguments, status=0):
        command = [CLI, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)


@pytest.fixture(scope="session")
def cli():
    return Cli()


@pytest.fixture(scope="session")
def run_in_german(german):
    environment = {**os.environ, **german}
    return lambda *arguments: subprocess.check_output([CLI, *arguments], env=environment)
