"""Writes fixtures/: tiny models, synthetic scans, and the masks that nnunetv2 predicts for them.

pip install -r tests/engine/segment/patches/requirements.txt
PYTHONPATH=. python tests/engine/segment/patches/make_fixtures.py
"""

import shutil
import tempfile
from pathlib import Path

import nibabel
import numpy as np
import torch
from nnunetv2.inference.predict_from_raw_data import nnUNetPredictor
from scipy import ndimage

from tests.engine.segment.patches.results import configuration, import_model, write_folder

FIXTURES = Path(__file__).parent / "fixtures"
CUBE, FLAT, ONE, TWO, WIDE = [3, 3, 3], [1, 3, 3], [1, 1, 1], [2, 2, 2], [1, 2, 2]
ORGANS = {"background": 0, "spleen": 1, "kidney_right": 2, "kidney_left": 3}
MANY = ORGANS | {"portal_vein_and_splenic_vein": 4} | {f"bone_{n}": n for n in range(5, 118)}
REGIONS = {"background": 0, "kidney": [1, 2, 3], "masses": [2, 3], "tumor": 2, "ignore": 4}
Z_SCORE = {"normalization_schemes": ["ZScoreNormalization"]}


def write_scan(path, size, spacing, letters, is_ct, margins):
    """Smooth blobs with sharp edges. Zeros surround an MR, fill a hole in it, and cut a bay."""
    random = np.random.default_rng(sum(size))
    smooth = ndimage.gaussian_filter(random.normal(size=size), 5 / np.array(spacing), mode="wrap")
    smooth /= smooth.std()
    values = 10 * np.round(22 * smooth + 15 * (smooth > 0.3)) + 5
    if not is_ct:
        values = np.abs(values + 600)
        values[6:11, 7:12, 2:4] = values[:9, 16:20] = 0
    values = np.pad(values, margins)
    affine = np.eye(4)
    affine[:3, :3] = 0
    for axis, (row, sign) in enumerate(nibabel.orientations.axcodes2ornt(letters)):
        affine[int(row), axis] = sign * spacing[axis]
    image = nibabel.Nifti1Image(values.astype(np.int16), affine)
    image.set_qform(affine, 1)
    image.header.set_xyzt_units("mm")
    nibabel.save(image, path)


def predict(folder, scans, mask, folds=None, mirrors=True, step=0.5):
    predictor = nnUNetPredictor(step, True, mirrors, False, torch.device("cpu"), allow_tqdm=False)
    predictor.initialize_from_trained_model_folder(str(folder), folds)
    predictor.predict_from_files_sequential(
        [list(map(str, scans))], [str(mask).removesuffix(".nii.gz")]
    )
    return predictor


def write_source(predictor, scans, path):
    """The scan as the network takes it: bare floats, in the network's order."""
    settings = predictor.configuration_manager
    values = settings.preprocessor_class(verbose=False).run_case(
        list(map(str, scans)), None, predictor.plans_manager, settings, predictor.dataset_json
    )[0]
    path.write_bytes(values.astype("<f4").tobytes())


def make(name, scan, settings, dataset, options=(), step=0.5, **results):
    with tempfile.TemporaryDirectory() as scratch:
        folder, image = Path(scratch), FIXTURES / f"{name}.nii.gz"
        write_folder(folder, settings, dataset, **results)
        write_scan(image, *scan)
        predictor = predict(folder, [image], folder / f"{name}-mask.nii.gz", step=step)
        write_source(predictor, [image], FIXTURES / f"{name}.source")
        if results.get("folds", 1) > 1:
            predict(folder, [image], folder / f"{name}-quick.nii.gz", [0], mirrors=False, step=step)
        for mask in folder.glob("*.nii.gz"):
            shutil.copy(mask, FIXTURES)
        model = FIXTURES / f"{name}.safetensors"
        options = ["--step", str(step), "--training-images", str(image), *options]
        import_model(folder, model, *options)


def make_two_channels():
    """Each channel has its own normalisation and type, and zeros where the other has none."""
    settings = configuration(
        [8, 12, 12],
        [2.4, 2.2, 1.8],
        [(6, CUBE, ONE, 1), (8, CUBE, TWO, 1)],
        normalization_schemes=["ZScoreNormalization", "CTNormalization"],
        use_mask_for_norm=[True, False],
    )
    scans = [FIXTURES / "two-channels.nii.gz", FIXTURES / "two-channels-second.nii.gz"]
    write_scan(scans[0], (18, 22, 9), (2, 1.5, 2.5), "RAS", False, [(2, 3), (0, 4), (1, 0)])
    write_scan(scans[1], (20, 19, 7), (2, 1.5, 2.5), "RAS", True, [(1, 2), (5, 2), (1, 2)])
    second = nibabel.load(scans[1])
    nibabel.save(nibabel.Nifti1Image(second.get_fdata(dtype="f4"), second.affine), scans[1])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_folder(folder, settings, {"labels": ORGANS, "channel_names": {"0": "T2", "1": "CT"}})
        predictor = predict(folder, scans, folder / "mask.nii.gz")
        shutil.copy(folder / "mask.nii.gz", FIXTURES / "two-channels-mask.nii.gz")
        write_source(predictor, scans, FIXTURES / "two-channels.source")
        import_model(folder, FIXTURES / "two-channels.safetensors", "--half")


def with_orders(settings, what, **changes):
    settings[f"resampling_fn_{what}_kwargs"] |= changes
    return settings


def main():
    FIXTURES.mkdir(exist_ok=True)
    # Thick slices, anisotropic kernels, a reader that does not reorient, two folds, and mirrors.
    make(
        "plain-3d",
        ((30, 25, 7), (1.3, 1.3, 6), "LAS", True, 0),
        configuration(
            [4, 16, 16], [7, 1.9, 1.7], [(6, FLAT, ONE, 2), (8, CUBE, WIDE, 1), (8, CUBE, TWO, 2)]
        ),
        {"labels": ORGANS},
        ["--half"],
        reader="SimpleITKIO",
        folds=2,
        mirror_axes=(0, 2),
    )
    # Regions, a mask for the z-score, cropping, and a scan smaller than the patch one way.
    make(
        "residual-3d",
        ((20, 24, 9), (2, 1.5, 2.5), "PIR", False, [(2, 3), (0, 4), (1, 0)]),
        configuration(
            [8, 12, 16],
            [2.4, 2.2, 1.2],
            [(6, CUBE, ONE, 1), (8, CUBE, TWO, 2), (8, CUBE, [2, 1, 2], 1)],
            residual=True,
            use_mask_for_norm=[True],
            **Z_SCORE,
        ),
        {"labels": REGIONS, "regions_class_order": [1, 3, 2], "channel_names": {"0": "T2"}},
        ["--half"],
        step=0.8,
        reader="SimpleITKIOWithReorient",
    )
    # Planes across the file's first axis, and weights in single precision.
    make(
        "plain-2d",
        ((4, 28, 37), (5, 1.1, 1.1), "RPI", False, [(0, 1), (2, 2), (1, 0)]),
        configuration(
            [24, 16], [1.5, 1.5], [(8, [3, 3], [1, 1], 2), (12, [3, 3], [2, 2], 2)], **Z_SCORE
        ),
        {"labels": {"background": 0, "liver": 1, "liver_tumor": 2}, "channel_names": {"0": "MRI"}},
        reader="NibabelIO",
        transpose=(2, 0, 1),
        mirror_axes=(0, 1),
    )
    # Scaling to 0..1, other orders of interpolation, and features in two folds rather than scores.
    settings = configuration(
        [16, 16],
        [1.0, 1.4],
        [(8, [3, 3], [1, 1], 1), (20, [3, 3], [2, 2], 1), (8, [1, 1], [2, 2], 1)],
        residual=True,
        normalization_schemes=["RescaleTo01Normalization"],
    )
    make(
        "residual-2d",
        ((22, 21, 3), (1.2, 1.2, 3), "LPS", False, 0),
        with_orders(with_orders(settings, "data", order=1), "probabilities", order=0),
        {"labels": dict(list(MANY.items())[:40]), "channel_names": {"0": "other"}},
        ["--half"],
        folds=2,
    )
    # As TotalSegmentator's: older plans, permuted axes, 117 classes and no mirroring.
    make(
        "old-plans",
        ((24, 21, 40), (2, 2, 2.5), "LPS", True, 0),
        configuration(
            [12, 16, 16], [3.0, 3.0, 3.0], [(8, CUBE, ONE, 2), (12, CUBE, TWO, 2)], older=True
        ),
        {"labels": MANY},
        ["--half"],
        transpose=(2, 0, 1),
    )
    make_two_channels()


if __name__ == "__main__":
    main()
