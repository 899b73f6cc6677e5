"""Plans and briefly trains real nnU-Net models, imports them, and compares the two predictors.

pip install -r tests/engine/segment/patches/requirements.txt
PYTHONPATH=. python tests/engine/segment/patches/check_trained.py FOLDER

The plans are nnU-Net's own but for smaller networks and patches, and the trainer is its Adam, so
that each learns something in a minute. Only training cases are used. Exits 1 when a
structure's Dice is under 0.995.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np

from tests.support.paths import ROOT, SAMPLES
from tests.support.references import dice

DATA = SAMPLES / "data"
LEAST_DICE = 0.995
# Data, channel, cases to train on and to compare on, planner, configuration, patch and iterations.
MODELS = {
    901: ("heart", "cine MRI", 10, 2, "nnUNetPlannerResEncM", "3d_fullres", [8, 80, 80], 200),
    902: ("abdomen", "CT", 3, 1, "ExperimentPlanner", "2d", [128, 128], 300),
}


def write_dataset(raw, data, channel, cases):
    for case in cases:
        for kind, ending in [("imagesTr", "_0000.nii.gz"), ("labelsTr", ".nii.gz")]:
            (raw / kind).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(
                DATA / data / kind / case.name, raw / kind / case.name.replace(".nii.gz", ending)
            )
    labels = json.loads((DATA / data / "dataset.json").read_text())["labels"]
    fields = {"channel_names": {"0": channel}, "labels": labels, "numTraining": len(cases)}
    (raw / "dataset.json").write_text(json.dumps(fields | {"file_ending": ".nii.gz"}))


def shrink(settings, patch):
    options = settings["architecture"]["arch_kwargs"]
    for key in ("kernel_sizes", "strides", "n_conv_per_stage", "n_blocks_per_stage"):
        if key in options:
            options[key] = options[key][:4]
    if "n_blocks_per_stage" in options:
        options["n_blocks_per_stage"] = [1, 1, 2, 2]
    options["n_conv_per_stage_decoder"] = options["n_conv_per_stage_decoder"][:3]
    options |= {"n_stages": 4, "features_per_stage": [8, 16, 32, 32]}
    settings |= {"patch_size": patch, "batch_size": 2 if len(patch) == 3 else 4}


def train(number, name, planner, configuration, patch, iterations):
    import torch
    from nnunetv2.experiment_planning import plan_and_preprocess_api as api
    from nnunetv2.training.nnUNetTrainer.variants.optimizer.nnUNetTrainerAdam import (
        nnUNetTrainerAdam,
    )

    os.environ.update(nnUNet_n_proc_DA="1")
    api.extract_fingerprints([number], num_processes=1, verbose=False)
    identifier = api.plan_experiments([number], planner)
    api.preprocess([number], identifier, [configuration], [1])
    prepared = Path(os.environ["nnUNet_preprocessed"]) / name  # noqa: SIM112
    plans = json.loads((prepared / f"{identifier}.json").read_text())
    shrink(plans["configurations"][configuration], patch)
    dataset = json.loads((prepared / "dataset.json").read_text())
    plans["continue_training"] = False
    os.environ.update(nnUNet_n_proc_DA="0", nnUNet_compile="false")
    trainer = nnUNetTrainerAdam(plans, configuration, "all", dataset, torch.device("cpu"))
    trainer.num_epochs, trainer.num_val_iterations_per_epoch = 2, 1
    trainer.num_iterations_per_epoch = iterations // 2
    trainer.initial_lr = 0.01
    trainer.run_training()


def compare(folder, results, images, cases):
    from make_fixtures import predict
    from results import import_model

    model = folder / f"{results.parent.name}.safetensors"
    import_model(results, model, "--training-images", images)
    scores = []
    for case in cases:
        theirs, ours = folder / f"nnunet-{case.name}", folder / f"organza-{case.name}"
        predict(results, case, theirs, ["all"])
        command = [ROOT / "build/organza-cli", "segment", case, "-m", model, "-o", ours]
        subprocess.run([*command, "--device", "cpu"], check=True, stdout=subprocess.DEVNULL)
        a, b = (np.asarray(nibabel.load(path).dataobj) for path in (theirs, ours))
        for label in np.union1d(a[a > 0], b[b > 0]):
            scores.append(dice(a == label, b == label))
            size = np.sum(a == label)
            print(f"Dice {scores[-1]:.5f} for label {label} of {case.name}, {size} voxels")
    return bool(scores) and min(scores) >= LEAST_DICE


def main():
    folder = Path(sys.argv[1]).resolve()
    os.environ.update(
        {f"nnUNet_{kind}": str(folder / kind) for kind in ("raw", "preprocessed", "results")}
    )
    agreed = True
    for number, (data, channel, n_trained, n_compared, *training) in MODELS.items():
        name, cases = f"Dataset{number}_{data}", sorted((DATA / data / "imagesTr").iterdir())
        results = folder / "results" / name
        if not any(results.glob("*/fold_all/checkpoint_final.pth")):
            write_dataset(folder / "raw" / name, data, channel, cases[:n_trained])
            train(number, name, *training)
        images = folder / "raw" / name / "imagesTr"
        agreed &= compare(folder, next(results.iterdir()), images, cases[-n_compared:])
    sys.exit(0 if agreed else 1)


if __name__ == "__main__":
    main()
