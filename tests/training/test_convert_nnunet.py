"""The converter, on results folders that are rebuilt from a fixture's weights."""

import json
import os

import nibabel
import numpy as np
import pytest
import safetensors.torch
import torch

from tests.support.paths import NNUNET_MODELS
from training import convert_nnunet
from training.nnunet.network import older_architecture


def resampling(order):
    return {"is_seg": False, "order": order, "order_z": 0, "force_separate_z": None}


class Folder:
    """What the fixture old-plans was converted from."""

    def __init__(self, path):
        self.path, self.model = path / "Dataset900" / "trainer", path / "model.safetensors"
        self.settings = {
            "preprocessor_name": "DefaultPreprocessor",
            "patch_size": [12, 16, 16],
            "spacing": [3.0, 3.0, 3.0],
            "normalization_schemes": ["CTNormalization"],
            "resampling_fn_data": "resample_data_or_seg_to_shape",
            "resampling_fn_data_kwargs": resampling(3),
            "resampling_fn_probabilities": "resample_data_or_seg_to_shape",
            "resampling_fn_probabilities_kwargs": resampling(1),
            "UNet_class_name": "PlainConvUNet",
            "UNet_base_num_features": 8,
            "unet_max_num_features": 12,
            "n_conv_per_stage_encoder": [2, 2],
            "n_conv_per_stage_decoder": [2],
            "pool_op_kernel_sizes": [[1, 1, 1], [2, 2, 2]],
            "conv_kernel_sizes": [[3, 3, 3], [3, 3, 3]],
        }
        values = {"mean": 40, "std": 210, "percentile_00_5": -500, "percentile_99_5": 420}
        self.plans = {
            "dataset_name": "Dataset900",
            "image_reader_writer": "NibabelIOWithReorient",
            "transpose_forward": [2, 0, 1],
            "foreground_intensity_properties_per_channel": {"0": values},
            "configurations": {"3d_fullres": self.settings},
        }
        labels = {"background": 0} | {f"part_{n}": str(n) for n in range(1, 118)}
        self.dataset = {"channel_names": {"0": "CT"}, "labels": labels, "licence": "Apache 2.0"}
        stored = safetensors.torch.load_file(NNUNET_MODELS / "old-plans.safetensors")
        # Not contiguous, as after training with channels last.
        self.weights = {
            name.removeprefix("fold0."): tensor.float()
            .transpose(0, -1)
            .contiguous()
            .transpose(0, -1)
            for name, tensor in stored.items()
        }
        self.checkpoint = {
            "network_weights": self.weights,
            "trainer_name": "nnUNetTrainerNoMirroring",
            "init_args": {"configuration": "3d_fullres"},
            "logging": [np.float32(1), np.arange(3), {1, 2}],
        }

    def write(self, fold="fold_0"):
        (self.path / fold).mkdir(parents=True, exist_ok=True)
        (self.path / "plans.json").write_text(json.dumps(self.plans))
        (self.path / "dataset.json").write_text(json.dumps(self.dataset))
        torch.save(self.checkpoint, self.path / fold / "checkpoint_final.pth")

    def convert(self, *options):
        convert_nnunet.main([str(self.path.parent), str(self.model), *map(str, options)])

    def converted(self):
        self.write()
        self.convert()
        return self.model.read_bytes()

    def refusal(self, *options):
        with pytest.raises(SystemExit) as stop:
            self.convert(*options)
        assert list(self.model.parent.glob("model*")) == []
        return str(stop.value)

    def agreement(self, cli):
        mask = self.model.with_name("mask.nii")
        cli(
            "segment",
            NNUNET_MODELS / "old-plans.nii.gz",
            "-m",
            self.model,
            "-o",
            mask,
            "--device",
            "cpu",
        )
        a, b = (
            nibabel.load(p).get_fdata() for p in (mask, NNUNET_MODELS / "old-plans-mask.nii.gz")
        )
        return np.mean(a == b)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_nothing_is_executed(folder, tmp_path, cli, capsys):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    folder.checkpoint["optimizer_state"] = Trap()
    folder.write()
    folder.convert()
    assert not (tmp_path / "sprung").exists()
    assert "Terms: Apache 2.0" in capsys.readouterr().out
    assert folder.agreement(cli) > 0.997


@pytest.mark.parametrize("prefix", ["module.", "_orig_mod.", "module._orig_mod."])
def test_wrapped_networks(folder, prefix):
    plain = folder.converted()
    folder.checkpoint["network_weights"] = {prefix + k: v for k, v in folder.weights.items()}
    assert folder.converted() == plain


def test_earliest_plans(folder):
    later = folder.converted()
    values = folder.plans.pop("foreground_intensity_properties_per_channel")
    folder.plans["foreground_intensity_properties_by_modality"] = values
    folder.dataset["modality"] = folder.dataset.pop("channel_names")
    assert folder.converted() == later


def test_stored_biases_are_never_dropped(folder):
    with_biases = folder.converted()
    folder.settings["architecture"] = {
        "network_class_name": "PlainConvUNet",
        "arch_kwargs": older_architecture(folder.settings)[1]
        | {
            "conv_bias": False,
            "norm_op": "torch.nn.InstanceNorm3d",
            "norm_op_kwargs": {"affine": True},
            "nonlin": "torch.nn.LeakyReLU",
        },
    }
    assert folder.converted() == with_biases
    del folder.weights["decoder.transpconvs.0.bias"]
    stored = safetensors.torch.load(folder.converted())
    assert not stored["fold0.decoder.transpconvs.0.bias"].any()


def test_default_folds(folder, capsys):
    for added, chosen in [
        (["fold_all", "fold_all_old", "fold_0 copy"], "of fold all."),
        (["fold_10", "fold_2", "fold_2_old"], "of folds 2, 10."),
    ]:
        for fold in added:
            folder.write(fold)
        folder.convert()
        assert chosen in capsys.readouterr().out


def test_orientation_must_be_known(folder, tmp_path, cli):
    folder.plans["image_reader_writer"] = "SimpleITKIO"
    folder.write()
    assert "--training-images" in folder.refusal()
    assert "one letter each" in folder.refusal("--orientation", "RLS")
    images = tmp_path / "images"
    images.mkdir()
    for name, affine in [("ras", np.eye(4)), ("las", np.diag([-1, 1, 1, 1])), ("none", None)]:
        nibabel.save(nibabel.Nifti1Image(np.zeros((2, 2, 2), "u1"), affine), images / f"{name}.nii")
    assert "does not say" in folder.refusal("--training-images", images)
    (images / "none.nii").unlink()
    assert "1 as LAS, 1 as RAS" in folder.refusal("--training-images", images)
    folder.convert("--training-images", images / "ras.nii")
    assert folder.agreement(cli) > 0.997
    folder.convert("--orientation", "las")
    assert folder.agreement(cli) < 0.9


@pytest.mark.parametrize(
    ("part", "key", "value", "cause"),
    [
        ("settings", "previous_stage", "3d_lowres", "cascades"),
        ("dataset", "channel_names", {"0": "T1", "1": "T2"}, "several input channels (T1, T2)"),
        ("dataset", "labels", {"background": 0, "liver": 2}, "consecutive"),
        ("dataset", "labels", {"background": 0, "liver": 1}, "seg_layers"),
        ("dataset", "labels", None, "not as nnU-Net v2 writes it"),
        ("plans", "image_reader_writer", "NaturalImage2DIO", "NaturalImage2DIO"),
        ("settings", "inherits_from", "3d_fullres", "configuration"),
        ("settings", "UNet_class_name", "Primus", "Primus"),
        ("settings", "normalization_schemes", ["RGBTo01Normalization"], "RGBTo01"),
        ("settings", "resampling_fn_data", "resample_torch_fornnunet", "resample_torch"),
        ("settings", "resampling_fn_probabilities_kwargs", resampling(3), "probabilities"),
        ("settings", "patch_size", [13, 16, 16], "divide"),
        ("weights", "encoder.stages.0.0.convs.0.norm.running_mean", torch.ones(8), "batch norm"),
        ("weights", "encoder.attention.weight", torch.ones(8), "encoder.attention.weight"),
        ("weights", "decoder.transpconvs.0.bias", torch.full([8], torch.nan), "not finite"),
        ("checkpoint", "network_weights", None, "damaged"),
    ],
)
def test_refusals(folder, part, key, value, cause):
    getattr(folder, part)[key] = value
    folder.write()
    assert cause in folder.refusal()


def test_missing_and_damaged_files(folder):
    assert "no plans.json" in folder.refusal()
    folder.write()
    assert "fold_3" in folder.refusal("--folds", 3)
    assert "--checkpoint" in folder.refusal("--checkpoint", "checkpoint_best.pth")
    path = folder.path / "fold_0/checkpoint_final.pth"
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    assert "damaged" in folder.refusal()
    place = whole.index(folder.weights["decoder.seg_layers.0.bias"].numpy().tobytes())
    path.write_bytes(whole[:place] + b"ruin" + whole[place + 4 :])
    assert "decoder.seg_layers.0.bias is damaged" in folder.refusal()
