"""A training run that can be stopped and resumed, whatever its network learns from."""

import argparse
import dataclasses
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from .optimiser import Optimiser
from .recipe import Training

CHECKPOINT_SECONDS = 120
REPORT_STEPS = 100
# A longer step was a pause, and is not charged to --minutes.
LONGEST_STEP_SECONDS = 120.0


def schedule(progress: float) -> float:
    """Warms up over the first 3% of the run and decays linearly over the last 70%."""
    return min(0.01 + progress / 0.03, 1.0, (1 - progress) / 0.7)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int, help="length of the whole run, not the recipe's")
    length.add_argument("--minutes", type=float, help="likewise")
    parser.add_argument("--batch", type=int, help="instead of the recipe's")
    parser.add_argument("--rate", type=float, help="instead of the recipe's")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument(
        "--mixed", action=argparse.BooleanOptionalAction, help="bfloat16; the default on a GPU"
    )
    parser.add_argument("--seed", type=int, default=0)


def parse_arguments(description: str | None, data: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("data", type=Path, help=data)
    parser.add_argument("checkpoint", type=Path, help="file to keep the run in")
    parser.add_argument("--export", type=Path, help="model file to write when the run is complete")
    parser.add_argument("--init", type=Path, help="model file whose weights a new run starts from")
    add_arguments(parser)
    return parser.parse_args()


class Run:
    """`samples` names what a batch consists of, in the plural."""

    def __init__(
        self,
        network: nn.Module,
        training: Training,
        args: argparse.Namespace,
        samples: str,
        load_weights: Callable[[Path], dict[str, Tensor]] = load_file,
    ) -> None:
        torch.set_flush_denormal(True)
        torch.backends.cudnn.benchmark = True
        given = {key: value for key in ("steps", "batch", "rate") if (value := getattr(args, key))}
        self.training = dataclasses.replace(training, **given)
        self.minutes: float | None = args.minutes
        self.path: Path = args.checkpoint
        self.device = torch.device(args.device)
        self.mixed: bool = self.device.type == "cuda" if args.mixed is None else args.mixed
        self.network, self.samples = network.to(self.device), samples
        self.optimiser = Optimiser(self.network, self.training, self.mixed)
        self.step, self.seconds, self.cpu_seconds = 0, 0.0, 0.0
        if self.path.exists():
            state = torch.load(self.path, self.device, weights_only=True)
            self.network.load_state_dict(state["network"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.step, self.seconds, self.cpu_seconds = state["spent"]
        elif args.init:
            self.network.load_state_dict(load_weights(args.init))

    def cost(self) -> str:
        steps = f"{self.step:,} steps of {self.training.batch} {self.samples}"
        if self.device.type == "cuda":
            return f"{steps} in {self.seconds / 60:.0f} minutes on {torch.cuda.get_device_name()}."
        return f"{steps} in {self.cpu_seconds / 60:.0f} minutes of CPU time."

    def progress(self) -> float:
        return self.seconds / 60 / self.minutes if self.minutes else self.step / self.training.steps

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.mixed)

    def learn(self, loss: Tensor) -> None:
        self.network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimiser.step(self.training.rate * schedule(self.progress()))
        self.step += 1

    def save(self, extras: dict[str, Any]) -> None:
        if not all(weight.isfinite().all() for weight in self.network.parameters()):
            raise FloatingPointError(f"the run diverged; {self.path} is as it was")
        state = {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "spent": (self.step, self.seconds, self.cpu_seconds),
            "cost": self.cost(),
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_name(self.path.name + ".partial")
        torch.save(state | extras, partial)
        partial.replace(self.path)

    def train(self, next_loss: Callable[[], Tensor], extras: dict[str, Any]) -> bool:
        """Whether the run is complete, rather than interrupted. Checkpoints also hold `extras`."""
        stop_requests: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: stop_requests.append(received))
        losses = []
        saved = time.monotonic()
        while self.progress() < 1 and not stop_requests:
            start, cpu_start = time.monotonic(), time.process_time()
            loss = next_loss()
            self.learn(loss)
            losses.append(loss.detach())
            self.seconds += min(time.monotonic() - start, LONGEST_STEP_SECONDS)
            self.cpu_seconds += time.process_time() - cpu_start
            # Reading a loss waits for the GPU, so that happens only here.
            if self.step % REPORT_STEPS == 0:
                print(f"{self.cost()} Loss {torch.stack(losses).mean():.4f}", flush=True)
                losses.clear()
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                self.save(extras)
                saved = time.monotonic()
        self.save(extras)
        return self.progress() >= 1
