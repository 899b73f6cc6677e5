"""PET's SUV, against a calculation from each test's own story: who got what, and when."""

import json
from datetime import datetime, timedelta

import numpy as np
import pytest
from pydicom import Dataset, uid

from tests.support.dicom_files import make_series

FLUORINE_S, ZIRCONIUM_S = 6586.2, 282276.0
KILOGRAMS, BECQUERELS = 72.5, 3.1e8
START = datetime(2024, 3, 31, 10, 15, 20)
HOUR = timedelta(hours=1)


def expected(elapsed, half_life=FLUORINE_S):
    left = BECQUERELS * np.exp(-np.log(2) * elapsed.total_seconds() / half_life)
    return 1 / (left / (KILOGRAMS * 1000))


def write_pet(folder, start=START, elapsed=HOUR, tracer=None, change=None, **attributes):
    """The last slice is acquired first, and each bed takes three minutes."""
    item = Dataset()
    item.update(
        {
            "RadiopharmaceuticalStartTime": f"{start - elapsed:%H%M%S}.00",
            "RadionuclideTotalDose": BECQUERELS,
            "RadionuclideHalfLife": FLUORINE_S,
        }
        | (tracer or {})
    )
    usual = {
        "SOPClassUID": uid.PositronEmissionTomographyImageStorage,
        "Modality": "PT",
        "Units": "BQML",
        "CorrectedImage": ["NORM", "ATTN", "DECY"],
        "DecayCorrection": "START",
        "PatientWeight": KILOGRAMS,
        "SeriesDate": f"{start:%Y%m%d}",
        "SeriesTime": f"{start:%H%M%S}",
        "RadiopharmaceuticalInformationSequence": [item],
    }
    for bed, dataset in enumerate(reversed(make_series(folder, **(usual | attributes)))):
        acquired = start + timedelta(minutes=3 * bed + 1)
        dataset.AcquisitionDate, dataset.AcquisitionTime = f"{acquired:%Y%m%d %H%M%S}".split()
        if change is not None:
            change(dataset, (acquired - start).total_seconds())
        dataset.save_as(dataset.filename)


def siemens_times(dataset, offset):
    # The moment at which the activity has its mean over the frame, found numerically.
    mean = np.mean(2 ** (-np.linspace(0, 180, 100001) / FLUORINE_S))
    dataset.FrameReferenceTime = round(1000 * (offset - FLUORINE_S * np.log2(mean)), 2)
    dataset.ActualFrameDuration = 180000


def ge_times(dataset, offset):
    dataset.private_block(0x0009, "GEMS_PETD_01", create=True).add_new(
        0x0D, "DT", f"{START:%Y%m%d%H%M%S}.00"
    )


def philips_factor(element, value):
    def change(dataset, offset):
        block = dataset.private_block(0x7053, "Philips PET Private Group", create=True)
        block.add_new(element, "DS", value)

    return change


PHILIPS = {"Manufacturer": "Philips Medical Systems", "Units": "CNTS"}
LASTING = {"RadionuclideHalfLife": ZIRCONIUM_S}
KNOWN = {
    "usual": ({}, expected(HOUR)),
    "over midnight": ({"start": START.replace(hour=0)}, expected(HOUR)),
    "dynamic": ({"elapsed": -HOUR / 120}, expected(-HOUR / 120)),
    "shifted dates": (
        {"tracer": {"RadiopharmaceuticalStartDateTime": "19990101091520"}},
        expected(HOUR),
    ),
    "days later": (
        {"tracer": LASTING | {"RadiopharmaceuticalStartDateTime": "20240327091520.0+0100"}},
        expected(97 * HOUR, ZIRCONIUM_S),
    ),
    "corrected to the injection": ({"DecayCorrection": "ADMIN"}, expected(0 * HOUR)),
    "reconstructed later": ({"SeriesTime": "143000", "change": siemens_times}, expected(HOUR)),
    "reconstructed later by GE": (
        {"SeriesTime": "143000", "Manufacturer": "GE MEDICAL SYSTEMS", "change": ge_times},
        expected(HOUR),
    ),
    "in SUV already": ({"Units": "GML", "PatientWeight": None}, 1),
    "Philips' SUV": (PHILIPS | {"change": philips_factor(0x00, "0.00042")}, 0.00042),
    "Philips' activity": (PHILIPS | {"change": philips_factor(0x09, "2.5")}, 2.5 * expected(HOUR)),
}
UNKNOWN = {
    "weight": {"PatientWeight": None},
    "72500 kg": {"PatientWeight": 72500},
    "injected dose": {"tracer": {"RadionuclideTotalDose": None}},
    "310 Bq": {"tracer": {"RadionuclideTotalDose": 310}},
    "half-life": {"tracer": {"RadionuclideHalfLife": None}},
    "time of the injection": {"tracer": {"RadiopharmaceuticalStartTime": ""}},
    "day of the injection": {"tracer": LASTING},
    "do not fit together": {"elapsed": -3 * HOUR},
    "attenuation": {"CorrectedImage": ["NORM", "DECY"]},
    "decay": {"DecayCorrection": "NONE"},
    "counts": {"Units": "CNTS", "change": philips_factor(0x00, "0.00042")},
    "type LBM": {"Units": "GML", "SUVType": "LBM"},
}


@pytest.mark.parametrize("name", KNOWN)
def test_factor(tmp_path, cli, name):
    options, factor = KNOWN[name]
    write_pet(tmp_path, **options)
    assert json.loads(cli("info", tmp_path, "--json").stdout)["suv_factor"] == pytest.approx(
        factor, rel=1e-5
    )


@pytest.mark.parametrize("cause", UNKNOWN)
def test_says_why_there_is_none(tmp_path, cli, cause):
    write_pet(tmp_path, **UNKNOWN[cause])
    row = next(line for line in cli("info", tmp_path).stdout.splitlines() if "SUV " in line)
    assert "None" in row
    assert cause in row
