# SPDX-License-Identifier: GPL-3.0-or-later
"""Fixtures that all the end-to-end tests share. ND_BUILD names the build folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

from support.command import Command
from support.scene import Sensor, make_scene

from bench.library import Library, LibraryError


@pytest.fixture(scope="session")
def repo():
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def build(repo):
    return (repo / os.environ.get("ND_BUILD", "build")).resolve()


@pytest.fixture(scope="session")
def sanitized(build):
    """Whether the build has a sanitizer, which takes terabytes of address space."""
    options = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
    chosen = next(option["value"] for option in options if option["name"] == "b_sanitize")
    return chosen not in ("none", [])


@pytest.fixture(scope="session")
def card(build):
    """Skips without the cudnn engine, or fails under ND_NEED_GPU=1.

    The engine stays open, so that each test need not start the card again.
    """
    library = Library(build)
    try:
        engine = library.engine("cudnn", "fast")
    except LibraryError as error:
        (pytest.fail if os.environ.get("ND_NEED_GPU") else pytest.skip)(str(error))
    yield
    library.free_engine(engine)


@pytest.fixture(scope="session")
def shared(repo):
    """The optional folder of other people's files, beside the checkout."""
    folder = repo.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def command(build):
    """Runs the built command: see support.command.Command."""
    program = build / "neural-demosaic"
    if not program.is_file():
        pytest.fail(f"{program} is not built; build it, or set ND_BUILD")
    return Command(program)


@pytest.fixture(scope="session")
def scene():
    """128×192 pixels of linear sRGB. Tests share it, so it is read-only."""
    picture = make_scene()
    picture.setflags(write=False)
    return picture


@pytest.fixture(scope="session")
def sensor():
    """A 12-bit RGGB sensor. dataclasses.replace () makes another."""
    return Sensor()


@pytest.fixture
def mosaic_file(tmp_path, scene, sensor):
    """The scene as the sensor saw it, in a grey 16-bit TIFF. sensor.flags () describes it."""
    return sensor.save(tmp_path / "mosaic.tif", scene)


@pytest.fixture(scope="session")
def installed(build, tmp_path_factory):
    """The prefix of an installation, away from where it was configured to be."""
    stage = tmp_path_factory.mktemp("stage") / "it's moved"
    install = ["meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", stage]
    subprocess.run(install, check=True)
    return next(stage.glob("**/bin/neural-demosaic")).parents[1]


@pytest.fixture(scope="session")
def speaking(tmp_path_factory):
    """speaking("de") gives the variables with which a program speaks that language."""
    folder = tmp_path_factory.mktemp("locales")
    # gettext heeds LANGUAGE in any locale but C, so one will do. It has the decimal comma too.
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    return lambda language: {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": language}
