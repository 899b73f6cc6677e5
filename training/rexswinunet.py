"""RE-XSwinUNet: Swin-Unet with RoPE attention, SCAR downsampling and XskipNet skips.

The twin of engine/models/oz-rexswinunet.c, which reads its weights by the names given here.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .layers import (
    Classifier,
    ConvNorm,
    channels_first,
    channels_last,
    depth_to_space,
    space_to_depth,
)

ROPE_BASE = 100.0
GATE_REDUCTION = 16


@dataclass(frozen=True)
class Config:
    """The defaults give the paper's network."""

    in_channels: int = 3
    classes: int = 9
    size: int = 224
    width: int = 96
    stages: int = 4
    blocks: int = 2
    head_width: int = 32
    window: int = 7
    mlp_ratio: int = 4
    rope: bool = True
    scar: bool = True
    xskip: bool = True
    conv_stem: bool = False
    local_conv: bool = False
    conv_stages: int = 0
    sharp_head: bool = False


def turn_pairs(x: Tensor) -> Tensor:
    return torch.stack([-x[1::2], x[0::2]], 1).flatten(0, 1)


class WindowAttention(nn.Module):
    """Section 2.2. Half of each head is rotated by the row, half by the column."""

    cos: Tensor
    sin: Tensor
    offsets: Tensor
    mask: Tensor

    def __init__(self, config: Config, width: int, size: int, shifted: bool) -> None:
        super().__init__()
        self.window = window = min(config.window, size)
        self.shift = window // 2 if shifted and size > window else 0
        self.heads = width // config.head_width
        self.rope = config.rope
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)

        row, column = torch.arange(window**2) // window, torch.arange(window**2) % window
        if self.rope:
            pairs = config.head_width // 4
            frequency = ROPE_BASE ** (-torch.arange(pairs) / pairs)
            angle = torch.cat([row[:, None] * frequency, column[:, None] * frequency], 1)
            # For each channel of the queries and the keys.
            angle = angle.repeat_interleave(2, 1).repeat(1, 2 * self.heads)
            self.register_buffer("cos", angle.cos(), persistent=False)
            self.register_buffer("sin", angle.sin(), persistent=False)
        else:
            span = 2 * window - 1
            self.position_bias = nn.Parameter(0.02 * torch.randn(self.heads, span, span))
            down, across = row[:, None] - row + window - 1, column[:, None] - column + window - 1
            self.register_buffer("offsets", down * span + across, persistent=False)

        # Tokens that the roll carried round the edge must not see their new neighbours.
        wrapped = (torch.arange(size) >= size - self.shift).long()
        region = space_to_depth((2 * wrapped[:, None] + wrapped)[None, :, :, None], window)
        region = region.reshape(-1, 1, window**2)
        apart = region[..., None] != region[..., None, :]
        self.register_buffer("mask", -1e4 * apart.float(), persistent=False)

    def project(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The queries beside the keys, and the values. RoPE needs each pair of channels turned by
        a right angle too, and turning the weights is far quicker than turning the tokens."""
        weight, value_weight = torch.split(self.qkv.weight, 2 * tokens.shape[-1])
        bias, value_bias = torch.split(self.qkv.bias, 2 * tokens.shape[-1])
        qk = F.linear(tokens, weight, bias)
        if self.rope:
            turned = F.linear(tokens, turn_pairs(weight), turn_pairs(bias))
            qk = (qk * self.cos.to(qk.dtype)).addcmul(turned, self.sin.to(qk.dtype))
        return qk, F.linear(tokens, value_weight, value_bias)

    def forward(self, x: Tensor) -> Tensor:
        n, h, w, c = x.shape
        if self.shift:
            x = x.roll((-self.shift, -self.shift), (1, 2))
        qk, v = self.project(space_to_depth(x, self.window).reshape(n, -1, self.window**2, c))
        by_head = (*v.shape[:-1], self.heads, -1)
        q, k, v = (t.reshape(by_head).transpose(2, 3) for t in (*qk.chunk(2, -1), v))
        scores = (q * q.shape[-1] ** -0.5) @ k.transpose(-1, -2)
        if not self.rope:
            scores = scores + self.position_bias.flatten(1)[:, self.offsets]
        if self.shift:
            scores = scores + self.mask.to(scores.dtype)
        mixed = self.proj((scores.softmax(-1) @ v).transpose(2, 3).flatten(3))
        x = depth_to_space(mixed.reshape(n, h // self.window, w // self.window, -1), self.window)
        return x.roll((self.shift, self.shift), (1, 2)) if self.shift else x


class SwinBlock(nn.Module):
    def __init__(self, config: Config, stage: int, shifted: bool) -> None:
        super().__init__()
        width, size = config.width << stage, config.size >> (stage + 2)
        has_local = config.local_conv and stage < config.stages - 1
        self.local = ConvNorm(width, width) if has_local else None
        self.norm1 = nn.LayerNorm(width)
        self.attention = WindowAttention(config, width, size, shifted)
        self.norm2 = nn.LayerNorm(width)
        self.fc1 = nn.Linear(width, config.mlp_ratio * width)
        self.fc2 = nn.Linear(config.mlp_ratio * width, width)
        for output in (self.attention.proj, self.fc2):
            nn.init.zeros_(output.weight)
            nn.init.zeros_(output.bias)

    def forward(self, x: Tensor) -> Tensor:
        if self.local:
            x = x + F.relu(self.local(x))
        x = x + self.attention(self.norm1(x))
        return torch.add(x, self.fc2(F.gelu(self.fc1(self.norm2(x)))))


class ConvBlock(nn.Module):
    """A block's local term alone, for the finest stages, where attention costs most."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.local = ConvNorm(width, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + F.relu(self.local(x))


class Bottleneck(nn.Module):
    """The two-layer perceptron of squeeze-excitation and of CBAM's channel attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(width // GATE_REDUCTION, 4)
        self.fc1 = nn.Linear(width, hidden)
        self.fc2 = nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(F.relu(self.fc1(x)), self.fc2.weight, self.fc2.bias)


class Scar(nn.Module):
    """Section 2.4."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.main = ConvNorm(width, 2 * width, 3, 2)
        self.excite = Bottleneck(2 * width)
        self.shortcut = ConvNorm(width, 2 * width, 1, 2)

    def forward(self, x: Tensor) -> Tensor:
        main = self.main(x)
        gate = self.excite(main.mean((1, 2), keepdim=True)).sigmoid()
        return F.relu(main * gate + self.shortcut(x))


class PatchMerging(nn.Module):
    """Equation 13, which SCAR replaces."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(4 * width)
        self.reduce = nn.Linear(4 * width, 2 * width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(self.norm(space_to_depth(x, 2)), self.reduce.weight)


class PatchExpanding(nn.Module):
    def __init__(self, inputs: int, outputs: int, factor: int) -> None:
        super().__init__()
        self.factor = factor
        self.expand = nn.Linear(inputs, outputs * factor**2, bias=False)
        self.norm = nn.LayerNorm(outputs)

    def forward(self, x: Tensor) -> Tensor:
        expanded: Tensor = self.norm(depth_to_space(self.expand(x), self.factor))
        return expanded


class Xskip(nn.Module):
    """Section 2.3. The finest scale has no finer one to fuse."""

    def __init__(self, width: int, finest: bool) -> None:
        super().__init__()
        self.align = None if finest else nn.Linear(width // 2, width)
        self.channel = Bottleneck(width if finest else 2 * width)
        self.spatial = nn.Conv2d(2, 1, 7, padding=3)
        self.project = None if finest else nn.Linear(2 * width, width)

    def forward(self, x: Tensor, finer: Tensor) -> Tensor:
        if self.align:
            # Bilinear halving is the mean of each two by two block.
            x = torch.cat(
                [x, self.align(channels_last(F.avg_pool2d(channels_first(finer), 2)))], -1
            )
        mean, peak = x.mean((1, 2), keepdim=True), x.amax((1, 2), keepdim=True)
        x = x * (self.channel(mean) + self.channel(peak)).sigmoid()
        summary = torch.stack([x.mean(-1), x.amax(-1)], 1)
        x = x * channels_last(self.spatial(summary)).sigmoid()
        fused: Tensor = self.project(x) if self.project else x
        return fused


class RexSwinUnet(nn.Module):
    """The convolutional stem halves the size of the scores, and the sharp head doubles it."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        width, half = config.width, config.width // 2
        upper = [width << stage for stage in range(config.stages - 1)]

        def blocks(stage: int) -> nn.Sequential:
            if stage < config.conv_stages:
                return nn.Sequential(*(ConvBlock(width << stage) for _ in range(config.blocks)))
            return nn.Sequential(
                *(SwinBlock(config, stage, i % 2 == 1) for i in range(config.blocks))
            )

        if config.conv_stem:
            self.stem1 = ConvNorm(config.in_channels, half, stride=2)
            self.stem2 = ConvNorm(half, half)
            self.stem3 = ConvNorm(half, width, stride=2)
            self.final = PatchExpanding(width, half, 2)
            self.refine = ConvNorm(half, width)
        else:
            self.embed = nn.Conv2d(config.in_channels, width, 4, 4)
            self.embed_norm = nn.LayerNorm(width)
            self.final = PatchExpanding(width, width, 4)
        self.encoder = nn.ModuleList(blocks(stage) for stage in range(config.stages))
        self.down = nn.ModuleList(Scar(c) if config.scar else PatchMerging(c) for c in upper)
        self.encoder_norm = nn.LayerNorm(2 * upper[-1])
        self.up = nn.ModuleList(PatchExpanding(2 * c, c, 2) for c in upper)
        self.skip = nn.ModuleList(
            Xskip(c, c == width) if config.xskip else nn.Linear(2 * c, c) for c in upper
        )
        self.decoder = nn.ModuleList(blocks(stage) for stage in range(config.stages - 1))
        self.decoder_norm = nn.LayerNorm(width)
        self.classify = Classifier(width, config.classes, 2 if config.sharp_head else 1)

    def forward(self, x: Tensor) -> Tensor:
        if self.config.conv_stem:
            detail = F.relu(self.stem2(F.relu(self.stem1(x))))
            x = F.relu(self.stem3(detail))
        else:
            x = self.embed_norm(channels_last(self.embed(channels_first(x))))

        features = []
        for blocks, down in zip(self.encoder, self.down, strict=False):
            features.append(blocks(x))
            x = down(features[-1])
        x = self.encoder_norm(self.encoder[-1](x))

        if self.config.xskip:
            finer = features[0]
            for stage, skip in enumerate(self.skip):
                features[stage] = skip(features[stage], finer)
                # Equation 9 takes the finest feature as it is; equation 11 takes the fused one.
                finer = features[stage] if stage else finer

        for stage in reversed(range(len(features))):
            x = self.up[stage](x)
            if self.config.xskip:
                x = x + features[stage]
            else:
                x = self.skip[stage](torch.cat([x, features[stage]], -1))
            x = self.decoder[stage](x)

        x = self.final(self.decoder_norm(x))
        if self.config.conv_stem:
            x = F.relu(self.refine(x + detail))
        scores: Tensor = self.classify(x)
        return scores
