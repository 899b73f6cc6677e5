"""Reads a program's commands and options from what it prints for --help."""

import os
import re
import subprocess
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

OPTION = re.compile(r" +(?:-(\w), )?--([\w-]+)(?:[ =](\S+))?  +(\S.*)")
COMMAND = re.compile(r"  (\w[\w-]*) (.*?) *  (\S.*)")
CHOICES = re.compile(r"\w+(?:, \w+)* or \w+")


class Value(Enum):
    """What a shell offers after an option."""

    FILE = auto()
    FOLDER = auto()
    MODEL = auto()
    CHOICE = auto()
    TEXT = auto()


@dataclass
class Option:
    short: str
    name: str
    placeholder: str  # empty for a flag
    description: str
    choices: list[str] = field(default_factory=list)

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.short}", f"--{self.name}"] if self.short else [f"--{self.name}"]

    @property
    def value(self) -> Value:
        if self.choices:
            return Value.CHOICE
        if self.name == "model" and self.placeholder != "FILE":
            return Value.MODEL
        if self.placeholder in ("DIR", "FOLDER"):
            return Value.FOLDER
        is_text = re.fullmatch(r"N|NAME|NUMBER|VALUE|MM|.*[,=/].*", self.placeholder)
        return Value.TEXT if is_text else Value.FILE


@dataclass
class Command:
    """A program, or one of its commands."""

    name: str
    usage: str
    summary: str
    options: list[Option]
    commands: list["Command"]


def find_choices(option: Option, earlier: list[Option]) -> list[str]:
    """Those that the description lists, as in “auto (the default), cpu or cuda”."""
    if option.placeholder not in ("DEVICE", "NAME"):
        return []
    if option.description.startswith("The same"):
        return earlier[-1].choices
    listed = CHOICES.search(option.description.replace(" (the default)", ""))
    return re.split(", | or ", listed[0]) if listed else []


def read(call: list[str], usage: str = "", summary: str = "") -> Command:
    """Fails on a row that it cannot read, so that nothing is left out unnoticed."""
    english = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
    text = subprocess.check_output([*call, "--help"], env=english, encoding="utf-8")
    command = Command(Path(call[-1]).name, usage, summary, [], [])
    for line in text.splitlines():
        if not line.startswith(" ") or "[OPTION…]" in line:
            continue
        if match := OPTION.fullmatch(line):
            option = Option(match[1] or "", match[2], match[3] or "", match[4])
            option.choices = find_choices(option, command.options)
            if option.name != "help":
                command.options.append(option)
        elif match := COMMAND.fullmatch(line):
            command.commands.append(read([*call, match[1]], match[2], match[3]))
        else:
            raise ValueError(f"{' '.join(call)} --help has a row of unknown form: {line!r}")
    command.options.append(Option("h", "help", "", "Print the usage and the options"))
    return command
