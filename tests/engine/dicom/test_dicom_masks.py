"""SEG and RTSTRUCT on other slices than they were drawn on, contours that meet, and palettes."""

import json
from functools import partial

import highdicom as hd
import nibabel as nib
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.sr.codedict import codes

from tests.support.dicom_files import (
    AXIAL,
    MIRRORED,
    OBLIQUE,
    SAGITTAL,
    assert_same,
    circle,
    make_rtstruct,
    make_seg,
    make_series,
    plane_affine,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X, Y = np.indices((18, 21))
DISC = np.hypot(X - 9, Y - 10) < 5.5


def series_at(folder, depths, orientation=AXIAL, **attributes):
    pixels = np.ones((len(depths), 21, 18), np.int16)
    return make_series(folder, orientation, depths, pixels, **attributes)


def affine_of(dataset):
    return plane_affine(
        dataset.ImagePositionPatient, dataset.ImageOrientationPatient, dataset.PixelSpacing
    )


def reference_to(dataset):
    item = Dataset()
    item.ReferencedSOPInstanceUID = dataset.SOPInstanceUID
    return item


def draw_rtstruct(path, datasets, drawn, listed):
    make_rtstruct(path, {"Disc": [circle(affine_of(datasets[k]), 5.5, 0) for k in drawn]})
    rtstruct = pydicom.dcmread(path)
    for contour, k in zip(rtstruct.ROIContourSequence[0].ContourSequence, drawn, strict=True):
        contour.ContourImageSequence = [reference_to(datasets[k])]
    space, study, series = Dataset(), Dataset(), Dataset()
    series.SeriesInstanceUID = datasets[0].SeriesInstanceUID
    series.ContourImageSequence = [reference_to(datasets[k]) for k in listed]
    study.RTReferencedSeriesSequence = [series]
    space.RTReferencedStudySequence = [study]
    rtstruct.ReferencedFrameOfReferenceSequence = [space]
    rtstruct.save_as(path)


def draw_seg(path, datasets, drawn, listed, states_spacing=False):
    labels = np.zeros((len(datasets), 21, 18), np.uint8)
    labels[list(drawn)] = DISC.T
    make_seg(path, datasets, labels, "BINARY")
    seg = pydicom.dcmread(path)
    seg.ReferencedSeriesSequence[0].ReferencedInstanceSequence = [
        reference_to(datasets[k]) for k in listed
    ]
    if not states_spacing:
        seg.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].pop(0x00180088, None)
    seg.save_as(path)


def expected_on(image, depths, drawn):
    """Each of the image's slices, which are 2 mm apart, as the source slice nearest to it."""
    nearest = np.abs(2 * np.arange(image.shape[2])[:, None] - np.array(depths)).argmin(axis=1)
    return nib.Nifti1Image(1.0 * (DISC[..., None] & np.isin(nearest, drawn)), image.affine)


THICK = range(2, 60, 6)
UNEVEN = (0, 2, 4, 6, 8, 14, 20, 26, 32, 34, 36, 38, 40, 42, 44)
SOURCES = {
    "thick": (THICK, range(2, 8), OBLIQUE),
    "thick, to the ends": (THICK, range(10), AXIAL),
    "thick, with a gap": (THICK, (1, 2, 3, 5, 6), MIRRORED),
    "thick, in reverse": (THICK[::-1], (1, 2, 3, 7, 8), SAGITTAL),
    "very thick": (range(0, 60, 14), (1, 2, 3), AXIAL),
    "between the slices": (np.arange(0.7, 60, 5), range(2, 9), AXIAL),
    "uneven": (UNEVEN, range(1, 12), OBLIQUE),
    "uneven, ending in the thick part": (UNEVEN, range(1, 7), AXIAL),
    "uneven, with a gap in the thin part": (UNEVEN, (*range(1, 11), 12, 13), AXIAL),
    "even, with gaps": (range(0, 60, 2), (2, 3, 4, 7, 10, 11, 13, 14), AXIAL),
}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("draw", [draw_rtstruct, draw_seg])
def test_planes_from_other_slices(name, draw, tmp_path, convert):
    depths, drawn, orientation = SOURCES[name]
    series_at(tmp_path / "thin", range(0, 60, 2), orientation)
    image = convert(tmp_path / "thin")
    nib.save(image.as_reoriented([[2, -1], [0, 1], [1, -1]]), tmp_path / "copy.nii")
    thickness = abs(depths[1] - depths[0])
    source = series_at(tmp_path / "source", depths, orientation, SliceThickness=thickness)
    shuffled = np.random.default_rng(8).permutation(len(depths))
    for listed, scan in [(drawn, "thin"), (range(len(depths)), "copy.nii"), (shuffled, "thin")]:
        draw(tmp_path / "mask", source, drawn, listed)
        mask = convert(tmp_path / "mask", "--image", tmp_path / scan)
        assert_same(mask, expected_on(image, depths, drawn))


@pytest.mark.parametrize("draw", [draw_rtstruct, draw_seg, partial(draw_seg, states_spacing=True)])
def test_perfect_mask_of_thick_slices(draw, tmp_path, convert, cli):
    series_at(tmp_path / "thin", range(0, 60, 2))
    truth = tmp_path / "truth.nii"
    nib.save(expected_on(convert(tmp_path / "thin"), THICK, range(2, 8)), truth)
    source = series_at(tmp_path / "source", THICK, SliceThickness=6)
    draw(tmp_path / "mask", source, range(2, 8), range(2, 8))
    assert cli.json("compare", tmp_path / "mask", truth)["mean_dice"] == 1


@pytest.mark.parametrize("draw", [draw_rtstruct, draw_seg])
def test_slices_left_out_of_their_own_series(draw, tmp_path, convert):
    depths, drawn = range(0, 30, 2), range(1, 14, 3)
    source = series_at(tmp_path / "scan", depths)
    series_at(tmp_path / "renamed", depths)
    image = convert(tmp_path / "scan")
    nib.save(image, tmp_path / "copy.nii")
    for listed, scan in [(drawn, "scan"), (range(15), "renamed"), (range(14), "copy.nii")]:
        draw(tmp_path / "mask", source, drawn, listed)
        mask = convert(tmp_path / "mask", "--image", tmp_path / scan)
        assert_same(mask, expected_on(image, depths, drawn))


def test_seg_that_states_the_spacing_of_its_first_slice(tmp_path, convert):
    source = series_at(tmp_path / "scan", UNEVEN, SpacingBetweenSlices=2)
    nib.save(convert(tmp_path / "scan"), tmp_path / "copy.nii")
    shuffled = np.random.default_rng(8).permutation(len(UNEVEN))
    draw_seg(tmp_path / "seg", source, range(1, 12), shuffled, states_spacing=True)
    mask = convert(tmp_path / "seg", "--image", tmp_path / "copy.nii")
    assert_same(mask, expected_on(mask, UNEVEN, range(1, 12)))


def test_uneven_seg_without_its_scan(tmp_path, convert):
    draw_seg(tmp_path / "seg", series_at(tmp_path / "scan", UNEVEN), range(1, 12), range(1, 12))
    assert convert(tmp_path / "seg").get_fdata().sum(axis=(0, 1)).tolist() == [DISC.sum()] * 19


# Contours on one plane


def box(left, top, right, bottom):
    """The outline around these pixels."""
    left, top, right, bottom = left - 0.5, top - 0.5, right + 0.5, bottom + 0.5
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def pixels(left, top, right, bottom):
    return (left <= X) & (right >= X) & (top <= Y) & (bottom >= Y)


OUTER, INNER, ISLAND, ACROSS = (1, 1, 14, 18), (4, 4, 11, 15), (6, 6, 8, 8), (9, 10, 16, 12)
RING = pixels(*OUTER) & ~pixels(*INNER)
CONTOURS = {
    "twice": ([box(*OUTER), box(*OUTER)[::-1]], pixels(*OUTER)),
    "twice, but for rounding": ([box(*OUTER), np.add(box(*OUTER), 0.02)], pixels(*OUTER)),
    "twice, shifted": ([box(*OUTER), np.add(box(*OUTER), 0.3)], pixels(*OUTER)),
    "twice around": ([box(*OUTER) * 2], pixels(*OUTER)),
    "crossing": ([box(*INNER), box(*ACROSS)], pixels(*INNER) | pixels(*ACROSS)),
    "a ring twice": ([box(*INNER), box(*OUTER)] * 2, RING),
    "an island": ([box(*ISLAND), box(*OUTER), box(*INNER)], RING | pixels(*ISLAND)),
    "across a ring": ([box(*OUTER), box(*INNER), box(*ACROSS)], RING | pixels(*ACROSS)),
    "a thin wall": ([box(*OUTER), box(2, 2, 13, 17)], pixels(*OUTER) & ~pixels(2, 2, 13, 17)),
    "a hole at the edge": ([box(*OUTER), box(1, 4, 5, 8)], pixels(*OUTER) & ~pixels(1, 4, 5, 8)),
    "a keyhole": ([[*box(*OUTER), box(*OUTER)[0], *box(*INNER), box(*INNER)[0]]], RING),
    "XOR": ([box(*INNER), box(*ACROSS)], pixels(*INNER) ^ pixels(*ACROSS)),
}


def test_contours_that_meet(tmp_path, convert):
    source = series_at(tmp_path / "scan", range(0, 2 * len(CONTOURS), 2), OBLIQUE)
    contours = [
        nib.affines.apply_affine(affine_of(dataset), [(x, y, 0) for x, y in outline])
        for dataset, (outlines, _) in zip(source, CONTOURS.values(), strict=True)
        for outline in outlines
    ]
    make_rtstruct(tmp_path / "rs", {"Shapes": contours})
    rtstruct = pydicom.dcmread(tmp_path / "rs")
    for contour in rtstruct.ROIContourSequence[0].ContourSequence[-2:]:
        contour.ContourGeometricType = "CLOSEDPLANAR_XOR"
    rtstruct.save_as(tmp_path / "rs")
    mask = convert(tmp_path / "rs", "--image", tmp_path / "scan").get_fdata()
    for k, (name, (_, expected)) in enumerate(CONTOURS.items()):
        np.testing.assert_array_equal(mask[..., k], expected, err_msg=name)


# Encodings


@pytest.mark.parametrize("name", ["liver_rle.dcm", "liver_deflate.dcm"])
def test_packed_and_compressed_frames(name, convert, shared):
    mask = convert(shared(f"formats/pydicom-data/{name}"))
    assert np.count_nonzero(mask.get_fdata()) == 107098
    assert_same(mask, convert(shared("formats/dcmqi/liver.dcm")))


@pytest.mark.parametrize(("dtype", "scale"), [(np.uint8, 1), (np.uint16, 257)])
def test_palette_of_a_label_map(dtype, scale, tmp_path, convert):
    colors = np.array([[0, 0, 0], [250, 10, 30], [20, 130, 240]], dtype) * scale
    palette = hd.PaletteColorLUTTransformation.from_combined_lut(colors)
    segments = [
        hd.seg.SegmentDescription(number, "Organ", codes.SCT.Organ, codes.SCT.Liver, "MANUAL")
        for number in (1, 2)
    ]
    labels = np.random.default_rng(9).integers(0, 3, (5, 21, 18)).astype(dtype)
    identity = (uid.generate_uid(), 9, uid.generate_uid(), 1, "maker", "model", "1", "1")
    source = make_series(tmp_path / "scan")
    hd.seg.Segmentation(
        source, labels, "LABELMAP", segments, *identity, palette_color_lut_transformation=palette
    ).save_as(tmp_path / "seg")
    mask = convert(tmp_path / "seg")
    table = json.loads(mask.header.extensions[0].content.rstrip(b"\0"))
    assert [structure["color"] for structure in table["structures"]] == ["#fa0a1e", "#1482f0"]
    np.testing.assert_array_equal(mask.get_fdata().T, labels)
