"""The promptable model on the validation scans, through organza-cli, with a simulated user.

python tests/bench/clicks.py [clicks|outlines|corrections] [MODEL_FILE]. Each click goes to the
voxel that lies deepest, in millimetres, in what is still wrong. Prints a Markdown table.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import nibabel
import numpy as np
from accuracy import DATA, EXAMPLES, cli
from scipy import ndimage, spatial

ORGANS = [1, 2, 4, 6, 7, 11]
LEAST_LESION_ML = 0.5
MOST_LESIONS = 5
# In TotalSegmentator's numbers: the spleen, kidneys and liver; and a lobe of the lung, a vertebra,
# and a muscle of the back.
MR_ORGANS = [1, 2, 3, 5]
CT_OTHERS = [14, 31, 86]


def validation(name, step=1):
    for image in sorted((DATA / name / "imagesVal").iterdir())[::step]:
        yield image, DATA / name / "labelsVal" / image.name


def labelled(numbers):
    return lambda labels, _: [labels == n for n in numbers if (labels == n).any()]


def lesions(labels, spacing):
    numbered, _ = ndimage.label(labels == 2, np.ones((3, 3, 3)))
    ml = np.bincount(numbered.ravel())[1:] * np.prod(spacing) / 1000
    kept = [n + 1 for n in np.argsort(-ml) if ml[n] >= LEAST_LESION_ML]
    return [numbered == n for n in kept[:: -(-len(kept) // MOST_LESIONS)]]


KINDS = {
    "Spleen, right kidney, gallbladder, liver, stomach and pancreas": (
        validation("abdomen"),
        labelled(ORGANS),
    ),
    "Liver tumors": (validation("liver"), lesions),
    "Sarcomas": (validation("sarcoma"), labelled([1])),
    "Left out: hippocampus": (validation("hippocampus"), labelled([1])),
    "Left out: liver, kidneys and spleen in one MR (model-labelled)": (
        [(EXAMPLES / "example_mr_sm.nii.gz", EXAMPLES / "example_seg_mr.nii.gz")],
        labelled(MR_ORGANS),
    ),
    "Left out: lung, vertebra and muscle in one CT (model-labelled)": (
        [(EXAMPLES / "example_ct_sm.nii.gz", EXAMPLES / "example_seg.nii.gz")],
        labelled(CT_OTHERS),
    ),
}


def read(path):
    return np.asarray(nibabel.load(path).dataobj)


def dice(mask, truth):
    return 200 * np.count_nonzero(mask & truth) / (np.count_nonzero(mask) + np.count_nonzero(truth))


def deepest(region, spacing):
    boxes = ndimage.find_objects(region.view(np.uint8))
    if not boxes:
        return 0, None
    depth = ndimage.distance_transform_edt(np.pad(region[boxes[0]], 1), spacing)
    at = np.unravel_index(depth.argmax(), depth.shape)
    return depth.max(), [i - 1 + span.start for i, span in zip(at, boxes[0], strict=True)]


def as_text(points):
    return "/".join(",".join(map(str, point)) for point in points)


class User:
    def __init__(self, image, scratch, model):
        scan = nibabel.load(image)
        self.spacing, self.model = scan.header.get_zooms()[:3], model
        self.image, self.mask = image, scratch / "mask.nii"

    def prompt(self, prompts):
        cli("prompt", self.image, *prompts, *self.model, "-o", self.mask, "--overwrite")
        return read(self.mask) > 0

    def click(self, truth, count, mask=None, prompts=()):
        mask = np.zeros_like(truth) if mask is None else mask
        scores = []
        for _ in range(count):
            missed, extra = (deepest(r, self.spacing) for r in (truth & ~mask, mask & ~truth))
            option, (_, at) = (
                ("--inside", missed) if missed[0] >= extra[0] else ("--outside", extra)
            )
            prompts = [*prompts, option, as_text([at])] if at else prompts
            mask = self.prompt(prompts)
            scores.append(dice(mask, truth))
        return scores

    def enclose(self, truth):
        """A box, and a convex lasso, two voxels clear of the structure on its largest slice."""
        k = truth.sum((0, 1)).argmax()
        points = np.argwhere(ndimage.binary_dilation(truth[..., k], iterations=2))
        (i0, j0), (i1, j1) = points.min(0), points.max(0)
        lasso = as_text([*point, k] for point in points[spatial.ConvexHull(points).vertices])
        both = ["--box", f"{i0}:{i1},{j0}:{j1},{k}:{k}"], ["--lasso", lasso]
        return [dice(self.prompt(prompts), truth) for prompts in both]


def print_table(columns, rows):
    print("| Mean Dice (%) | Count | " + " | ".join(columns) + " |")
    print("| --- " * (len(columns) + 2) + "|")
    for name, scores in rows.items():
        means = " | ".join(f"{score:.1f}" for score in np.mean(scores, 0))
        print(f"| {name} | {len(scores)} | {means} |")


def from_nothing(measure, scratch, model):
    rows = defaultdict(list)
    for name, (files, select) in KINDS.items():
        for image, labels in files:
            user = User(image, scratch, model)
            for truth in select(read(labels), user.spacing):
                rows[name].append(measure(user, truth))
                print(image.name, np.round(rows[name][-1]), file=sys.stderr)
    return rows


def corrections(scratch, model):
    """The three structures of each scan that abdomen-ct labels worst."""
    rows, start = defaultdict(list), scratch / "start.nii"
    for image, labels in validation("abdomen"):
        cli("segment", image, "-m", "abdomen-ct", "-o", start)
        user, mask, truth = User(image, scratch, model), read(start), read(labels)
        before = {n: dice(mask == n, truth == n) for n in range(1, 14) if (truth == n).any()}
        for n in sorted(before, key=before.get)[:3]:
            prompts = ["--start", start, "--label", str(n)]
            scores = [before[n], *user.click(truth == n, 3, mask == n, prompts)]
            rows["The worst three of each scan"].append(scores)
            print(image.name, n, np.round(scores), file=sys.stderr)
    return rows


def main():
    mode, model = sys.argv[1], [word for path in sys.argv[2:] for word in ("-m", path)]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if mode == "clicks":
            rows = from_nothing(lambda user, truth: user.click(truth, 5)[::2], scratch, model)
            print_table(["1 click", "3", "5"], rows)
        elif mode == "outlines":
            print_table(["Box", "Lasso"], from_nothing(User.enclose, scratch, model))
        else:
            print_table(["Before", "1 click", "2", "3"], corrections(scratch, model))


if __name__ == "__main__":
    main()
