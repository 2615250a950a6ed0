# SPDX-License-Identifier: GPL-3.0-or-later
"""Real raw developers show a DNG as they show its source."""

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
from support.scene import QUAD, XTRANS, Sensor, make_scene, shifted

MIXING = np.array([[0.7, 0.25, 0.05], [0.1, 0.75, 0.15], [0.05, 0.3, 0.65]])


def darktable(folder):
    """Without its scene-referred workflow, whose extra 0.7 stops go only to mosaics."""
    home = folder / "darktable"
    core = ["--configdir", home, "--cachedir", home, "--library", ":memory:", "--disable-opencl"]
    core += ["-d", "perf", "--conf", "write_sidecar_files=never"]
    for setting in ("plugins/imageio/format/tiff/bpp=16", "plugins/darkroom/workflow=none"):
        core += ["--conf", setting]
    export = [folder / "in", folder / "out", "--out-ext", "tif", "--icc-type", "SRGB"]
    return ["darktable-cli", *export, "--core", *core]


def rawtherapee(folder):
    return ["rawtherapee-cli", "-o", folder / "out", "-q", "-t", "-b16", "-Y", "-c", folder / "in"]


def show(developer, files, folder):
    """The exports in linear light, and the log. One run does all, as a developer starts slowly."""
    argv = developer(folder)
    if not shutil.which(argv[0]):
        pytest.skip(f"{argv[0]} is not installed")
    (folder / "in").mkdir()
    (folder / "out").mkdir()
    for path in files:
        shutil.copyfile(path, folder / "in" / path.name)
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], str(folder))
    # With fewer threads than processors, darktable leaves part of the picture black.
    env = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"} | homes
    done = subprocess.run(argv, check=True, capture_output=True, timeout=600, env=env)
    exports = {path: tifffile.imread(folder / "out" / f"{path.stem}.tif") for path in files}
    return {path: to_linear(export / 65535) for path, export in exports.items()}, done.stdout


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


def check(command, developer, sources, folder, kinds=("linear", "mosaic")):
    """`sources` maps each to the file that shows how it should look. Returns the log."""
    results = {(s, kind): folder / f"{s.stem}-{kind}.dng" for s in sources for kind in kinds}
    for (source, kind), result in results.items():
        command(source, "-o", result, "--dng", kind)
    pictures, log = show(developer, {*sources.values(), *results.values()}, folder)

    for (source, kind), result in results.items():
        expected, found = pictures[sources[source]], pictures[result]
        if developer is rawtherapee and kind == "linear":
            # Its demosaicing drops four pixels on each side, and it does not demosaic a linear DNG.
            found = found[4:-4, 4:-4]
        assert found.shape == expected.shape, result
        brightness, delta, shift = compare(expected, found)
        assert brightness == pytest.approx(1, abs=0.02), result
        assert delta < 1.5, result
        assert shift == (0, 0), result
    return log


@pytest.fixture
def framed(dng, sensor):
    """A Bayer raw with a masked border, a crop, a turn and a clipped patch."""
    scene = make_scene(256, 400) @ MIXING.T
    scene[100:160, 200:280] = 4
    return dng(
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


def test_rawtherapee_shows_a_dng_as_its_source(command, framed, tmp_path):
    check(command, rawtherapee, {framed: framed}, tmp_path)


def test_darktable_shows_every_sensors_dng_as_its_source(command, dng, framed, tmp_path):
    def shoot(pattern):
        sensor = Sensor(pattern, read=2e-5)
        crop = {"DefaultCropOrigin": (7, 4), "DefaultCropSize": (284, 170)}
        return dng(sensor.capture(make_scene(180, 300)), sensor, **crop)

    sources = {path: path for path in (framed, shoot(shifted(XTRANS, 1, 2)), shoot("mono"))}
    sources[shoot(QUAD)] = shoot("RGGB")
    log = check(command, darktable, sources, tmp_path)
    # The three sources in colour and their mosaic DNGs take the way of a mosaic.
    assert log.count(b"processed `demosaic'") == 6


def test_a_real_raws_dng_looks_like_it(command, shared, tmp_path):
    source = shared / "data/raws/canon_s40_chart.crw"
    check(command, darktable, {source: source}, tmp_path, ["linear"])
