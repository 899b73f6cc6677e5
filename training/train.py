"""Trains a recipe on a labelled folder or a pack. Run the same command again to resume."""

import argparse
import dataclasses
import signal
import time
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from . import dataset
from .layers import channels_first
from .model_file import save_trained
from .optimiser import Optimiser
from .recipe import Recipe, Training
from .sampler import Sampler

CHECKPOINT_SECONDS = 120
REPORT_STEPS = 100
# A longer step was a pause, and is not charged to --minutes.
LONGEST_STEP_SECONDS = 120.0
# A network that learns from crops sees whole fields at every so many steps.
WHOLE_FIELD_STEPS = 5
# Samples that show fewer pixels of a structure than this all weigh about the same.
SMALL_AREA = 100


def segmentation_loss(scores: Tensor, classes: Tensor, training: Training) -> Tensor:
    """Cross-entropy plus soft Dice over the batch, at the labels' size."""
    scores = channels_first(scores).float().contiguous()
    if scores.shape[2:] != classes.shape[1:]:
        scores = F.interpolate(scores, classes.shape[1:], mode="bilinear")
    log_p = scores.log_softmax(1)
    truth = torch.zeros_like(scores).scatter_(1, classes[:, None], 1.0)
    p, areas = log_p.exp(), truth.sum((2, 3))
    weights = (1 + areas / SMALL_AREA) ** -training.balance
    overlap = (weights * (p * truth).sum((2, 3))).sum(0)
    total = (weights * (p.sum((2, 3)) + areas)).sum(0)
    # Rewarding an empty prediction of an absent structure teaches the network never to predict
    # the rare ones, such as the esophagus.
    present = areas.any(0)[1:]
    shortfall = (1 - 2 * overlap / (total + 1))[1:] * present
    dice = shortfall.sum() / present.sum().clamp(min=1)
    entropy = -(log_p * truth).sum(1).mean()
    return 2 * entropy.lerp(dice, training.dice_share)


def schedule(progress: float) -> float:
    """Warms up over the first 3% of the run and decays linearly over the last 70%."""
    return min(0.01 + progress / 0.03, 1.0, (1 - progress) / 0.7)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("data", type=Path, help="folder with imagesTr and labelsTr, or a pack")
    parser.add_argument("checkpoint", type=Path, help="file to keep the run in")
    parser.add_argument("--export", type=Path, help="model file to write when the run is complete")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int, help="length of the whole run, not the recipe's")
    length.add_argument("--minutes", type=float, help="likewise")
    parser.add_argument("--batch", type=int, help="instead of the recipe's")
    parser.add_argument("--rate", type=float, help="instead of the recipe's")
    parser.add_argument("--init", type=Path, help="model file whose weights a new run starts from")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument(
        "--mixed", action=argparse.BooleanOptionalAction, help="bfloat16; the default on a GPU"
    )
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


class Run:
    def __init__(self, recipe: Recipe, args: argparse.Namespace) -> None:
        torch.manual_seed(args.seed)
        self.recipe = recipe
        self.path: Path = args.checkpoint
        self.device = torch.device(args.device)
        self.mixed: bool = self.device.type == "cuda" if args.mixed is None else args.mixed
        self.network = recipe.network().to(self.device)
        self.optimiser = Optimiser(self.network, recipe.training, self.mixed)
        self.step, self.seconds, self.cpu_seconds = 0, 0.0, 0.0
        if self.path.exists():
            state = torch.load(self.path, self.device, weights_only=True)
            self.network.load_state_dict(state["network"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.step, self.seconds, self.cpu_seconds = state["spent"]
        elif args.init:
            self.network.load_state_dict(load_file(args.init))

    def cost(self) -> str:
        steps = f"{self.step:,} steps of {self.recipe.training.batch} slices"
        if self.device.type == "cuda":
            return f"{steps} in {self.seconds / 60:.0f} minutes on {torch.cuda.get_device_name()}."
        return f"{steps} in {self.cpu_seconds / 60:.0f} minutes of CPU time."

    def learn(self, sampler: Sampler, rate: float) -> Tensor:
        count, size = self.recipe.training.batch, self.recipe.config.size
        if crop := self.recipe.training.crop:
            # Batch norms keep to the statistics of crops, as they will in the engine.
            whole = self.step % WHOLE_FIELD_STEPS == WHOLE_FIELD_STEPS - 1 and self.step > 200
            self.network.train(not whole)
            as_many_pixels = max(1, round(count * (crop / size) ** 2))
            count, size = (as_many_pixels, size) if whole else (count, crop)
        batch = sampler.batch(self.step, count, size)
        with torch.autocast(self.device.type, torch.bfloat16, self.mixed):
            scores = self.network(batch.images, *([batch.corners] if batch.corners else []))
        loss = segmentation_loss(scores, batch.classes, self.recipe.training)
        self.network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimiser.step(rate)
        self.step += 1
        return loss.detach()

    def save(self) -> None:
        if not all(weight.isfinite().all() for weight in self.network.parameters()):
            raise FloatingPointError(f"the run diverged; {self.path} is as it was")
        state = {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "spent": (self.step, self.seconds, self.cpu_seconds),
            "cost": self.cost(),
            "structures": self.recipe.structures,
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_name(self.path.name + ".partial")
        torch.save(state, partial)
        partial.replace(self.path)


def main() -> None:
    args = parse_arguments()
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    recipe, cases = dataset.load(args.recipe, args.data)
    given = {key: value for key in ("steps", "batch", "rate") if (value := getattr(args, key))}
    training = dataclasses.replace(recipe.training, **given)
    run = Run(dataclasses.replace(recipe, training=training), args)
    sampler = Sampler(cases, recipe, args.seed, run.device)
    stop_requests: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: stop_requests.append(received))

    def progress() -> float:
        return float(run.seconds / 60 / args.minutes if args.minutes else run.step / training.steps)

    losses = []
    saved = time.monotonic()
    while progress() < 1 and not stop_requests:
        start, cpu_start = time.monotonic(), time.process_time()
        losses.append(run.learn(sampler, training.rate * schedule(progress())))
        run.seconds += min(time.monotonic() - start, LONGEST_STEP_SECONDS)
        run.cpu_seconds += time.process_time() - cpu_start
        # Reading a loss waits for the GPU, so that happens only here.
        if run.step % REPORT_STEPS == 0:
            print(f"{run.cost()} Loss {torch.stack(losses).mean():.4f}", flush=True)
            losses.clear()
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            run.save()
            saved = time.monotonic()
    run.save()
    if args.export and progress() >= 1:
        save_trained(args.export, args.recipe, args.checkpoint)


if __name__ == "__main__":
    main()
