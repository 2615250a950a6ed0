# SPDX-License-Identifier: GPL-3.0-or-later
"""The C tests, and the command's tests, with the binaries for Windows."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from wine import windows_path

pytestmark = pytest.mark.windows

LISTED = Path(os.environ.get("ND_BUILD", "") + "-windows/meson-info/intro-tests.json")
C_TESTS = json.loads(LISTED.read_text()) if LISTED.exists() else []
POSIX_ONLY = Path(__file__).with_name("posix-only.txt")


def test_the_c_tests_are_listed():
    assert "core-engine" in [test["name"] for test in C_TESTS]


@pytest.mark.parametrize("test", C_TESTS, ids=[test["name"] for test in C_TESTS])
def test_in_c(wine, hosts, test):
    env = test["env"] | {"WINEPATH": windows_path(hosts)}
    assert b"\nok " in b"\n" + wine(*test["cmd"], env=env).stdout


def test_of_the_command(wine, exe, repo, build, tmp_path):
    """They get a build folder whose command is a script that starts the one for Windows."""
    for part in ("core", "meson-info"):
        (tmp_path / part).symlink_to(build / part)
    (tmp_path / "tests").symlink_to(f"{build}-windows/tests")
    script = f'#!/bin/sh\nunset TMPDIR\nexec wine {shlex.quote(str(exe))} "$@"\n'
    (tmp_path / "neural-demosaic").write_text(script)
    (tmp_path / "neural-demosaic").chmod(0o755)
    lines = POSIX_ONLY.read_text().splitlines()
    left_out = [f"--deselect=tests/{line}" for line in lines if line[:1].isalpha()]
    argv = [sys.executable, "-m", "pytest", "--quiet", "--tb=short", "-n", "auto", *left_out]
    argv += ["tests/cli", "tests/io"]
    # A desktop that the command starts would outlive it, and keep the test's pipes open.
    env = wine.env | {"ND_BUILD": str(tmp_path), "WINEDLLOVERRIDES": "explorer.exe="}
    subprocess.run(argv, cwd=repo, env=env, check=True)
