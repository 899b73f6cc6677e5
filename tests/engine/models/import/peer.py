"""TotalSegmentator's home folder with random weights, and its own program run on that.

As a script, it is that program with downloads off. command() runs it without a network.
"""

import json
import sys
from pathlib import Path

import nibabel
import numpy as np

# The options of its program for each of our models.
TASKS = {
    "total": [],
    "total_fast": ["--fast"],
    "total_mr": ["--task", "total_mr"],
    "total_mr_fast": ["--task", "total_mr", "--fast"],
}


def list_datasets():
    """The folder, trainer, modality, spacing and names of each network, by its number."""
    from totalsegmentator import map_tasks_config as tables
    from totalsegmentator import map_to_binary as maps

    folders = next(t for t in vars(tables).values() if isinstance(t, dict) and 291 in t)
    parts = {n: maps.class_map_5_parts.get(p) for n, p in maps.map_taskid_to_partname_ct.items()}
    parts |= {n: maps.class_map_parts_mr[p] for n, p in maps.map_taskid_to_partname_mr.items()}
    found = {}
    for task, modality in [("total", "CT"), ("total_mr", "MR")]:
        for mode in tables.TASK_CONFIGS[task]["sub_modes"].values():
            for number in np.atleast_1d(mode["task_id"]).tolist():
                names = list(parts.get(number, maps.class_map[task]).values())
                folder = folders[number]["foldername"]
                found[number] = folder, mode["trainer"], modality, mode["resample"], names
    return found


def write_home(home, patch, widths, blocks, numbers):
    import torch

    from tests.engine.segment.patches.results import configuration, write_folder

    stages = [(n, [3] * 3, [2 if i else 1] * 3, blocks) for i, n in enumerate(widths)]
    for number in numbers:
        folder, trainer, modality, spacing, names = list_datasets()[number]
        place = home / "nnunet/results" / folder / f"{trainer}__nnUNetPlans__3d_fullres"
        settings = configuration([patch] * 3, [spacing] * 3, stages, older=modality == "CT")
        if modality == "MR":
            settings["normalization_schemes"] = ["ZScoreNormalization"]
        # Its data sets' own names are out of date, so nothing may follow these.
        labels = {"background": 0} | {name: n for n, name in enumerate(names[::-1], 1)}
        dataset = {"labels": labels, "channel_names": {"0": modality}}
        write_folder(place, settings, dataset, "SimpleITKIO", (2, 0, 1), seed=number)
        # Background must win in most places, or the last part would hide the others.
        path = place / "fold_0/checkpoint_final.pth"
        checkpoint = torch.load(path, weights_only=False)
        checkpoint["network_weights"][f"decoder.seg_layers.{len(widths) - 2}.bias"][0] += 7
        torch.save(checkpoint, path)
    settings = {"totalseg_id": "test", "send_usage_stats": False, "prediction_counter": 0}
    (home / "config.json").write_text(json.dumps(settings))


def command(home, scan, mask, *options):
    isolated = ["unshare", "--map-root-user", "--net", "env", f"TOTALSEG_HOME_DIR={home}"]
    program = [sys.executable, Path(__file__), "-i", scan, "-o", mask, "--ml", "-d", "cpu", "-q"]
    # Each further worker would only cost it the time to import PyTorch.
    return [*isolated, *program, "-nr", "1", "-ns", "1", *options]


def labels_of(path):
    return np.asarray(nibabel.load(path).dataobj)


def compare(ours, theirs):
    """The Dice and the larger count of voxels, for each label of either mask."""
    a, b = labels_of(ours).ravel(), labels_of(theirs).ravel()
    size = int(max(a.max(), b.max())) + 1
    in_a, in_b, in_both = (np.bincount(v, minlength=size) for v in (a, b, a[a == b]))
    return {
        label: (2 * in_both[label] / (in_a[label] + in_b[label]), max(in_a[label], in_b[label]))
        for label in range(1, size)
        if in_a[label] + in_b[label]
    }


if __name__ == "__main__":
    from totalsegmentator import python_api
    from totalsegmentator.bin import TotalSegmentator

    python_api.download_pretrained_weights = lambda task: None
    TotalSegmentator.main()
