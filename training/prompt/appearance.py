"""Makes a scan look as if another modality or sequence had taken it, alike in all of its cubes."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .inputs import SOFT_TISSUE_HU
from .targets import Target, Volume, smooth_noise

CURVE_KNOTS = 6
RECOLOURED_SHARE = 0.4


class Appearance:
    def __init__(self, rng: np.random.Generator, target: Target, invented: bool) -> None:
        some = target.scan.voxels[::2, ::5, ::5]
        self.low: float = SOFT_TISSUE_HU[0] if target.is_ct else 0
        high = SOFT_TISSUE_HU[1] if target.is_ct else float(some.quantile(0.995))
        self.range = max(high - self.low, 1e-6)
        self.curve = None
        if rng.random() < RECOLOURED_SHARE:
            ramp = np.linspace(0, 1, CURVE_KNOTS + 1)[:: rng.choice([1, -1])]
            self.curve = torch.from_numpy(
                ramp + rng.normal(0, rng.uniform(0, 0.3), len(ramp))
            ).float()
        self.is_ct = target.is_ct and self.curve is None
        self.gamma = float(np.exp(rng.uniform(-0.3, 0.3)))
        self.noise = rng.uniform(0, 0.06) * (rng.random() < 0.5)
        shading = rng.normal(0, 0.002, 3) * (not self.is_ct)
        self.shading = torch.from_numpy(shading).float()
        self.middle = target.shape.corner + target.shape.sides / 2

        # The target's own level and texture. An invented one also hides what lay there.
        self.hidden = rng.uniform(0.6, 1) if invented else 0.0
        changes = invented or rng.random() < (0.15 if self.curve is None else 0.6)
        contrast = (
            rng.choice([-1, 1]) * rng.uniform(0.05, 0.35) if invented else rng.normal(0, 0.12)
        )
        texture = smooth_noise(rng, 1, int(rng.integers(3, 12)), 12)[0] * rng.uniform(0, 0.5)
        self.change = Volume(
            contrast * (1 + texture) * changes, target.shape.corner, target.shape.sides
        )
        around = (
            self.middle
            + torch.from_numpy(rng.normal(0, 0.2, (1, 1, 64, 3))).float() * target.shape.sides
        )
        self.level = float(
            self.grey(target.scan.sample(target.scan.normalised(around), "border")).median()
        )

    def grey(self, values: Tensor) -> Tensor:
        values = (values - self.low) / self.range
        if self.curve is None:
            return values.abs().pow(self.gamma).copysign(values)
        position = values.clamp(0, 0.9999) * CURVE_KNOTS
        below = position.long()
        return self.curve[below].lerp(self.curve[below + 1], position.frac())

    def apply(
        self, rng: np.random.Generator, values: Tensor, places: Tensor, truth: Tensor
    ) -> Tensor:
        values = self.grey(values)
        if self.hidden:
            values = values + (self.level - values) * truth * self.hidden
        if self.change.voxels.any():
            coarse = self.change.at(places[1::3, 1::3, 1::3])[None, None]
            change = F.interpolate(coarse, truth.shape, mode="trilinear")[0, 0]
            values = values + (change + self.change.voxels.mean()) / 2 * truth
        if not self.is_ct:
            values = values * ((places - self.middle) @ self.shading).clamp(-1, 1).exp()
        if noise := max(self.noise, self.hidden * 0.02):
            values = values + noise * torch.from_numpy(rng.standard_normal(truth.shape, np.float32))
        return values * self.range + self.low
