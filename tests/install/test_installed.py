"""An installation that was moved, used without any environment variable."""

import csv
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest

from tests.support.paths import ROOT


def run(*command, given=None, **environment):
    environment = {"PATH": os.defpath, "LC_ALL": "C.UTF-8", **environment}
    return subprocess.check_output(command, input=given, env=environment, encoding="utf-8")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    destdir = tmp_path_factory.mktemp("destdir")
    command = ["meson", "install", "-C", ROOT / "build", "--no-rebuild", "--destdir", destdir]
    subprocess.run(command, check=True, capture_output=True)
    installed = next(destdir.rglob("bin/organza-cli")).parents[1]
    return installed.rename(tmp_path_factory.mktemp("moved") / "my prógrams")


@pytest.fixture(scope="module")
def program(prefix):
    return prefix / "bin/organza-cli"


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    values = np.random.default_rng(1).integers(-1000, 400, (32, 32, 2), np.int16)
    path = tmp_path_factory.mktemp("scan") / "scan.nii"
    nibabel.save(nibabel.Nifti1Image(values, np.diag([2.5, 2.5, 2.5, 1])), path)
    return path


def test_finds_models_back_ends_and_helpers(prefix, program, scan, tmp_path):
    listed = json.loads(run(program, "models", "--json", HOME=str(tmp_path)))
    models = listed["models"] + listed["promptable_models"]
    assert {Path(model["path"]).parent for model in models} == {prefix / "share/organza/models"}
    assert len(models) == len(list((ROOT / "data/models").glob("*.safetensors")))
    run(program, "segment", scan, "-m", "liver-tumor-ct", "-o", tmp_path / "mask.nii", "--force")
    assert nibabel.load(tmp_path / "mask.nii").shape == (32, 32, 2)


def test_has_the_manual_for_help(prefix):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*")}

    assert files(prefix / "share/organza/manual") == files(ROOT / "docs")


def test_finds_the_dicom_helper(program, shared):
    series = shared("formats/dcmqi/ct-3slice")
    assert "size" in json.loads(run(program, "info", series, "--json"))


def test_file_types_lead_to_the_window(prefix, scan, tmp_path):
    data = {"XDG_DATA_HOME": str(prefix / "share")}
    run("update-mime-database", prefix / "share/mime", **data)
    entry = (prefix / "share/applications/org.organza.Organza.desktop").read_text()
    claimed = re.search("^MimeType=(.*)", entry, re.MULTILINE)[1].split(";")
    shutil.copy(scan, tmp_path / "nameless")
    nibabel.save(nibabel.load(scan), tmp_path / "a.nii.gz")
    nibabel.save(nibabel.Nifti2Image.from_image(nibabel.load(scan)), tmp_path / "two.nii")
    (tmp_path / "two.nii").rename(tmp_path / "two")
    (tmp_path / "a.seg.nrrd").write_text("NRRD0004\n")
    (tmp_path / "a.mhd").write_text("ObjectType = Image\n")
    (tmp_path / "IM0001").write_bytes(bytes(128) + b"DICM")
    (tmp_path / "a.organza").write_text("{}")
    (tmp_path / "a.organza-playlist").write_text("{}")
    for path in tmp_path.iterdir():
        found = run("gio", "info", "-a", "standard::content-type", path, **data).split()[-1]
        assert found in claimed, path.name


# Completion and man pages


def complete_in_bash(prefix, line):
    words = line.split(" ")
    script = """compopt() { :; }; source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _${1//-/_} "$1" "${@: -1}" "${@: -2:1}"; printf '%s\\n' "${COMPREPLY[@]}" """
    source = prefix / "share/bash-completion/completions" / words[0]
    return run("bash", "-c", script, source, *words, PATH=f"{prefix}/bin:{os.defpath}").split()


def complete_in_fish(prefix, line):
    if shutil.which("fish") is None:
        pytest.skip("fish is absent")
    source = prefix / f"share/fish/vendor_completions.d/{line.split()[0]}.fish"
    script = "source $argv[1]; complete -C $argv[2]"
    path = f"{prefix}/bin:{os.defpath}"
    offered = run("fish", "--no-config", "-c", script, source, line, PATH=path, HOME=str(prefix))
    return [row.split("\t")[0] for row in offered.splitlines()]


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish])
def test_completion(prefix, complete):
    assert complete(prefix, "organza-cli se") == ["segment"]
    assert complete(prefix, "organza-cli segment a.nii --dev") == ["--device"]
    assert complete(prefix, "organza-cli info a.nii --dev") == []
    assert complete(prefix, "organza-cli segment --device ") == ["auto", "cpu", "cuda"]
    assert complete(prefix, "organza-cli compare --mask-numbering ac") == ["acdc"]
    assert complete(prefix, "organza-cli segment -m hea") == ["heart-mr"]
    assert complete(prefix, "organza --model abd") == ["abdomen-ct", "abdomen-mr"]


@pytest.mark.parametrize("name", ["organza", "organza-cli"])
def test_every_option_is_in_the_man_page_and_the_completions(prefix, name):
    text = run(prefix / "bin" / name, "--help")
    commands = re.findall(r"^  (\w+) ", text, re.MULTILINE) if name == "organza-cli" else []
    text += "".join(run(prefix / "bin" / name, command, "--help") for command in commands)
    options = set(re.findall(r"(?<= --)[a-z-]+", text))
    assert {"version", "mask"} <= options
    for path in [
        f"man/man1/{name}.1",
        f"bash-completion/completions/{name}",
        f"zsh/site-functions/_{name}",
        f"fish/vendor_completions.d/{name}.fish",
    ]:
        content = (prefix / "share" / path).read_text().replace("\\-", "-")
        words = {word.lstrip("-") for word in re.findall(r"[a-z-]+", content)}
        assert options | set(commands) <= words, path


# Translations


@pytest.fixture(scope="module")
def translated(prefix, program, german):
    """Runs the program with a catalogue that puts a mark before every message of the template."""
    entries = run("msgen", "--no-wrap", "-", given=run(ROOT / "build-aux/translations", "print"))
    header, messages = entries.split("\n\n", 1)
    header = header.replace("nplurals=INTEGER; plural=EXPRESSION", "nplurals=2; plural=n != 1")
    # A translation must begin with a line break where its message does.
    marked = re.sub(r'^(msgstr\S* (?:""\n)?"(?:\\n)?)', r"\1¶", messages, flags=re.MULTILINE)
    catalogue = prefix / "share/locale/xx/LC_MESSAGES/organza.mo"
    catalogue.parent.mkdir(parents=True)
    run("msgfmt", "-o", catalogue, "-", given=f"{header}\n\n{marked}")
    return lambda *arguments: run(program, *arguments, **german, LANGUAGE="xx")


def test_cards_and_their_structures_are_translated(translated):
    for model in json.loads(translated("models", "--json"))["models"]:
        for member in ["title", "summary", "data", "terms", "training", "accuracy", "limits"]:
            assert model[member].startswith("¶"), (model["id"], member)
    shown = " ".join(translated("models").split())
    for model in json.loads(translated("models", "--json"))["models"]:
        for structure in model["structures"]:
            assert f"¶{structure['name']} ({structure['label']})" in shown


def test_files_do_not_follow_the_language(translated, program, tmp_path):
    labels = np.array([1, 1, 2, 3], np.uint8).reshape(4, 1, 1)
    nibabel.save(nibabel.Nifti1Image(labels, np.diag([0.5, 1.5, 2.5, 1])), tmp_path / "bare.nii")
    (tmp_path / "names.txt").write_text('1 "Liver"\n2 "Liver tumor"\n')
    mask = tmp_path / "mask.nii"
    translated("convert", tmp_path / "bare.nii", mask, "--labels", tmp_path / "names.txt")

    table = translated("compare", mask, mask)
    assert all(text in table for text in ["¶Liver tumor", "¶Whole liver", "¶Label 3", "1,0000"])
    for form in ["--json", "--csv"]:
        assert translated("compare", mask, mask, form) == run(program, "compare", mask, mask, form)
    rows = csv.DictReader(translated("compare", mask, mask, "--csv").splitlines())
    assert {"Liver tumor", "Whole liver", "Label 3"} <= {row["name"] for row in rows}

    for suffix in ["nii", "seg.nrrd", "csv", "ctbl", "label", "json", "stl"]:
        translated("convert", mask, tmp_path / f"a.{suffix}")
        run(program, "convert", mask, tmp_path / f"b.{suffix}")
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()
