"""Gives exported data sets to the real nnU-Net, which CI does not install.

Run it in an environment with nnunetv2 and this project's test requirements:
python -m tests.engine.cohort.verify_dataset
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.engine.cohort.test_export_dataset import RELEASED, log, write_awkward_cases
from tests.support.paths import CLI


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        results = shutil.copytree(RELEASED, folder / "cohort") / "results"
        log(results, f"case=corrected\nscan={0x4630D35AF426568A}\nslices=0:2:0-1")
        write_awkward_cases(folder / "awkward")
        exports = [
            [results, "--all"],
            [results, "--ignore-unreviewed"],
            [folder / "awkward", "--all"],
        ]
        for number, arguments in enumerate(exports, start=1):
            target = folder / f"raw/Dataset00{number}_Organza"
            subprocess.run([CLI, "export-dataset", *arguments, "-o", target], check=True)
        places = {
            f"nnUNet_{each}": str(folder / each) for each in ("raw", "preprocessed", "results")
        }
        program = Path(sys.executable).with_name("nnUNetv2_plan_and_preprocess")
        options = ["--verify_dataset_integrity", "-c", "2d", "-npfp", "1", "-np", "1"]
        subprocess.run(
            [program, "-d", "1", "2", "3", *options], check=True, env=os.environ | places
        )


if __name__ == "__main__":
    main()
