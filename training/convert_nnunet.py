"""Converts an nnU-Net v2 results folder to a model file. docs/nnunet.md is its manual."""

import argparse
import json
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .nnunet import Refusal, plans
from .nnunet.checkpoint import Checkpoint
from .nnunet.network import Network
from .nnunet.plans import Json

FORMAT_VERSION = "2"
MAX_BYTES = 8 << 30
MAX_FOLDS = 16


def find_folder(given: Path) -> Path:
    """A data set's folder will do if it holds one model."""
    if (given / "plans.json").is_file():
        return given
    below = sorted(path.parent for path in given.glob("*/plans.json"))
    if len(below) == 1:
        return below[0]
    if below:
        raise Refusal(
            f"{given} holds several models; name one of {', '.join(p.name for p in below)}"
        )
    if (given / "plans.pkl").exists():
        raise Refusal("models of nnU-Net version 1 are not supported")
    raise Refusal(f"{given} is no results folder of nnU-Net v2: it has no plans.json")


def find_checkpoints(folder: Path, folds: list[str] | None, name: str) -> list[Path]:
    if folds is not None:
        paths = [folder / f"fold_{fold}" / name for fold in dict.fromkeys(folds)]
    else:
        found = {
            fold.name.removeprefix("fold_"): fold / name
            for fold in folder.glob("fold_*")
            if (fold / name).is_file()
        }
        # Not copies that were put aside, such as fold_0_old.
        numbered = sorted(filter(str.isdecimal, found), key=int)
        paths = [found[fold] for fold in numbered or found.keys() & {"all"}]
    if not paths:
        raise Refusal(f"no fold in {folder} has {name}; --checkpoint names another")
    if len(paths) > MAX_FOLDS:
        raise Refusal(f"a model can have {MAX_FOLDS} folds at most; choose some with --folds")
    return paths


def read_json(path: Path) -> Json:
    try:
        return dict(json.loads(path.read_bytes()))
    except ValueError as error:
        raise Refusal(f"{path} is not valid JSON: {error}") from error


def make_card(
    args: argparse.Namespace,
    source: str,
    dataset: Json,
    checkpoints: list[Checkpoint],
    fields: Json,
    letters: str,
) -> Json:
    settings, first = fields["preprocessing"], checkpoints[0]
    folds = ", ".join(each.path.parent.name.removeprefix("fold_") for each in checkpoints)
    mirrors = 2 ** sum(settings["mirrors"])
    credit = [
        str(dataset[key]) for key in ("description", "reference", "citation") if dataset.get(key)
    ]
    limits = f"Scans are turned to {letters}, the order in which it saw its training scans."
    if "regions" in settings:
        limits += " Its regions overlap, and each label is its region less the later ones."
    licence = dataset.get("licence") or dataset.get("license")
    count, channel = len(fields["structures"]), plans.channel_names(dataset)[0]
    return {
        "title": args.title or source,
        "summary": f"An nnU-Net model of {count} structure{'s' * (count > 1)} for {channel}.",
        "data": " ".join([f"{source}.", *credit]),
        "terms": args.terms or str(licence or "Not stated. Those of its source apply."),
        "training": f"{first.trainer}, configuration {first.configuration}, "
        f"{args.checkpoint} of fold{'s' * (len(checkpoints) > 1)} {folds}.",
        "differences": f"It averages {mirrors} mirror images. " * (mirrors > 1)
        + f"Patches step by {args.step:g}. "
        + "Its weights are rounded to half precision. " * args.half
        + "Like nnUNetv2_predict, it applies no postprocessing.",
        "accuracy": "Not measured by Organza; see its source.",
        "limits": limits,
    }


def write_model(path: Path, fields: Json, tensors: dict[str, NDArray[Any]]) -> None:
    """Tensor by tensor, since an ensemble can take gigabytes."""
    description = json.dumps(fields, allow_nan=False)
    header: Json = {}
    checksum, offset = zlib.crc32(description.encode()), 0
    for name, values in tensors.items():
        place = [offset, offset := offset + values.nbytes]
        header[name] = {
            "dtype": f"F{8 * values.itemsize}",
            "shape": values.shape,
            "data_offsets": place,
        }
        checksum = zlib.crc32(values.data, checksum)
    header["__metadata__"] = {
        "organza_model_version": FORMAT_VERSION,
        "description": description,
        "crc32": f"{checksum:08x}",
    }
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    if 8 + len(text) + offset > MAX_BYTES:
        raise Refusal("a model file can be 8 GiB at most; choose fewer --folds, or --half")
    partial = path.with_name(path.name + ".partial")
    try:
        with partial.open("wb") as file:
            file.write(len(text).to_bytes(8, "little") + text)
            file.writelines(values.data for values in tensors.values())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def convert(args: argparse.Namespace) -> Json:
    folder = find_folder(args.folder)
    plan, dataset = read_json(folder / "plans.json"), read_json(folder / "dataset.json")
    checkpoints = [
        Checkpoint(path) for path in find_checkpoints(folder, args.folds, args.checkpoint)
    ]
    settings = plans.configuration(plan, checkpoints[0].configuration)
    plans.check_supported(plan, settings, dataset)
    structures, regions = plans.structures(dataset)
    n_channels = len(plans.channel_names(dataset))
    network = Network(settings, n_channels, len(regions) or len(structures) + 1)
    letters = plans.orientation(plan, args.orientation, args.training_images)
    mirror_axes = [] if args.no_mirroring else checkpoints[0].mirror_axes
    preprocessing = plans.preprocessing(plan, settings, n_channels, letters, mirror_axes) | {
        "step": args.step,
        "acquired_planes": args.acquired_planes,
        "modality": plans.modality(dataset)
        if args.modality is None
        else None
        if args.modality == "ANY"
        else args.modality,
    }
    if regions:
        preprocessing["regions"] = regions

    tensors = {}
    for fold, checkpoint in enumerate(checkpoints):
        for name, values in network.weights(checkpoint).items():
            with np.errstate(over="ignore"):
                stored = tensors[f"fold{fold}.{name}"] = values.astype(
                    "<f2" if args.half else "<f4"
                )
            if not np.isfinite(stored).all():
                raise Refusal(
                    f"{checkpoint.path}: {name} is not finite" + args.half * " in half precision"
                )
    fields: Json = {
        "architecture": network.name,
        "config": network.config(len(checkpoints)),
        "preprocessing": preprocessing,
        "structures": structures,
    }
    fields["card"] = make_card(args, plan["dataset_name"], dataset, checkpoints, fields, letters)
    fields["card"]["parameters"] = min(sum(values.size for values in tensors.values()), 2**31 - 1)
    write_model(args.model, fields, tensors)
    return fields


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training.convert_nnunet", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="holds plans.json, dataset.json and fold_0 and so on")
    add("model", type=Path, help="the file to write, ending in .safetensors")
    add(
        "--folds",
        nargs="+",
        metavar="FOLD",
        help="such as 0 1, or all; by default every numbered one",
    )
    add("--checkpoint", default="checkpoint_final.pth", help="its name in each fold")
    stored = parser.add_mutually_exclusive_group().add_argument
    stored(
        "--training-images",
        nargs="+",
        type=Path,
        default=[],
        metavar="PATH",
        help="scans, or folders of them, that show how those of training were stored",
    )
    stored(
        "--orientation",
        type=str.upper,
        help="or say so: towards where their three axes run, as LPS",
    )
    add(
        "--acquired-planes",
        action="store_true",
        help="take a scan's thick slices as axial, as for short-axis cine MR",
    )
    add("--no-mirroring", action="store_true", help="never average over mirror images")
    add("--step", type=float, default=0.5, help="between patches, as a share of one (0.5)")
    add("--half", action="store_true", help="store the weights in half precision")
    add("--modality", type=str.upper, help="CT, MR, PT or any; by default from the channel's name")
    add("--title", help="for the card; by default the data set's name")
    add("--terms", help="for the card; by default the licence in dataset.json")
    args = parser.parse_args(arguments)
    if args.model.suffix != ".safetensors":
        parser.error("the model's name must end in .safetensors")
    if not 0.1 <= args.step <= 1:
        parser.error("--step takes 0.1 to 1")
    return args


def main(arguments: list[str] | None = None) -> None:
    args = parse(arguments)
    try:
        fields = convert(args)
    except (Refusal, OSError) as error:
        sys.exit(f"Not converted: {error}.")
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        sys.exit(
            f"Not converted: plans.json or dataset.json is not as nnU-Net v2 writes it ({error!r})."
        )
    card = fields["card"]
    print(f"Wrote {args.model}: {card['title']}, {fields['architecture']}")
    print(*(card[key] for key in ("summary", "training", "differences", "limits")), sep="\n")
    print(f"Terms: {card['terms']}")


if __name__ == "__main__":
    main()
