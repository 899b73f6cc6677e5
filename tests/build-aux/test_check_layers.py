"""check-layers.py on small trees of headers."""

import subprocess
import sys

import pytest

from tests.support.paths import ROOT

SOUND = {
    "engine/volume/oz-grid.h": "typedef struct {\n  int size[3];\n} OzGrid;\n",
    "engine/io/oz-io.h": '#include "engine/volume/oz-grid.h"\n',
    "engine/io/oz-io-private.h": "",
    "ui/edit/oz-edit.h": '#include "engine/io/oz-io.h"\n',
}


def check(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, ROOT / "build-aux/check-layers.py", folder]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_sound_tree_passes(tmp_path):
    done = check(tmp_path, SOUND)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("engine/volume/oz-cycle.c", '#include "engine/io/oz-io.h"', "not in a lower layer"),
        ("ui/files/oz-sideways.c", '#include "ui/edit/oz-edit.h"', "not in a lower layer"),
        ("app/private.c", '#include "engine/io/oz-io-private.h"', "private"),
        ("engine/io/oz-relative.c", '#include "oz-io.h"', "not a path from"),
        ("engine/io/oz-header.c", "#include <sys/stat.h>", "belongs in engine/os"),
        ("ui/core/oz-call.c", "g_chmod(path, 0600);", "belongs in engine/os"),
        ("app/path.c", 'read("/proc/meminfo");', "belongs in engine/os"),
        ("engine/new/oz-new.c", "", "in no layer"),
        ("engine/mesh/oz-grid.h", "", "oz-grid.h is defined more than once"),
        ("engine/mesh/oz-struct.h", "typedef struct {\n  int n;\n} OzGrid;", "OzGrid is defined"),
        ("engine/mesh/oz-enum.h", "typedef enum { OZ_A, OZ_B } OzGrid;", "OzGrid is defined"),
        ("ui/core/oz-object.h", "G_DECLARE_FINAL_TYPE(OzGrid, oz_grid)", "OzGrid is defined"),
    ],
)
def test_a_fault_fails_and_is_named(tmp_path, name, text, fault):
    done = check(tmp_path, SOUND | {name: text})
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert name in line and fault in line
