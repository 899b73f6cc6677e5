"""A small 3D U-Net on a cube: the twin of engine/models/oz-prompt-network.c."""

from dataclasses import dataclass
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

CHANNELS = 8
# The head scores a block of 2 by 2 by 2 voxels at each position, and then rates its own answer.
BLOCK_VOXELS = 8


@dataclass(frozen=True)
class Config:
    size: int
    widths: list[int]
    blocks: list[int]


class Unit(nn.Module):
    def __init__(self, conv: nn.Conv3d | nn.ConvTranspose3d) -> None:
        super().__init__()
        self.conv = conv
        self.norm = nn.BatchNorm1d(conv.out_channels, track_running_stats=False)

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        # Sample by sample, this is an instance norm. PyTorch's own is several times slower on a
        # CPU when channels come last.
        samples = self.conv(x).movedim(1, -1).unbind()
        x = torch.stack([self.norm(s.flatten(0, 2)).view_as(s) for s in samples]).movedim(-1, 1)
        return F.leaky_relu(x if residual is None else x + residual, inplace=True)


class Stage(nn.Module):
    """Halves or doubles the size, and goes on with residual convolutions."""

    def __init__(self, resize: nn.Conv3d | nn.ConvTranspose3d, blocks: int) -> None:
        super().__init__()
        width = resize.out_channels
        self.resize = Unit(resize)
        self.blocks = nn.ModuleList(
            Unit(nn.Conv3d(width, width, 3, padding=1, bias=False)) for _ in range(blocks)
        )

    def forward(self, x: Tensor, skip: Tensor | None = None) -> Tensor:
        features: Tensor = self.resize(x, skip)
        for block in self.blocks:
            features = block(features, features)
        return features


class PromptUnet(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        widths = config.widths
        self.encoder = nn.ModuleList(
            Stage(nn.Conv3d(inputs, outputs, 2, 2, bias=False), blocks)
            for inputs, outputs, blocks in zip(
                [CHANNELS, *widths[:-1]], widths, config.blocks, strict=True
            )
        )
        self.decoder = nn.ModuleList(
            Stage(nn.ConvTranspose3d(inputs, outputs, 2, 2, bias=False), 1)
            for inputs, outputs in pairwise(reversed(widths))
        )
        self.classify = nn.Conv3d(widths[0], BLOCK_VOXELS + 1, 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Each voxel's score, and the Dice that each sample is expected to have with the whole
        structure, as logits."""
        skips = []
        for stage in self.encoder:
            x = stage(x)
            skips.append(x)
        for stage, skip in zip(self.decoder, reversed(skips[:-1]), strict=True):
            x = stage(x, skip)
        out = self.classify(x).float()
        blocks, ratings = out[:, :BLOCK_VOXELS], out[:, BLOCK_VOXELS]
        weights = blocks.detach().sigmoid().square().mean(1) + 1e-6
        rating = (ratings * weights).sum((1, 2, 3)) / weights.sum((1, 2, 3))
        n, _, half = blocks.shape[:3]
        scores = blocks.unflatten(1, (2, 2, 2)).permute(0, 4, 1, 5, 2, 6, 3)
        return scores.reshape(n, 2 * half, 2 * half, 2 * half), rating
