# SPDX-License-Identifier: GPL-3.0-or-later
"""Real raw developers show the linear DNG as they show its source."""

import os
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from scipy.ndimage import gaussian_filter
from support.colour import to_lab, to_linear
from support.dng import xyz_matrix
from support.scene import make_scene

MIXING = np.array([[0.7, 0.25, 0.05], [0.1, 0.75, 0.15], [0.05, 0.3, 0.65]])


def darktable(source, output):
    """Without its scene-referred workflow, whose extra 0.7 stops go only to mosaics."""
    home = output.parent / "darktable"
    core = ["--configdir", home, "--cachedir", home, "--library", ":memory:", "--disable-opencl"]
    core += ["--conf", "write_sidecar_files=never"]
    for setting in ("plugins/imageio/format/tiff/bpp=16", "plugins/darkroom/workflow=none"):
        core += ["--conf", setting]
    return ["darktable-cli", source, output, "--icc-type", "SRGB", "--core", *core]


def rawtherapee(source, output):
    return ["rawtherapee-cli", "-o", output, "-q", "-t", "-b16", "-Y", "-c", source]


def show(developer, source, folder):
    """The developer's export, in linear light."""
    output = folder / f"{source.stem}-{developer.__name__}.tif"
    argv = developer(source, output)
    if not shutil.which(argv[0]):
        pytest.skip(f"{argv[0]} is not installed")
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], str(folder))
    # With fewer threads than processors, darktable leaves part of the picture black.
    env = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"} | homes
    subprocess.run(argv, check=True, capture_output=True, timeout=600, env=env)
    return to_linear(tifffile.imread(output) / 65535)


def reduced_lab(picture, side=16):
    rows, columns = picture.shape[0] // side, picture.shape[1] // side
    small = picture[: rows * side, : columns * side].reshape(rows, side, columns, side, 3)
    return to_lab(small.mean(axis=(1, 3)))


def compare(source, result):
    """The ratio of brightness, the mean ΔE, and the shift at which they match best."""
    delta = np.linalg.norm(reduced_lab(source) - reduced_lab(result), axis=2).mean()
    a, b = (gaussian_filter(picture[..., 1], 1) for picture in (source, result))
    shifts = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1)]
    shift = min(shifts, key=lambda by: np.abs(a - np.roll(b, by, (0, 1)))[4:-4, 4:-4].mean())
    return result.mean() / source.mean(), delta, shift


def check(command, developer, source, folder):
    command(source, "-o", folder / "clean.dng")
    expected, found = (show(developer, path, folder) for path in (source, folder / "clean.dng"))
    if developer is rawtherapee:
        # Its demosaicing drops four pixels on each side, and it does not demosaic a linear DNG.
        found = found[4:-4, 4:-4]
    assert found.shape == expected.shape
    brightness, delta, shift = compare(expected, found)
    assert brightness == pytest.approx(1, abs=0.02)
    assert delta < 1.5
    assert shift == (0, 0)


@pytest.mark.parametrize("developer", [darktable, rawtherapee])
def test_the_dng_looks_like_its_source(command, dng, sensor, tmp_path, developer):
    scene = make_scene(256, 400) @ MIXING.T
    scene[100:160, 200:280] = 4
    source = dng(
        np.pad(
            replace(sensor, read=2e-5).capture(scene),
            [(6, 2), (10, 4)],
            constant_values=sensor.black,
        ),
        ActiveArea=(6, 10, 262, 410),
        DefaultCropOrigin=(8, 6),
        DefaultCropSize=(384, 244),
        ColorMatrix1=xyz_matrix(sensor.wb, MIXING),
        BaselineExposure=0.3,
        Orientation=6,
    )
    check(command, developer, source, tmp_path)


def test_a_real_raws_dng_looks_like_it(command, shared, tmp_path):
    check(command, darktable, shared / "data/raws/canon_s40_chart.crw", tmp_path)
