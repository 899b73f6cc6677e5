"""Training cases, prepared from an nnU-Net style folder or read from a pack of one."""

import colorsys
import io
import json
import lzma
import math
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .prepare import Preprocessing, body_centre, normalise
from .recipe import Recipe
from .scan import load_scan

PACK_VERSION = 1
PART_BYTES = 29 << 20
SUFFIX = re.compile(r"\.(nii|nii\.gz|nrrd|mha)$", re.IGNORECASE)
# A scan this much finer than the network's pixels would alias when sampled.
TOO_FINE = 1.5


@dataclass(frozen=True)
class Case:
    """Bytes indexed as a Scan: the window as 0 to 255, and the network's classes. The number after
    the last class marks voxels to ignore."""

    image: Tensor
    classes: Tensor
    spacing: tuple[float, ...]
    centre: tuple[float, float]


def labelled_files(folder: Path, split: str) -> list[tuple[Path, Path]]:
    """Pairs the images and labels of split "Tr" or "Val"."""
    images, truths = (
        {SUFFIX.sub("", p.name): p for p in (folder / kind).glob("[!.]*") if SUFFIX.search(p.name)}
        for kind in (f"images{split}", f"labels{split}")
    )
    pairs = []
    for name, labels in sorted(truths.items()):
        image = images.get(f"{name}_0000") or images.get(name)
        if image is None:
            raise ValueError(f"{labels} has no image")
        if second := images.get(f"{name}_0001"):
            raise ValueError(f"{second} is a second input channel, and models take one")
        pairs.append((image, labels))
    if not pairs:
        raise ValueError(f"{folder / f'labels{split}'} holds no NIfTI, NRRD or MetaImage files")
    return pairs


def listed_labels(folder: Path) -> dict[str, Any]:
    """Those of dataset.json: {name: number}, or {number: name} in the Decathlon."""
    return dict(json.loads((folder / "dataset.json").read_text(encoding="utf-8-sig"))["labels"])


def ignore_labels(folder: Path) -> list[int]:
    """The number that marks unreviewed voxels, if there is one."""
    labels = listed_labels(folder) if (folder / "dataset.json").exists() else {}
    return [int(labels["ignore"])] if "ignore" in labels else []


def listed_structures(folder: Path) -> list[dict[str, Any]]:
    labels = {name: value for name, value in listed_labels(folder).items() if name != "ignore"}
    if any(isinstance(value, list) for value in labels.values()):
        raise ValueError(f"{folder} lists regions, so the recipe must name the structures")
    names = {int(a): b for a, b in labels.items()} if "0" in labels else {}
    names = names or {int(b): a for a, b in labels.items()}
    structures = []
    for number in sorted(names.keys() - {0}):
        rgb = colorsys.hsv_to_rgb(number * 0.618 % 1, 0.65, 240)
        color = "#" + bytes(map(round, rgb)).hex()
        structures.append(
            {"number": number, "name": names[number], "color": color, "one_piece": False}
        )
    return structures


def prepare_case(
    image: Path,
    labels: Path,
    settings: Preprocessing,
    numbers: list[int],
    relabel: Callable[[Tensor], Tensor] = lambda labels: labels,
) -> Case:
    scan = normalise(load_scan(image, settings.acquired_planes), settings)
    labelled = load_scan(labels, settings.acquired_planes)
    truth = labelled.voxels.round()
    if truth.shape != scan.voxels.shape or np.abs(labelled.steps - scan.steps).max() > 0.01:
        raise ValueError(f"{labels} is not on the grid of {image}")
    truth = relabel(truth)
    if len(numbers) > 255:
        raise ValueError("a model can be trained for at most 255 structures")
    classes = torch.zeros(truth.shape, dtype=torch.uint8)
    for index, number in enumerate(numbers, 1):
        classes[truth == number] = index

    wanted = (settings.min_step_mm / TOO_FINE, settings.spacing_mm, settings.spacing_mm)
    size = [
        math.ceil(length * step / goal) if goal > TOO_FINE * step else length
        for length, step, goal in zip(truth.shape, scan.spacing, wanted, strict=True)
    ]
    voxels = F.interpolate(scan.voxels[None], size[1:], mode="bilinear", antialias=True)
    voxels = F.interpolate(voxels[None], size, mode="area")[0, 0]
    classes = F.interpolate(classes[None, None], size, mode="nearest-exact")[0, 0]
    shrink = [old / new for old, new in zip(truth.shape, size, strict=True)]
    row, column = body_centre(scan)
    return Case(
        (voxels * 255).round().to(torch.uint8),
        classes,
        tuple(step * factor for step, factor in zip(scan.spacing, shrink, strict=True)),
        ((row + 0.5) / shrink[1] - 0.5, (column + 0.5) / shrink[2] - 0.5),
    )


def describe(recipe: Recipe) -> dict[str, Any]:
    """What prepared cases depend on."""
    settings = recipe.training_preprocessing()
    return {"preprocessing": asdict(settings), "structures": recipe.structures}


def write_pack(folder: Path, recipe: Recipe, cases: list[Case]) -> list[Path]:
    stream = io.BytesIO()
    contents = {"version": PACK_VERSION, **describe(recipe), "cases": list(map(asdict, cases))}
    torch.save(contents, stream)
    packed = lzma.compress(stream.getvalue())
    folder.mkdir(parents=True)
    parts: list[Path] = []
    for start in range(0, len(packed), PART_BYTES):
        parts.append(folder / f"pack.{len(parts):04}")
        parts[-1].write_bytes(packed[start : start + PART_BYTES])
    return parts


def read_pack(parts: list[Path], recipe_path: Path) -> tuple[Recipe, list[Case]]:
    try:
        unpacked = lzma.decompress(b"".join(part.read_bytes() for part in parts))
    except lzma.LZMAError as error:
        raise ValueError(
            f"a part of the pack in {parts[0].parent} is missing or damaged"
        ) from error
    contents = torch.load(io.BytesIO(unpacked), weights_only=True)
    recipe = Recipe.load(recipe_path, contents["structures"])
    if contents["version"] != PACK_VERSION:
        raise ValueError(f"{parts[0].parent} was packed by a newer release")
    if any(contents[key] != value for key, value in describe(recipe).items()):
        raise ValueError(f"{parts[0].parent} was packed for another recipe")
    return recipe, [Case(**fields) for fields in contents["cases"]]


def load(recipe_path: Path, folder: Path) -> tuple[Recipe, list[Case]]:
    """The recipe, with the data's structures if it names none, and the training cases."""
    if parts := sorted(folder.glob("pack.[0-9]*")):
        return read_pack(parts, recipe_path)
    files = labelled_files(folder, "Tr")
    names_them = "structures" in json.loads(recipe_path.read_text(encoding="utf-8-sig"))
    recipe = Recipe.load(recipe_path, None if names_them else listed_structures(folder))
    numbers = [structure["number"] for structure in recipe.structures] + ignore_labels(folder)
    settings = recipe.training_preprocessing()
    return recipe, [prepare_case(*pair, settings, numbers) for pair in files]
