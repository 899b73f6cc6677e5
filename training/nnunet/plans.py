"""From plans.json and dataset.json to the preprocessing and structures of a model file."""

import collections
import re
from pathlib import Path
from typing import Any

from . import Refusal

Json = dict[str, Any]

REORIENTING_READERS = ("NibabelIOWithReorient", "SimpleITKIOWithReorient")
PLAIN_READERS = ("NibabelIO", "SimpleITKIO")
NORMALISATIONS = {
    "CTNormalization": "fixed",
    "ZScoreNormalization": "z-score",
    "NoNormalization": "none",
    "RescaleTo01Normalization": "range",
}
THICK_SLICES = {None: "when found", True: "always", False: "never"}
IMAGE_SUFFIXES = (".nii", ".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd")


def configuration(plans: Json, name: str, heirs: tuple[str, ...] = ()) -> Json:
    if name in heirs or name not in plans["configurations"]:
        raise Refusal(f"plans.json does not define the configuration {name}")
    own: Json = plans["configurations"][name]
    if "inherits_from" not in own:
        return own
    return configuration(plans, own["inherits_from"], (*heirs, name)) | own


def channel_names(dataset: Json) -> list[str]:
    return [str(name) for name in (dataset.get("modality") or dataset["channel_names"]).values()]


def check_one_channel(dataset: Json) -> None:
    """The engine takes several, but neither program has a way to name them."""
    if len(channels := channel_names(dataset)) != 1:
        raise Refusal(f"several input channels ({', '.join(channels)}) are not supported")


def check_supported(plans: Json, settings: Json, dataset: Json) -> None:
    if settings.get("previous_stage"):
        raise Refusal(
            "cascades are not supported, and this model refines the masks of "
            f"{settings['previous_stage']}. That stage converts on its own"
        )
    check_one_channel(dataset)
    for what, name, known in [
        ("reader", plans["image_reader_writer"], REORIENTING_READERS + PLAIN_READERS),
        ("label manager", plans.get("label_manager", "LabelManager"), ["LabelManager"]),
        ("preprocessor", settings["preprocessor_name"], ["DefaultPreprocessor"]),
        ("normalisation", settings["normalization_schemes"][0], NORMALISATIONS),
    ]:
        if name not in known:
            raise Refusal(f"the {what} {name} is not supported")


def stored_orientation(paths: list[Path]) -> str:
    """The one order in which these images, or those in these folders, are stored."""
    import SimpleITK as sitk

    files = [
        file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    name_axes: Any = sitk.DICOMOrientImageFilter.GetOrientationFromDirectionCosines
    found: collections.Counter[str] = collections.Counter()
    for file in files:
        if not file.name.lower().endswith(IMAGE_SUFFIXES) or file.name.startswith("."):
            continue
        reader = sitk.ImageFileReader()
        reader.SetFileName(str(file))
        try:
            reader.ReadImageInformation()
        except RuntimeError as error:
            raise Refusal(f"{file} cannot be read; give --orientation instead") from error
        codes = [
            reader.GetMetaData(k) for k in ("qform_code", "sform_code") if reader.HasMetaDataKey(k)
        ]
        if reader.GetDimension() != 3 or codes == ["0", "0"]:
            raise Refusal(
                f"{file} does not say where left and right are; give --orientation instead"
            )
        found[name_axes(reader.GetDirection())] += 1
    if not found:
        raise Refusal("--training-images names no NIfTI, NRRD or MetaImage file")
    if len(found) > 1:
        counts = ", ".join(f"{count} as {letters}" for letters, count in found.most_common())
        raise Refusal(
            f"the training images are stored in several orders ({counts}); "
            "choose one with --orientation"
        )
    return next(iter(found))


def orientation(plans: Json, given: str | None, images: list[Path]) -> str:
    """Towards where the three axes of a file ran, as the reader handed it over in training."""
    reader = plans["image_reader_writer"]
    if reader in REORIENTING_READERS:
        if given not in (None, "RAS"):
            raise Refusal(f"{reader} turns every scan to RAS; leave out --orientation")
        return "RAS"
    if given is None and not images:
        raise Refusal(
            f"{reader} does not reorient, so the model knows left and right only from the order in "
            "which its training scans were stored, and nothing in its folder says what that was. "
            "Give --training-images FOLDER, or --orientation with letters such as LPS or RAS"
        )
    letters = given or stored_orientation(images)
    if sorted("LRPASI".find(letter) // 2 for letter in letters) != [0, 1, 2]:
        raise Refusal("--orientation takes one letter each of L or R, P or A, and S or I")
    return letters


def interpolation(settings: Json, what: str, orders: tuple[int, ...]) -> Json:
    function, options = settings[f"resampling_fn_{what}"], settings[f"resampling_fn_{what}_kwargs"]
    if function != "resample_data_or_seg_to_shape":
        raise Refusal(f"the resampling function {function} is not supported")
    order, thick_order = options.get("order", 3), options.get("order_z", 0)
    if (
        order not in orders
        or thick_order not in orders
        or options.get("is_seg")
        or options.get("separate_z_anisotropy_threshold", 3) != 3
    ):
        raise Refusal(f"resampling_fn_{what}_kwargs of {options} are not supported")
    thick_slices = THICK_SLICES[options.get("force_separate_z", False)]
    return {"order": order, "thick_order": thick_order, "thick_slices": thick_slices}


def normalisation(plans: Json, settings: Json, channel: int) -> Json:
    name = NORMALISATIONS[settings["normalization_schemes"][channel]]
    if name == "z-score" and settings["use_mask_for_norm"][channel]:
        name = "masked z-score"
    if name != "fixed":
        return {"normalisation": name}
    # The earliest plans of version 2 have the second name.
    key = "foreground_intensity_properties_per_channel"
    values = plans[key if key in plans else "foreground_intensity_properties_by_modality"]
    values = values[str(channel)]
    window = [values["percentile_00_5"], values["percentile_99_5"]]
    return {
        "normalisation": name,
        "window": window,
        "mean": values["mean"],
        "deviation": values["std"],
    }


def modality(dataset: Json) -> str | None:
    """A channel's name also chooses its normalisation, so many are no modality at all."""
    name = channel_names(dataset)[0].upper()
    if name == "CT":
        return "CT"
    return "MR" if re.search(r"MRI|\b(MR|T[12](W|C|CE)?|FLAIR|ADC|DWI)\b", name) else None


def preprocessing(
    plans: Json, settings: Json, n_channels: int, letters: str, mirror_axes: list[int]
) -> Json:
    channels = [normalisation(plans, settings, channel) for channel in range(n_channels)]
    # Readers list a file's axes from the slowest, and the plans then permute them.
    axes = "".join(letters[::-1][axis] for axis in plans["transpose_forward"])
    flat = 3 - len(settings["patch_size"])
    return {
        "axes": axes,
        "patch": [1] * flat + settings["patch_size"],
        "spacing_mm": [0] * flat + settings["spacing"],
        "mirrors": [int(axis - flat in mirror_axes) for axis in range(3)],
        "image": interpolation(settings, "data", (0, 1, 3)),
        "scores": interpolation(settings, "probabilities", (0, 1)),
    } | (channels[0] if n_channels == 1 else {"channels": channels})


def structures(dataset: Json) -> tuple[list[Json], list[int]]:
    """The structures, and the label that each region gives; without regions, none."""
    members = {
        name: [int(label) for label in (value if isinstance(value, list) else [value])]
        for name, value in dataset["labels"].items()
        if name != "ignore"
    }
    members = {name: labels for name, labels in members.items() if any(labels)}
    has_regions = any(len(labels) > 1 for labels in members.values())
    numbers = dataset["regions_class_order"] if has_regions else [ls[0] for ls in members.values()]
    names = dict(zip(numbers, members, strict=True))
    if not names or not all(0 < number < 2**16 for number in names):
        raise Refusal("labels must be numbered from 1 to 65,535")
    if not has_regions and max(names) != len(names):
        raise Refusal("the labels of dataset.json are not consecutive, as nnU-Net needs them")
    listed = []
    for number, name in sorted(names.items()):
        words = name.replace("_", " ")
        listed.append({"number": number, "name": words[:1].upper() + words[1:], "one_piece": False})
    return listed, numbers if has_regions else []
