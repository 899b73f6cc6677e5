"""check-skips.py on reports as Meson and pytest write them."""

import subprocess
import sys

import pytest

from tests.support.paths import ROOT

MESON = '<testcase classname="io" name="/io/nifti"><skipped/><system-out>{}</system-out></testcase>'
PYTEST = '<testcase classname="io" name="/io/nifti"><skipped message="{}"/></testcase>'


@pytest.mark.parametrize("form", [MESON, PYTEST], ids=["meson", "pytest"])
@pytest.mark.parametrize(
    ("reason", "options", "fails"),
    [
        ("No GPU: no driver", [], False),
        ("No GPU: no driver", ["--sanitized"], False),
        ("Cannot run under the sanitizer: too large", [], True),
        ("Cannot run under the sanitizer: too large", ["--sanitized"], False),
        ("scan.nii is absent", [], True),
        ("scan.nii is absent", ["--sanitized"], True),
        ("", [], True),
    ],
)
def test_which_skips_fail(tmp_path, form, reason, options, fails):
    report = tmp_path / "report.xml"
    report.write_text(f'<testsuite><testcase name="passed"/>{form.format(reason)}</testsuite>')
    command = [sys.executable, ROOT / "build-aux/check-skips.py", *options, report]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == fails
    assert ("/io/nifti was skipped" in done.stderr) == fails
    assert "passed" not in done.stderr.replace(str(report), "")
