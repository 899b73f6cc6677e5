"""Checks the layers of docs/development/architecture.md, that only engine/os calls the system, that
no type or header name is used twice, and that only their wrappers name the dialogs that later
versions of GTK and libadwaita replace."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# A folder includes only those in earlier rows, so the folders of one row never include each other.
LAYERS = [
    "engine/base",
    "engine/os",
    "engine/volume",
    "engine/labels",
    "engine/nn engine/dicom engine/metrics engine/phantom",
    "engine/models engine/render engine/mesh engine/register",
    "engine/io",
    "engine/segment engine/case",
    "engine/edit engine/measure",
    "engine/report engine/cohort engine/pacs",
    "engine/review",
    "ui/core",
    "ui/viewer",
    "ui/files ui/scans ui/segment ui/edit ui/compare ui/measure ui/cohort ui/pacs ui/help",
    "ui/window",
    "app",
]
ROWS = {folder: row for row, folders in enumerate(LAYERS) for folder in folders.split()}
SUFFIXES = {".c", ".cc", ".cu", ".cuh", ".h"}
INCLUDE = re.compile(r'^\s*#\s*include "(?!config\.h|resources/)(.+)"', re.MULTILINE)
TYPE = re.compile(
    r"^(?:\} |typedef [^;{(]*?(?:\{[^}\n]*\} |\(\*)?|G_DECLARE_\w+\()(Oz\w+)(?=[;,)[]| __attr)",
    re.MULTILINE,
)
DIALOG_WRAPPERS = {Path("ui/core/oz-choosers.c"), Path("ui/core/oz-dialogs.c")}
# As a type, a function or a macro.
OLD_DIALOG = re.compile(
    r"\b(?:gtk|adw)_?(?:is_|type_|show_)?"
    r"(?:file_?chooser|color_?(?:button|chooser)|message_?dialog|about_?window|shortcuts)\w*",
    re.IGNORECASE,
)
# What standard C does not have, and engine/os therefore keeps to itself. GLib's calls that take
# Unix's permissions or descriptors count too.
SYSTEM_HEADERS = """
    dirent dlfcn fcntl fnmatch ftw glib-unix glob grp iconv langinfo libgen libintl locale malloc
    netdb poll pthread pwd sched semaphore signal spawn strings syslog termios unistd utime
"""
SYSTEM_FUNCTIONS = """
    fdopen fileno fseeko ftello getline memmem mempcpy memrchr mkdtemp mkstemp popen posix_memalign
    qsort_r realpath setenv strcasecmp strcasestr strchrnul strncasecmp strsep strverscmp
    chmod chown dlopen fork fstat fsync getpid getuid isatty kill lstat mmap readlink stat symlink
    sysconf umask unlink usleep g_access g_chmod g_creat g_lstat g_open g_stat g_utime
"""
SYSTEM = re.compile(
    rf"<(?:(?:sys|linux|asm|arpa|netinet)/[\w/]+|gio/gunix\w+|{'|'.join(SYSTEM_HEADERS.split())})\.h>"
    rf'|\b(?:{"|".join(SYSTEM_FUNCTIONS.split())})(?=\()|(?<=")/(?:proc|sys|dev)/'
)


def folder_of(path: Path) -> str:
    return "app" if path.parts[0] == "app" else "/".join(path.parts[:2])


def include_faults(root: Path, path: Path, text: str) -> Iterator[str]:
    own = folder_of(path)
    for header in map(Path, INCLUDE.findall(text)):
        other = folder_of(header)
        if not (root / header).is_file():
            yield f"{path}: {header} is not a path from the repository's root"
        elif other == own:
            continue
        elif ROWS.get(other, len(LAYERS)) >= ROWS[own]:
            yield f"{path}: {header} is not in a lower layer"
        elif header.stem.endswith("-private"):
            yield f"{path}: {header} is private to its folder"


def dialog_faults(root: Path) -> Iterator[str]:
    for file in sorted(
        file for top in ("ui", "app", "resources") for file in (root / top).rglob("*")
    ):
        path = file.relative_to(root)
        if path.suffix in SUFFIXES | {".ui"} and path not in DIALOG_WRAPPERS:
            for name in sorted(set(OLD_DIALOG.findall(file.read_text(encoding="utf-8")))):
                yield f"{path}: {name} is deprecated, so use its wrapper in ui/core"


def faults(root: Path) -> Iterator[str]:
    yield from dialog_faults(root)
    owners: dict[str, set[str]] = defaultdict(set)
    for file in sorted(file for top in ("engine", "ui", "app") for file in (root / top).rglob("*")):
        if file.suffix not in SUFFIXES:
            continue
        path, text = file.relative_to(root), file.read_text(encoding="utf-8")
        if folder_of(path) not in ROWS:
            yield f"{path}: its folder is in no layer"
            continue
        yield from include_faults(root, path, text)
        if folder_of(path) != "engine/os":
            yield from (f"{path}: {use} belongs in engine/os" for use in SYSTEM.findall(text))
        if path.suffix in (".h", ".cuh"):
            for name in [path.name, *TYPE.findall(text)]:
                owners[name].add(str(path))
    for name, paths in owners.items():
        if len(paths) > 1:
            yield f"{name} is defined more than once: {', '.join(sorted(paths))}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1] if sys.argv[1:] else "."))) or None)
