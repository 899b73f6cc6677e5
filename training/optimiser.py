"""Muon for the hidden weight matrices with AdamW for the rest, or the papers' AdamW and SGD."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from .recipe import Training

MOMENTUM = 0.95
MIN_MATRIX_SIDE = 16


def orthogonalise(matrices: Tensor) -> Tensor:
    """Brings all singular values near 1 by a quintic Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Optimiser:
    """torch.optim.Muon takes no convolutions and always works in bfloat16, which AVX2 lacks."""

    def __init__(self, network: nn.Module, training: Training, mixed: bool) -> None:
        self.precision = torch.bfloat16 if mixed else torch.float32
        has_muon = {"muon": True, "adamw": False, "sgd": False}[training.optimiser]
        self.decay = training.decay
        # Matrices of one shape move together, which spares a GPU most of its kernel launches.
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        others = []
        for name, weight in network.named_parameters():
            is_matrix = weight.ndim in (2, 4, 5) and min(weight.flatten(1).shape) >= MIN_MATRIX_SIDE
            if has_muon and is_matrix and not name.startswith("classify"):
                by_shape[weight.shape].append(weight)
            else:
                others.append(weight)
        self.groups = list(by_shape.values())
        self.momenta = [torch.zeros_like(torch.stack(group)) for group in self.groups]
        decay = 0 if has_muon else self.decay
        self.plain = (
            torch.optim.SGD(others, momentum=0.9, weight_decay=decay)
            if training.optimiser == "sgd"
            else torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=decay, fused=True)
        )

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.plain.param_groups[0]["lr"] = rate
        self.plain.step()
        for weights, momentum in zip(self.groups, self.momenta, strict=True):
            gradient = torch.stack([weight.grad for weight in weights if weight.grad is not None])
            momentum.lerp_(gradient, 1 - MOMENTUM)
            updates = orthogonalise(
                gradient.lerp_(momentum, MOMENTUM).flatten(2).to(self.precision)
            )
            # Scaled to the size of an AdamW update, so that both share one rate.
            size = 0.2 * max(updates.shape[1:]) ** 0.5
            for weight, update in zip(weights, updates.reshape(momentum.shape), strict=True):
                weight.mul_(1 - rate * self.decay).sub_(update, alpha=rate * size)

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self.momenta, "adam": self.plain.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.momenta = state["momenta"]
        self.plain.load_state_dict(state["adam"])
