"""`segment -o` replaces only what a model made."""

import nibabel
import numpy as np
import pytest


@pytest.fixture
def segment(cli, shared, tmp_path):
    scan = nibabel.load(shared("data/abdomen/imagesVal/btcv_0022.nii.gz"))
    nibabel.save(scan.slicer[:, :, 60:63], tmp_path / "scan.nii")
    return lambda output, *options, status=0: cli(
        "segment", tmp_path / "scan.nii", "-m", "abdomen-ct", "-o", output, *options, status=status
    )


@pytest.mark.parametrize("name", ["mask.nii.gz", "mask.seg.nrrd"])
def test_an_empty_file_and_untouched_output_are_replaced(segment, tmp_path, name):
    mask = tmp_path / name
    mask.touch()
    segment(mask, "--box", ":,:,0:0")
    boxed = mask.read_bytes()
    segment(mask)
    assert mask.read_bytes() != boxed


def test_an_untouched_seg_is_replaced(cli, shared, tmp_path):
    series, seg = shared("formats/totalsegmentator/example_ct_dicom"), tmp_path / "seg.dcm"
    cli("segment", series, "-m", "liver-tumor-ct", "-o", seg)
    first = seg.read_bytes()
    cli("segment", series, "-m", "liver-tumor-ct", "-o", seg)
    assert seg.read_bytes() != first


@pytest.mark.parametrize(("keeps_header", "words"), [(True, "corrected"), (False, "untouched")])
def test_a_changed_mask_stays(segment, tmp_path, keeps_header, words):
    mask = tmp_path / "mask.nii.gz"
    segment(mask)
    untouched, image = mask.read_bytes(), nibabel.load(mask)
    labels = np.asarray(image.dataobj).copy()
    labels[0, 0, 0] = 6
    header = image.header if keeps_header else None
    nibabel.save(nibabel.Nifti1Image(labels, image.affine, header), mask)
    corrected = mask.read_bytes()
    refusal = segment(mask, status=1).stderr
    assert words in refusal and "--overwrite" in refusal and mask.read_bytes() == corrected
    segment(mask, "--overwrite")
    assert mask.read_bytes() == untouched
