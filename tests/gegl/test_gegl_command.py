# SPDX-License-Identifier: GPL-3.0-or-later
"""The operation under GEGL's own command."""

import os
import shutil
import subprocess

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose
from PIL import Image

OPERATION = "neural-demosaic:develop"
CLOSE = 1e-4


@pytest.fixture
def gegl(data_home, tmp_path, properties):
    """Returns the RGBA floats and the lines that the operation printed."""
    if not shutil.which("gegl"):
        pytest.skip("the gegl command is absent")

    def run(picture, before=(), after=(), env=None, **changes):
        source, output = tmp_path / "in.png", tmp_path / "out.tif"
        Image.fromarray(picture).save(source)
        words = [f"{name}={value}" for name, value in (properties | changes).items()]
        done = subprocess.run(
            ["gegl", source, "-o", output, "--", *before, OPERATION, *words, *after],
            env={**os.environ, "XDG_DATA_HOME": str(data_home), "LC_ALL": "C.UTF-8", **(env or {})},
            capture_output=True,
            text=True,
            timeout=300,
            check=True,
        )
        assert "CRITICAL" not in done.stderr
        lines = (done.stdout + done.stderr).splitlines()
        return tifffile.imread(output), "\n".join(s for s in lines if "neural-demosaic-" in s)

    return run


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"strength": "60", "grain": "20", "exposure": "0.5", "look": "standard"},
        {"strength": "150", "space": "camera"},
        {"fringes": "1.5,-1", "sharpen": "100", "softness": "0.6,1.2", "shadows": "40"},
    ],
)
def test_gives_the_pixels_of_the_command(gegl, numbers, reference, changes):
    flags = [word for name, value in changes.items() for word in (f"--{name}", value)]
    picture, printed = gegl(numbers, **changes)
    assert printed == ""
    assert_allclose(picture[..., :3], reference(*flags), atol=CLOSE)
    assert (picture[..., 3] == 1).all()


def test_small_chunks_run_the_network_once_a_block(gegl, numbers, reference):
    env = {"GEGL_CHUNK_SIZE": "4096", "GEGL_THREADS": "4", "G_MESSAGES_DEBUG": "neural-demosaic"}
    picture, printed = gegl(numbers, env=env)
    assert printed.count("The network ran") == 4
    assert printed.count("The mosaic was analysed") == 1
    assert_allclose(picture[..., :3], reference(), atol=CLOSE)


def test_a_crop_renders_only_its_block(gegl, numbers, reference):
    crop = ("crop", "x=515", "y=31", "width=40", "height=50")
    picture, printed = gegl(numbers, after=crop, env={"G_MESSAGES_DEBUG": "neural-demosaic"})
    assert printed.count("The network ran") == 1
    assert_allclose(picture[..., :3], reference()[31:81, 515:555], atol=CLOSE)


def test_the_pattern_is_anchored_to_the_source(gegl, numbers):
    small = numbers[:40, :50]
    moved, _ = gegl(small, before=("translate", "x=-3", "y=7"))
    assert_allclose(moved, gegl(small)[0], atol=1e-6)


def test_reads_a_coloured_mosaic_of_8_bits_and_keeps_its_alpha(gegl, numbers):
    grey = (numbers[:40, :50] >> 4).astype(np.uint8)
    coloured = np.zeros((*grey.shape, 4), np.uint8)
    for (y, x), channel in {(0, 0): 1, (0, 1): 0, (1, 0): 2, (1, 1): 1}.items():
        coloured[y::2, x::2, channel] = grey[y::2, x::2]
    coloured[..., 3] = np.arange(1, 51) * 5
    levels = {"black": 16, "white": 255}

    picture, _ = gegl(coloured, scale=255, **levels)
    assert_allclose(picture[..., :3], gegl(grey.astype(np.uint16), **levels)[0][..., :3], atol=1e-6)
    assert_allclose(picture[..., 3] * 255, coloured[..., 3], atol=1e-3)


@pytest.mark.parametrize("space", ["rec2020", "prophoto", "adobe-rgb", "display-p3"])
def test_a_wide_space_means_the_same_colours(gegl, numbers, space):
    small, to_srgb = numbers[:40, :50], ("convert-space", "space-name=sRGB")
    wide, _ = gegl(small, after=to_srgb, space=space)
    assert_allclose(wide, gegl(small, after=to_srgb)[0], atol=2e-3)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"noise": "auto"}, "noise needs numbers"),
        ({"wb": "auto"}, "wb needs numbers"),
        ({"model": "auto"}, "model needs a name"),
        ({"model": "absent.safetensors"}, "absent.safetensors"),
        ({"matrix": "1,2"}, "matrix cannot be"),
        ({"white": "100"}, "white"),
        ({"findings": "AAAA"}, "camera data is damaged"),
        ({"scale": "0"}, "scale must be"),
    ],
)
def test_a_wrong_property_is_named_and_the_mosaic_stays(gegl, numbers, changes, cause):
    picture, printed = gegl(numbers[:20, :30], **changes)
    (line,) = printed.splitlines()
    assert cause in line
    assert "auto" not in line
    assert np.array_equal(picture, numbers[:20, :30])


def test_a_correction_without_lens_data_is_refused(gegl, numbers):
    picture, printed = gegl(numbers[:20, :30], distortion="true")
    assert "no data on that flaw" in printed
    assert_allclose(picture[..., 1] * 65535, numbers[:20, :30], atol=0.1)


def test_a_single_row_is_refused(gegl, numbers):
    picture, printed = gegl(numbers[:1])
    assert "too few" in printed
    assert_allclose(picture[..., 1] * 65535, numbers[:1], atol=0.1)
