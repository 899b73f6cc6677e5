"""organza-cli import, on results folders that are rebuilt from a fixture's weights."""

import json
import os

import nibabel
import numpy as np
import pytest
import safetensors.torch
import torch

from tests.support.paths import NNUNET_MODELS


def resampling(order):
    return {"is_seg": False, "order": order, "order_z": 0, "force_separate_z": None}


class Folder:
    """What the fixture old-plans was made from."""

    def __init__(self, path, cli):
        self.cli = cli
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

    def write(self, fold="fold_0", **options):
        (self.path / fold).mkdir(parents=True, exist_ok=True)
        (self.path / "plans.json").write_text(json.dumps(self.plans))
        (self.path / "dataset.json").write_text(json.dumps(self.dataset))
        torch.save(self.checkpoint, self.path / fold / "checkpoint_final.pth", **options)

    def convert(self, *options, status=0):
        arguments = [self.path.parent, "-o", self.model, "--overwrite", *options]
        return self.cli("import", *arguments, status=status)

    def converted(self, **options):
        self.write(**options)
        self.convert()
        return self.model.read_bytes()

    def refusal(self, *options, status=1):
        message = self.convert(*options, status=status).stderr
        assert not any(path.is_file() for path in self.model.parent.iterdir())
        return message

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
def folder(tmp_path, cli):
    return Folder(tmp_path, cli)


def test_nothing_is_executed(folder, tmp_path, cli):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    folder.checkpoint["optimizer_state"] = Trap()
    folder.write()
    assert "Terms: Apache 2.0" in folder.convert().stdout
    assert not (tmp_path / "sprung").exists()
    assert folder.agreement(cli) > 0.997


@pytest.mark.parametrize("prefix", ["module.", "_orig_mod.", "module._orig_mod."])
def test_wrapped_networks(folder, prefix):
    plain = folder.converted()
    folder.checkpoint["network_weights"] = {prefix + k: v for k, v in folder.weights.items()}
    assert folder.converted() == plain


@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_later_pickles(folder, protocol):
    folder.checkpoint["logging"] += [2**70, -(2**40), b"bytes", bytearray(3), frozenset([1]), 0.5]
    assert folder.converted(pickle_protocol=protocol) == folder.converted()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_types_and_shared_storage(folder, dtype):
    weights = {name: tensor.to(dtype) for name, tensor in folder.weights.items()}
    pieces = torch.cat([w.flatten() for w in weights.values()]).split(
        [w.numel() for w in weights.values()]
    )
    for (name, weight), piece in zip(weights.items(), pieces, strict=True):
        folder.weights[name] = torch.nn.Parameter(piece.view(weight.shape))
    stored = safetensors.torch.load(folder.converted())
    assert len(stored) == len(weights)
    assert all(torch.equal(stored[f"fold0.{n}"], w.float()) for n, w in weights.items())


def test_numbers_that_json_lacks(folder):
    plain = folder.converted()
    folder.plans["foreground_intensity_properties_per_channel"]["0"] |= {"a": np.nan, "b": -np.inf}
    assert folder.converted() == plain
    folder.dataset["licence"] = 'NaN "Infinity"'
    folder.write()
    assert 'Terms: NaN "Infinity"' in folder.convert().stdout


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
        "arch_kwargs": {
            "n_stages": 2,
            "features_per_stage": [8, 12],
            "kernel_sizes": 3,
            "strides": [1, [2, 2, 2]],
            "n_conv_per_stage": 2,
            "n_conv_per_stage_decoder": [2],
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


def test_default_folds(folder):
    for added, chosen in [
        (["fold_all", "fold_all_old", "fold_0 copy"], "from fold_all/checkpoint_final.pth."),
        (
            ["fold_10", "fold_2", "fold_2_old"],
            "from fold_2/checkpoint_final.pth, fold_10/checkpoint_final.pth.",
        ),
    ]:
        for fold in added:
            folder.write(fold)
        assert chosen in folder.convert().stdout


def test_orientation_must_be_known(folder, tmp_path, cli):
    folder.plans["image_reader_writer"] = "SimpleITKIO"
    folder.write()
    assert "--training-images" in folder.refusal()
    assert "one letter each" in folder.refusal("--orientation", "RLS", status=2)
    images = tmp_path / "images"
    images.mkdir()
    for name, affine in [("ras", np.eye(4)), ("las", np.diag([-1, 1, 1, 1])), ("none", None)]:
        nibabel.save(nibabel.Nifti1Image(np.zeros((2, 2, 2), "u1"), affine), images / f"{name}.nii")
    assert "does not say" in folder.refusal("--training-images", images)
    (images / "none.nii").unlink()
    assert "as RAS and an earlier one as LAS" in folder.refusal("--training-images", images)
    folder.convert("--training-images", images / "ras.nii")
    assert folder.agreement(cli) > 0.997
    folder.convert("--orientation", "las")
    assert folder.agreement(cli) < 0.9


@pytest.mark.parametrize(
    ("part", "key", "value", "cause"),
    [
        ("settings", "previous_stage", "3d_lowres", "Cascades"),
        ("dataset", "channel_names", {"0": "T1", "1": "T2"}, "normalization_schemes"),
        ("dataset", "labels", {"background": 0, "liver": 2}, "consecutive"),
        ("dataset", "labels", {"background": 0, "liver": 1}, "seg_layers"),
        ("dataset", "labels", None, "“labels” is missing or invalid"),
        ("plans", "image_reader_writer", "NaturalImage2DIO", "NaturalImage2DIO"),
        ("settings", "inherits_from", "3d_fullres", "configuration"),
        ("settings", "UNet_class_name", "Primus", "Primus"),
        ("settings", "normalization_schemes", ["RGBTo01Normalization"], "RGBTo01"),
        ("settings", "resampling_fn_data", "resample_torch_fornnunet", "resample_torch"),
        ("settings", "resampling_fn_probabilities_kwargs", resampling(3), "probabilities"),
        ("settings", "patch_size", [13, 16, 16], "do not fit together"),
        ("weights", "encoder.stages.0.0.convs.0.norm.running_mean", torch.ones(8), "Batch norm"),
        ("weights", "encoder.attention.weight", torch.ones(8), "encoder.attention.weight"),
        ("weights", "decoder.transpconvs.0.bias", torch.full([8], torch.nan), "not finite"),
        ("checkpoint", "network_weights", None, "Not a checkpoint"),
    ],
)
def test_refusals(folder, part, key, value, cause):
    getattr(folder, part)[key] = value
    folder.write()
    assert cause in folder.refusal()


def test_missing_and_damaged_files(folder):
    folder.path.mkdir(parents=True)
    assert "needs plans.json" in folder.refusal()
    folder.write()
    assert "fold_3" in folder.refusal("--folds", 3)
    assert "checkpoint_best.pth” is missing" in folder.refusal(
        "--checkpoint", "checkpoint_best.pth"
    )
    path = folder.path / "fold_0/checkpoint_final.pth"
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    assert "damaged" in folder.refusal()
    place = whole.index(folder.weights["decoder.seg_layers.0.bias"].numpy().tobytes())
    path.write_bytes(whole[:place] + b"ruin" + whole[place + 4 :])
    assert "checkpoint_final.pth: The checkpoint is damaged" in folder.refusal()
