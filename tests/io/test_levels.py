# SPDX-License-Identifier: GPL-3.0-or-later
"""Levels and bad pixels that a file leaves out or gets wrong."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support.scene import make_scene

BORDER = {"ActiveArea": (0, 32, 128, 224)}
DECLARED = BORDER | {"MaskedAreas": (0, 0, 128, 30)}


def bordered(sensor, margin=0.0):
    scene = make_scene(128, 192)
    scene[90:, :60] = 0
    return sensor.capture(np.pad(scene, [(0, 0), (32, 0), (0, 0)], constant_values=margin))


@pytest.mark.parametrize("tags", [BORDER, DECLARED])
@pytest.mark.parametrize("stated", [128, 240, 256, 300])
def test_black_is_checked_against_the_masked_border(command, dng, sensor, tags, stated):
    sensor = replace(sensor, black=256, read=1e-6)
    record = command.info(dng(bordered(sensor), sensor, BlackLevel=stated, **tags))
    assert record["black"] == pytest.approx([256] * 4, abs=1)
    assert any("masked" in note for note in record["notes"]) == (stated != 256)


@pytest.mark.parametrize("fault", ["lit", "padded", "offset"])
def test_a_margin_that_is_not_black_is_ignored(command, dng, sensor, fault):
    sensor = replace(sensor, black=256, read=1e-7)
    numbers = bordered(sensor, 0.003 if fault == "lit" else 0)
    if fault == "padded":
        numbers[:, :32] = 270
    if fault == "offset":
        numbers[:, :32] -= 40
    assert command.info(dng(numbers, sensor, **BORDER))["black"] == [256] * 4


def test_clipping_far_under_white_is_named(command, dng, scene, sensor):
    record = command.info(dng(sensor.capture(scene * 8), WhiteLevel=16383))
    assert record["white"] == 4095
    assert any("clips at 4095" in note for note in record["notes"])


@pytest.mark.parametrize("level", [0.001, 0.002])
def test_shadows_of_zeros_and_ones_keep_their_level(develop, dng, sensor, level):
    coarse = replace(sensor, black=0, white=255, shot=2e-4, read=2e-6)
    path = dng(coarse.capture(np.full((128, 128, 3), level)), coarse)
    for flags in [(), ("--noise", "2e-4,3.3e-6")]:
        found = develop(path, *flags).mean((0, 1))
        np.testing.assert_allclose(found / coarse.see(level), 1, atol=0.3)


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_profiles_hot_pixels_are_repaired(develop, dng, sensor, tmp_path, orientation):
    numbers = sensor.capture(np.full((64, 96, 3), 0.2))
    warm = numbers.copy()
    warm[20, 31] += 120
    profile = tmp_path / "camera.json"
    entry = {"iso": 100, "shot": sensor.shot, "read": sensor.read, "hot-pixels": [[31, 20], [-5]]}
    profile.write_text(json.dumps({"version": 1, "black": sensor.black, "isos": [entry]}))

    sound = develop(dng(numbers, Orientation=orientation), "--strength", 0)
    path = dng(warm, Orientation=orientation)
    assert np.abs(develop(path, "--strength", 0) - sound).max() > 0.025
    assert np.abs(develop(path, "--strength", 0, "--camera", profile) - sound).max() < 0.015
