# SPDX-License-Identifier: GPL-3.0-or-later
"""./run as a user calls it, once ./check has set everything up."""

import os
import subprocess

import pytest


@pytest.fixture
def run(repo, build, tmp_path):
    if not os.environ.get("ND_READY"):
        pytest.skip("./run might install packages; test it through ./check or scripts/enter")

    def call(*arguments):
        return subprocess.run(
            [repo / "run", *arguments],
            cwd=tmp_path,
            env={**os.environ, "ND_BUILD": str(build)},
            capture_output=True,
            timeout=600,
        )

    return call


def test_output_is_the_commands_own(run, command, mosaic_file, tmp_path):
    mosaic_file.rename(tmp_path / "a mosaic.tif")
    done = run("info", "a mosaic.tif")
    assert done.returncode == 0
    assert done.stdout == command("info", "a mosaic.tif", cwd=tmp_path).output


def test_status_is_the_commands_own(run):
    assert run("missing.tif").returncode == 1
    assert run("--no-such-option").returncode == 2
