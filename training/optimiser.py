"""Muon for the hidden weight matrices and AdamW for everything else."""

from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
MIN_MATRIX_SIDE = 16


def orthogonalise(matrix: Tensor) -> Tensor:
    """Brings all singular values near 1 by a quintic Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Optimiser:
    """torch.optim.Muon takes no convolutions and works in bfloat16, which AVX2 lacks."""

    def __init__(self, network: nn.Module, decay: float) -> None:
        self.decay = decay
        self.matrices: list[Tensor] = []
        others = []
        for name, weight in network.named_parameters():
            is_matrix = weight.ndim in (2, 4) and min(weight.flatten(1).shape) >= MIN_MATRIX_SIDE
            if is_matrix and not name.startswith("classify"):
                self.matrices.append(weight)
            else:
                others.append(weight)
        self.momenta = [torch.zeros_like(weight) for weight in self.matrices]
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for weight, momentum in zip(self.matrices, self.momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            update = orthogonalise(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            # Scaled to the size of an AdamW update, so that both share one rate.
            size = 0.2 * max(update.shape) ** 0.5
            weight.mul_(1 - rate * self.decay).sub_(update.reshape(weight.shape), alpha=rate * size)

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self.momenta, "adam": self.adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.momenta = state["momenta"]
        self.adam.load_state_dict(state["adam"])
