"""DICOM through the command line, checked against pydicom, SimpleITK, highdicom and dciodvfy."""

import copy
import json
import shutil
import subprocess

import highdicom as hd
import nibabel as nib
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.fileset import FileSet
from pydicom.sr.codedict import codes

from tests.support.dicom_files import (
    AXIAL,
    FLIP,
    MIRRORED,
    OBLIQUE,
    SAGITTAL,
    SHAPE,
    assert_same,
    circle,
    make_rtstruct,
    make_seg,
    make_series,
    plane_affine,
    values_on,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def sample(shared):
    return lambda name: shared(f"formats/{name}")


def from_itk(image):
    to_lps = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    affine = FLIP @ nib.affines.from_matvec(to_lps, image.GetOrigin())
    return nib.Nifti1Image(sitk.GetArrayFromImage(image).T.astype(float), affine)


def rescaled(dataset):
    return pydicom.pixels.apply_modality_lut(dataset.pixel_array, dataset)


def assert_holds(image, datasets):
    assert image.shape[2] == len(datasets)
    for dataset in datasets:
        np.testing.assert_array_equal(values_on(image, dataset), rescaled(dataset))


# Images


@pytest.mark.parametrize(
    "name",
    [
        "dcmqi/ct-3slice",
        "dcmqi/23x38x3/image",
        "dcmqi/24x38x3/image",
        "mirp-sts/STS_001/MR_T1/dicom/image",
        "totalsegmentator/example_ct_dicom",
    ],
)
def test_series_as_simpleitk(name, convert, sample):
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(sample(name)))
    assert_same(convert(files[1]), from_itk(sitk.ReadImage(files)))


@pytest.mark.parametrize(
    "name",
    ["pydicom-data/eCT_Supplemental.dcm", "niivue/demos/images/enh.dcm"],
)
def test_enhanced_as_highdicom(name, convert, sample):
    volume = hd.imread(sample(name)).get_volume(
        apply_palette_color_lut=False, apply_icc_profile=False, apply_real_world_transform=False
    )
    assert_same(convert(sample(name)), nib.Nifti1Image(volume.array, FLIP @ volume.affine))


@pytest.mark.parametrize("name", ["emri_small_big_endian", "emri_small_jpeg_2k_lossless"])
def test_without_geometry(name, convert, sample, cli):
    path = sample(f"pydicom-data/{name}.dcm")
    np.testing.assert_array_equal(convert(path).get_fdata().T, pydicom.dcmread(path).pixel_array)
    assert "left and right are unknown" in cli("info", path, "--json").stdout


def test_unknown_value_representations(convert, sample):
    path = sample("pydicom-data/explicit_VR-UN.dcm")
    assert_holds(convert(path), [pydicom.dcmread(path)])


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("compressed_jpeg", "compressed_jpeg/001"),
        ("compressed_j2k", "compressed_jpeg/001"),
        ("compressed_rle", "compressed_jpeg/001"),
        ("anatomical", "anatomical/002_non_isotropic"),
    ],
)
def test_series_as_its_reference(name, reference, convert, sample):
    truth = nib.load(sample(f"dicom2nifti/generic/{reference}_ground_truth.nii.gz"))
    assert_same(convert(sample(f"dicom2nifti/generic/{name}")), truth, 1e-4)


def test_tilted_and_uneven(convert, sample):
    folder = sample("dcm_qa_ct/GE")
    image = convert(folder)
    slices = [pydicom.dcmread(path) for path in sorted(folder.iterdir())]
    heights = [dataset.ImagePositionPatient[2] for dataset in slices]
    values = np.array([rescaled(dataset)[::4, ::4].T for dataset in slices])
    plane = plane_affine(
        slices[0].ImagePositionPatient, slices[0].ImageOrientationPatient, slices[0].PixelSpacing
    )
    plane[:3, 2] = [0, 0, (heights[-1] - heights[0]) / (image.shape[2] - 1)]
    np.testing.assert_allclose(image.affine, plane, atol=1e-3)
    wanted = np.linspace(heights[0], heights[-1], image.shape[2])
    weights = np.array([np.interp(wanted, heights, row) for row in np.eye(len(heights))])
    expected = np.einsum("sxy,sk->xyk", values, weights)
    np.testing.assert_allclose(image.get_fdata()[::4, ::4], expected, atol=0.51)


def make_tilted(folder, heights):
    pixels = np.random.default_rng(3).integers(0, 99, (len(heights), 21, 18), dtype=np.int16)
    datasets = make_series(folder, (1, 0, 0, 0, 0.96, -0.28), heights, pixels)
    for index, dataset in enumerate(datasets):
        dataset.ImagePositionPatient = [-10, 20, 30 + heights[index]]
        dataset.save_as(folder / f"I{index}")
    return datasets


def test_tilted_nifti_goes_through_itk(tmp_path, cli, convert):
    scan, ours, theirs = (tmp_path / name for name in ("scan.nii", "ours.nii", "theirs.nii"))
    make_tilted(tmp_path / "scan", (0, 4, 8, 12, 16))
    cli("convert", tmp_path / "scan", scan)
    assert cli.json("info", scan)["warnings"] == []
    image = sitk.ReadImage(scan)
    assert image.GetSpacing() == pytest.approx((0.5, 0.8, 4 * 0.96))
    sitk.WriteImage(image > 50, theirs)
    assert "slice for slice" in cli("convert", theirs, ours, "--image", scan).stderr
    expected = nib.Nifti1Image(1.0 * (nib.load(scan).get_fdata() > 50), nib.load(scan).affine)
    assert_same(nib.load(ours), expected)
    assert_same(from_itk(sitk.ReadImage(ours)), from_itk(image > 50))
    assert_same(convert(theirs, "--image", tmp_path / "scan"), expected)
    for pair in ((ours, theirs), (theirs, ours)):
        assert cli.json("compare", *pair)["mean_dice"] == 1


@pytest.mark.parametrize(
    ("make", "depths"),
    [
        (make_tilted, (0, 4, 8, 12, 16)),
        (make_tilted, (0, 2, 4, 10, 16)),
        (lambda folder, depths: make_series(folder, OBLIQUE, depths), (0, 2, 4, 6, 12)),
    ],
)
@pytest.mark.parametrize("order", ["LPS", "SRA"])
def test_mask_drawn_on_the_series_in_itk(make, depths, order, tmp_path, convert):
    datasets = make(tmp_path / "scan", depths)
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(tmp_path / "scan")))
    sitk.WriteImage(sitk.DICOMOrient(image > 50, order), tmp_path / "mask.nii")
    mask = convert(tmp_path / "mask.nii", "--image", tmp_path / "scan")
    for dataset in datasets:
        np.testing.assert_array_equal(values_on(mask, dataset), dataset.pixel_array > 50)


@pytest.mark.parametrize(
    ("option", "dtype"),
    [(option, np.int16) for option in ("--implicit", "--deflated", "--jpeg", "--jpegls", "--j2k")]
    + [("--rle", np.uint8), ("--jpeg", np.uint8)],
)
def test_compressions(option, dtype, tmp_path, convert):
    pixels = np.random.default_rng(2).integers(-200, 400, (3, 65, 70)).astype(dtype)
    datasets = make_series(tmp_path / "scan", depths=(0, 2, 4), pixels=pixels)
    for path in (tmp_path / "scan").iterdir():
        subprocess.run(["gdcmconv", option, path, path], check=True)
    assert_holds(convert(tmp_path / "scan"), datasets)


def test_one_file_says_when_it_opens_a_part(tmp_path, cli):
    datasets = make_series(tmp_path)
    assert cli.json("info", tmp_path / "I0")["warnings"] == []
    for index in (3, 4):
        datasets[index].PixelSpacing = [0.9, 0.9]
        datasets[index].save_as(tmp_path / f"I{index}")
    assert "2 more images" in cli("info", tmp_path / "I0").stderr
    for index, dataset in enumerate(datasets):
        dataset.SeriesInstanceUID = dataset.FrameOfReferenceUID = f"2.25.{index}"
        dataset.save_as(tmp_path / f"I{index}")
    assert "4 more images" in cli("info", tmp_path / "I0").stderr


def test_studies_that_share_a_series_uid(tmp_path, cli):
    for study in ("2.25.7", "2.25.8"):
        make_series(tmp_path / study, SeriesInstanceUID="2.25.9", StudyInstanceUID=study)
    assert "[study 2]" in cli("info", tmp_path, status=1).stderr


def test_stored_bits_and_no_preamble(tmp_path, convert):
    datasets = make_series(tmp_path / "scan")
    for dataset in datasets:
        bare = copy.deepcopy(dataset)
        bare.BitsStored, bare.HighBit = 12, 11
        bare.PixelData = (dataset.pixel_array & 0xFFF | 0x4000).tobytes()
        bare.preamble, bare.file_meta = None, FileMetaDataset()
        pydicom.dcmwrite(dataset.filename, bare, implicit_vr=True, little_endian=True)
    assert_holds(convert(tmp_path / "scan"), datasets)


def test_monochrome1_as_simpleitk(tmp_path, convert):
    pixels = np.random.default_rng(3).integers(0, 4096, SHAPE, dtype=np.uint16)
    attributes = {"PhotometricInterpretation": "MONOCHROME1", "BitsStored": 12, "HighBit": 11}
    make_series(tmp_path / "scan", pixels=pixels, Modality="MR", **attributes)
    np.testing.assert_array_equal(convert(tmp_path / "scan").get_fdata().T, 4095 - pixels)


def test_shifted_slice(tmp_path, convert):
    datasets = make_series(tmp_path / "scan")
    datasets[2].ImagePositionPatient[0] += 1.5
    datasets[2].save_as(datasets[2].filename)
    image = convert(tmp_path / "scan")
    for dataset in datasets:
        np.testing.assert_array_equal(values_on(image, dataset)[:, :-3], rescaled(dataset)[:, :-3])


def test_enhanced_cine(tmp_path, convert):
    pixels = np.random.default_rng(4).integers(0, 4096, (3, *SHAPE), dtype=np.uint16)
    dataset = make_series(tmp_path / "classic", OBLIQUE)[0]
    order = np.random.default_rng(5).permutation(15)
    dataset.PerFrameFunctionalGroupsSequence = []
    for frame, place in zip(order // 5, order % 5, strict=True):
        source = pydicom.dcmread(tmp_path / "classic" / f"I{place}")
        groups = Dataset()
        for sequence, keyword, value in [
            ("PlanePositionSequence", "ImagePositionPatient", source.ImagePositionPatient),
            ("CardiacSynchronizationSequence", "NominalCardiacTriggerDelayTime", 35.0 * frame),
            ("PixelValueTransformationSequence", "RescaleSlope", int(place) + 1),
        ]:
            item = Dataset()
            setattr(item, keyword, value)
            setattr(groups, sequence, [item])
        dataset.PerFrameFunctionalGroupsSequence.append(groups)
    dataset.set_pixel_data(pixels.reshape(15, *SHAPE[1:])[order], "MONOCHROME2", 12)
    dataset.compress(uid.JPEGLSLossless)
    frames = list(pydicom.encaps.generate_frames(dataset.PixelData))
    dataset.PixelData = pydicom.encaps.encapsulate(frames, fragments_per_frame=3, has_bot=False)
    dataset.save_as(tmp_path / "cine")
    image = convert(tmp_path / "cine")
    np.testing.assert_allclose(image.affine, convert(tmp_path / "classic").affine, atol=1e-4)
    np.testing.assert_array_equal(image.get_fdata().T, pixels * np.arange(1, 6)[:, None, None])


def test_dicomdir_and_identity(tmp_path, convert, cli):
    first = make_series(tmp_path / "a")
    second = make_series(tmp_path / "b", SAGITTAL, SeriesNumber=7, SeriesDescription="T2 sag")
    disc = FileSet()
    for dataset in first + second:
        disc.add(dataset)
    disc.write(tmp_path / "disc")
    listing = cli("info", tmp_path / "disc" / "DICOMDIR", status=1).stderr
    assert "T2 sag" in listing
    assert "--series" in listing
    assert_holds(convert(tmp_path / "disc", "--series", 7), second)
    cli("convert", tmp_path / "a", tmp_path / "a.nrrd")
    shown = [
        listing,
        cli("info", tmp_path / "a").stdout,
        cli("info", tmp_path / "a", "--json").stdout,
    ]
    shown += [(tmp_path / name).read_text("latin-1") for name in ("a.nrrd", "out.nii")]
    assert not any(secret in text for text in shown for secret in ("Doe", "P-123", "2024"))


@pytest.mark.parametrize(
    "syntax", [uid.ExplicitVRLittleEndian, uid.JPEGLSLossless, uid.RLELossless]
)
@pytest.mark.parametrize(
    "claim",
    [
        {"Rows": 65535, "Columns": 65535},
        {"Rows": 9000},
        {"Rows": 20},
        {"NumberOfFrames": 2**31 - 1},
        {"NumberOfFrames": 90000},
    ],
)
def test_false_sizes_are_refused(syntax, claim, tmp_path, cli):
    dataset = make_series(
        tmp_path, depths=[0], pixels=np.arange(40000, dtype=np.uint16).reshape(1, 200, 200)
    )[0]
    if syntax.is_compressed:
        dataset.compress(syntax)
    dataset.update(claim)
    dataset.save_as(dataset.filename)
    assert "I0" in cli("info", dataset.filename, status=1).stderr


# Reading SEG and RTSTRUCT


@pytest.mark.parametrize(
    ("seg", "series", "reference"),
    [
        ("liver.dcm", "ct-3slice", "liver_seg.nrrd"),
        ("23x38x3/seg/label.seg", "23x38x3/image", "23x38x3/nrrd/label.nrrd"),
        ("sparse-labelmap-noppv.dcm", "24x38x3/image", "sparse_labelmap_noppv_seg.nrrd"),
    ],
)
def test_seg_as_its_reference(seg, series, reference, convert, sample):
    truth = from_itk(sitk.ReadImage(sample(f"dcmqi/{reference}")))
    assert_same(convert(sample(f"dcmqi/{seg}")), truth)
    assert_same(convert(sample(f"dcmqi/{seg}"), "--image", sample(f"dcmqi/{series}")), truth)


def test_overlapping_seg_as_highdicom(tmp_path, convert, sample, cli):
    path, series = sample("dcmqi/partial_overlaps.dcm"), sample("dcmqi/ct-3slice")
    slices = [pydicom.dcmread(name) for name in series.iterdir()]
    expected = read_segments(path, slices)
    convert(path, "--image", series)
    layers = [nib.load(name) for name in tmp_path.glob("out*.nii")]
    ours = np.array([[values_on(layer, dataset) for dataset in slices] for layer in layers])
    for index in range(expected.shape[-1]):
        np.testing.assert_array_equal((ours == index + 1).any(axis=0), expected[..., index])
    cli("convert", path, tmp_path / "again.dcm", "--image", series)
    np.testing.assert_array_equal(read_segments(tmp_path / "again.dcm", slices), expected)


def read_segments(path, slices):
    return hd.seg.segread(path).get_pixels_by_source_instance(
        [dataset.SOPInstanceUID for dataset in slices],
        ignore_spatial_locations=True,
        assert_missing_frames_are_empty=True,
    )


def random_labels():
    labels = np.random.default_rng(6).integers(0, 3, SHAPE, dtype=np.uint8)
    labels[[0, 2]] = 0
    return labels


@pytest.mark.parametrize(
    ("kind", "syntax", "orientation", "depths"),
    [
        ("BINARY", uid.ExplicitVRLittleEndian, OBLIQUE, (0, 2, 4, 6, 8)),
        ("BINARY", uid.ImplicitVRLittleEndian, MIRRORED, (8, 6, 4, 2, 0)),
        ("BINARY", uid.ExplicitVRLittleEndian, AXIAL, (0, 2, 2.7, 6, 9)),
        ("LABELMAP", uid.RLELossless, SAGITTAL, (0, 2, 4, 6, 8)),
        ("FRACTIONAL", uid.JPEGLSLossless, AXIAL, (0, 2, 4, 6, 8)),
    ],
)
def test_seg_from_highdicom(kind, syntax, orientation, depths, tmp_path, convert):
    datasets, labels = make_series(tmp_path / "scan", orientation, depths), random_labels()
    make_seg(tmp_path / "seg", datasets, labels, kind, transfer_syntax_uid=syntax)
    mask = convert(tmp_path / "seg", "--image", tmp_path / "scan")
    np.testing.assert_array_equal([values_on(mask, dataset) for dataset in datasets], labels)
    table = json.loads(mask.header.extensions[0].content.rstrip(b"\0"))
    liver = table["structures"][0]
    assert (liver["key"], liver["name"], liver["color"]) == ("liver", "Leber", "#c82801")


def test_sparse_seg_that_states_no_spacing(tmp_path, cli):
    datasets = make_series(tmp_path / "scan", AXIAL, range(0, 16, 2), np.ones((8, 21, 18), "i2"))

    def info(slices):
        labels = np.zeros((8, 21, 18), np.uint8)
        labels[slices, 3:6] = 1
        make_seg(tmp_path / "seg", datasets, labels, "BINARY")
        seg = pydicom.dcmread(tmp_path / "seg")
        del seg.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].SpacingBetweenSlices
        seg.save_as(tmp_path / "seg")
        return cli.json("info", tmp_path / "seg")

    uneven = info([0, 2, 7])
    assert (uneven["size"][2], uneven["spacing"][2], uneven["warnings"]) == (8, 2, [])
    assert "no slice spacing" in info([0, 3, 6])["warnings"][0]


def test_seg_with_frames_on_bytes(tmp_path, convert):
    make_seg(tmp_path / "seg", make_series(tmp_path / "scan"), random_labels(), "BINARY")
    clean, dataset = convert(tmp_path / "seg"), pydicom.dcmread(tmp_path / "seg")
    frames = dataset.pixel_array.reshape(dataset.NumberOfFrames, -1)
    dataset.PixelData = np.packbits(frames, axis=1, bitorder="little").tobytes()
    dataset.save_as(tmp_path / "seg")
    assert_same(convert(tmp_path / "seg"), clean)


def test_seg_with_a_frame_far_away(tmp_path, cli):
    make_seg(tmp_path / "seg", make_series(tmp_path / "scan"), random_labels(), "BINARY")
    dataset = pydicom.dcmread(tmp_path / "seg")
    dataset.PerFrameFunctionalGroupsSequence[2].PlanePositionSequence[0].ImagePositionPatient[0] = (
        3000
    )
    dataset.save_as(tmp_path / "seg")
    assert "far outside" in cli("info", tmp_path / "seg", status=1).stderr


def test_probabilities_ask(tmp_path, convert, cli):
    datasets = make_series(tmp_path / "scan")
    odds = np.stack([(random_labels() == 1) * 0.8 + 0.1, np.zeros(SHAPE)], axis=-1)
    make_seg(tmp_path / "seg", datasets, odds, "FRACTIONAL")
    assert "--threshold" in cli("convert", tmp_path / "seg", tmp_path / "x.nii", status=1).stderr
    mask = convert(tmp_path / "seg", "--threshold", 0.5)
    np.testing.assert_array_equal(mask.get_fdata().T, random_labels() == 1)


@pytest.mark.parametrize("given", [None, "dicom/image", "nifti/mask/mask.nii.gz"])
def test_rtstruct_as_its_reference(given, convert, sample):
    folder = sample("mirp-sts/STS_001/MR_T1")
    options = ["--image", folder / given] if given else []
    truth = nib.load(folder / "nifti/mask/mask.nii.gz")
    assert_same(convert(folder / "dicom/mask/RS.dcm", *options), truth)


@pytest.mark.parametrize("orientation", [MIRRORED, OBLIQUE])
def test_rtstruct_with_holes_and_overlaps(orientation, tmp_path, convert):
    make_series(tmp_path / "scan", orientation)
    image = convert(tmp_path / "scan")
    ring = [circle(image.affine, radius, k) for k in (1, 3) for radius in (7.5, 2.5)]
    rois = {"BODY": ring, "Isocentre": [ring[0][:1]], "GTV": [circle(image.affine, 4.4, 1)]}
    make_rtstruct(tmp_path / "rs", rois)
    x, y, k = np.indices(image.shape)
    radius = np.hypot(x - 9, y - 10)
    nib.save(image.as_reoriented([[2, -1], [0, 1], [1, -1]]), tmp_path / "turned.nii")
    for scan in ("scan", "turned.nii"):
        first = convert(tmp_path / "rs", "--image", tmp_path / scan)
        expected = (radius < 7.5) & (radius > 2.5) & (k % 2 == 1)
        assert_same(
            nib.load(tmp_path / "out_layer2.nii"), nib.Nifti1Image(expected * 1.0, image.affine)
        )
        expected = (radius < 4.4) & (k == 1)
        assert_same(first, nib.Nifti1Image(expected * 3.0, image.affine))


def test_rtstruct_oblique_to_its_image(tmp_path, convert):
    affine = nib.affines.from_matvec(np.eye(3), [-20, -20, -20])
    nib.save(nib.Nifti1Image(np.zeros((41, 41, 41), np.int16), affine), tmp_path / "scan.nii")
    frame = plane_affine([0, 0, 0], OBLIQUE, [1, 1]) @ nib.affines.from_matvec(
        np.eye(3), [-9, -10, 0]
    )
    make_rtstruct(
        tmp_path / "rs",
        {"Ball": [circle(frame, np.sqrt(225 - d * d), d) for d in range(-14, 15, 2)]},
    )
    ours = convert(
        tmp_path / "rs", "--image", tmp_path / "scan.nii", "--trust-position"
    ).get_fdata()
    radius = np.linalg.norm(np.indices(ours.shape) - 20, axis=0)
    assert ours[radius < 13.5].all()
    assert not ours[radius > 16.5].any()
    assert ours.sum() == pytest.approx(4 / 3 * np.pi * 15**3, rel=0.02)


# Writing SEG


def validate(path):
    if shutil.which("dciodvfy") is None:
        pytest.skip("dciodvfy is not installed")
    report = subprocess.run(["dciodvfy", path], capture_output=True, text=True, check=False).stderr
    assert "Segmentation" in report.splitlines()
    assert [line for line in report.splitlines() if line.startswith("Error")] == []


@pytest.mark.parametrize(
    ("orientation", "depths"),
    [
        (AXIAL, (0, 2, 4, 6, 8)),
        (MIRRORED, (8, 6, 4, 2, 0)),
        (SAGITTAL, (0, 2, 4, 8, 10)),
        (OBLIQUE, (0, 2, 4, 6, 8)),
        (OBLIQUE, (0, 2, 2.7, 6, 9)),
    ],
)
def test_written_seg(orientation, depths, tmp_path, convert, cli):
    name = {"SpecificCharacterSet": "ISO_IR 100", "PatientName": "Müller^Jörg"}
    datasets = make_series(tmp_path / "scan", orientation, depths, **name)
    image = convert(tmp_path / "scan")
    labels = np.random.default_rng(7).choice(np.uint8([0, 3, 6]), image.shape)
    mask = nib.Nifti1Image(labels, image.affine).as_reoriented([[1, -1], [2, 1], [0, -1]])
    nib.save(mask, tmp_path / "mask.nii")
    (tmp_path / "labels.txt").write_text("3 left_kidney 10 200 30 255\n6 Liver 1 2 3 255\n")
    options = ["--image", tmp_path / "scan", "--labels", tmp_path / "labels.txt"]
    cli("convert", tmp_path / "mask.nii", tmp_path / "seg.dcm", *options)

    expected = np.array([values_on(mask, dataset) for dataset in datasets])
    segments = read_segments(tmp_path / "seg.dcm", datasets)
    np.testing.assert_array_equal(segments @ [3, 6], expected)
    seg = hd.seg.segread(tmp_path / "seg.dcm")
    assert seg.PatientName == "Müller^Jörg"
    assert seg.ReferencedSeriesSequence[0].SeriesInstanceUID == datasets[0].SeriesInstanceUID
    kidney = seg.get_segment_description(1)
    assert kidney.segmented_property_type == codes.SCT.Kidney
    modifier = kidney.segmented_property_type.SegmentedPropertyTypeModifierCodeSequence[0]
    assert modifier.CodeValue == codes.SCT.Left.value
    color = hd.color.CIELabColor.from_dicom_value(kidney.RecommendedDisplayCIELabValue)
    assert color.to_rgb() == pytest.approx((10, 200, 30), abs=1)
    if len(set(np.diff(depths))) == 1:
        volume = seg.get_volume(combine_segments=True)
        assert_same(mask, nib.Nifti1Image(volume.array * 3, FLIP @ volume.affine))
    validate(tmp_path / "seg.dcm")


@pytest.mark.parametrize(
    "name", ["dcm_qa_ct/GE", "niivue/demos/images/enh.dcm", "totalsegmentator/example_ct_dicom"]
)
def test_seg_of_real_series(name, tmp_path, convert, sample, cli):
    image = convert(sample(name))
    labels = np.zeros(image.shape, np.uint8)
    labels[20:40, 10:25] = 1
    nib.save(nib.Nifti1Image(labels, image.affine), tmp_path / "mask.nii")
    cli("convert", tmp_path / "mask.nii", tmp_path / "seg.dcm", "--image", sample(name))
    for options in ([], ["--image", sample(name)]):
        assert_same(convert(tmp_path / "seg.dcm", *options), nib.load(tmp_path / "mask.nii"))
    assert hd.seg.segread(tmp_path / "seg.dcm").pixel_array[:, 10:25, 20:40].all()
    validate(tmp_path / "seg.dcm")
