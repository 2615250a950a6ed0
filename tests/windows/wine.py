# SPDX-License-Identifier: GPL-3.0-or-later
"""A Wine prefix of the tests' own, and the tools for binaries of Windows."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

MINGW = "x86_64-w64-mingw32ucrt"
FAST = ["--device=cpu", "--model=fast"]


def headers(binary):
    return subprocess.check_output([f"{MINGW}-objdump", "-p", binary], text=True)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def assert_same_pixels(ours, linuxs):
    """In 16 bits. The C libraries round pow () and exp () differently."""
    assert ours.shape == linuxs.shape
    assert np.abs(ours.astype(int) - linuxs).max() <= 2


class Wine:
    def __init__(self, prefix):
        self.prefix = prefix
        self.env = {name: text for name, text in os.environ.items() if not name.startswith("XDG_")}
        self.env |= {
            "WINEPREFIX": str(prefix),
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        }
        self.env |= {"WINEDEBUG": "-all", "DISPLAY": "", "LC_ALL": "C.UTF-8"}
        self.env.pop("TMPDIR", None)  # Debian's Wine aborts if it is set
        # Without these two, the libraries under Wine add lines to a program's standard error.
        (prefix / "fonts.conf").write_text("<fontconfig/>")
        self.env |= {"FONTCONFIG_FILE": str(prefix / "fonts.conf"), "XDG_RUNTIME_DIR": str(prefix)}
        # Otherwise each program starts Windows anew.
        quiet = {"env": self.env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wineserver", "--persistent"], check=True, **quiet)
        subprocess.run(["wine", "cmd", "/c", "exit"], check=True, **quiet)
        (self.local,) = Path(prefix).glob("drive_c/users/*/AppData/Local")
        self.roaming = self.local.with_name("Roaming")

    def close(self):
        subprocess.run(["wineserver", "--kill"], env=self.env)

    def start(self, *words, env=None, **options):
        argv = ["env", "--default-signal=INT", "wine", *map(str, words)]
        return subprocess.Popen(argv, env=self.env | (env or {}), **options)

    def __call__(self, *words, status=0, stdin=b"", **options):
        # Not pipes, which a service that the program starts would keep open.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            done = self.start(*words, stdin=subprocess.PIPE, stdout=out, stderr=err, **options)
            done.communicate(stdin, timeout=1800)
            out.seek(0)
            err.seek(0)
            done.stdout, done.stderr = out.read(), err.read()
        said = (done.stdout[-4000:] + done.stderr[-4000:]).decode(errors="replace")
        assert status in (None, done.returncode), f"exit {done.returncode}: {said}"
        return done
