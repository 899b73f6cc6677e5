"""A configuration's network, and the weights of it that engine/models/oz-nnunet.c reads."""

import dataclasses
import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import Refusal
from .checkpoint import Checkpoint

ARCHITECTURES = ("PlainConvUNet", "ResidualEncoderUNet")
# What may differ between networks. The rest must be as nnU-Net plans it.
FREE = {
    *("n_stages", "features_per_stage", "kernel_sizes", "strides", "n_conv_per_stage"),
    *("n_blocks_per_stage", "n_conv_per_stage_decoder", "conv_op", "conv_bias"),
    *("dropout_op", "dropout_op_kwargs", "deep_supervision"),
}
# Second names of the same weights, deep supervision, and biases that a norm subtracts again.
UNUSED = re.compile(r"\.all_modules\.|^decoder\.encoder\.|^decoder\.seg_layers\.|\.conv\.bias$")

Shapes = dict[str, tuple[int, ...]]


@dataclasses.dataclass
class Stage:
    features: int
    kernel: list[int]
    stride: list[int]
    blocks: int
    decoder_convs: int


def older_architecture(settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Plans from before version 2.3 spell the network out in other words."""
    blocks = settings["n_conv_per_stage_encoder"]
    base, most = settings["UNet_base_num_features"], settings["unet_max_num_features"]
    return settings["UNet_class_name"], {
        "n_stages": len(blocks),
        "features_per_stage": [min(base * 2**stage, most) for stage in range(len(blocks))],
        "kernel_sizes": settings["conv_kernel_sizes"],
        "strides": settings["pool_op_kernel_sizes"],
        "n_conv_per_stage": blocks,
        "n_conv_per_stage_decoder": settings["n_conv_per_stage_decoder"],
    }


def check_layers(options: dict[str, Any]) -> None:
    norm, activation = options.get("norm_op"), options.get("nonlin")
    if not re.search(r"\.InstanceNorm[23]d$", str(norm)):
        raise Refusal(f"the normalisation {norm} is not supported, only instance norm")
    if not str(activation).endswith(".LeakyReLU"):
        raise Refusal(f"the activation {activation} is not supported, only leaky ReLU")
    if ({"eps": 1e-5} | (options.get("norm_op_kwargs") or {})) != {"eps": 1e-5, "affine": True}:
        raise Refusal(f"norm_op_kwargs of {options.get('norm_op_kwargs')} are not supported")
    if (options.get("nonlin_kwargs") or {}).get("negative_slope", 0.01) != 0.01:
        raise Refusal("a negative_slope other than 0.01 is not supported")
    checked = {"norm_op", "norm_op_kwargs", "nonlin", "nonlin_kwargs"}
    for name, value in options.items():
        if name not in FREE | checked and value not in (None, False):
            raise Refusal(f"the network's option {name} is not supported")


class Network:
    def __init__(self, settings: dict[str, Any], inputs: int, classes: int) -> None:
        if "architecture" in settings:
            name = settings["architecture"]["network_class_name"]
            options = settings["architecture"]["arch_kwargs"]
        else:
            name, options = older_architecture(settings)
        self.name: str = name.rsplit(".", 1)[-1]
        if self.name not in ARCHITECTURES:
            raise Refusal(
                f"the architecture {name} is not supported, only {' and '.join(ARCHITECTURES)}"
            )
        if "architecture" in settings:
            check_layers(options)
        self.inputs, self.classes = inputs, classes
        self.n_axes = len(settings["patch_size"])
        self.has_biases = bool(options.get("conv_bias", "architecture" not in settings))
        count = options["n_stages"]

        def each(value: Any, length: int) -> list[Any]:
            return [value] * length if isinstance(value, int) else list(value)

        decoder = each(options["n_conv_per_stage_decoder"], count - 1)
        self.stages = [
            Stage(features, each(kernel, self.n_axes), each(stride, self.n_axes), blocks, convs)
            for features, kernel, stride, blocks, convs in zip(
                each(options["features_per_stage"], count),
                each(options["kernel_sizes"], count),
                each(options["strides"], count),
                each(options.get("n_blocks_per_stage") or options["n_conv_per_stage"], count),
                [*reversed(decoder), 1],
                strict=True,
            )
        ]
        self.check_limits(settings["patch_size"])

    def check_limits(self, patch: list[int]) -> None:
        """Those of the engine, so that no file is written that it would refuse."""
        strides = [math.prod(axis) for axis in zip(*(s.stride for s in self.stages), strict=True)]
        for holds, what in [
            (2 <= len(self.stages) <= 12, "under 2 or over 12 stages"),
            (self.classes <= 1024, "over 1,024 classes"),
            (all(s.features <= 2048 for s in self.stages), "over 2,048 features"),
            (
                all(max(s.blocks, s.decoder_convs) <= 16 for s in self.stages),
                "over 16 blocks in a stage",
            ),
            (
                all(k in (1, 3, 5, 7) for s in self.stages for k in s.kernel),
                "an even kernel, or one over 7",
            ),
            (all(max(s.stride) <= 4 for s in self.stages), "a stride over 4"),
            (max(self.stages[0].stride) == 1, "a stride in its first stage"),
            (
                all(p % s == 0 for p, s in zip(patch, strides, strict=True)),
                "strides that do not divide its patch",
            ),
            (
                max(patch) <= 4096 and math.prod(patch) * max(self.stages[0].features, 16) < 2**31,
                "so large a patch",
            ),
        ]:
            if not holds:
                raise Refusal(f"a network with {what} is not supported")

    def config(self, folds: int) -> dict[str, Any]:
        depth = [1] * (3 - self.n_axes)
        stages = [
            dataclasses.asdict(stage)
            | {"kernel": depth + stage.kernel, "stride": depth + stage.stride}
            for stage in self.stages
        ]
        return {"folds": folds, "classes": self.classes, "stages": stages}

    def shapes(self) -> Shapes:
        shapes: Shapes = {}
        point = [1] * self.n_axes

        def block(name: str, inputs: int, outputs: int, kernel: list[int]) -> None:
            shapes[f"{name}.conv.weight"] = (outputs, inputs, *kernel)
            shapes[f"{name}.norm.weight"] = shapes[f"{name}.norm.bias"] = (outputs,)

        width, is_residual = self.inputs, self.name == "ResidualEncoderUNet"
        if is_residual:
            width = self.stages[0].features
            block("encoder.stem.convs.0", self.inputs, width, self.stages[0].kernel)
        for number, stage in enumerate(self.stages):
            for i in range(stage.blocks):
                if is_residual:
                    name = f"encoder.stages.{number}.blocks.{i}"
                    block(f"{name}.conv1", width, stage.features, stage.kernel)
                    block(f"{name}.conv2", stage.features, stage.features, stage.kernel)
                    if width != stage.features:
                        block(
                            f"{name}.skip.{int(max(stage.stride) > 1)}",
                            width,
                            stage.features,
                            point,
                        )
                else:
                    block(
                        f"encoder.stages.{number}.0.convs.{i}", width, stage.features, stage.kernel
                    )
                width = stage.features
        for number, (stage, below) in enumerate(
            zip(self.stages[-2::-1], self.stages[:0:-1], strict=True)
        ):
            width = stage.features
            shapes[f"decoder.transpconvs.{number}.weight"] = (below.features, width, *below.stride)
            shapes[f"decoder.transpconvs.{number}.bias"] = (width,)
            for i in range(stage.decoder_convs):
                block(
                    f"decoder.stages.{number}.convs.{i}",
                    width * (1 if i else 2),
                    width,
                    stage.kernel,
                )
        classifier = f"decoder.seg_layers.{len(self.stages) - 2}"
        shapes[f"{classifier}.weight"] = (self.classes, width, *point)
        shapes[f"{classifier}.bias"] = (self.classes,)
        return shapes

    def weights(self, checkpoint: Checkpoint) -> dict[str, NDArray[np.float32]]:
        shapes = self.shapes()
        for name in checkpoint.tensors:
            if name.endswith(".running_mean"):
                raise Refusal(f"batch norm, as {checkpoint.trainer} trains, is not supported")
            if name not in shapes and not UNUSED.search(name):
                raise Refusal(
                    f"{checkpoint.path} has {name}, which its plans do not explain. "
                    f"The trainer {checkpoint.trainer} may build a network of its own"
                )
        return {
            name: np.zeros(shape, np.float32)
            if re.search(r"transpconvs.*bias", name)
            and not (self.has_biases or name in checkpoint.tensors)
            else checkpoint.read(name, shape)
            for name, shape in shapes.items()
        }
