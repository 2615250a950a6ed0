# SPDX-License-Identifier: GPL-3.0-or-later
"""One GIMP without a display serves all the tests that need no dialog."""

import shutil

import pytest
import tifffile
from support.desktop import Desktop
from support.gimp import WINDOWED, Gimp, make_profile


@pytest.fixture(scope="session")
def profile(build, tmp_path_factory):
    """profile(*preferences) makes a fresh GIMP folder, and returns the environment for it."""
    plug_in = build / "plugin/gimp/neural-demosaic/neural-demosaic"
    if not plug_in.is_file() or not shutil.which("gimp-console"):
        pytest.skip("GIMP 3 is absent, or the plug-in is not built")

    def make(*preferences, **more):
        folder = tmp_path_factory.mktemp("g")
        (folder / "data/gegl-0.4/plug-ins").mkdir(parents=True)
        shutil.copy(build / "plugin/gegl/nd-gegl.so", folder / "data/gegl-0.4/plug-ins")
        return make_profile(folder, build, *preferences, **more)

    return make


@pytest.fixture(scope="session")
def console(profile):
    with Gimp(profile()) as running:
        yield running


@pytest.fixture
def gimp(console):
    earlier = len(console.complaints())
    yield console
    console("for old in Gimp.get_images(): old.delete()")
    assert console.complaints()[earlier:] == []


@pytest.fixture(scope="session")
def given(sensor):
    """The arguments that tell the plug-in all about the sensor."""
    flags = sensor.flags()
    return {name[2:]: value for name, value in zip(flags[::2], flags[1::2], strict=True)}


@pytest.fixture(scope="session")
def mosaic(scene, sensor):
    return sensor.capture(scene)


@pytest.fixture(scope="session")
def by_command(command, tmp_path_factory):
    """The picture that the command makes from a file."""

    def develop(path, *flags):
        output = tmp_path_factory.mktemp("command") / "out.tif"
        command(path, *flags, "-o", output)
        return tifffile.imread(output)

    return develop


@pytest.fixture(scope="session")
def expected(by_command, scene, sensor, tmp_path_factory):
    """What the command makes of the mosaic."""
    return by_command(sensor.save(tmp_path_factory.mktemp("m") / "m.tif", scene), *sensor.flags())


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    if not shutil.which("Xvfb") or not shutil.which("xdotool"):
        pytest.skip("Xvfb or xdotool is absent")
    with Desktop(tmp_path_factory.mktemp("screen")) as running:
        yield running


@pytest.fixture(scope="session")
def windowed(profile, desktop):
    """A GIMP with its window. Only that one gives plug-ins its theme."""
    with Gimp(profile() | desktop.variables, WINDOWED) as running:
        yield running
