# SPDX-License-Identifier: GPL-3.0-or-later
"""A bare Debian root, made and entered by the checkout's own scripts, and small helpers."""

import os
import shutil
import signal
import subprocess
import time

import pytest

SHELL = 'top=$0; source "$top/scripts/lib/common.sh"; root=$1 cache=${1%/*}; shift; "$@"'
APT = ["apt-get", "--yes", "--no-install-recommends", "-o", "Acquire::Retries=5"]
# Seconds for all downloads together. A mirror that fails or crawls says nothing about the packages.
MIRROR_PATIENCE = 900
NO_DRIVER = r"cuda +not usable: no NVIDIA driver"


def output(*argv, **options):
    return subprocess.check_output(argv, text=True, **options)


def need(*programs):
    if not all(map(shutil.which, programs)):
        pytest.skip(f"this needs {' and '.join(programs)}")


def hide_darktables_cameras(home):
    """Their levels would make the picture depend on whether darktable is installed."""
    path = home / ".local/share/darktable/rawspeed/cameras.xml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("<Cameras/>")
    return {"XDG_DATA_HOME": str(path.parents[2])}


class Root:
    def __init__(self, repo, folder, suite, give_up):
        self.repo, self.folder, self.suite, self.give_up = repo, folder / "root", suite, give_up
        self.patience = MIRROR_PATIENCE
        self.download("make_root", suite)
        self.download("administer_root", *APT, "--error-on=any", "update")

    def call(self, *argv, timeout):
        """The status and output of one of the scripts' functions."""
        with subprocess.Popen(
            ["bash", "-c", SHELL, self.repo, self.folder, *argv],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            try:
                output = process.communicate(timeout=timeout)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return 1, "it took too long"
        return process.returncode, output

    def download(self, *argv):
        started = time.monotonic()
        status, output = self.call(*argv, timeout=max(self.patience, 1))
        self.patience -= time.monotonic() - started
        if status:
            self.give_up(f"Debian {self.suite} could not be downloaded: {output[-500:]}")

    def administer(self, *argv):
        status, output = self.call("administer_root", *argv, timeout=1200)
        assert status == 0, output
        return output

    def install(self, name):
        self.administer(*APT, "--simulate", "install", name)
        self.download("administer_root", *APT, "--download-only", "install", name)
        self.administer(*APT, "install", name)

    def add_user(self, name):
        """Returns the home folder, and what runs a command there as that user."""
        self.administer("useradd", "--create-home", name)
        # What the tests put there as root must not take these folders from the user.
        folders = [".local/share"]
        login = ["setpriv", "--reuid", name, "--regid", name, "--clear-groups", "--reset-env"]
        there = ["env", "--chdir", f"/home/{name}", "LC_ALL=C.UTF-8"]
        self.administer(*login, *there, "mkdir", "-p", *folders)
        return self.folder / "home" / name, lambda *argv: self.administer(*login, *there, *argv)
