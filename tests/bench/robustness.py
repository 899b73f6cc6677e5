"""A bundled model on its validation scans, changed as other scanners and patients would differ.

python tests/bench/robustness.py ID [MODEL_FILE]. Prints a Markdown table of mean Dice. The changes
are imitations: they find weak spots, and are no measure of another hospital's scans.
"""

import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import nibabel
import numpy as np
import torch
from accuracy import DATA, ROOT, SETS, TUMOR, cli
from scipy import ndimage

from training import contrasts
from training.atria import extend_past_base
from training.dataset import Case
from training.painter import Painter
from training.recipe import Recipe

SYNAPSE = SETS["abdomen-ct"][1]["The 8 Synapse organs"]
# A column is a mean over structures, each of which is a set of labels.
COLUMNS = {
    "abdomen-ct": {"8 organs": [[label] for label in SYNAPSE]},
    "abdomen-mr": {"Liver, kidneys and spleen": [[1], [2], [3], [6]]},
    "heart-mr": {"Heart": [[1], [2], [3]]},
    "liver-tumor-ct": {"Liver": [[1, 2]], "Tumor": [[2]]},
}


@dataclass(frozen=True)
class Scan:
    voxels: np.ndarray
    truth: np.ndarray
    affine: np.ndarray

    @property
    def spacing(self):
        return nibabel.affines.voxel_sizes(self.affine)

    @property
    def bright(self):
        return np.percentile(self.voxels, 99.5)

    def noise(self, deviation, seed=0):
        return np.random.default_rng(seed).normal(0, deviation, self.voxels.shape)

    def ramp(self, axis):
        """From -1 to 1 across the view."""
        return np.meshgrid(*(np.linspace(-1, 1, n) for n in self.voxels.shape), indexing="ij")[axis]


def scaled(factor):
    return lambda scan: replace(scan, affine=scan.affine * [factor, factor, factor, 1])


def blurred(scan):
    sigma = [*(1.2 / scan.spacing[:2]), 0]
    return replace(scan, voxels=ndimage.gaussian_filter(scan.voxels, sigma))


def sharpened(scan):
    voxels = 2.5 * scan.voxels - 1.5 * blurred(scan).voxels
    return replace(scan, voxels=voxels.clip(min=scan.voxels.min()))


def thickened(scan):
    """Slices of about 9 mm."""
    count = max(round(9 / scan.spacing[2]), 1)
    voxels = ndimage.uniform_filter1d(scan.voxels, count, axis=2)
    return Scan(voxels[..., ::count], scan.truth[..., ::count], scan.affine * [1, 1, count, 1])


def ct_noise(scan):
    return replace(scan, voxels=scan.voxels + scan.noise(25) * (scan.voxels > scan.voxels.min()))


def contrast_agent(factor):
    def change(scan):
        return replace(scan, voxels=scan.voxels + (factor - 1) * (scan.voxels - 45).clip(min=0))

    return change


def rimmed(scan):
    """The outer 4 mm of each tumor become 15 HU brighter than the liver."""
    depth = ndimage.distance_transform_edt(scan.truth == TUMOR, scan.spacing)
    rim = (depth > 0) & (depth <= 4)
    rise = scan.voxels[scan.truth == 1].mean() + 15 - scan.voxels[rim].mean()
    return replace(scan, voxels=scan.voxels + rise * ndimage.gaussian_filter(1.0 * rim, 0.5))


def mr_noise(scan):
    real, imaginary = (scan.noise(0.08 * scan.bright, seed) for seed in (0, 1))
    return replace(scan, voxels=np.hypot(scan.voxels + real, imaginary))


def surface_coil(scan):
    return replace(scan, voxels=scan.voxels * np.exp(1.5 * np.hypot(scan.ramp(0), scan.ramp(1))))


def gamma(power):
    return lambda scan: replace(scan, voxels=1000 * (scan.voxels / scan.bright) ** power)


def ghosts(scan):
    ghost = np.roll(scan.voxels, scan.voxels.shape[1] // 4, 1)
    return replace(scan, voxels=scan.voxels + 0.25 * ghost)


def dark_bands(scan):
    phase = 7 * scan.ramp(0) + 4 * scan.ramp(1) ** 2 + 2 * scan.ramp(2)
    return replace(scan, voxels=scan.voxels * (1 - 0.6 * np.cos(phase) ** 40))


def uneven_breath_holds(scan):
    shifts = np.random.default_rng(0).normal(0, 5 / scan.spacing[0], (scan.voxels.shape[2], 2))

    def shift(volume):
        planes = zip(np.moveaxis(volume, 2, 0), shifts.round().astype(int), strict=True)
        return np.dstack([np.roll(plane, by, (0, 1)) for plane, by in planes])

    return replace(scan, voxels=shift(scan.voxels), truth=shift(scan.truth))


def past_the_base(scan):
    """The result can have its slices in reverse, which only mirrors the heart."""
    grey = (255 * scan.voxels / scan.bright).clip(0, 255)
    image, classes = (torch.from_numpy(v.T.astype(np.uint8)) for v in (grey, scan.truth))
    case = extend_past_base(Case(image, classes, tuple(scan.spacing[::-1]), (0, 0)), seed=0)
    return replace(scan, voxels=case.image.numpy().T, truth=case.classes.numpy().T)


def as_t2(scan, seed):
    """An abdominal CT in the contrast that the training of abdomen-mr imitates."""
    recipe = Recipe.load(ROOT / "training/recipes/abdomen-mr.json")
    painter = Painter(recipe, torch.zeros(1))
    chance = painter.chance(np.random.default_rng(seed), 1)
    grey = painter.settings.grey(scan.voxels).clip(0, 1)
    indices = sum(index * (scan.truth == number) for index, number in enumerate(painter.numbers))
    image, classes = (torch.from_numpy(v.T.copy())[None] for v in (grey, indices))
    t2 = contrasts.t2_contrast(image, classes, painter.like, painter.t2_ranges, chance)
    return replace(scan, voxels=1000 * contrasts.imitate_mr(image, t2, chance)[0].numpy().T)


ANY = {
    "None": lambda scan: scan,
    "Three quarters the size": scaled(0.75),
    "A quarter larger": scaled(1.25),
    "Blurred by 1.2 mm": blurred,
    "Sharpened": sharpened,
}
CT = {
    "Noise of 25 HU": ct_noise,
    "A tenth of the enhancement": contrast_agent(0.1),
    "Half the enhancement": contrast_agent(0.5),
    "1.6 times the enhancement": contrast_agent(1.6),
}
MR = {
    "Noise of 8%": mr_noise,
    "Uncorrected surface coils": surface_coil,
    "Gamma 0.5": gamma(0.5),
    "Gamma 2": gamma(2),
    "Ghosts of 25%": ghosts,
}
HEART = {
    "Dark bands": dark_bands,
    "Slices shifted by 5 mm": uneven_breath_holds,
    "Synthetic atria for 25 mm past the base": past_the_base,
    "85% the size, coils and noise": lambda scan: mr_noise(surface_coil(scaled(0.85)(scan))),
}
CHANGES = {
    "abdomen-ct": ANY | CT,
    "abdomen-mr": ANY | MR | {"Slices of 9 mm": thickened},
    "heart-mr": ANY | MR | HEART,
    "liver-tumor-ct": ANY | CT | {"Tumors with a bright rim": rimmed},
}


def dice(mask, truth, labels):
    found, wanted = np.isin(mask, labels), np.isin(truth, labels)
    return 200 * np.count_nonzero(found & wanted) / (found.sum() + wanted.sum())


def load(path):
    image, truth = nibabel.load(path), nibabel.load(path.parents[1] / "labelsVal" / path.name)
    return Scan(image.get_fdata(dtype=np.float32), np.asarray(truth.dataobj), image.affine)


def load_scans(model):
    folder = DATA / (SETS[model][0] or "abdomen") / "imagesVal"
    scans = [load(path) for path in sorted(folder.iterdir())]
    return [as_t2(scan, i) for i, scan in enumerate(scans)] if model == "abdomen-mr" else scans


def segment(scan, model):
    with tempfile.TemporaryDirectory() as scratch:
        image, mask = Path(scratch) / "image.nii", Path(scratch) / "mask.nii"
        nibabel.save(nibabel.Nifti1Image(scan.voxels.astype(np.float32), scan.affine), image)
        # Without their enhancement, the liver's clipped scans no longer pass for CT.
        cli("segment", image, "-m", model, "-o", mask, "--force")
        return np.asarray(nibabel.load(mask, mmap=False).dataobj)


def main():
    name, model = sys.argv[1], sys.argv[-1]
    scans, columns = load_scans(name), COLUMNS[name]
    print(f"| Change | {' | '.join(columns)} |\n" + "| --- " * (len(columns) + 1) + "|")
    for title, change in CHANGES[name].items():
        pairs = [(segment(scan, model), scan.truth) for scan in map(change, scans)]
        means = [
            np.mean([dice(*pair, labels) for pair in pairs for labels in structures])
            for structures in columns.values()
        ]
        print(f"| {title} |", *(f"{mean:.1f} |" for mean in means), flush=True)


if __name__ == "__main__":
    main()
