# SPDX-License-Identifier: GPL-3.0-or-later
"""A mosaic of four blocks, what the command makes of it, and a GEGL that has the operation."""

import functools
import shutil
from dataclasses import replace

import pytest
import tifffile
from support.scene import make_scene


@pytest.fixture(scope="session")
def data_home(build, tmp_path_factory):
    """A folder for XDG_DATA_HOME, with the operation installed in it."""
    module = build / "plugin/gegl/nd-gegl.so"
    if not module.is_file():
        pytest.skip("the GEGL operation is not built")
    folder = tmp_path_factory.mktemp("data")
    (folder / "gegl-0.4/plug-ins").mkdir(parents=True)
    shutil.copy(module, folder / "gegl-0.4/plug-ins")
    return folder


@pytest.fixture(scope="session")
def camera(sensor):
    return replace(sensor, pattern="GRBG")


@pytest.fixture(scope="session")
def numbers(camera):
    """Odd sides, blocks that need only part of the picture, and a hot pixel on a block's edge."""
    mosaic = camera.capture(make_scene(531, 671))
    mosaic[100, 512] = camera.white
    return mosaic


@pytest.fixture(scope="session")
def properties(camera):
    flags = camera.flags()
    given = {name[2:]: value for name, value in zip(flags[::2], flags[1::2], strict=True)}
    given["as-shot"] = given.pop("wb")
    return given


@pytest.fixture(scope="session")
def reference(command, camera, numbers, tmp_path_factory):
    """reference(*flags) is the command's picture in floats."""
    folder = tmp_path_factory.mktemp("reference")
    tifffile.imwrite(folder / "mosaic.tif", numbers)

    @functools.cache
    def develop(*flags):
        output = folder / f"{len(list(folder.iterdir()))}.tif"
        engine = ("--device", "cpu", "--model", "fast", "--depth", "float")
        command(folder / "mosaic.tif", *camera.flags(), *engine, *flags, "-o", output)
        return tifffile.imread(output)

    return develop
