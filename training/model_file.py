"""Organza's model files, as docs/development/model-file.md describes them."""

import dataclasses
import json
import zlib
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import nn

from .layers import MirrorSum
from .recipe import ARCHITECTURES, Recipe

FORMAT_VERSION = "2"
LARGEST_VARIANCE = 1e4


def limit_variances(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """In a long run, a batch norm's variance can outgrow half precision. Scaling its convolution
    down together with its statistics leaves the result as it was."""
    limited = dict(weights)
    for name, variance in weights.items():
        if (layer := name.removesuffix("norm.running_var")) != name:
            scale = (LARGEST_VARIANCE / variance).clamp(max=1).sqrt()
            kernel = weights[layer + "conv.weight"]
            limited[layer + "conv.weight"] = (kernel.movedim(0, -1) * scale).movedim(-1, 0)
            limited[layer + "norm.running_mean"] = weights[layer + "norm.running_mean"] * scale
            limited[name] = variance * scale**2
    return limited


def write_model(path: Path, fields: dict[str, Any], network: nn.Module) -> None:
    weights = {
        name: tensor.half().contiguous()
        for name, tensor in limit_variances(network.state_dict()).items()
        if tensor.is_floating_point()
    }
    if broken := [name for name, tensor in weights.items() if not tensor.isfinite().all()]:
        raise ValueError(f"not finite in half precision: {', '.join(broken)}")

    fields["card"]["parameters"] = sum(weight.numel() for weight in network.parameters())
    description = json.dumps(fields, ensure_ascii=False)
    bare = safetensors.torch.save(weights)
    tensor_bytes = bare[8 + int.from_bytes(bare[:8], "little") :]
    metadata = {
        "organza_model_version": FORMAT_VERSION,
        "description": description,
        "crc32": f"{zlib.crc32(description.encode() + tensor_bytes):08x}",
    }
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(safetensors.torch.save(weights, metadata))
    partial.replace(path)


def save_model(path: Path, recipe: Recipe, network: nn.Module) -> None:
    fields = dataclasses.asdict(recipe)
    del fields["training"], fields["augmentation"]
    write_model(path, fields, network)


def save_trained(
    path: Path, recipe_path: Path, checkpoint: Path, average_with: Path | None = None
) -> None:
    state = torch.load(checkpoint, "cpu", weights_only=True)
    recipe = Recipe.load(recipe_path, state["structures"])
    network, weights = recipe.network(), state["network"]
    if average_with:
        others = weights_for(recipe, average_with)
        weights = {name: (weight + others[name]) / 2 for name, weight in weights.items()}
    network.load_state_dict(weights)
    recipe.card["training"] += " " + state["cost"]
    save_model(path, recipe, network)


def load_model(path: Path, with_mirrors: bool = True) -> tuple[Recipe, nn.Module]:
    with safetensors.safe_open(path, "pt") as file:
        fields = json.loads(file.metadata()["description"])
    if fields["architecture"] not in ARCHITECTURES:
        raise ValueError(f"{path} holds a {fields['architecture']}, which does not work on slices")
    recipe = Recipe.from_fields(fields)
    network = recipe.network()
    network.load_state_dict(safetensors.torch.load_file(path))
    mirrors = with_mirrors and recipe.preprocessing.mirrors
    return recipe, (MirrorSum(network) if mirrors else network).eval()


def weights_for(recipe: Recipe, path: Path) -> dict[str, torch.Tensor]:
    """A model's weights, without the classes of the structures that the recipe lacks."""
    trained, network = load_model(path, with_mirrors=False)
    weights = network.state_dict()
    old, new = ([0, *(s["number"] for s in r.structures)] for r in (trained, recipe))
    if set(new) < set(old):
        kept = [old.index(number) for number in new]
        for name in "classify.weight", "classify.bias":
            weights[name] = weights[name].unflatten(0, (-1, len(old)))[:, kept].flatten(0, 1)
    return weights
