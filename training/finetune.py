"""Goes on training a model on your own data set, and installs the result if it is better on cases
that were held back."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import mean

import torch
from torch import Tensor, nn

from . import dataset
from .adaptation import Adaptation
from .model_file import load_model, save_model
from .recipe import Recipe
from .run import Run, add_arguments
from .sampler import Sampler
from .scan import load_scan
from .train import next_loss

ROOT = Path(__file__).resolve().parents[1]
OWN_MODELS = "organza/models"
MINUTES = 10
RATE = 7e-4
HELD_BACK_SHARE = 0.25
# In Dice. A gain on new structures must not hide a loss on the others.
MOST_LOSS = 0.005
LEAST_AGREEMENT = 0.8

Pair = tuple[Path, Path]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a bundled or installed model's id, or a model file")
    parser.add_argument("data", type=Path, help="folder that organza-cli export-dataset wrote")
    parser.add_argument("--name", help="id to install it as; by default the model's, with -tuned")
    built = ROOT / "build/organza-cli"
    parser.add_argument("--cli", default=built if built.exists() else "organza-cli")
    parser.add_argument("--checkpoint", type=Path, help="file to keep the run in, for resuming")
    add_arguments(parser)
    parser.set_defaults(init=None)
    args = parser.parse_args()
    args.minutes = args.minutes or (None if args.steps else MINUTES)
    return args


def hold_back(folder: Path) -> tuple[list[Pair], list[Pair]]:
    """The cases to train on, and those to compare on. A cine's frames stay together, and a model's
    untouched mask cannot judge a model."""
    record = folder / "provenance.json"
    cases = json.loads(record.read_text("utf-8"))["cases"] if record.exists() else []
    known = {case["case"]: case for case in cases}
    scans, unfit = defaultdict(list), set()
    for pair in dataset.labelled_files(folder, "Tr"):
        name = dataset.SUFFIX.sub("", pair[1].name)
        scan = known.get(name, {}).get("scan", name)
        scans[scan].append(pair)
        if known.get(name, {}).get("untouched_model"):
            unfit.add(scan)
    # By a hash, so that a larger export holds back mostly the same cases.
    fit = sorted(scans.keys() - unfit, key=lambda scan: hashlib.sha256(scan.encode()).digest())
    if len(fit) < 2:
        raise ValueError(f"{folder} needs at least two scans whose masks a person has corrected")
    held = fit[: max(1, round(len(fit) * HELD_BACK_SHARE))]
    kept = [scan for scan in scans if scan not in held]
    return [p for s in kept for p in scans[s]], [p for s in held for p in scans[s]]


@dataclass(frozen=True)
class Engine:
    """Labels scans as the users' program will."""

    cli: str | Path
    scratch: Path
    acquired_planes: bool

    def segment(self, model: Path, image: Path) -> Tensor:
        mask = self.scratch / "mask.nii"
        command = [self.cli, "segment", image.resolve(), "-m", model, "-o", mask, "--force"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise ValueError(done.stderr.strip())
        return load_scan(mask, self.acquired_planes).voxels


def score(
    engine: Engine, adaptation: Adaptation, models: list[Path], held: list[Pair]
) -> dict[int, tuple[float, ...]]:
    """Each model's mean Dice for each structure that occurs. One that the data set does not label
    is scored against the first model."""
    scores = defaultdict(list)
    for image, labels in held:
        masks = [engine.segment(model, image) for model in models]
        truth = adaptation.relabel(masks[0], load_scan(labels, engine.acquired_planes).voxels)
        counted = truth != adaptation.ignored
        for number in adaptation.numbers():
            if (wanted := truth == number).any():
                found = [(mask == number) & counted for mask in masks]
                scores[number].append(
                    [float(2 * (f & wanted).sum() / (f.sum() + wanted.sum())) for f in found]
                )
    return {n: tuple(map(mean, zip(*rows, strict=True))) for n, rows in sorted(scores.items())}


def find_objection(adaptation: Adaptation, scores: dict[int, tuple[float, ...]]) -> str | None:
    gains = {n: new - old for n, (old, new) in scores.items() if n in adaptation.labelled()}
    familiar = [gain for number, gain in gains.items() if number in adaptation.old_numbers()]
    others = [new for number, (_, new) in scores.items() if number not in gains]
    if not gains or mean(gains.values()) <= 0:
        return "it is no better"
    if familiar and mean(familiar) < -MOST_LOSS:
        return "it is worse on the structures that the old one knew"
    if others and mean(others) < LEAST_AGREEMENT:
        return "it has forgotten structures that the data set does not label"
    return None


def describe(adaptation: Adaptation, scores: dict[int, tuple[float, ...]]) -> list[str]:
    names = {structure["number"]: structure["name"] for structure in adaptation.structures}
    return [
        f"{names[number]}: Dice {100 * old:.1f}% before and {100 * new:.1f}% after."
        if number in adaptation.labelled()
        else f"{names[number]} is unlisted, and agrees with the old model's at {100 * new:.1f}%."
        for number, (old, new) in scores.items()
    ]


def own_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / OWN_MODELS


def find_model(name: str) -> Path | None:
    places = (folder / f"{name}.safetensors" for folder in (ROOT / "data/models", own_folder()))
    return next((path.resolve() for path in (*places, Path(name)) if path.is_file()), None)


def read_model(path: Path) -> tuple[Recipe, nn.Module]:
    """With the training settings of the recipe that has its network, if there is one."""
    recipe, network = load_model(path, with_mirrors=False)
    for file in sorted((ROOT / "training/recipes").glob("*-[cm][tr].json")):
        known = Recipe.load(file)
        alike = replace(known.config, classes=recipe.config.classes) == recipe.config
        if alike and known.preprocessing == recipe.preprocessing:
            # These scans are the model's own kind, and need no imitation of another.
            augmentation = replace(known.augmentation, ct_window=None)
            recipe = replace(recipe, training=known.training, augmentation=augmentation)
    return replace(recipe, training=replace(recipe.training, rate=RATE)), network


def finetune(args: argparse.Namespace, scratch: Path) -> bool:
    if (old := find_model(args.model)) is None:
        raise ValueError(f"there is no model {args.model}")
    name = args.name or f"{old.stem}-tuned"
    if Path(name).name != name or find_model(name):
        raise ValueError(f"a model cannot be installed as {name}; choose another with --name")
    kept, held = hold_back(args.data)
    recipe, network = read_model(old)
    adaptation = Adaptation(recipe, args.data)
    torch.manual_seed(args.seed)
    recipe, network = adaptation.extend(network)

    engine = Engine(args.cli, scratch, recipe.preprocessing.acquired_planes)
    print(f"Training on {len(kept)} cases, with {len(held)} held back.", flush=True)
    numbers, cases = [*adaptation.numbers(), adaptation.ignored], []
    for image, labels in kept:
        guess = None if adaptation.labels_all() else engine.segment(old, image)
        relabel = partial(adaptation.relabel, guess)
        cases.append(dataset.prepare_case(image, labels, recipe.preprocessing, numbers, relabel))
    args.checkpoint = args.checkpoint or scratch / "run.pt"
    run = Run(network.train(), recipe.training, args, "slices")
    sampler = Sampler(cases, recipe, args.seed, run.device)
    if not run.train(lambda: next_loss(run, sampler), {"structures": recipe.structures}):
        raise ValueError("the training was interrupted, and nothing was installed")

    new = scratch / f"{name}.safetensors"
    save_model(new, recipe, network.cpu())
    scores = score(engine, adaptation, [old, new], held)
    print(*describe(adaptation, scores), sep="\n")
    if objection := find_objection(adaptation, scores):
        print(f"The new model was not installed, because {objection}.")
        return False
    card = recipe.card | {
        "title": f"{recipe.card['title']}, fine-tuned",
        "data": f"{recipe.card['data']} Then {len(kept)} cases of its user's own.",
        "training": f"Fine-tuned from {old.stem}. {run.cost()}",
        "accuracy": " ".join([f"Cases held back: {len(held)}.", *describe(adaptation, scores)]),
    }
    own_folder().mkdir(parents=True, exist_ok=True)
    save_model(own_folder() / new.name, replace(recipe, card=card), network)
    print(f"Installed as {name}.")
    return True


def main() -> None:
    args = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            installed = finetune(args, Path(scratch))
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot fine-tune: {error}")
    if not installed:
        sys.exit(1)


if __name__ == "__main__":
    main()
