"""Prints the texts of the cards in these model files as a gettext template."""

import json
import sys

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"'


def read_card(path: str) -> dict[str, object]:
    with open(path, "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    return dict(json.loads(header["__metadata__"]["description"])["card"])


def main() -> None:
    sources: dict[str, list[str]] = {}
    for path in sys.argv[1:]:
        for text in read_card(path).values():
            if isinstance(text, str) and text:
                sources.setdefault(text, []).append(path)
    print(HEADER)
    for text, paths in sources.items():
        quoted = json.dumps(text, ensure_ascii=False)
        print(f'\n#: {" ".join(paths)}\nmsgctxt "model card"\nmsgid {quoted}\nmsgstr ""')


if __name__ == "__main__":
    main()
