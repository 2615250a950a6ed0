# SPDX-License-Identifier: GPL-3.0-or-later
"""A real GIMP that stays open and runs the tests' code, since starting one takes seconds."""

import contextlib
import os
import pickle
import shutil
import signal
import socket
import subprocess
import textwrap
import time
from pathlib import Path

PATIENCE = int(os.environ.get("ND_PATIENCE", "300"))  # seconds
# Asking all of GIMP's plug-ins what they offer would take most of the first start.
STOCK = [
    "python-eval",
    "script-fu",
    "file-fits",
    "file-glob",
    "file-jpeg",
    "file-png",
    "file-raw-placeholder",
    "file-tiff",
]


WINDOWED = ("gimp", "--no-splash")
# libgimp says these in any plug-in: at its exit, without a main window, and of odd maker notes.
NOT_OURS = ["gimp_flush(): error: Broken pipe", "gimp_window_transient", "considered invalid"]


def wait_for(condition, what, patience=PATIENCE):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return value


def stock_plug_ins():
    found = subprocess.check_output(["pkg-config", "--variable=gimplibdir", "gimp-3.0"], text=True)
    return Path(found.strip()) / "plug-ins"


def make_profile(folder, build, *preferences, stock=STOCK):
    """Fills a folder for GIMP3_DIRECTORY, and returns the environment that uses it."""
    for name in stock:
        shutil.copytree(stock_plug_ins() / name, folder / "stock" / name, copy_function=os.symlink)
    lines = [
        f'(plug-in-path "{build}/plugin/gimp:{folder}/stock")',
        '(config-version "3.98.0")',
        "(check-updates no)",
        "(show-welcome-dialog no)",
        *preferences,
    ]
    (folder / "gimprc").write_text("\n".join(lines) + "\n")
    return {
        **os.environ,
        "GIMP3_DIRECTORY": str(folder),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "XDG_DATA_HOME": str(folder / "data"),
        "ND_MODULE_PATH": str(build / "gpu"),
        "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        "NO_AT_BRIDGE": "1",
        "OMP_NUM_THREADS": "1",
        "LC_ALL": "C.UTF-8",
        "LANGUAGE": "",
    }


class GimpError(Exception):
    """A procedure failed. The arguments are its status, such as calling-error, and its message."""


class Gimp:
    """gimp(code, a=1) runs code with the names of gimp_inside.py, and returns its last line."""

    def __init__(self, environment, program=("gimp-console",)):
        self.folder = Path(environment["GIMP3_DIRECTORY"])
        self.log = self.folder / "log"
        self.busy = False
        inside = str(Path(__file__).with_name("gimp_inside.py"))
        script = f"import runpy; runpy.run_path({inside!r}, run_name='__main__')"
        batch = ["--batch-interpreter=python-fu-eval", "-b", script, "--quit"]
        with socket.socket(socket.AF_UNIX) as listener, self.log.open("w") as log:
            (self.folder / "wire").unlink(missing_ok=True)
            listener.bind(str(self.folder / "wire"))
            listener.listen()
            listener.settimeout(PATIENCE)
            self.process = subprocess.Popen(
                [*program, "-n", "-d", "-f", "-c", *batch],
                env=environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            self.socket = listener.accept()[0]
        self.socket.settimeout(PATIENCE)
        self.wire = self.socket.makefile("rwb")

    def start(self, code, **names):
        pickle.dump((textwrap.dedent(code), names), self.wire)
        self.wire.flush()
        self.busy = True

    def finish(self):
        outcome, value = pickle.load(self.wire)
        self.busy = False
        if outcome == "refused":
            raise GimpError(*value)
        assert outcome == "done", value
        return value

    def __call__(self, code, **names):
        self.start(code, **names)
        return self.finish()

    def plug_ins(self):
        """The process ids of this GIMP's running copies of our plug-in."""
        found = subprocess.run(
            ["pgrep", "-P", str(self.process.pid), "-r", "R,S,D", "neural-demosaic"],
            capture_output=True,
        )
        return [int(pid) for pid in found.stdout.split()]

    def forget_last_values(self):
        for stored in self.folder.glob("plug-in-settings/*.last"):
            stored.unlink()

    def kill_plug_ins(self):
        for pid in self.plug_ins():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def complaints(self):
        """The warnings and criticals that our plug-in has printed."""
        lines = self.log.read_text(errors="replace").splitlines()
        ours = [line for line in lines if "(neural-demosaic:" in line or "fatal error" in line]
        return [line for line in ours if not any(words in line for words in NOT_OURS)]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill_plug_ins()
        self.wire.close()
        self.socket.close()
        self.process.kill()
        self.process.wait()
