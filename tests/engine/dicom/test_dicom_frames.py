"""Series whose images share positions or alternate, and values that pass through a table."""

import copy

import nibabel as nib
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.dataset import Dataset

from tests.support.dicom_files import AXIAL, OBLIQUE, SHAPE, make_seg, make_series

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def make_images(folder, images, describe, **attributes):
    """`images` are pairs of a depth and the value of all pixels, which `describe` is given too."""
    depths, values = zip(*images, strict=True)
    pixels = np.ones((len(images), 4, 3), np.int16) * np.int16(values)[:, None, None]
    datasets = make_series(folder, OBLIQUE, depths, pixels, **attributes)
    for dataset, value in zip(datasets, values, strict=True):
        describe(dataset, value)
        dataset.save_as(dataset.filename)
    return datasets


def item_with(**attributes):
    item = Dataset()
    item.update(attributes)
    return item


def values_of(image):
    """By slice, and then by frame."""
    return image.get_fdata()[0, 0].tolist()


# Passes


@pytest.mark.parametrize(
    ("modality", "thickness", "second", "apart"),
    [
        ("CT", 4, {"AcquisitionNumber": 2, "AcquisitionTime": "101610"}, True),
        ("CT", 2, {"AcquisitionNumber": 2, "AcquisitionTime": "101610"}, True),
        ("CT", 4, {"AcquisitionTime": "101610"}, True),
        ("CT", 2, {"ContrastBolusAgent": "Iodine"}, True),
        ("MR", 4, {"AcquisitionNumber": 2, "AcquisitionTime": "101610"}, True),
        ("MR", 2, {"AcquisitionNumber": 2, "AcquisitionTime": "101800"}, False),
        ("CT", 2, {"AcquisitionNumber": 2, "AcquisitionTime": "101503"}, False),
        ("CT", 4, {"AcquisitionNumber": 2}, False),
    ],
)
def test_alternating_slices(modality, thickness, second, apart, tmp_path, cli, convert):
    first = {"AcquisitionNumber": 1, "AcquisitionTime": "101500"}
    make_images(
        tmp_path / "scan",
        [(2 * k, k % 2) for k in range(10)],
        lambda dataset, value: dataset.update(first | second if value else first),
        Modality=modality,
        SliceThickness=thickness,
    )
    if apart:
        assert "3b" in cli("info", tmp_path / "scan", status=1).stderr
        assert values_of(convert(tmp_path / "scan", "--series", "3b")) == [1] * 5
    else:
        assert values_of(convert(tmp_path / "scan")) == [0, 1] * 5


# Frames that only an attribute tells apart


def private(group, creator, element, vr, encode=lambda value: value, taken=False):
    def describe(dataset, value):
        if taken:
            dataset.private_block(group, "Other", create=True).add_new(element, "IS", 7)
        dataset.private_block(group, creator, create=True).add_new(element, vr, encode(value))

    return describe


def standard(keyword, encode=lambda value: value):
    return lambda dataset, value: setattr(dataset, keyword, encode(value))


TRAITS = {
    "standard": standard("DiffusionBValue", float),
    "Siemens": private(0x19, "SIEMENS MR HEADER", 0x0C, "IS"),
    "Siemens, in another block": private(0x19, "SIEMENS MR HEADER", 0x0C, "IS", taken=True),
    "Siemens, by name": standard("SequenceName", "*ep_b{}t".format),
    "GE": private(0x43, "GEMS_PARM_01", 0x39, "IS", lambda b: [10**9 + b, 8, 0, 0]),
    "Philips": private(0x2001, "Philips Imaging DD 001", 0x03, "FL"),
    "gradient": standard("DiffusionGradientOrientation", lambda b: [b / 1000, 0.0, 0.0]),
    "time slot": lambda dataset, value: dataset.update({"Modality": "NM", "TimeSlotVector": value}),
    "inversion": standard("InversionTime"),
    "flip": standard("FlipAngle", lambda value: value // 10),
}
KINDS = [0, 400, 800]


def jumbled():
    return (
        np.random.default_rng(10)
        .permutation([(2 * k, b) for k in range(5) for b in KINDS])
        .tolist()
    )


@pytest.mark.parametrize("name", TRAITS)
def test_jumbled_instance_numbers(name, tmp_path, convert):
    make_images(tmp_path / "scan", jumbled(), TRAITS[name], Modality="MR")
    assert values_of(convert(tmp_path / "scan")) == [KINDS] * 5


def test_b_values_without_instance_numbers(tmp_path, convert):
    def describe(dataset, value):
        dataset.DiffusionBValue, dataset.InstanceNumber = float(value), None

    images = [image for image in jumbled() if image != [4, 400]]
    make_images(tmp_path / "scan", images, describe, Modality="MR")
    assert values_of(convert(tmp_path / "scan")) == [KINDS] * 2 + [[0, 0, 800]] + [KINDS] * 2


def test_b_values_keep_the_order_of_the_scan(tmp_path, convert):
    order = [0, 800, 0, 400]
    images = [(2 * k, b) for b in order for k in range(3)]
    make_images(tmp_path / "scan", images, TRAITS["standard"], Modality="MR")
    assert values_of(convert(tmp_path / "scan")) == [order] * 3


def join_frames(datasets):
    joined = copy.deepcopy(datasets[0])
    joined.set_pixel_data(
        np.array([dataset.pixel_array for dataset in datasets]), "MONOCHROME2", 16
    )
    return joined


def test_alternating_phases_of_an_enhanced_file(tmp_path, convert):
    datasets = make_images(tmp_path / "classic", [(k, k % 2) for k in range(10)], lambda *_: None)
    joined = join_frames(datasets)
    joined.PerFrameFunctionalGroupsSequence = [
        item_with(
            PlanePositionSequence=[item_with(ImagePositionPatient=dataset.ImagePositionPatient)],
            FrameContentSequence=[item_with(FrameAcquisitionDateTime=f"20240331101{k % 2}00")],
        )
        for k, dataset in enumerate(datasets)
    ]
    joined.save_as(tmp_path / "enhanced")
    assert values_of(convert(tmp_path / "enhanced", "--series", "3b")) == [1] * 5


@pytest.mark.parametrize("by_dimension", [False, True])
def test_jumbled_frames_of_an_enhanced_file(by_dimension, tmp_path, convert):
    datasets = make_images(tmp_path / "classic", jumbled(), lambda *_: None, Modality="MR")
    joined = join_frames(datasets)
    joined.PerFrameFunctionalGroupsSequence = []
    joined.DimensionIndexSequence = [
        item_with(DimensionIndexPointer=tag) for tag in (0x00209057, 0x20051429)
    ]
    for dataset, (depth, b) in zip(datasets, jumbled(), strict=True):
        position = item_with(ImagePositionPatient=dataset.ImagePositionPatient)
        groups = item_with(PlanePositionSequence=[position])
        if by_dimension:
            groups.FrameContentSequence = [item_with(DimensionIndexValues=[depth + 1, b + 1])]
        else:
            groups.MRDiffusionSequence = [item_with(DiffusionBValue=float(b))]
        joined.PerFrameFunctionalGroupsSequence.append(groups)
    joined.save_as(tmp_path / "enhanced")
    assert values_of(convert(tmp_path / "enhanced")) == [KINDS] * 5


@pytest.mark.parametrize(
    ("vector", "has_slices", "placed"),
    [
        ("TimeSlotVector", True, True),
        ("TimeSlotVector", True, False),
        ("EnergyWindowVector", True, True),
        ("DetectorVector", False, True),
        ("PhaseVector", False, False),
    ],
)
def test_nuclear_medicine_vectors(vector, has_slices, placed, tmp_path, convert):
    images = [image for image in jumbled() if has_slices or image[0] == 0]
    joined = join_frames(make_images(tmp_path / "classic", images, lambda *_: None, Modality="NM"))
    del joined.ImagePositionPatient, joined.ImageOrientationPatient
    joined.SOPClassUID, joined.SpacingBetweenSlices = uid.NuclearMedicineImageStorage, 3
    if placed:
        detector = item_with(ImagePositionPatient=[1, 2, 3], ImageOrientationPatient=list(AXIAL))
        joined.DetectorInformationSequence = [detector]
    setattr(joined, vector, [KINDS.index(value) + 1 for _, value in images])
    if has_slices:
        joined.SliceVector = [depth // 2 + 1 for depth, _ in images]
    joined.save_as(tmp_path / "nm")
    image = convert(tmp_path / "nm")
    assert values_of(image) == [KINDS] * (5 if has_slices else 1)
    assert image.header.get_zooms()[2] == 3


# Cines


def make_cine(folder, times):
    """The values are the trigger times."""

    def describe(dataset, value):
        dataset.TriggerTime = value
        dataset.TemporalPositionIdentifier = (dataset.InstanceNumber - 1) % 100 + 1

    usual = list(range(0, 900, 90))
    images = [(8 * k, time) for k in range(3) for time in (times if k == 0 else usual)]
    return make_images(folder, images, describe, Modality="MR"), usual


@pytest.mark.parametrize("phases", [3, 7, 9, 13, 20])
def test_slice_with_other_phases(phases, tmp_path, convert, cli):
    times = [round(901 * i / phases) for i in range(phases)]
    _, usual = make_cine(tmp_path / "scan", times)
    nearest = [min(times, key=lambda time: abs(time - wanted)) for wanted in usual]
    assert values_of(convert(tmp_path / "scan")) == [nearest, usual, usual]
    assert "nearest in trigger time" in cli("info", tmp_path / "scan").stderr


def test_seg_on_a_slice_with_fewer_phases(tmp_path, convert, cli):
    datasets, _ = make_cine(tmp_path / "scan", [0, 300, 600])
    make_seg(tmp_path / "theirs", datasets[1:2], np.ones((1, 4, 3), np.uint8), "BINARY")
    mask = convert(tmp_path / "theirs", "--image", tmp_path / "scan")
    assert values_of(mask)[0] == [0, 0, 1, 1, 1, 1, 0, 0, 0, 0]
    labels = np.random.default_rng(11).integers(0, 2, mask.shape, dtype=np.uint8)
    nib.save(nib.Nifti1Image(labels, mask.affine), tmp_path / "mask.nii")
    cli("convert", tmp_path / "mask.nii", tmp_path / "ours.dcm", "--image", tmp_path / "scan")
    again = convert(tmp_path / "ours.dcm", "--image", tmp_path / "scan")
    np.testing.assert_array_equal(again.get_fdata(), labels)


# Values and spacing


@pytest.mark.parametrize(
    ("dtype", "count", "first", "syntax"),
    [
        (np.int16, 500, -200, uid.ExplicitVRLittleEndian),
        (np.uint16, 65536, 0, uid.ImplicitVRLittleEndian),
        (np.uint8, 100, 20, uid.DeflatedExplicitVRLittleEndian),
    ],
)
def test_modality_lut_as_pydicom(dtype, count, first, syntax, tmp_path, convert):
    random = np.random.default_rng(12)
    pixels = random.integers(-400, 400, SHAPE).astype(dtype)
    expected = []
    for dataset in make_series(tmp_path / "scan", pixels=pixels):
        table = Dataset()
        table.add_new("LUTDescriptor", "SS" if first < 0 else "US", [count % 65536, first, 16])
        table.add_new("LUTData", "OW", random.integers(0, 65536, count, np.uint16).tobytes())
        dataset.ModalityLUTSequence = [table]
        expected.append(pydicom.pixels.apply_modality_lut(dataset.pixel_array.astype(int), dataset))
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.save_as(dataset.filename)
    np.testing.assert_array_equal(convert(tmp_path / "scan").get_fdata().T, expected)


def test_modality_lut_cut_short(tmp_path, cli):
    table = Dataset()
    table.add_new("LUTDescriptor", "US", [500, 0, 16])
    table.add_new("LUTData", "OW", bytes(20))
    make_series(tmp_path, ModalityLUTSequence=[table])
    assert "damaged" in cli("info", tmp_path, status=1).stderr


def test_pixel_spacing_of_one_value(tmp_path, cli):
    make_series(tmp_path, PixelSpacing=0.7)
    info = cli.json("info", tmp_path)
    assert (info["spacing"], info["warnings"]) == (pytest.approx([0.7, 0.7, 2]), [])
