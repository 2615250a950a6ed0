# SPDX-License-Identifier: GPL-3.0-or-later
"""The command makes the pictures that it makes on Linux."""

import dataclasses

import pytest
import tifffile
from support.scene import QUAD, XTRANS, psnr
from wine import assert_same_pixels, windows_path

pytestmark = pytest.mark.windows


@pytest.fixture
def compare(wine, exe, on_linux, tmp_path):
    def run(source, *flags):
        ours, linuxs = tmp_path / "windows.tif", tmp_path / "linux.tif"
        wine(exe, windows_path(source), "--device=cpu", *flags, "-o", windows_path(ours))
        on_linux(source, "--device=cpu", *flags, "-o", linuxs)
        assert_same_pixels(tifffile.imread(ours), tifffile.imread(linuxs))

    return run


def test_a_raw(compare, nef):
    compare(nef)


def test_the_sample(compare, repo):
    compare(repo / "samples/still-life.png", "--model=fast")


@pytest.mark.parametrize("model", ["fast", "best"])
@pytest.mark.parametrize("pattern", ["GRBG", XTRANS, QUAD, "mono"])
def test_each_sensor(compare, scene, sensor, tmp_path, pattern, model):
    sensor = dataclasses.replace(sensor, pattern=pattern)
    compare(sensor.save(tmp_path / "in.tif", scene), *sensor.flags(), f"--model={model}")


def test_the_vulkan_engine_on_lavapipe(wine, exe, mosaic_file, sensor, tmp_path):
    pictures = []
    for device in ("vulkan:0", "cpu"):
        flags = [*sensor.flags(), "--model=fast", f"--device={device}", "--overwrite"]
        wine(exe, mosaic_file.name, *flags, "-o", "out.tif", cwd=tmp_path)
        pictures.append(tifffile.imread(tmp_path / "out.tif") / 65535)
    assert 50 < psnr(*pictures) < 200
