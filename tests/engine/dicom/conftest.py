"""Fixtures that the tests of DICOM share."""

from functools import partial

import pytest

from tests.support.dicom_files import to_nifti


@pytest.fixture
def convert(tmp_path, cli):
    return partial(to_nifti, cli, tmp_path)
