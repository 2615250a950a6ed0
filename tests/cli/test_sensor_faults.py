# SPDX-License-Identifier: GPL-3.0-or-later
"""A DNG's noise profile is a hint, and which jobs have their fixed patterns taken out."""

import numpy as np
import pytest
import tifffile
from support.dng import write_dng

SHOT, READ = 2e-4, 2e-6


def flat(sensor, greens=0.0):
    light = np.tile(np.linspace(0.02, 0.5, 256), (128, 1))
    light += np.random.default_rng(1).normal(size=light.shape) * np.sqrt(SHOT * light + READ)
    light[0::2, 1::2] *= 1 + greens
    light[1::2, 0::2] *= 1 - greens
    return np.rint(256 + light * (sensor.white - 256)).astype(np.uint16)


@pytest.mark.parametrize(
    ("profile", "origin"),
    [
        ((SHOT, READ), "read"),
        ((1.5 * SHOT, READ, SHOT, READ, 0.5 * SHOT, READ), "read"),
        ((9 * SHOT, 9 * READ), "guessed"),
        ((0, 0), "guessed"),
    ],
)
def test_a_noise_profile_is_a_hint(command, tmp_path, sensor, profile, origin):
    raw = write_dng(tmp_path / "a.dng", flat(sensor), sensor, NoiseProfile=profile)
    (record,) = command("info", raw).records
    assert record["origin"]["shot"] == origin
    assert record["shot"] == pytest.approx(SHOT, rel=1e-6 if origin == "read" else 0.2)


def test_patterns_go_unless_the_job_is_astronomy(command, tmp_path, sensor):
    raw = write_dng(tmp_path / "a.dng", flat(sensor, 0.05), sensor)

    def says_greens(result, *flags):
        (record,) = command(raw, "-o", tmp_path / result, "--json", *flags).records
        return any("greens differ by 10 %" in note for note in record["notes"])

    def maze(result):
        green = tifffile.imread(tmp_path / result)[8:-8, 128:-8, 1]
        return abs(green[0::2, 1::2].mean() - green[1::2, 0::2].mean()) / green.mean()

    plain = ("--space", "camera", "--depth", "float", "--strength", 0)
    assert says_greens("even.tif", *plain)
    assert not says_greens("kept.tif", *plain, "--repair-patterns", "no")
    assert not says_greens("sky.fits")
    assert maze("even.tif") < 0.015 < maze("kept.tif")
