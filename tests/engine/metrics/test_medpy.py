"""organza-cli compare against MedPy and SciPy, on real label maps and spoilt copies of them."""

import csv
import json

import nibabel
import numpy as np
import pytest
from medpy.metric import binary
from scipy import ndimage, spatial

MM, RATIO = 0.01, 1e-4


@pytest.fixture(scope="module")
def load_case(shared):
    def load(case):
        file = nibabel.load(shared(f"data/abdomen/labelsVal/btcv_{case}.nii.gz"))
        return np.asarray(file.dataobj).astype(np.uint8), file.affine

    return load


@pytest.fixture(scope="module")
def liver(shared):
    """The validation scan with the most tumors, cut to its liver."""
    files = [nibabel.load(path) for path in sorted(shared("data/liver/labelsVal").iterdir())]
    file = max(files, key=lambda file: ndimage.label(np.asarray(file.dataobj) == 2)[1])
    (box,) = ndimage.find_objects((np.asarray(file.dataobj) > 0).view(np.uint8))
    return np.asarray(file.dataobj)[box].astype(np.uint8), file.affine


class Compare:
    """Runs compare on two nibabel images."""

    def __init__(self, cli, folder):
        self.cli, self.paths = cli, [folder / "mask.nii", folder / "truth.nii"]

    def run(self, mask, truth, *options, status=0):
        nibabel.save(mask, self.paths[0])
        nibabel.save(truth, self.paths[1])
        return self.cli("compare", *self.paths, *options, status=status)

    def case(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def by_label(self, *arguments):
        return {score["label"]: score for score in self.case(*arguments)["structures"]}

    def proposal(self, mask, truth):
        refusal = self.run(mask, truth, status=1)
        assert refusal.stdout == ""
        return ["--map", refusal.stderr.split("--map ")[1].split()[0]]


@pytest.fixture
def compare(cli, tmp_path):
    return Compare(cli, tmp_path)


def spoil(labels):
    """Moves and roughens every organ, drops the gallbladder, and adds a stray bit of spleen."""
    rng = np.random.default_rng(0)
    moved = np.roll(labels, (2, -1, 1), (0, 1, 2))
    spoilt = np.where(rng.random(labels.shape, np.float32) < 0.3, np.roll(moved, 1, 0), moved)
    spoilt[spoilt == 4] = 0
    spoilt[tuple(slice(n // 2, n // 2 + 3) for n in labels.shape)] = 1
    return spoilt


def organs(mask, truth):
    """Each label that both have, with both as booleans, cropped to spare the reference's time."""
    for label in set(np.unique(mask)) & set(np.unique(truth)) - {0}:
        ours, theirs = mask == label, truth == label
        (box,) = ndimage.find_objects((ours | theirs).view(np.uint8))
        yield label, ours[box], theirs[box]


def assert_as_medpy(scores, mask, truth, affine):
    spacing = nibabel.affines.voxel_sizes(affine)
    assert scores.keys() == (set(np.unique(mask)) | set(np.unique(truth))) - {0}
    for label, ours, theirs in organs(mask, truth):
        score = scores[label]
        ratios = {"dice": binary.dc, "iou": binary.jc}
        ratios |= {"precision": binary.precision, "recall": binary.recall}
        for key, function in ratios.items():
            assert score[key] == pytest.approx(function(ours, theirs), abs=RATIO)
        distances = {"hd95_mm": binary.hd95, "hd_mm": binary.hd, "assd_mm": binary.assd}
        for key, function in distances.items():
            assert score[key] == pytest.approx(function(ours, theirs, spacing), abs=MM)
        assert score["volume_ml"] == pytest.approx(ours.sum() * spacing.prod() / 1000)


@pytest.mark.parametrize("case", ["0022", "0029"])
def test_spoilt_copy_cropped_and_stored_otherwise(case, compare, load_case):
    truth, affine = load_case(case)
    mask = spoil(truth)
    (box,) = ndimage.find_objects((mask > 0).view(np.uint8))
    stored = nibabel.Nifti1Image(mask, affine).slicer[box].as_reoriented([[2, -1], [0, 1], [1, -1]])
    scores = compare.by_label(stored, nibabel.Nifti1Image(truth, affine))
    assert_as_medpy(scores, mask, truth, affine)
    assert (scores[4]["dice"], scores[4]["hd95_mm"]) == (0, None)


def test_another_patient(compare, load_case):
    (mask, _), (truth, affine) = load_case("0029"), load_case("0022")
    mask = mask[:, :, -truth.shape[2] :]
    files = (nibabel.Nifti1Image(labels, affine) for labels in (mask, truth))
    assert_as_medpy(compare.by_label(*files, "--keep-numbers"), mask, truth, affine)


def test_gantry_tilt(compare, load_case):
    truth, affine = load_case("0022")
    mask = spoil(truth)
    affine[1, 2] = affine[2, 2] * np.tan(np.radians(25))
    scores = compare.by_label(*(nibabel.Nifti1Image(labels, affine) for labels in (mask, truth)))
    for label, *pair in organs(mask, truth):
        a, b = (np.argwhere(v ^ ndimage.binary_erosion(v)) @ affine[:3, :3].T for v in pair)
        distances = np.concatenate([spatial.KDTree(a).query(b)[0], spatial.KDTree(b).query(a)[0]])
        assert scores[label]["hd95_mm"] == pytest.approx(np.percentile(distances, 95), abs=MM)
        assert scores[label]["assd_mm"] == pytest.approx(distances.mean(), abs=MM)
        assert scores[label]["surface_dice"] == pytest.approx(np.mean(distances <= 2), abs=RATIO)


def test_transunet_numbering_gets_a_proposal_that_fits(compare, load_case):
    labels, affine = load_case("0022")
    renumbered = np.zeros(14, np.uint8)
    renumbered[[8, 4, 3, 2, 6, 11, 1, 7]] = range(1, 9)
    files = [nibabel.Nifti1Image(volume, affine) for volume in (labels, renumbered[labels])]
    proposal = compare.proposal(*files)
    result = compare.case(*files, *proposal)
    assert [score["dice"] for score in result["structures"]] == [1] * 8 + [0] * 5
    assert result["mean_dice"] == pytest.approx(8 / 13)
    numberings = ["--mask-numbering=btcv", "--truth-numbering=transunet"]
    result = compare.case(*files, *numberings, "--leave-out-unlabelled")
    assert result["mean_dice"] == 1
    assert [score["left_out"] for score in result["structures"]] == [None] * 8 + ["unlabelled"] * 5


def test_whole_liver_and_lesions(compare, liver):
    truth, affine = liver
    mask = np.roll(truth, (4, -3), (0, 1))
    mask[:2, :2, 0] = 2
    files = [nibabel.Nifti1Image(labels, affine) for labels in (mask, truth)]
    result = compare.case(*files, "--truth-numbering=lits")
    (whole,) = result["unions"]
    assert_as_medpy({1: whole}, np.minimum(mask, 1), np.minimum(truth, 1), affine)

    def cover(components_of, by):
        components, count = ndimage.label(components_of == 2, np.ones((3, 3, 3)))
        return ndimage.mean(by == 2, components, range(1, count + 1))

    found = cover(truth, mask) >= 0.1
    expected = {"found": found.sum(), "missed": (~found).sum()}
    expected["false"] = (cover(mask, truth) == 0).sum()
    assert min(expected.values()) > 0
    assert {outcome: result["lesions"][outcome] for outcome in expected} == expected
    for lesion in result["lesions"]["list"]:
        voxel = nibabel.affines.apply_affine(np.linalg.inv(affine), lesion["position_mm"])
        labels = mask if lesion["outcome"] == "false" else truth
        assert labels[tuple(voxel.round().astype(int))] == 2


def test_whole_liver_against_liver_and_tumors(compare, liver):
    truth, affine = liver
    files = [nibabel.Nifti1Image(labels, affine) for labels in (np.minimum(truth, 1) * 6, truth)]
    proposal = compare.proposal(*files)
    assert proposal == ["--map", "6=1+2"]
    (score,) = compare.case(*files, *proposal)["structures"]
    assert (score["dice"], score["hd_mm"], score["labels"]) == (1, 0, [1, 2])


def test_csv_has_the_figures_of_the_json(compare, liver):
    truth, affine = liver
    files = [nibabel.Nifti1Image(labels, affine) for labels in (np.roll(truth, 2, 0), truth)]
    result = compare.case(*files, "--truth-numbering=lits")
    text = compare.run(*files, "--csv", "--truth-numbering=lits").stdout
    *rows, mean = csv.DictReader(text.splitlines())
    for row, score in zip(rows, result["structures"] + result["unions"], strict=True):
        assert row["name"] == score["name"]
        for key in (key for key in score if isinstance(score[key], float)):
            assert float(row[key]) == pytest.approx(score[key])
    assert float(mean["dice"]) == pytest.approx(result["mean_dice"])


def blobs(shape, seed):
    """Labels 1 and 2, in smooth patches that reach the grid's edge."""
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 3)
    return np.digitize(field, np.quantile(field, [0.5, 0.8])).astype(np.uint8)


@pytest.mark.parametrize("axis", [0, 1, 2, None])
def test_distances_of_2d_masks(axis, compare):
    truth = blobs((40, 33), 1)
    mask = np.roll(truth, (2, -1), (0, 1))
    spacing = np.insert([0.7, 1.3], 2 if axis is None else axis, 5)
    stored = (v if axis is None else np.expand_dims(v, axis) for v in (mask, truth))
    scores = compare.by_label(*(nibabel.Nifti1Image(v, np.diag([*spacing, 1])) for v in stored))
    for label in (1, 2):
        for key in ("hd95", "hd", "assd"):
            expected = getattr(binary, key)(mask == label, truth == label, (0.7, 1.3))
            assert scores[label][f"{key}_mm"] == pytest.approx(expected, abs=1e-4)


def test_ignore_label_counts_for_nothing(compare, cli, tmp_path):
    truth, affine = blobs((30, 28, 12), 2), np.diag([1.0, 1.5, 3, 1])
    mask = np.roll(truth, 1, 0)
    counted = np.ones(truth.shape, bool)
    counted[:, :, 4:7] = counted[:5] = False
    mask[:3, :3, 5] = 7
    table = tmp_path / "dataset.json"
    table.write_text(json.dumps({"labels": {"background": 0, "liver": 1, "tumor": 2, "ignore": 3}}))
    marked = np.where(counted, truth, 3)

    def score(*volumes):
        files = (nibabel.Nifti1Image(labels, affine) for labels in volumes)
        return compare.case(*files, "--truth-labels", table)

    cleared = score(mask * counted, truth * counted)
    result = score(mask, marked)
    scores = {row["label"]: row for row in result["structures"]}
    assert_as_medpy(scores, mask * counted, truth * counted, affine)
    assert result["pixel_accuracy"] == pytest.approx(np.mean((mask == truth)[counted]))
    ious = [binary.jc(mask[counted] == label, truth[counted] == label) for label in range(3)]
    assert result["mean_iou"] == pytest.approx(np.mean(ious))
    for key in ("found", "missed", "false"):
        assert result["lesions"][key] == cleared["lesions"][key]
    whole = [np.minimum(labels, 1) * counted for labels in (mask * (mask < 3), truth)]
    assert_as_medpy({1: result["unions"][0]}, *whole, affine)

    folders = {"masks": mask, "labelsTr": marked}
    for name, labels in folders.items():
        (tmp_path / name).mkdir()
        nibabel.save(nibabel.Nifti1Image(labels, affine), tmp_path / name / "a.nii.gz")
    options = ["--masks", tmp_path / "masks", "--truth", tmp_path / "labelsTr"]
    cli("evaluate", *options, "-o", tmp_path / "out")
    with open(tmp_path / "out/results.csv") as file:
        dice = {row["label"]: float(row["dice"]) for row in csv.DictReader(file)}
    assert dice.keys() == {"1", "2"} and dice["2"] == pytest.approx(scores[2]["dice"], abs=1e-4)
