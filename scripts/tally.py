# SPDX-License-Identifier: GPL-3.0-or-later
"""Counts the test cases in the logs of meson and pytest, and prints ./check's last line."""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def count_program(result: str, output: str) -> Counter[str]:
    """One test program. GLib prints a line of TAP for each case, and stops at a failure."""
    cases = Counter(
        "failed" if negated else "skipped" if "# SKIP" in rest else "passed"
        for negated, rest in re.findall(r"^(not )?ok\b(.*)", output, re.MULTILINE)
    )
    if result not in ("OK", "SKIP"):
        cases["failed"] = max(cases["failed"], 1)
    elif not cases:
        cases["passed" if result == "OK" else "skipped"] = 1
    return cases


def count_meson(log: Path) -> Counter[str]:
    programs = map(json.loads, log.read_text().splitlines())
    return sum((count_program(p["result"], p.get("stdout", "")) for p in programs), Counter())


def count_pytest(log: Path) -> Counter[str]:
    def outcome(case: ElementTree.Element) -> str:
        tags = {child.tag for child in case}
        if tags & {"failure", "error"}:
            return "failed"
        return "skipped" if "skipped" in tags else "passed"

    return Counter(map(outcome, ElementTree.parse(log).iter("testcase")))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meson_log", type=Path)
    parser.add_argument("pytest_log", type=Path)
    parser.add_argument("failed_steps", nargs="*", help="each counts as at least one failure")
    arguments = parser.parse_args()

    total: Counter[str] = Counter()
    steps = set(arguments.failed_steps)
    runners = (
        ("meson", arguments.meson_log, count_meson),
        ("pytest", arguments.pytest_log, count_pytest),
    )
    for step, log, count in runners:
        cases = count(log) if log.is_file() else Counter()
        if not cases:
            steps.add(step)
        elif cases["failed"]:
            steps.discard(step)
        total += cases
    total["failed"] += len(steps)

    if total["skipped"]:
        print(f"{total['skipped']} skipped")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
