"""What both architectures are made of.

Between modules, features are channels-last: (batch, rows, columns, channels).
"""

import torch
from torch import Tensor, nn


def channels_first(x: Tensor) -> Tensor:
    return x.permute(0, 3, 1, 2)


def channels_last(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1)


def depth_to_space(x: Tensor, factor: int) -> Tensor:
    n, h, w, _ = x.shape
    blocks = x.reshape(n, h, w, factor, factor, -1).transpose(2, 3)
    return blocks.reshape(n, h * factor, w * factor, -1)


def space_to_depth(x: Tensor, factor: int) -> Tensor:
    n, h, w, c = x.shape
    blocks = x.reshape(n, h // factor, factor, w // factor, factor, c).transpose(2, 3)
    return blocks.reshape(n, h // factor, w // factor, -1)


class ConvNorm(nn.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 3,
        stride: int = 1,
        dilation: int = 1,
        groups: int = 1,
    ) -> None:
        super().__init__()
        padding = kernel // 2 * dilation
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, groups, False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return channels_last(self.norm(self.conv(channels_first(x))))


class Classifier(nn.Linear):
    """Scores for a block of `factor` by `factor` pixels. At first the background wins."""

    def __init__(self, inputs: int, classes: int, factor: int) -> None:
        super().__init__(inputs, classes * factor**2)
        self.factor = factor
        with torch.no_grad():
            self.weight.copy_(self.weight[:classes].repeat(factor**2, 1))
            self.bias.zero_()[::classes] = 3.0

    def forward(self, x: Tensor) -> Tensor:
        return depth_to_space(super().forward(x), self.factor)


class MirrorSum(nn.Module):
    """Sums a network's scores for an image and for its three mirror images."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: Tensor) -> Tensor:
        scores: Tensor = self.network(x)
        for axes in [2], [1], [1, 2]:
            scores = scores + self.network(x.flip(axes)).flip(axes)
        return scores
