"""Trains a recipe on a labelled folder. Run the same command again to resume."""

import argparse
import signal
import time
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from .optimiser import Optimiser
from .recipe import Recipe
from .rexswinunet import RexSwinUnet, channels_first
from .sampler import Sampler

CHECKPOINT_SECONDS = 120
REPORT_STEPS = 50
# A longer step was a pause, and is not charged to --minutes.
LONGEST_STEP_SECONDS = 5.0


def segmentation_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy plus soft Dice over the batch, at the labels' size."""
    scores = F.interpolate(channels_first(scores).contiguous(), labels.shape[1:], mode="bilinear")
    log_p = scores.log_softmax(1)
    truth = (labels[:, None] == torch.arange(scores.shape[1])[:, None, None]).float()
    p = log_p.exp()
    overlap, total = (p * truth).sum((0, 2, 3)), (p + truth).sum((0, 2, 3))
    # Rewarding an empty prediction of an absent structure teaches the network never to predict
    # the rare ones, such as the esophagus.
    present = truth.any((0, 2, 3))[1:]
    shortfall = (1 - 2 * overlap / (total + 1))[1:] * present
    return shortfall.sum() / present.sum().clamp(min=1) - (log_p * truth).sum(1).mean()


def schedule(progress: float) -> float:
    """Warms up over the first 3% of the run and decays linearly over the last 70%."""
    return min(0.01 + progress / 0.03, 1.0, (1 - progress) / 0.7)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("data", type=Path, help="folder with imagesTr and labelsTr")
    parser.add_argument("checkpoint", type=Path, help="file to keep the run in")
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--steps", type=int, help="length of the whole run")
    length.add_argument("--minutes", type=float, help="length of the whole run")
    parser.add_argument("--init", type=Path, help="model file whose weights a new run starts from")
    parser.add_argument("--batch", type=int, default=6)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--decay", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


class Run:
    def __init__(self, recipe: Recipe, args: argparse.Namespace) -> None:
        torch.manual_seed(args.seed)
        self.path: Path = args.checkpoint
        self.network = RexSwinUnet(recipe.config)
        self.optimiser = Optimiser(self.network, args.decay)
        self.step, self.seconds = 0, 0.0
        if self.path.exists():
            state = torch.load(self.path, weights_only=True)
            self.network.load_state_dict(state["network"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.step, self.seconds = state["step"], state["seconds"]
        elif args.init:
            self.network.load_state_dict(load_file(args.init))

    def save(self) -> None:
        state = {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "step": self.step,
            "seconds": self.seconds,
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_name(self.path.name + ".partial")
        torch.save(state, partial)
        partial.replace(self.path)


def main() -> None:
    args = parse_arguments()
    torch.set_flush_denormal(True)
    recipe = Recipe.load(args.recipe)
    sampler = Sampler(args.data, recipe.preprocessing, recipe.config.size, args.seed)
    run = Run(recipe, args)
    stop_requests: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: stop_requests.append(received))

    def progress() -> float:
        return float(run.step / args.steps if args.steps else run.seconds / 60 / args.minutes)

    losses = []
    saved = time.monotonic()
    while progress() < 1 and not stop_requests:
        start = time.monotonic()
        images, labels = sampler.batch(run.step, args.batch)
        loss = segmentation_loss(run.network(images), labels)
        run.network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(run.network.parameters(), 1.0, error_if_nonfinite=True)
        run.optimiser.step(args.rate * schedule(progress()))
        run.step += 1
        run.seconds += min(time.monotonic() - start, LONGEST_STEP_SECONDS)

        losses.append(loss.item())
        if run.step % REPORT_STEPS == 0:
            mean = sum(losses) / len(losses)
            print(f"step {run.step}  {run.seconds / 60:.1f} min  loss {mean:.4f}", flush=True)
            losses.clear()
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            run.save()
            saved = time.monotonic()
    run.save()


if __name__ == "__main__":
    main()
