# SPDX-License-Identifier: GPL-3.0-or-later
"""./check's last line counts real cases, and no kind of failure gets past it."""

import json
import subprocess
import sys

import pytest

GOOD_PROGRAM = ("OK", "TAP version 14\n1..3\nok 1 /a\nok 2 /b\nok 3 /gpu # SKIP no GPU\n")
GOOD_CASES = "<testcase/><testcase><skipped/></testcase>"


@pytest.mark.parametrize(
    ("programs", "cases", "failed_steps", "line"),
    [
        ([GOOD_PROGRAM], GOOD_CASES, [], "2 skipped\n3 passed, 0 failed"),
        ([("OK", "")], "<testcase/>", [], "2 passed, 0 failed"),
        ([("OK", "")], "<testcase/>", ["lint"], "2 passed, 1 failed"),
        ([("FAIL", "ok 1 /a\nnot ok /b\n")], "<testcase/>", ["meson"], "2 passed, 1 failed"),
        ([("FAIL", "ok 1 /a\n")], "<testcase/>", ["meson"], "2 passed, 1 failed"),
        ([("TIMEOUT", "")], "<testcase/>", ["meson"], "1 passed, 1 failed"),
        ([("OK", "")], "<testcase><failure/></testcase>", ["pytest"], "1 passed, 1 failed"),
        ([("OK", "")], "<testcase><error/></testcase>", ["pytest"], "1 passed, 1 failed"),
        ([("OK", "")], "<testcase/>", ["pytest"], "2 passed, 1 failed"),
        ([("OK", "")], None, [], "1 passed, 1 failed"),
        ([], "", [], "0 passed, 2 failed"),
    ],
)
def test_last_line(repo, tmp_path, programs, cases, failed_steps, line):
    meson_log, pytest_log = tmp_path / "testlog.json", tmp_path / "pytest.xml"
    meson_log.write_text(
        "".join(json.dumps({"result": r, "stdout": o}) + "\n" for r, o in programs)
    )
    if cases is not None:
        pytest_log.write_text(f"<testsuites><testsuite>{cases}</testsuite></testsuites>")

    done = subprocess.run(
        [sys.executable, repo / "scripts/tally.py", meson_log, pytest_log, *failed_steps],
        capture_output=True,
        text=True,
    )
    assert done.stdout == line + "\n"
    assert (done.returncode == 0) == (" 0 failed" in line)
