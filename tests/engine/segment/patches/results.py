"""Results folders with random weights, as the nnunetv2 package builds and saves them."""

import json
import subprocess
from pathlib import Path

import numpy as np
import torch
from nnunetv2.training.nnUNetTrainer.nnUNetTrainer import nnUNetTrainer
from nnunetv2.utilities.plans_handling.plans_handler import PlansManager

from tests.support.paths import CLI


def import_model(folder, model, *options):
    subprocess.run([CLI, "import", folder, "-o", model, "--overwrite", *options], check=True)


def configuration(patch, spacing, stages, residual=False, older=False, **changes):
    """`stages` has (features, kernel, stride, blocks) for each."""
    features, kernels, strides, blocks = (list(column) for column in zip(*stages, strict=True))
    decoder = [1] * (len(stages) - 1) if residual else blocks[-2::-1]
    name, axes = "ResidualEncoderUNet" if residual else "PlainConvUNet", len(patch)
    settings = {
        "data_identifier": "plans",
        "preprocessor_name": "DefaultPreprocessor",
        "batch_size": 2,
        "patch_size": patch,
        "spacing": spacing,
        "normalization_schemes": ["CTNormalization"],
        "use_mask_for_norm": [False],
        "batch_dice": False,
    }
    for what, order in [("data", 3), ("seg", 1), ("probabilities", 1)]:
        settings[f"resampling_fn_{what}"] = "resample_data_or_seg_to_shape"
        settings[f"resampling_fn_{what}_kwargs"] = {
            "is_seg": what == "seg",
            "order": order,
            "order_z": 0,
            "force_separate_z": None,
        }
    if older:
        network = {
            "UNet_class_name": name,
            "UNet_base_num_features": features[0],
            "unet_max_num_features": max(features),
            "n_conv_per_stage_encoder": blocks,
            "n_conv_per_stage_decoder": decoder,
            "num_pool_per_axis": [sum(s > 1 for s in axis) for axis in zip(*strides, strict=True)],
            "pool_op_kernel_sizes": strides,
            "conv_kernel_sizes": kernels,
        }
        return settings | network | changes
    options = {
        "n_stages": len(stages),
        "features_per_stage": features,
        "conv_op": f"torch.nn.modules.conv.Conv{axes}d",
        "kernel_sizes": kernels,
        "strides": strides,
        "n_blocks_per_stage" if residual else "n_conv_per_stage": blocks,
        "n_conv_per_stage_decoder": decoder,
        "conv_bias": True,
        "norm_op": f"torch.nn.modules.instancenorm.InstanceNorm{axes}d",
        "norm_op_kwargs": {"eps": 1e-5, "affine": True},
        "dropout_op": None,
        "dropout_op_kwargs": None,
        "nonlin": "torch.nn.LeakyReLU",
        "nonlin_kwargs": {"inplace": True},
    }
    architecture = {
        "network_class_name": f"dynamic_network_architectures.architectures.unet.{name}",
        "arch_kwargs": options,
        "_kw_requires_import": ["conv_op", "norm_op", "dropout_op", "nonlin"],
    }
    return settings | {"architecture": architecture} | changes


def write_folder(
    folder: Path,
    settings,
    dataset,
    reader="NibabelIOWithReorient",
    transpose=(0, 1, 2),
    folds=1,
    mirror_axes=None,
    seed=0,
    prompt_channels=0,
):
    plans = {
        "dataset_name": "Dataset900_Synthetic",
        "plans_name": "nnUNetPlans",
        "image_reader_writer": reader,
        "transpose_forward": list(transpose),
        "transpose_backward": np.argsort(transpose).tolist(),
        "label_manager": "LabelManager",
        "foreground_intensity_properties_per_channel": {
            "0": {"mean": 40.0, "std": 210.0, "percentile_00_5": -500.0, "percentile_99_5": 420.0},
            "1": {"mean": -15.0, "std": 90.0, "percentile_00_5": -200.0, "percentile_99_5": 300.0},
        },
        "configurations": {"base": settings, "chosen": {"inherits_from": "base"}},
    }
    dataset = {"channel_names": {"0": "CT"}, "file_ending": ".nii.gz", "licence": "MIT"} | dataset
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "plans.json").write_text(json.dumps(plans))
    (folder / "dataset.json").write_text(json.dumps(dataset))
    manager = PlansManager(plans)
    classes = manager.get_label_manager(dataset).num_segmentation_heads
    for fold in range(folds):
        torch.manual_seed(seed + fold)
        network = nnUNetTrainer.build_network_architecture(
            manager,
            manager.get_configuration("chosen"),
            len(dataset["channel_names"]) + prompt_channels,
            classes,
            True,
        )
        with torch.no_grad():
            for name, weight in network.named_parameters():
                if weight.ndim == 1:
                    weight += 0.2 * torch.randn_like(weight)
                elif "seg_layers" in name:
                    # Scores of a trained network's size, and no class ahead everywhere.
                    weight -= weight.mean(1, keepdim=True)
                    weight *= 4
                # So that a file in half precision holds the same weights.
                weight.copy_(weight.half())
        checkpoint = {
            "network_weights": network.state_dict(),
            "logging": {"mean_fg_dice": [np.float32(0.5)]},
            "init_args": {"configuration": "chosen", "device": torch.device("cpu")},
            "trainer_name": "nnUNetTrainer" if mirror_axes else "nnUNetTrainerNoMirroring",
            "inference_allowed_mirroring_axes": mirror_axes,
        }
        (folder / f"fold_{fold}").mkdir(exist_ok=True)
        torch.save(checkpoint, folder / f"fold_{fold}" / "checkpoint_final.pth")
