"""Writes fixtures/: tiny models in their makers' layouts, and the masks that those programs give.

pip install -r tests/engine/models/import/requirements.txt
PYTHONPATH=. python tests/engine/models/import/make_fixtures.py
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import nibabel
import numpy as np
import peer

from tests.support.paths import NNUNET_MODELS

FIXTURES = Path(__file__).parent / "fixtures"


def save_plainly(source, name):
    """Without the label table that TotalSegmentator adds."""
    image = nibabel.load(source)
    nibabel.save(nibabel.Nifti1Image(np.asarray(image.dataobj), image.affine), FIXTURES / name)


def choose_rare(coarse, fine):
    """The label that the locator finds in the smallest box, among those that `fine` has too."""
    common = [n for n in np.unique(coarse)[1:] if np.sum(fine == n) > 100]
    return min(common, key=lambda n: np.prod(np.ptp(np.argwhere(coarse == n), axis=0) + 1))


def make_tasks(scratch):
    from totalsegmentator.map_to_binary import class_map

    from tests.engine.segment.patches.make_fixtures import write_scan

    home, ct, mr = scratch / "home", FIXTURES / "ct.nii.gz", FIXTURES / "mr.nii.gz"
    peer.write_home(home, 16, [4, 4], 1, [291, 292, 293, 294, 295, 297, 298, 850, 851])
    shutil.make_archive(FIXTURES / "totalsegmentator", "zip", home)
    write_scan(ct, (27, 22, 19), (1.3, 1.7, 5), "LPS", True, 0)
    write_scan(mr, (12, 22, 20), (3, 1.2, 1.4), "SLA", False, [(0, 0), (2, 1), (0, 3)])
    for name, scan, options in [
        ("total", ct, []),
        ("total_fast", ct, peer.TASKS["total_fast"]),
        ("total_mr", mr, peer.TASKS["total_mr"]),
        ("coarse", ct, ["--fastest"]),
    ]:
        subprocess.run(peer.command(home, scan, scratch / f"{name}.nii.gz", *options), check=True)
    rare = choose_rare(*(peer.labels_of(scratch / f"{n}.nii.gz") for n in ("coarse", "total")))
    options = ["--roi_subset", class_map["total"][rare]]
    subprocess.run(peer.command(home, ct, scratch / "chosen.nii.gz", *options), check=True)
    for name in ("total", "total_fast", "total_mr", "chosen"):
        save_plainly(scratch / f"{name}.nii.gz", f"{name}.nii.gz")
    names = {task: list(class_map[task].values()) for task in ("total", "total_mr")}
    (FIXTURES / "names.json").write_text(json.dumps(names) + "\n")


def make_exported(scratch):
    """Two channels and two folds, from a reader that does not reorient."""
    from nnunetv2.model_sharing.model_export import export_pretrained_model

    from tests.engine.segment.patches.make_fixtures import CUBE, ONE, ORGANS, TWO, predict
    from tests.engine.segment.patches.results import configuration, write_folder

    settings = configuration(
        [8, 12, 12],
        [2.4, 2.2, 1.8],
        [(4, CUBE, ONE, 1), (6, CUBE, TWO, 1)],
        normalization_schemes=["ZScoreNormalization", "CTNormalization"],
        use_mask_for_norm=[True, False],
    )
    dataset = {"labels": ORGANS, "channel_names": {"0": "T2", "1": "CT"}}
    folder = scratch / "Dataset900_Synthetic/nnUNetTrainer__nnUNetPlans__3d_fullres"
    write_folder(folder, settings, dataset, "SimpleITKIO", folds=2, mirror_axes=(1,))
    (folder / "dataset_fingerprint.json").touch()
    for fold in folder.glob("fold_*"):
        (fold / "validation").mkdir()
        for name in ("progress.png", "validation/summary.json"):
            (fold / name).touch()
    export_pretrained_model(
        900, str(FIXTURES / "exported.zip"), ("3d_fullres",), folds=(0, 1), strict=False
    )
    scans = [NNUNET_MODELS / f"two-channels{ending}.nii.gz" for ending in ("", "-second")]
    predict(folder, scans, scratch / "exported.nii.gz")
    save_plainly(scratch / "exported.nii.gz", "exported.nii.gz")


def make_interactive(scratch):
    import check_interactive

    checks, kept = check_interactive.CHECKS, FIXTURES / "interactive"
    check_interactive.prepare(scratch / "interactive", checks)
    shutil.copytree(scratch / "interactive/model", scratch / "downloads/nnInteractive_v1.0")
    shutil.make_archive(kept, "zip", scratch / "downloads")
    kept.mkdir(exist_ok=True)
    for name in ("shapes", "mask", *checks):
        shutil.copy(scratch / f"interactive/{name}.nii.gz", kept)
    (kept / "prompts.json").write_text(json.dumps(checks, indent=2) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["nnUNet_results"] = name  # noqa: SIM112
        make_exported(Path(name))
        make_interactive(Path(name))
        make_tasks(Path(name))
