"""Writes tiny random networks, and their scores in PyTorch, for test-model.c.

Run from the top of the checkout: python -m tests.models.make_fixtures
The fixture "compact" is never rewritten: it stands for the files of format version 1.
"""

from pathlib import Path

import torch
from safetensors.torch import save_file

from training.model_file import load_model, save_model
from training.recipe import Recipe

TEXTS = ["title", "summary", "data", "terms", "training", "differences", "accuracy", "limits"]
CT = dict(
    modality="CT", spacing_mm=1.5, min_step_mm=2, neighbours_mm=[-3, 0, 4], window=[-100, 200]
)
CINE = CT | dict(modality="MR", window=[1, 99.5], percentiles=True)
CINE |= dict(acquired_planes=True, search=True, mirrors=True)
SWIN = dict(size=32, width=8, stages=3, head_width=8, window=2, mlp_ratio=1)
RDC = dict(size=48, stem_kernel=5, stem_width=6, blocks=[1, 1, 1, 2], width=6, inner_width=4)
RDC |= dict(group_widths=[2, 4, 4, 8], layers=2, token_width=16, heads=2, mlp_ratio=2)
RDC |= dict(decoder_widths=[8, 8, 6, 4])
OURS = dict(conv_stem=True, local_conv=True, conv_stages=1, sharp_head=True)
VARIANTS = {
    "re-xswinunet": ("RE-XSwinUNet", SWIN | dict(stages=4, size=64, window=4, head_width=4), CT),
    "no-rope": ("RE-XSwinUNet", SWIN | dict(rope=False), CT),
    "no-scar": ("RE-XSwinUNet", SWIN | dict(scar=False), CT),
    "no-xskip": ("RE-XSwinUNet", SWIN | dict(xskip=False), CT),
    "swin-unet": ("RE-XSwinUNet", SWIN | dict(rope=False, scar=False, xskip=False), CT),
    "cine": ("RE-XSwinUNet", SWIN | OURS, CINE),
    "rdctrans": ("RDCTrans U-Net", RDC, CT),
    "no-transformer": ("RDCTrans U-Net", RDC | dict(layers=0), CT),
    "no-dilation": ("RDCTrans U-Net", RDC | dict(layers=0, dilated=False), CT),
    "three-decoders": ("RDCTrans U-Net", RDC | dict(decoder_widths=[8, 8, 6]), CT),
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
    folder = Path(__file__).parent / "fixtures"
    structures = [{"number": 4, "one_piece": False}, {"number": 300, "one_piece": False}]
    for name, (architecture, config, preprocessing) in VARIANTS.items():
        torch.manual_seed(0)
        fields = dict(architecture=architecture, config=config, preprocessing=preprocessing)
        recipe = Recipe.from_fields(
            fields | dict(structures=structures, card=dict.fromkeys(TEXTS, name))
        )
        network = recipe.network()
        randomise(network)
        image = torch.rand(1, config["size"], config["size"], 3).half()
        path = folder / f"{name}.safetensors"
        save_model(path, recipe, network)
        with torch.no_grad():
            scores = load_model(path)[1](image.float()).contiguous()
        save_file(
            {"input": image, "scores": scores}, folder / f"{name}.expected", {"by": "PyTorch"}
        )


if __name__ == "__main__":
    main()
