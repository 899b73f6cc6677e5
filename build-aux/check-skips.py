"""Fails when JUnit reports hold a skipped test that could have run, and names each such test.

Usage: check-skips.py REPORT... [--sanitized REPORT...]
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

# The beginnings of the reasons that tests/support/oz-test.c gives.
NO_GPU = "No GPU: "
SANITIZER = "Cannot run under the sanitizer: "


def unexpected_skips(report: Path, allowed: tuple[str, ...]) -> Iterator[str]:
    for case in ElementTree.parse(report).iter("testcase"):
        skip = case.find("skipped")
        if skip is None:
            continue
        # The reason is an attribute in pytest's reports, and the test's output in Meson's.
        reason = skip.get("message") or case.findtext("system-out") or "no reason given"
        if not reason.startswith(allowed):
            yield f"{report}: {case.get('classname')} {case.get('name')} was skipped: {reason}"


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="*")
    parser.add_argument("--sanitized", type=Path, nargs="*", default=[])
    args = parser.parse_args()
    skips: list[str] = []
    for report in args.reports:
        skips += unexpected_skips(report, (NO_GPU,))
    for report in args.sanitized:
        skips += unexpected_skips(report, (NO_GPU, SANITIZER))
    return "\n".join(skips) or None


if __name__ == "__main__":
    sys.exit(main())
