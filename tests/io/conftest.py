# SPDX-License-Identifier: GPL-3.0-or-later
"""Fixtures for the tests of reading and writing files."""

import itertools

import pytest
import tifffile
from support.dng import write_dng


@pytest.fixture
def develop(command, tmp_path):
    """Returns a file's picture as floats, in the camera's space unless told otherwise."""
    counter = itertools.count()

    def run(path, *flags, space="camera", **options):
        output = tmp_path / f"result{next(counter)}.tif"
        plain = ["--space", space, "--depth", "float", "--look", "none"]
        plain += ["--sharpen", "0", "--grain", "0", "--fringes", "no"]
        command(path, "-o", output, *plain, *flags, **options)
        return tifffile.imread(output)

    return run


@pytest.fixture
def numbers(scene, sensor):
    return sensor.capture(scene)


@pytest.fixture
def dng(tmp_path, numbers, sensor):
    """Writes a DNG, by default of the scene as the usual sensor saw it."""
    counter = itertools.count()

    def write(samples=numbers, sensor=sensor, **options):
        return write_dng(tmp_path / f"source{next(counter)}.dng", samples, sensor, **options)

    return write
