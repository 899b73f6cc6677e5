"""generate.py FOLDER VERSION PROGRAM…: writes each program's man page and completions."""

import os
import sys
import time
from pathlib import Path

import completion
import usage


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("…", "...")
    return r"\&" + "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in escaped)


def describe_options(command: usage.Command) -> list[str]:
    lines = []
    for option in command.options:
        names = ", ".join(rf"\fB{roff(spelling)}\fR" for spelling in option.spellings)
        value = rf" \fI{roff(option.placeholder)}\fR" if option.placeholder else ""
        lines += [".TP", names + value, roff(option.description + ".")]
    return lines


def describe_commands(program: usage.Command, start: str = "") -> list[str]:
    lines = []
    for command in program.commands:
        heading = f"{start}{command.name} {command.usage}"
        lines += [f".SS {roff(heading)}", roff(command.summary + ".")]
        lines += describe_options(command) + describe_commands(command, f"{command.name} ")
    return lines


def man_page(program: usage.Command, version: str) -> list[str]:
    seconds = float(os.environ.get("SOURCE_DATE_EPOCH", time.time()))
    text = Path(__file__).with_name(f"{program.name}.1.in").read_text("utf-8")
    for name, lines in {
        "@DATE@": [time.strftime("%Y-%m-%d", time.gmtime(seconds))],
        "@VERSION@": [version],
        "@OPTIONS@": describe_options(program),
        "@COMMANDS@": describe_commands(program),
    }.items():
        text = text.replace(name, "\n".join(lines))
    return text.splitlines()


def main() -> None:
    folder, version, *paths = sys.argv[1:]
    for path in paths:
        program = usage.read([os.path.abspath(path)])
        for name, lines in {
            f"{program.name}.1": man_page(program, version),
            program.name: completion.bash(program),
            f"_{program.name}": completion.zsh(program),
            f"{program.name}.fish": completion.fish(program),
        }.items():
            Path(folder, name).write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
