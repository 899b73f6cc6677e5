"""Writes tiny random networks, and their scores in PyTorch, for test-model.c.

Run from the top of the checkout: python -m tests.models.make_fixtures
"""

from pathlib import Path

import torch
from safetensors.torch import save_file

from training.model_file import load_model, save_model
from training.prepare import Preprocessing
from training.recipe import Recipe
from training.rexswinunet import Config, RexSwinUnet

TEXTS = ["title", "summary", "data", "terms", "training", "differences", "accuracy", "limits"]
TINY = dict(classes=3, size=48, width=8, stages=3, head_width=8, window=3, mlp_ratio=1)
VARIANTS = {
    "compact": Config(**TINY, conv_stem=True, local_conv=True),
    "paper": Config(**{**TINY, "stages": 4, "size": 64, "window": 4, "head_width": 4}),
    "swin-unet": Config(**TINY, rope=False, scar=False, xskip=False),
}


def randomise(network):
    for name, tensor in network.state_dict().items():
        if name.endswith("running_var") or ("norm" in name and name.endswith("weight")):
            tensor.uniform_(0.5, 1.5)
        elif tensor.ndim in (2, 4):
            tensor.normal_(0, tensor[0].numel() ** -0.5)
        elif tensor.is_floating_point():
            tensor.normal_(0, 0.3)


def main():
    torch.manual_seed(0)
    folder = Path(__file__).parent / "fixtures"
    structures = [{"number": 4, "one_piece": False}, {"number": 300, "one_piece": False}]
    for name, config in VARIANTS.items():
        settings = Preprocessing(1.5, 2.0, [-3, 0, 4], [-100, 200])
        network = RexSwinUnet(config)
        randomise(network)
        image = torch.rand(1, config.size, config.size, config.in_channels).half()
        with torch.no_grad():
            # So that every class wins somewhere.
            network.classify.bias -= network.eval()(image.float()).mean((0, 1, 2))
        path = folder / f"{name}.safetensors"
        save_model(path, Recipe(config, settings, structures, dict.fromkeys(TEXTS, name)), network)
        with torch.no_grad():
            scores = load_model(path)[1](image.float()).contiguous()
        save_file(
            {"input": image, "scores": scores}, folder / f"{name}.expected", {"by": "PyTorch"}
        )


if __name__ == "__main__":
    main()
