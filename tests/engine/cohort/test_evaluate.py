"""evaluate and merge, beside compare, NumPy, SciPy and GNU parallel."""

import csv
import json
import shutil
import signal
import subprocess

import numpy as np
import pytest
from scipy import stats

from tests.support.cohorts import MODEL, TABLES, bars, contents, read, save, write_cohort
from tests.support.dicom_files import make_series
from tests.support.paths import CLI


def test_rows_are_those_of_segment_and_compare(cli, tmp_path):
    cli("evaluate", *write_cohort(tmp_path, ["=1+1", 'a,"b" <i>é']), "-o", tmp_path / "out")
    rows = read(tmp_path / "out/results.csv")
    assert {row["case"] for row in rows} == {"'=1+1", 'a,"b" <i>é'}
    assert read(tmp_path / "out/cases.csv")[0]["case"] == "'=1+1"
    mask = tmp_path / "alone.nii.gz"
    cli("segment", tmp_path / "imagesTr/=1+1_0000.nii.gz", "-m", MODEL, "-o", mask, "--json")
    assert mask.read_bytes() == (tmp_path / "out/=1+1.nii.gz").read_bytes()
    text = cli("compare", mask, tmp_path / "labelsTr/=1+1.nii.gz", "--csv").stdout
    *expected, mean = csv.DictReader(text.splitlines())
    assert len(expected) == 2
    for ours, theirs in zip(rows, expected, strict=False):
        del theirs["pixel_accuracy"], theirs["mean_iou"]
        # Only a run of the model has estimates.
        assert 0 <= float(ours.pop("expected_dice")) <= 1
        ours["flags"] = "cut_off" if "cut_off" in ours["flags"].split() else ""
        del ours["flag_reason"]
        assert list(ours.items())[1:] == list(theirs.items())
    assert read(tmp_path / "out/cases.csv")[0]["mean_iou"] == mean["mean_iou"]


@pytest.mark.parametrize("count", [2, 3, 4, 31])
def test_statistics_against_scipy(cli, tmp_path, count):
    rng = np.random.default_rng(count)
    widths = rng.integers(4, 24, (count, 2, 2))  # case, file, structure
    widths[2:3, 0, 1] = 0
    for case, (mask, truth) in enumerate(widths):
        save(tmp_path / f"m/{case}.nii", bars(*mask))
        save(tmp_path / f"t/{case}.nii", bars(*truth))
    out = tmp_path / "out"
    summary = cli.json("evaluate", "--masks", tmp_path / "m", "--truth", tmp_path / "t", "-o", out)
    dice = 2 * widths.min(1) / widths.sum(1)
    accuracy = 1 - abs(widths[:, 0] - widths[:, 1]).sum(1) * 10 / 24**2
    hd95 = [float(r["hd95_mm"]) for r in read(out / "results.csv")[1::2] if r["hd95_mm"]]
    first, second = summary["structures"]
    assert (first["misses"], second["misses"], len(hd95)) == (0, count > 2, count - (count > 2))
    for ours, values, highest in [
        (first["dice"], dice[:, 0], 1),
        (second["dice"], dice[:, 1], 1),
        (second["hd95_mm"], hd95, np.inf),
        (summary["mean"]["dice"], dice.mean(1), 1),
        (summary["mean"]["pixel_accuracy"], accuracy, 1),
    ]:
        interval = stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values))
        expected = [len(values), np.mean(values), np.std(values, ddof=1)]
        expected += [*np.clip(interval, 0, highest), *np.percentile(values, [0, 25, 50, 75, 100])]
        np.testing.assert_allclose(list(ours.values()), expected, rtol=1e-7)
    mean = read(out / "summary.csv")[-1]
    assert float(mean["dice_ci_low"]) == pytest.approx(summary["mean"]["dice"]["ci_low"])


@pytest.mark.parametrize("shared_folder", [True, False])
def test_merged_shards_equal_a_single_run(cli, tmp_path, shared_folder):
    if shutil.which("parallel") is None:
        pytest.skip("GNU parallel is absent")
    options = write_cohort(tmp_path, [f"c{n}" for n in range(7, 12)])
    single = cli("evaluate", *options, "-o", tmp_path / "single").stdout
    output = tmp_path / ("merged" if shared_folder else "part{}")
    command = [CLI, "evaluate", *options, "-o", output, "--shard", "{}/3"]
    parallel = ["parallel", "--will-cite", "-q", "-j3", *command, ":::", "1", "2", "3"]
    subprocess.run(parallel, check=True, capture_output=True)
    parts = [output] if shared_folder else sorted(tmp_path.glob("part*"))
    assert cli("merge", *parts, "-o", tmp_path / "merged").stdout == single
    assert contents(tmp_path / "merged") == contents(tmp_path / "single")
    assert len(contents(tmp_path / "merged")) == 5 + len(TABLES) + 1
    assert cli("evaluate", *options, "-o", tmp_path / "merged").stderr.count("as before") == 5


def test_merge_refuses_missing_and_unlike_shards(cli, tmp_path):
    options = write_cohort(tmp_path, "ab")
    cli("evaluate", *options, "-o", tmp_path / "1", "--shard", "1/2")
    assert not (tmp_path / "1/summary.csv").exists()
    assert "not finished: 2/2" in cli("merge", tmp_path / "1", status=1).stderr
    cli("evaluate", *options, "-o", tmp_path / "2", "--shard", "2/2", "--keep-numbers")
    done = cli("merge", tmp_path / "1", tmp_path / "2", "-o", tmp_path / "all", status=1)
    assert "differ" in done.stderr
    for wrong in "0/2", "3/2", "1":
        cli("evaluate", *options, "-o", tmp_path / "3", "--shard", wrong, status=2)
    cli("evaluate", *options, "-o", tmp_path / "labelsTr", status=2)


def test_a_killed_run_resumes(cli, tmp_path):
    options = write_cohort(tmp_path, [f"c{n}" for n in range(8)])
    cli("evaluate", *options, "-o", tmp_path / "single")
    command = [CLI, "evaluate", *options, "-o", tmp_path / "out"]
    for stop, line in (signal.SIGKILL, "[2/8]"), (signal.SIGTERM, "[4/8]"):
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            assert any(told.decode().startswith(line) for told in run.stderr)
            run.send_signal(stop)
    assert cli(*command[1:]).stderr.count("as before") >= 4
    assert contents(tmp_path / "out") == contents(tmp_path / "single")
    assert not (tmp_path / "out/uncorrected").exists()


def test_failures_are_named_and_the_rest_finish(cli, tmp_path):
    for name in "abcd":
        save(tmp_path / f"t/{name}.nii", bars(10, 10, (1, 2)))
    save(tmp_path / "m/a.nii", bars(10, 10, (1, 2)))
    save(tmp_path / "m/b.nii", bars(10, 10, (2, 1)))
    (tmp_path / "m/c.nii").write_bytes((tmp_path / "m/a.nii").read_bytes()[:999])
    options = [
        "evaluate",
        "--masks",
        tmp_path / "m",
        "--truth",
        tmp_path / "t",
        "-o",
        tmp_path / "o",
    ]
    done = cli(*options, status=1)
    assert "--map 1=2,2=1" in done.stderr and "d: No mask" in done.stderr
    assert done.stderr.endswith("b, c, d\n") and "Scored 1 of 4" in done.stdout
    assert {row["case"] for row in read(tmp_path / "o/results.csv")} == {"a"}
    assert "d: No mask" in cli("merge", tmp_path / "o", status=1).stderr
    cli(*options, "--keep-numbers", status=1)
    assert [row["dice"] for row in read(tmp_path / "o/cases.csv")] == ["1", "0", "", ""]


def test_a_miss_without_a_name_counts_against_its_structure(cli, tmp_path):
    for name, width in ("a", 0), ("b", 10):
        save(tmp_path / f"m/{name}.nii", bars(10, width))
        save(tmp_path / f"t/{name}.nii", bars(10, 10))
    (tmp_path / "names.csv").write_text("4,Liver\n300,Spleen\n")
    options = ["--masks", tmp_path / "m", "--truth", tmp_path / "t", "-o", tmp_path / "o"]
    rows = cli.json("evaluate", *options, "--labels", tmp_path / "names.csv")["structures"]
    assert [(row["name"], row["dice"]["mean"]) for row in rows] == [("Liver", 1), ("Spleen", 0.5)]


def test_dicom_studies_give_no_identity(cli, tmp_path):
    folder = tmp_path / "in"
    make_series(folder / "p1/study/ct")
    make_series(
        folder / "p1/study/scout",
        depths=[0],
        SeriesNumber=1,
        ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"],
    )
    for study in 2, 3:
        make_series(folder / f"p2/s{study}", StudyInstanceUID=f"2.25.{study}0")
    for series in 3, 4:
        make_series(folder / f"p3/{series}", SeriesNumber=series)
    (folder / "p1/study/seg").mkdir()
    cli(
        "segment",
        folder / "p1/study/ct",
        "-m",
        MODEL,
        "--force",
        "-o",
        folder / "p1/study/seg/1.dcm",
    )
    options = ["evaluate", "--images", folder, "-m", MODEL, "--force", "-o", folder / "out"]
    done = cli(*options, status=1)
    assert "--series" in done.stderr
    cases = [(r["case"], r["status"], r["dice"]) for r in read(folder / "out/cases.csv")]
    assert cases == [
        ("p1", "scored", "1"),
        ("p2_s2", "no_truth", ""),
        ("p2_s3", "no_truth", ""),
        ("p3", "failed", ""),
    ]
    written = b"".join(p.read_bytes() for p in (folder / "out").rglob("*") if p.is_file())
    for secret in "Doe", "P-123", "20240331", "2024-03-31":
        assert secret.encode() not in written and secret not in done.stdout + done.stderr
    cli(*options, "--series", "3")


def test_a_flat_folder_of_patients_has_a_case_for_each_study(cli, tmp_path):
    flat, out = tmp_path / "flat", tmp_path / "out"
    flat.mkdir()
    options = ["-m", MODEL, "--force", "-o"]

    def add_patient(number, study):
        own = tmp_path / f"own{number}"
        pixels = np.random.default_rng(number).integers(-200, 300, (5, 21, 18), dtype=np.int16)
        make_series(own, pixels=pixels, StudyInstanceUID=study, PatientID=f"P-{number}")
        cli("segment", own, *options, tmp_path / f"own{number}.nii.gz", "--json")
        cli("segment", own, *options, flat / f"x{number}.dcm")
        for path in own.iterdir():
            shutil.copy(path, flat / f"{path.name}-{number}")

    # Each starts as the one before does.
    for number, study in (1, "2.25.7"), (2, "2.25.70"), (20, "2.25.70"):
        add_patient(number, study)
    cli("evaluate", "--images", flat, *options, out)
    cases = read(out / "cases.csv")
    assert [(row["case"][:6], row["dice"]) for row in cases] == [("study-", "1")] * 3
    assert {path.read_bytes() for path in out.glob("*.nii.gz")} == {
        path.read_bytes() for path in tmp_path.glob("own*.nii.gz")
    }
    written = b"".join(p.read_bytes() for p in out.rglob("*") if p.is_file() and p.suffix != ".gz")
    assert not any(secret in written for secret in (b"Doe", b"P-2", b"2.25.7"))
    make_series(flat, StudyInstanceUID="", PatientID="")
    done = cli("evaluate", "--images", flat, *options, out)
    assert done.stderr.count("as before") == 3 and "Scored 3 of 4 cases. No truth: 1" in done.stdout


def test_a_label_map_seg_is_a_truth(cli, shared, tmp_path):
    make_series(tmp_path / "p1")
    shutil.copy(shared("formats/dcmqi/sparse-labelmap-noppv.dcm"), tmp_path / "p1/1.dcm")
    assert "p1/1.dcm" in cli("evaluate", "--images", tmp_path, "--list").stdout


def test_someone_elses_table_is_kept(cli, tmp_path):
    options = write_cohort(tmp_path, "a")
    cli("evaluate", *options, "-o", tmp_path / "out")
    (tmp_path / "cases.csv").write_text("ages")
    for command in ["evaluate", *options], ["merge", tmp_path / "out"]:
        assert "cases.csv" in cli(*command, "-o", tmp_path, status=1).stderr
    assert contents(tmp_path) == {"cases.csv": b"ages"}


def test_masks_beside_the_results_are_no_corrections(cli, tmp_path):
    for folder in "mt":
        save(tmp_path / f"{folder}/a.nii.gz", bars(10, 10))
    cli("evaluate", "--masks", tmp_path / "m", "--truth", tmp_path / "t", "-o", tmp_path / "m")
    (case,) = read(tmp_path / "m/cases.csv")
    assert (case["status"], case["has_correction"]) == ("scored", "0")


def test_other_mirroring_or_folds_redo_the_masks(cli, tmp_path):
    options = ["evaluate", *write_cohort(tmp_path, "a"), "-o", tmp_path / "out"]
    runs = [], ["--no-mirroring"], ["--no-mirroring"], ["--folds", "1"]
    assert ["as before" in cli(*options, *more).stderr for more in runs] == [0, 0, 1, 0]


def test_chosen_structures(cli, tmp_path):
    options = ["evaluate", *write_cohort(tmp_path, "a"), "-o", tmp_path / "out"]
    cli(*options)
    scored = read(tmp_path / "out/results.csv")
    first, second = (row["label"] for row in scored[:2])
    runs = f"{first},{second}", f"{second},{first}", first
    again = ["as before" in cli(*options, "--structures", chosen).stderr for chosen in runs]
    assert again == [0, 1, 0]
    (case,) = read(tmp_path / "out/cases.csv")
    assert case["dice"] == scored[0]["dice"]
    found = cli.json("info", tmp_path / "out/a.nii.gz")
    assert found["max"] == int(first)
    assert "no structure" in cli(*options, "--structures", "horn", status=1).stderr
    masks = "--masks", tmp_path / "out", "-o", tmp_path / "again", "--structures", first
    assert "--structures" in cli("evaluate", *masks, status=2).stderr


def test_files_do_not_follow_the_locale(cli, run_in_german, tmp_path):
    options = write_cohort(tmp_path, "ab")
    cli("evaluate", *options, "-o", tmp_path / "c")
    assert b" 0," in run_in_german("evaluate", *options, "-o", tmp_path / "de")
    assert contents(tmp_path / "de") == contents(tmp_path / "c")
    resumed = run_in_german("evaluate", *options, "-o", tmp_path / "c", "--json")
    assert json.loads(resumed) == cli.json("merge", tmp_path / "de")
