"""Random numbers for a whole batch at once, on the device that trains."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor


class Chance:
    """Results are shaped to combine with images of (samples, channels, rows, columns)."""

    def __init__(self, seed: int, samples: int, device: torch.device) -> None:
        self.generator = torch.Generator(device).manual_seed(seed)
        self.samples, self.device = samples, device

    def uniform(self, low: float, high: float) -> Tensor:
        values = torch.empty(self.samples, 1, 1, 1, device=self.device)
        return values.uniform_(low, high, generator=self.generator)

    def between(self, low: float, high: float) -> Tensor:
        """Evenly spread on a logarithmic scale."""
        return self.uniform(math.log(low), math.log(high)).exp()

    def happens(self, probability: float) -> Tensor:
        return self.uniform(0, 1) < probability

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(self.samples, *shape, generator=self.generator, device=self.device)

    def smooth(self, channels: int, knots: int, size: int) -> Tensor:
        """Fields of about unit deviation that change over size / knots pixels."""
        coarse = self.normal(channels, knots, knots)
        coarse = F.interpolate(coarse, min(4 * knots, size), mode="bicubic", align_corners=True)
        return F.interpolate(coarse, size, mode="bilinear", align_corners=True)
