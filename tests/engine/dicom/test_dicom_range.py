"""The lowest and highest values of a series, which its slices' readers find."""

import json

import numpy as np
import pytest

from tests.support.dicom_files import SHAPE, make_series


@pytest.mark.parametrize(("kind", "slope"), [(np.int16, 2), (np.uint16, -1), (np.uint8, 1)])
def test_range_covers_every_slice(tmp_path, cli, kind, slope):
    pixels = np.full(SHAPE, 100, kind)
    pixels[1, -1, -1], pixels[-1, 0, 0] = 7, 250
    make_series(tmp_path, pixels=pixels, RescaleSlope=slope, RescaleIntercept=-10)
    facts = json.loads(cli("info", tmp_path, "--json").stdout)
    assert [facts["min"], facts["max"]] == sorted([7 * slope - 10, 250 * slope - 10])
