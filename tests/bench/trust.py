"""How well the expected Dice, the flags and the lesions' confidence foretell the truth.

python tests/bench/trust.py [estimates] [turned] [leaning]. It runs the bundled models through
organza-cli on their validation scans and on altered copies, and prints Markdown tables. The results
of "estimates" are kept in ~/.cache/organza/trust, under the checksum of the model, so that the
constants of engine/segment/trust/oz-calibration.c can be fitted again without the runs. Delete that
folder after a change of the flags' rules.
"""

import json
import sys
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path

import nibabel
import numpy as np
import robustness
from accuracy import DATA, ROOT, SETS, TUMOR, cli
from robustness import Scan, contrast_agent, ct_noise, dice, load, scaled, thickened
from scipy import ndimage, optimize

CACHE = Path.home() / ".cache/organza/trust"
MODELS = [model for model, (folder, _) in SETS.items() if folder]
# As in oz-calibration.c.
POWERS, DOUBTFUL_BELOW = (3, 4), 0.68


def chain(first, second):
    return lambda scan: second(first(scan))


CT = {
    "noise": ct_noise,
    "small": scaled(0.65),
    "weak": contrast_agent(0.4),
    "thick-sharp": chain(thickened, robustness.sharpened),
    "large-strong": chain(scaled(1.25), contrast_agent(1.6)),
}
MR = {
    "coils-noise": robustness.HEART["85% the size, coils and noise"],
    "bands-ghosts": chain(robustness.dark_bands, robustness.ghosts),
    "small-gamma": chain(scaled(0.7), robustness.gamma(2)),
    "shifts-blur": chain(robustness.uneven_breath_holds, robustness.blurred),
}


def list_scans(model):
    return sorted((DATA / SETS[model][0] / "imagesVal").iterdir())


def segment(scan, model, *options):
    with tempfile.TemporaryDirectory() as scratch:
        image, mask = Path(scratch) / "image.nii", Path(scratch) / "mask.nii"
        nibabel.save(nibabel.Nifti1Image(scan.voxels.astype(np.float32), scan.affine), image)
        output = cli("segment", image, "-m", model, "-o", mask, "--force", *options)
        return np.asarray(nibabel.load(mask, mmap=False).dataobj), output


# Estimates


def measure(scan, model):
    mask, output = segment(scan, model, "--json")
    result = json.loads(output)
    for row in result["structures"]:
        is_drawn = row["volume_ml"] > 0 or (scan.truth == row["label"]).any()
        row["dice"] = dice(mask, scan.truth, [row["label"]]) / 100 if is_drawn else None
    components, count = ndimage.label(mask == TUMOR, np.ones((3, 3, 3)))
    places = range(1, count + 1)
    if result["lesions"]:
        centres = ndimage.center_of_mass(components > 0, components, places)
        centres = nibabel.affines.apply_affine(scan.affine, centres)
        covers = ndimage.mean(scan.truth == TUMOR, components, places)
        for lesion in result["lesions"]:
            nearest = np.linalg.norm(centres - lesion["position_mm"], axis=1).argmin()
            lesion["is_real"] = bool(covers[nearest] >= 0.1)
    return result


def gather(model):
    checksum = zlib.crc32((ROOT / f"data/models/{model}.safetensors").read_bytes())
    folder = CACHE / f"{model}-{checksum:08x}"
    folder.mkdir(parents=True, exist_ok=True)
    for index, path in enumerate(list_scans(model)):
        # Each of the many hearts gets two of the changes.
        changes = dict(list(MR.items())[index % 2 :: 2]) if model == "heart-mr" else CT
        for change, function in ({"none": lambda scan: scan} | changes).items():
            kept = folder / f"{path.name}-{change}.json"
            if not kept.exists():
                kept.write_text(json.dumps(measure(function(load(path)), model)))
            about = {"model": model, "patient": path.name.split("_frame")[0], "change": change}
            yield about, json.loads(kept.read_text())


def expect(powers, agreement, is_lesion):
    """The twin of oz-calibration.c."""
    return agreement ** np.where(is_lesion, powers[1], powers[0])


def believe(constants, agreement):
    """The twin of oz-calibration.c."""
    even_odds, slope = constants
    return 1 / (1 + np.exp(-even_odds - slope * (agreement - 0.5)))


def column(rows, key):
    return np.array([row[key] for row in rows])


def fit_dice(rows):
    agreement, is_lesion, true = (column(rows, key) for key in ("agreement", "is_lesion", "dice"))

    def cost(powers):
        return np.abs(expect(powers, agreement, is_lesion) - true).mean()

    return optimize.minimize(cost, [3, 3], method="Nelder-Mead").x


def fit_confidence(rows):
    # On other patients far more lesions are false than here. They are made to weigh a fifth.
    is_real = column(rows, "is_real")
    weights = np.where(is_real, 0.8 / is_real.mean(), 0.2 / max(1 - is_real.mean(), 0.01))

    def cost(constants):
        chance = believe(constants, column(rows, "agreement"))
        likelihood = np.where(is_real, chance, 1 - chance)
        # Three patients would otherwise be fitted too well.
        return -(weights * np.log(likelihood)).sum() + 0.25 * np.square(constants).sum()

    return optimize.minimize(cost, [0, 0]).x


def cross_validate(rows, fit, apply):
    """Gives each row what the constants of all other patients say of it."""
    for patient in set(column(rows, "patient")):
        constants = fit([row for row in rows if row["patient"] != patient])
        for row in rows:
            if row["patient"] == patient:
                row["foretold"] = apply(constants, row)


def print_estimates(title, rows):
    true = column(rows, "dice")
    rated = [row for row in rows if "foretold" in row]
    errors = (
        np.abs(column(rated, key) - column(rated, "dice")).mean() for key in ("own", "foretold")
    )
    flagged = np.array(
        [
            row.get("own", 1) < DOUBTFUL_BELOW or bool({"missing", "implausible"} & {*row["flags"]})
            for row in rows
        ]
    )
    print(
        f"| {title} | {len(rows)} | {true.mean():.3f} |",
        *(f"{error:.3f} |" for error in errors),
        *(f"{flagged[kind].sum()} of {kind.sum()} |" for kind in (true < 0.6, true > 0.85)),
    )


def estimates():
    rows, lesions = [], []
    for model in MODELS:
        for about, result in gather(model):
            rows += [about | row for row in result["structures"] if row["dice"] is not None]
            lesions += [about | lesion for lesion in result["lesions"]]
    rated = [row for row in rows if row["expected_dice"] is not None]
    for row in rated:
        row["is_lesion"] = row["name"] == "Liver tumor"
        row["own"] = expect(POWERS, row["agreement"], row["is_lesion"])
    cross_validate(
        rated, fit_dice, lambda powers, row: expect(powers, row["agreement"], row["is_lesion"])
    )
    print(
        "| Scans | Structures | Mean Dice | Error | Error, cross-validated |",
        "Flagged under 0.6 | Flagged over 0.85 |",
    )
    print("| --- " * 7 + "|")
    for model in MODELS:
        print_estimates(f"`{model}`", [row for row in rows if row["model"] == model])
    print_estimates("Unaltered", [row for row in rows if row["change"] == "none"])
    print_estimates("All", rows)
    print("\nConstants of the expected Dice:", fit_dice(rated).round(3))

    cross_validate(
        lesions,
        fit_confidence,
        lambda constants, row: believe(constants, row["agreement"]),
    )
    print("Constants of the confidence:", fit_confidence(lesions).round(2))
    chance, is_real = column(lesions, "foretold"), column(lesions, "is_real")
    for low, high in (0, 0.5), (0.5, 0.8), (0.8, 1):
        kind = (chance >= low) & (chance < high)
        print(f"Confidence from {low} to {high}: {is_real[kind].sum()} of {kind.sum()} are real")


# Orientation


def turned():
    print("| Scan | Reversed | Reason given |\n" + "| --- " * 3 + "|")
    turns = {"left and right": (-1, 1, 1), "up and down": (1, 1, -1), "front and back": (1, -1, 1)}
    for model in "abdomen-ct", "liver-tumor-ct":
        for path in list_scans(model)[1:3]:
            scan = load(path)
            for name, signs in turns.items():
                copy = replace(scan, affine=np.diag([*signs, 1]) @ scan.affine)
                rows = json.loads(segment(copy, model, "--json")[1])["structures"]
                reasons = {row["flag_reason"] for row in rows} - {None}
                print(f"| {path.name} | {name} | {' '.join(sorted(reasons))} |", flush=True)


def lean(scan, is_sheared):
    """On planes that are turned by 35 degrees. A tilted gantry stacks them along the table."""
    cos, sin = np.cos(np.radians(35)), np.sin(np.radians(35))
    axes = np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]]) @ scan.affine[:3, :3]
    if is_sheared:
        axes[:, 2] = scan.affine[:3, 2]
    size = np.array(scan.voxels.shape)
    shape = np.ceil(np.abs(np.linalg.solve(axes, scan.affine[:3, :3])) @ size).astype(int)
    middle = nibabel.affines.apply_affine(scan.affine, (size - 1) / 2)
    affine = nibabel.affines.from_matvec(axes, middle - axes @ (shape - 1) / 2)
    to_scan = np.linalg.solve(scan.affine, affine)
    voxels, truth = (
        ndimage.affine_transform(data, to_scan, output_shape=shape, order=order, cval=data.min())
        for data, order in ((scan.voxels, 1), (scan.truth, 0))
    )
    return Scan(voxels, truth, affine)


def leaning():
    changes = {
        "Upright": lambda scan: scan,
        "Tilted gantry": lambda scan: lean(scan, True),
        "Oblique": lambda scan: lean(scan, False),
    }
    print("| Grid | Dice of the 8 organs |\n| --- | --- |")
    for title, change in changes.items():
        scores = []
        for scan in map(change, map(load, list_scans("abdomen-ct"))):
            mask = segment(scan, "abdomen-ct")[0]
            scores += [dice(mask, scan.truth, [label]) for label in robustness.SYNAPSE]
        print(f"| {title} | {np.mean(scores):.1f} |", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["estimates"]:
        {"estimates": estimates, "turned": turned, "leaning": leaning}[name]()
