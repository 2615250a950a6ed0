# SPDX-License-Identifier: GPL-3.0-or-later
"""Ctrl-C through the Debian root, in which ./run starts the command."""

import os
import signal
import subprocess

import pytest

# This system stands in for the root, and a shell that is slow to clean up for the command.
SCRIPT = """
set -euo pipefail
top=$0; source "$top/scripts/lib/common.sh"
enter_root() { exec bwrap --die-with-parent --dev-bind / / "$@"; }
wait_in_root bash -c "$1"
"""
SLOW = "trap 'sleep 0.3; rm hidden; exit 1' INT; touch hidden; echo; while :; do sleep 0.05; done"


@pytest.fixture
def start(repo, tmp_path):
    if subprocess.run(["sh", "-c", "bwrap --dev-bind / / true"], capture_output=True).returncode:
        pytest.skip("bwrap cannot run here")
    return lambda code: subprocess.Popen(
        ["env", "--default-signal=INT", "bash", "-c", SCRIPT, repo, code],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["terminal", "kill"])
def test_it_ends_after_the_command_has_cleaned_up(start, tmp_path, send):
    with start(SLOW) as run:
        run.stdout.readline()
        send(run.pid, signal.SIGINT)
        assert run.wait(timeout=20) == -signal.SIGINT
        assert not (tmp_path / "hidden").exists()


def test_input_and_status_pass_through(start):
    with start("cat; exit 2") as run:
        assert (run.communicate(b"frame")[0], run.returncode) == (b"frame", 2)
