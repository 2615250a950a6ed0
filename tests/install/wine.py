# SPDX-License-Identifier: GPL-3.0-or-later
"""A Wine prefix of the tests' own."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from bare import output

MINGW = "x86_64-w64-mingw32ucrt"


def imports(binary):
    """The DLLs in its import table, in lower case."""
    return set(re.findall(r"dll name: (\S+)", output(f"{MINGW}-objdump", "-p", binary).lower()))


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    def __init__(self, prefix):
        self.env = os.environ | {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "DISPLAY": ""}
        self.env |= {"WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=", "LC_ALL": "C.UTF-8"}
        self.env = {name: text for name, text in self.env.items() if not name.startswith("XDG_")}
        prefix.mkdir(parents=True, exist_ok=True)
        # Otherwise each program starts Windows anew.
        quiet = {"env": self.env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wineserver", "--persistent"], check=True, **quiet)
        subprocess.run(["wine", "cmd", "/c", "exit"], check=True, **quiet)
        (self.local,) = Path(prefix).glob("drive_c/users/*/AppData/Local")
        self.roaming = self.local.with_name("Roaming")

    def close(self):
        subprocess.run(["wineserver", "--kill"], env=self.env)

    def argv(self, *words):
        return ["wine", *map(str, words)]

    def __call__(self, *words, status=0, stdin=b"", env=None, cwd=None):
        variables = self.env | (env or {})
        # Not pipes, which a service that the program starts would keep open.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            done = subprocess.run(
                self.argv(*words), input=stdin, stdout=out, stderr=err, env=variables, cwd=cwd
            )
            out.seek(0)
            err.seek(0)
            done.stdout, done.stderr = out.read(), err.read()
        assert status in (None, done.returncode), done.stderr.decode(errors="replace")
        return done
