"""Where the tests find the sources, the programs and the samples."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
CLI = BUILD / "organza-cli"
MODELS = ROOT / "tests/engine/models/fixtures"
NNUNET_MODELS = ROOT / "tests/engine/segment/patches/fixtures"
SAMPLES = Path(os.environ.get("ORGANZA_TEST_DATA", ROOT.parent / "shared"))
