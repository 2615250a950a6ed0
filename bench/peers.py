# SPDX-License-Identifier: GPL-3.0-or-later
"""Develops a raw with darktable or RawTherapee, once, and checks that they did as they were told.

Each function writes a 16-bit sRGB TIFF and returns its path. One that exists is kept.
"""

import configparser
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray

from bench import darktable
from bench.cpu_command import run

Array = NDArray[np.float64]
Profile = dict[str, dict[str, str]]

PROFILES = Path("/usr/share/rawtherapee/profiles")
# What RawTherapee's own profiles for each ISO leave off.
FULL: Profile = {
    "PostDemosaicSharpening": {"Enabled": "true"},
    "Defringing": {"Enabled": "true"},
    "Directional Pyramid Denoising": {"Enabled": "true", "CMethod": "AUT", "C2Method": "AUTO"},
    "RAW": {"CA": "true"},
}
NO_CURVE: Profile = {"Exposure": {"HistogramMatching": "false"}}


def read(path: Path) -> Array:
    return np.asarray(tifffile.imread(path) / 65535)


def by_darktable(
    raw: Path, modules: Sequence[darktable.Module], output: Path, *settings: str
) -> Path:
    if not output.exists():
        command = darktable.export_command(raw, modules, output, *settings)
        # With fewer threads than processors, darktable leaves a part of the picture black.
        log = run("env", "-u", "OMP_NUM_THREADS", *command, "-d", "perf").output
        output.with_suffix(".log").write_text(log)
        # It skips a module, or resets its parameters, and still succeeds.
        if "WRONG" in log or not all(f"processed `{module.name}'" in log for module in modules):
            output.unlink()
            sys.exit(f"darktable did not run every module as given: {log}")
    return output


def by_rawtherapee(raw: Path, iso: str, changes: Profile, output: Path) -> Path:
    """`iso` is Low, which is its default profile, Medium or High."""
    if output.exists():
        return output
    wanted, used = configparser.ConfigParser(), configparser.ConfigParser()
    wanted.optionxform = str  # type: ignore[assignment,method-assign]
    wanted.read_string((PROFILES / f"Auto-Matched Curve - ISO {iso}.pp3").read_text())
    wanted.read_dict(changes)
    profile = output.with_suffix(".pp3")
    with profile.open("w") as file:
        wanted.write(file, space_around_delimiters=False)
    run("rawtherapee-cli", "-O", output, "-p", profile, "-t", "-b16", "-Y", "-c", raw)
    used.read(f"{output}.pp3")
    for tool, values in changes.items():
        if any(used[tool][key] != value for key, value in values.items()):
            output.unlink()
            sys.exit(f"RawTherapee did not take the settings of {tool}")
    return output
