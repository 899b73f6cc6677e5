"""Writes DICOM series, SEG and RTSTRUCT files, and compares what Organza makes of them."""

import highdicom as hd
import nibabel as nib
import numpy as np
import pydicom
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.sr.codedict import codes
from scipy import ndimage

FLIP = np.diag([-1.0, -1, 1, 1])
AXIAL, MIRRORED = (1, 0, 0, 0, 1, 0), (-1, 0, 0, 0, 1, 0)
SAGITTAL, OBLIQUE = (0, 1, 0, 0, 0, -1), (0.6, 0.8, 0, -0.48, 0.36, -0.8)
SHAPE = (5, 21, 18)


def to_nifti(cli, folder, source, *options):
    for old in folder.glob("out*.nii"):
        old.unlink()
    cli("convert", source, folder / "out.nii", *options)
    return nib.Nifti1Image.from_bytes((folder / "out.nii").read_bytes())


def assert_same(ours, theirs, tolerance=0):
    ours, theirs = nib.as_closest_canonical(ours), nib.as_closest_canonical(theirs)
    np.testing.assert_allclose(ours.affine, theirs.affine, atol=2e-3)
    np.testing.assert_allclose(ours.get_fdata(), theirs.get_fdata(), atol=tolerance, rtol=0)


def plane_affine(position, orientation, spacing):
    across, down = np.array(orientation[:3], float), np.array(orientation[3:], float)
    axes = np.array([across * spacing[1], down * spacing[0], np.cross(across, down)]).T
    return FLIP @ nib.affines.from_matvec(axes, np.array(position, float))


def values_on(image, dataset, order=0):
    """The image at the pixels of a classic slice."""
    plane = plane_affine(
        dataset.ImagePositionPatient, dataset.ImageOrientationPatient, dataset.PixelSpacing
    )
    return ndimage.affine_transform(
        image.get_fdata(),
        np.linalg.inv(image.affine) @ plane,
        output_shape=(dataset.Columns, dataset.Rows, 1),
        order=order,
        mode="nearest",
    )[..., 0].T


def make_series(folder, orientation=AXIAL, depths=(0, 2, 4, 6, 8), pixels=None, **attributes):
    """Writes a CT series, and returns its data sets."""
    if pixels is None:
        pixels = np.random.default_rng(1).integers(-1000, 2000, SHAPE, dtype=np.int16)
    folder.mkdir(parents=True, exist_ok=True)
    shared = {
        "SOPClassUID": uid.CTImageStorage,
        "Modality": "CT",
        "PatientName": "Doe^Jane",
        "PatientID": "P-123",
        "PatientBirthDate": "19700101",
        "PatientSex": "F",
        "StudyDate": "20240331",
        "StudyTime": "101500",
        "StudyID": "1",
        "AccessionNumber": "",
        "ReferringPhysicianName": "",
        "StudyInstanceUID": "2.25.1",
        "SeriesInstanceUID": uid.generate_uid(),
        "SeriesNumber": 3,
        "FrameOfReferenceUID": "2.25.2",
        "ImageOrientationPatient": list(orientation),
        "PixelSpacing": [0.8, 0.5],
        "SliceThickness": 2,
    }
    datasets = []
    for index, depth in enumerate(depths):
        dataset = Dataset()
        dataset.file_meta = FileMetaDataset()
        dataset.set_pixel_data(pixels[index], "MONOCHROME2", pixels.itemsize * 8)
        dataset.update(shared | attributes)
        dataset.InstanceNumber = index + 1
        position = [-10, 20, 30] + depth * np.cross(orientation[:3], orientation[3:])
        dataset.ImagePositionPatient = [round(float(x), 5) for x in position]
        dataset.save_as(folder / f"I{index}", enforce_file_format=True)
        datasets.append(pydicom.dcmread(folder / f"I{index}"))
    return datasets


def make_seg(path, datasets, labels, kind, **options):
    descriptions = [
        hd.seg.SegmentDescription(
            number,
            name,
            codes.SCT.Organ,
            code,
            "MANUAL",
            display_color=hd.color.CIELabColor.from_rgb(200, 40, number),
        )
        for number, name, code in [(1, "Leber", codes.SCT.Liver), (2, "Milz", codes.SCT.Spleen)]
    ]
    hd.seg.Segmentation(
        datasets,
        labels,
        kind,
        descriptions,
        uid.generate_uid(),
        9,
        uid.generate_uid(),
        1,
        "maker",
        "model",
        "1",
        "1",
        **options,
    ).save_as(path)


def make_rtstruct(path, rois):
    """`rois` maps names to lists of contours in RAS."""
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.SOPClassUID, dataset.SOPInstanceUID = uid.RTStructureSetStorage, uid.generate_uid()
    dataset.StructureSetROISequence, dataset.ROIContourSequence = [], []
    for number, (name, contours) in enumerate(rois.items(), 1):
        roi, outline = Dataset(), Dataset()
        roi.ROINumber, roi.ROIName, roi.ReferencedFrameOfReferenceUID = number, name, "2.25.2"
        outline.ReferencedROINumber, outline.ROIDisplayColor = number, [255, 128, 0]
        outline.ContourSequence = [Dataset() for _ in contours]
        for item, points in zip(outline.ContourSequence, contours, strict=True):
            item.ContourGeometricType = "CLOSED_PLANAR" if len(points) > 1 else "POINT"
            item.ContourData = [round(x, 4) for x in (points * [-1, -1, 1]).ravel().tolist()]
        dataset.StructureSetROISequence.append(roi)
        dataset.ROIContourSequence.insert(0, outline)
    dataset.save_as(path, enforce_file_format=True)


def circle(affine, radius, depth):
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    points = [9 + radius * np.cos(angles), 10 + radius * np.sin(angles), 0 * angles + depth]
    return nib.affines.apply_affine(affine, np.transpose(points))
