"""Compares Organza's masks with nnInteractive's own, from one folder and the same prompts.

pip install -r tests/engine/models/import/requirements.txt
PYTHONPATH=. unshare --map-root-user --net \\
    python tests/engine/models/import/check_interactive.py FOLDER [CHECK...]

By default it runs all of CHECKS. A narrow network briefly learns to find the bright shapes that are
prompted in a synthetic scan. If FOLDER/model exists, its weights are used as they are, so it can be
a link to the published ones. Exits 1 when Dice is under 0.995. make_fixtures.py keeps its results.
"""

import contextlib
import io
import itertools
import json
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import torch
from nnInteractive.inference.inference_session import nnInteractiveInferenceSession
from scipy import ndimage
from skimage.draw import polygon2mask

from tests.engine.segment.patches.results import configuration, import_model, write_folder
from tests.support.paths import CLI

LEAST_DICE = 0.995
# nnInteractive refines with margins of 24 voxels, so it needs a patch of well over 48.
PATCH = [72, 80, 88]
ITERATIONS = 500

# The scan is stored as PIL, with sides that differ, so that a wrong turn of any axis shows.
SHAPE = (98, 60, 150)
AFFINE = np.array([[0, 0, -0.8, 60], [-0.8, 0, 0, 30], [0, -2.5, 0, 70], [0, 0, 0, 1]])
# The centre and the radii of each bright shape. The last is longer than the patch.
SHAPES = [((16, 14, 20), (9, 7, 11)), ((14, 44, 128), (8, 9, 12)), ((80, 32, 76), (13, 11, 66))]

# Options of `organza-cli prompt`. A scribble runs along the axes or diagonals of one slice.
CHECKS = {
    "clicks": "--inside 16,14,20 --outside 21,15,26 --inside 3,2,8",
    "scribbles": "--inside 12,14,15/18,14,21/18,14,25 --outside 10,12,24/10,17,24/10,17,27",
    "box": "--box 6:25,14:14,9:30",
    "lasso": "--lasso 5,35,128/22,35,128/23,36,128/23,53,128/5,53,128",
    "start": "--start mask.nii.gz --outside 20,14,24",
    "zoom": "--inside 80,32,40 --outside 80,38,120",
    "long-box": "--box 66:94,32:32,9:143",
}


def measure_shapes():
    """For each shape, a distance that is 1 on its surface."""
    places = np.indices(SHAPE).T
    return [np.linalg.norm((places - centre) / radii, axis=-1).T for centre, radii in SHAPES]


def write_scans(folder):
    """Few values and a border of zeros, which the normalisation must leave out."""
    texture = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=SHAPE), 5)
    distances = measure_shapes()
    values = np.clip((1 - np.min(distances, 0)) * 3, -1, 1) + texture / texture.std() / 14
    values = np.round(values * 2) * 45 + 130
    values[:2] = values[:, :, -6:] = 0
    nibabel.save(nibabel.Nifti1Image(values.astype("i2"), AFFINE), folder / "shapes.nii.gz")
    start = np.roll(distances[0] < 1.1, 3, 0).astype("u1")
    nibabel.save(nibabel.Nifti1Image(start, AFFINE), folder / "mask.nii.gz")


def to_network(array):
    """As nnInteractive's training scans were read: RAS, with the axes in reverse."""
    turned = nibabel.as_closest_canonical(nibabel.Nifti1Image(array, AFFINE))
    return np.ascontiguousarray(np.asarray(turned.dataobj).T)


def from_network(array):
    return nibabel.apply_orientation(
        array.T,
        nibabel.orientations.ornt_transform(
            nibabel.orientations.axcodes2ornt("RAS"), nibabel.io_orientation(AFFINE)
        ),
    )


def read(path):
    return np.asarray(nibabel.load(path).dataobj)


def open_session(model):
    with contextlib.redirect_stdout(io.StringIO()):
        session = nnInteractiveInferenceSession(
            torch.device("cpu"), torch_n_threads=torch.get_num_threads(), enable_undo=False
        )
        session.initialize_from_trained_model_folder(str(model))
    return session


def change_checkpoint(model, **changes):
    path = model / "fold_0/checkpoint_final.pth"
    torch.save(torch.load(path, weights_only=False) | changes, path)


def train(model, scan):
    """Bright voxels are the structure. Each other channel adds or removes some, by its own weight,
    so that a prompt in the wrong place, channel or strength changes the mask."""
    network = open_session(model).network.train()
    random = np.random.default_rng(0)
    values = to_network(scan).astype("f4")
    values = np.pad((values - values.mean()) / values.std(), 100)
    shapes = [np.argwhere(to_network(distance) < 1) + 100 for distance in measure_shapes()]
    weights = torch.tensor([1, 0.5, 2, -2, 4, -6, 3, -5])
    optimiser = torch.optim.Adam(network.parameters(), 0.03)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, ITERATIONS)
    for _ in range(ITERATIONS):
        # A thinned view has the same mean and variance as a patch, which the norms depend on.
        step = random.choice([4, 4, 4, 6, 8])
        centre = random.choice(shapes[random.integers(3)]) + random.integers(-12, 13, 3)
        view = tuple(slice(i - 10 * step, i + 10 * step, step) for i in centre)
        inputs = torch.zeros(8, 20, 20, 20)
        inputs[0] = torch.tensor(values[view])
        for channel in range(1, 8):
            part = [slice(first, first + 2) for first in random.integers(8, 11, size=3)]
            inputs[(channel, *part)] = random.random() * random.integers(2)
        inputs[1] = inputs[1].maximum((inputs[0] > 2) * random.integers(2))
        labels = torch.einsum("c,czyx->zyx", weights, inputs) > 2.5
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(inputs[None]), labels[None].long()).backward()
        optimiser.step()
        schedule.step()
    change_checkpoint(model, network_weights=network.state_dict())


def write_model(model, scan):
    stages = [(4, [3] * 3, [1] * 3, 1), (6, [3] * 3, [2] * 3, 1)]
    settings = configuration(PATCH, [1] * 3, stages, True, resampling_fn_data="no_resampling")
    dataset = {"labels": {"background": 0, "it": 1}, "channel_names": {"0": "nonorm"}}
    write_folder(model, settings, dataset, prompt_channels=7)
    (model / "inference_session_class.json").write_text(json.dumps({"interaction_decay": 0.8}))
    change_checkpoint(model, trainer_name="nnInteractiveTrainer_stub")
    train(model, scan)


def draw_scribble(points):
    """Two voxels thick within its slice, as nnInteractive prefers."""
    line = np.zeros(SHAPE, "u1")
    for first, last in itertools.pairwise(points):
        line[tuple(np.linspace(first, last, np.abs(last - first).max() + 1).astype(int).T)] = 1
    line = to_network(line)
    for axis in np.flatnonzero(np.ptp(np.argwhere(line), axis=0)):
        line |= np.roll(line, 1, axis)
    return line


def draw_lasso(points):
    """Organza fills the voxels whose centres are inside, or on the edges that come first."""
    lasso = np.zeros(SHAPE, "u1")
    lasso[:, :, points[0, 2]] = polygon2mask(SHAPE[:2], points[:, :2] - [0.02, 0.001])
    return to_network(lasso)


def add_prompt(session, folder, option, text):
    if option == "--start":
        return session.add_initial_seg_interaction(to_network(read(folder / text)))
    marked = np.zeros(SHAPE, "u1")
    if option == "--box":
        ranges = [[int(end) for end in part.split(":")] for part in text.split(",")]
        marked[tuple(slice(first, last + 1) for first, last in ranges)] = 1
        (box,) = ndimage.find_objects(to_network(marked))
        return session.add_bbox_interaction([[part.start, part.stop] for part in box], True)
    points = np.array([point.split(",") for point in text.split("/")], int)
    if option == "--lasso":
        return session.add_lasso_interaction(draw_lasso(points), True)
    if len(points) > 1:
        return session.add_scribble_interaction(draw_scribble(points), option == "--inside")
    marked[tuple(points[0])] = 1
    place = np.argwhere(to_network(marked))[0].tolist()
    return session.add_point_interaction(place, option == "--inside")


def predict(session, folder, name):
    """Saves nnInteractive's mask, and prints how it zoomed."""
    scan, words = to_network(read(folder / "shapes.nii.gz")), CHECKS[name].split()
    mask = np.zeros(scan.shape, "u1")
    with contextlib.redirect_stdout(io.StringIO()) as log:
        session.set_image(scan[None])
        session.set_target_buffer(mask)
        for option, text in zip(words[::2], words[1::2], strict=True):
            # It draws the places of some patches at random.
            np.random.seed(0)
            add_prompt(session, folder, option, text)
    for line in log.getvalue().splitlines():
        if "max zoom" in line or "for refining" in line:
            print(f"{name}: nnInteractive says: {line}")
    nibabel.save(nibabel.Nifti1Image(from_network(mask), AFFINE), folder / f"{name}.nii.gz")


def check(folder, name):
    command = [CLI, "prompt", "shapes.nii.gz", "-m", "model.safetensors", *CHECKS[name].split()]
    command += ["-o", f"{name}-organza.nii.gz", "--overwrite"]
    subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)
    ours, theirs = (read(folder / f"{name}{ending}.nii.gz") > 0 for ending in ("-organza", ""))
    dice = 2 * np.sum(ours & theirs) / max(ours.sum() + theirs.sum(), 1)
    print(f"{name}: Dice {dice:.5f}, {np.sum(ours != theirs)} of {theirs.sum()} voxels differ")
    return dice >= LEAST_DICE


def prepare(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    write_scans(folder)
    if not (folder / "model").exists():
        write_model(folder / "model", read(folder / "shapes.nii.gz"))
    session = open_session(folder / "model")
    for name in names:
        if not (folder / f"{name}.nii.gz").exists():
            predict(session, folder, name)


def main():
    folder, names = Path(sys.argv[1]).resolve(), sys.argv[2:] or list(CHECKS)
    prepare(folder, names)
    import_model(folder / "model", folder / "model.safetensors")
    results = [check(folder, name) for name in names]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
