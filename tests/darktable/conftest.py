# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs Lua inside real darktable, with the installed module loaded as a user's luarc loads it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.desktop import Desktop

DRIVER = Path(__file__).with_name("driver.lua")


@pytest.fixture(scope="session")
def darktable(installed, tmp_path_factory):
    """darktable(folder, code, **preferences) returns what the code passed to note(), by key."""
    if not (shutil.which("darktable") and shutil.which("Xvfb")):
        pytest.skip("darktable or Xvfb is absent")
    # Shared, since darktable's first start imports hundreds of styles.
    config = tmp_path_factory.mktemp("darktable")
    script = installed / "share/neural-demosaic/darktable/neural-demosaic.lua"
    (config / "luarc").write_text(f"neural = dofile [[{script}]]\n")
    (config / "shortcutsrc").write_text("F9=lua/neural demosaic: develop selected\n")

    def run(folder, code, env=None, **preferences):
        (config / "darktablerc").unlink(missing_ok=True)
        (folder / "scenario.lua").write_text(code)
        preferences = {
            "ui/show_welcome_screen": "false",
            "lua/_scripts_install/dont_show": "true",
            "plugins/darkroom/workflow": "none",
            # With a fresh profile, Debian's 5.0.1 starts with a filter that hides rendered images.
            "plugins/lighttable/filtering/num_rules": 1,
            "plugins/lighttable/filtering/item0": 0,
            "plugins/lighttable/filtering/string0": "%",
            **preferences,
        }
        argv = ["darktable", "--disable-opencl", "-d", "lua", "--library", folder / "library.db"]
        argv += ["--configdir", config, "--cachedir", folder / "cache"]
        argv += [
            word for key, value in preferences.items() for word in ("--conf", f"{key}={value}")
        ]
        argv += ["--luacmd", f"loadfile([[{DRIVER}]])([[{folder}]])"]
        # Without a session bus, darktable cannot hand over to one that the user has open.
        alone = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "LC_ALL": "C.UTF-8", "LANGUAGE": ""}
        with Desktop(folder) as desktop, (folder / "log").open("w") as log:
            variables = os.environ | alone | desktop.variables | (env or {})
            # Inherited, this makes darktable leave part of each export black.
            variables.pop("OMP_NUM_THREADS", None)
            subprocess.run(argv, env=variables, cwd=folder, stdout=log, stderr=log, timeout=600)

        lines = (folder / "notes").read_text().splitlines()
        notes = {key: values for key, *values in (line.split("\t") for line in lines)}
        assert notes["outcome"] == ["true", "nil"], (folder / "log").read_text()[-2000:]
        return notes

    return run
