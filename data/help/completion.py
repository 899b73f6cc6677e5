"""Completion scripts for bash, zsh and fish."""

import re
import shlex

from usage import Command, Option, Value

# Asked when completing, so that the user's own models are among them. Only plain names are
# taken, since bash expands what it is offered.
MODEL_IDS = r"organza-cli models 2>/dev/null | sed -n 's/^\([[:alnum:]_.+-]*\): .*/\1/p'"


def all_options(command: Command) -> list[Option]:
    """With those of the commands below it, as “pacs” has."""
    return list({o.name: o for c in [command, *command.commands] for o in c.options}.values())


def names_below(command: Command) -> str:
    return " ".join(c.name for c in command.commands)


def bash_value(option: Option) -> str:
    return {
        Value.FILE: "",
        Value.FOLDER: "compopt +o default -o dirnames",
        Value.MODEL: f"words=$({MODEL_IDS})",
        Value.CHOICE: f"words='{' '.join(option.choices)}'",
        Value.TEXT: "compopt +o default",
    }[option.value]


def bash_cases(command: Command, indent: str) -> list[str]:
    names = " ".join(f"--{option.name}" for option in all_options(command))
    lines = [
        "case $previous in",
        *(
            f"  {'|'.join(o.spellings)}) {bash_value(o)} ;;"
            for o in all_options(command)
            if o.placeholder
        ),
        f"  *) [[ $current == -* ]] && words='{names}' ;;",
        "esac",
    ]
    if command.commands:
        lines.append(f"if ((COMP_CWORD == 2)); then words='{names_below(command)} --help'; fi")
    return [indent + line for line in lines]


def bash(program: Command) -> list[str]:
    function = "_" + program.name.replace("-", "_")
    if program.commands:
        first = [c.name for c in program.commands] + [f"--{o.name}" for o in program.options]
        body = [
            "  case $((COMP_CWORD > 1)):${COMP_WORDS[1]} in",
            f"    0:*) compopt +o default; words='{' '.join(first)}' ;;",
        ]
        for command in program.commands:
            body += [f"    1:{command.name})", *bash_cases(command, " " * 6), "      ;;"]
        body.append("  esac")
    else:
        body = bash_cases(program, "  ")
    return [
        "# shellcheck shell=bash",
        f"{function}() {{",
        "  local current=$2 previous=$3 words=",
        "  # Bash splits --option=value into three words.",
        "  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}",
        *body,
        '  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")',
        "}",
        f"complete -o default -F {function} {program.name}",
    ]


def zsh_arguments(command: Command) -> str:
    specs = [f"1:command:({names_below(command)})"] if command.commands else []
    for option in all_options(command):
        action = {
            Value.FILE: "_files",
            Value.FOLDER: "_files -/",
            Value.MODEL: "_organza_models",
            Value.CHOICE: f"({' '.join(option.choices)})",
            Value.TEXT: " ",
        }[option.value]
        description = re.sub(r"([][:])", r"\\\1", option.description)
        placeholder = option.placeholder.replace(":", r"\:")
        for spelling in option.spellings:
            if option.placeholder:
                equals = "=" if spelling.startswith("--") else ""
                specs.append(f"*{spelling}{equals}[{description}]:{placeholder}:{action}")
            else:
                specs.append(f"{spelling}[{description}]")
    return " \\\n    ".join(["_arguments", *map(shlex.quote, [*specs, "*:file:_files"])])


def zsh(program: Command) -> list[str]:
    lines = [
        f"#compdef {program.name}",
        f"_organza_models() {{ compadd -- $({MODEL_IDS}) || _files -g '*.safetensors' }}",
    ]
    if not program.commands:
        return [*lines, zsh_arguments(program)]
    first = [f"{c.name}:{c.summary}" for c in program.commands]
    first += [f"--{o.name}:{o.description}" for o in program.options]
    return [
        *lines,
        "if ((CURRENT == 2)); then",
        f"  local -a choices=({shlex.join(first)})",
        "  _describe command choices",
        "  return",
        "fi",
        "shift words",
        "((CURRENT--))",
        "case $words[1] in",
        *(f"  {c.name}) {zsh_arguments(c)} ;;" for c in program.commands),
        "esac",
    ]


def fish_options(command: Command, start: list[str]) -> list[str]:
    lines = []
    for option in command.options:
        value = {
            Value.FILE: ["-r"],
            Value.FOLDER: ["-xa", "(__fish_complete_directories)"],
            Value.MODEL: ["-ra", f"({MODEL_IDS})"],
            Value.CHOICE: ["-xa", " ".join(option.choices)],
            Value.TEXT: ["-x"],
        }[option.value]
        words = [*start, "-l", option.name, "-d", option.description]
        words += ["-s", option.short] if option.short else []
        lines.append(shlex.join(words + (value if option.placeholder else [])))
    return lines


def fish(program: Command) -> list[str]:
    start = ["complete", "-c", program.name]
    at_first = [*start, "-n", "__fish_use_subcommand"]
    lines = fish_options(program, at_first if program.commands else start)
    for command in program.commands:
        lines.append(shlex.join([*at_first, "-fa", command.name, "-d", command.summary]))
        within = [*start, "-n", f"__fish_seen_subcommand_from {command.name}"]
        lines += fish_options(command, within)
        for below in command.commands:
            unchosen = ["-n", f"not __fish_seen_subcommand_from {names_below(command)}"]
            lines.append(shlex.join([*within, *unchosen, "-fa", below.name, "-d", below.summary]))
            lines += fish_options(
                below, [*within, "-n", f"__fish_seen_subcommand_from {below.name}"]
            )
    return lines
