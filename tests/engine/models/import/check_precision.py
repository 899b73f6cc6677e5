"""Says how far TotalSegmentator's masks would move if its convolutions rounded their operands.

pip install -r tests/engine/models/import/requirements.txt
PYTHONPATH=. python tests/engine/models/import/check_precision.py FOLDER

FOLDER is one that bench_total.py has filled. The middle of its scan goes through the first network
of `total`, in PyTorch. Sums stay in single precision, and integers get a unit for each channel. It
prints the Dice, against single precision, of the structures that have at least 100 voxels.
"""

import sys
from pathlib import Path

import nibabel
import numpy as np
import torch
from nnunetv2.inference.predict_from_raw_data import nnUNetPredictor
from scipy import ndimage

from tests.support.references import dice

SIDE, SPACING, LEAST_VOXELS = 64, 1.5, 100


def to_bfloat16(values, axis):
    return values.bfloat16().float()


def to_8_bits(values, axis):
    others = [other for other in range(values.ndim) if other != axis]
    unit = values.abs().amax(others, keepdim=True).clamp(min=1e-12) / 127
    return (values / unit).round() * unit


@torch.no_grad()
def label(place, values, rounding=None):
    predictor = nnUNetPredictor(device=torch.device("cpu"), perform_everything_on_device=False)
    predictor.initialize_from_trained_model_folder(str(place), [0])
    for layer in predictor.network.modules() if rounding else []:
        # The scan itself and the classifier stay as they are.
        if isinstance(layer, torch.nn.Conv3d) and layer.weight[0].numel() > max(
            layer.in_channels, 27
        ):
            layer.weight.copy_(rounding(layer.weight, 0))
            layer.register_forward_pre_hook(lambda _, inputs: rounding(inputs[0], 1))
    return predictor.network.eval()(values[None, None])[0].argmax(0).numpy()


def main():
    folder = Path(sys.argv[1])
    place = next(folder.glob("home/nnunet/results/Dataset291*/*"))
    image = nibabel.load(folder / "scan.nii.gz")
    zoom = np.array(image.header.get_zooms()) / SPACING
    values = ndimage.zoom(image.get_fdata(dtype="f4"), zoom, order=1)
    part = tuple(slice((n - SIDE) // 2, (n + SIDE) // 2) for n in values.shape)
    values = torch.tensor((values[part].clip(-500, 420) - 40) / 210)
    exact = label(place, values)
    labels = [n for n in np.unique(exact)[1:] if np.sum(exact == n) >= LEAST_VOXELS]
    for name, rounding in [("bfloat16", to_bfloat16), ("8-bit integers", to_8_bits)]:
        rounded = label(place, values, rounding)
        scores = np.array([dice(exact == n, rounded == n) for n in labels])
        print(
            f"{name}: Dice {scores.min():.4f} to {scores.max():.4f};",
            f"{np.sum(scores < 0.995)} of {len(scores)} structures are under 0.995",
        )


if __name__ == "__main__":
    main()
