"""RDCTrans U-Net: a dilated ResNeXt encoder, transformer layers and a U-Net decoder.

The twin of engine/models/oz-rdctrans.c, which reads its weights by the names given here.
"""

from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .layers import Classifier, ConvNorm, depth_to_space

STRIDE = 16


@dataclass(frozen=True)
class Config:
    """The defaults give the paper's network. Widths double from stage to stage."""

    in_channels: int = 1
    classes: int = 3
    size: int = 512
    stem_kernel: int = 7
    stem_width: int = 64
    blocks: list[int] = field(default_factory=lambda: [3, 4, 6, 3])
    width: int = 256
    inner_width: int = 128
    group_widths: list[int] = field(default_factory=lambda: [4, 8, 16, 32])
    dilated: bool = True
    layers: int = 12
    token_width: int = 512
    heads: int = 8
    mlp_ratio: int = 4
    # With three, the classifier makes the last doubling.
    decoder_widths: list[int] = field(default_factory=lambda: [512, 256, 128, 64])


class Bottleneck(nn.Module):
    """Section 3.2. Only the last stage is dilated, and it keeps its input's size (section 3.3)."""

    def __init__(self, config: Config, stage: int, inputs: int, first: bool) -> None:
        super().__init__()
        inner, outputs = config.inner_width << stage, config.width << stage
        stride = 2 if first and stage < 3 else 1
        dilation = 2 if config.dilated and stage == 3 else 1
        groups = inner // config.group_widths[stage]
        self.reduce = ConvNorm(inputs, inner, 1)
        self.grouped = ConvNorm(inner, inner, 3, stride, dilation, groups)
        self.expand = ConvNorm(inner, outputs, 1)
        self.shortcut = ConvNorm(inputs, outputs, 1, stride) if first else nn.Identity()
        nn.init.constant_(self.expand.norm.weight, 0.5)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.expand(F.relu(self.grouped(F.relu(self.reduce(x))))) + self.shortcut(x))


class TransformerLayer(nn.Module):
    """Section 3.4."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width, self.heads = config.token_width, config.heads
        self.norm1 = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)
        self.norm2 = nn.LayerNorm(width)
        self.fc1 = nn.Linear(width, config.mlp_ratio * width)
        self.fc2 = nn.Linear(config.mlp_ratio * width, width)
        for output in (self.proj, self.fc2):
            nn.init.zeros_(output.weight)
            nn.init.zeros_(output.bias)

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.qkv(self.norm1(x)).flatten(1, 2)
        q, k, v = tokens.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.proj(F.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(x.shape))
        return torch.add(x, self.fc2(F.relu(self.fc1(self.norm2(x)))))


class Transformer(nn.Module):
    def __init__(self, config: Config, inputs: int) -> None:
        super().__init__()
        side = config.size // STRIDE
        self.embed = nn.Linear(inputs, config.token_width)
        self.position = nn.Parameter(0.02 * torch.randn(side, side, config.token_width))
        self.layers = nn.Sequential(*(TransformerLayer(config) for _ in range(config.layers)))
        self.norm = nn.LayerNorm(config.token_width)

    def forward(self, x: Tensor, corners: list[tuple[int, int]] | None) -> Tensor:
        position: Tensor = self.position
        if corners:
            side = x.shape[1]
            position = torch.stack(
                [position[r // STRIDE :, c // STRIDE :][:side, :side] for r, c in corners]
            )
        encoded: Tensor = self.norm(self.layers(self.embed(x) + position))
        return encoded


class DecoderModule(nn.Module):
    """Figure 4a. The upsampling is U-Net's: a transposed convolution of 2 by 2."""

    def __init__(self, inputs: int, skipped: int, outputs: int) -> None:
        super().__init__()
        self.up = nn.Linear(inputs, 4 * outputs, bias=False)
        self.conv1 = ConvNorm(outputs + skipped, outputs)
        self.conv2 = ConvNorm(outputs, outputs)

    def forward(self, x: Tensor, skip: Tensor | None) -> Tensor:
        x = depth_to_space(self.up(x), 2)
        if skip is not None:
            x = torch.cat([x, skip], -1)
        return F.relu(self.conv2(F.relu(self.conv1(x))))


class RdcTransUnet(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.stem = ConvNorm(config.in_channels, config.stem_width, config.stem_kernel, 2)
        widths = [config.stem_width] + [config.width << stage for stage in range(4)]
        self.encoder = nn.ModuleList(
            nn.Sequential(
                *(Bottleneck(config, stage, widths[stage + (i > 0)], i == 0) for i in range(count))
            )
            for stage, count in enumerate(config.blocks)
        )
        self.transformer = Transformer(config, widths[-1]) if config.layers else None
        inputs = [config.token_width if config.layers else widths[-1], *config.decoder_widths]
        skipped = [widths[2], widths[1], widths[0], 0]
        self.decoder = nn.ModuleList(map(DecoderModule, inputs, skipped, config.decoder_widths))
        self.classify = Classifier(inputs[-1], config.classes, STRIDE >> len(self.decoder))

    def forward(self, x: Tensor, corners: list[tuple[int, int]] | None = None) -> Tensor:
        """`corners` say where each sample lies in the whole field, when it is a crop of that."""
        features = [F.relu(self.stem(x))]
        for stage in self.encoder:
            features.append(stage(features[-1]))
        x = self.transformer(features[-1], corners) if self.transformer else features[-1]
        for module, skip in zip(self.decoder, [*features[2::-1], None], strict=False):
            x = module(x, skip)
        scores: Tensor = self.classify(x)
        return scores
