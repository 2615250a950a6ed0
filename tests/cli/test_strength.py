# SPDX-License-Identifier: GPL-3.0-or-later
"""One pass of a shipped network gives the noise that the mix of strengths 0 and 100 has."""

import pytest
from scipy.ndimage import gaussian_filter
from support.develop import Developer, flat
from support.scene import QUAD, XTRANS, Sensor


def amounts(noise):
    """Of its grey, and of its blotches of colour."""
    grey = noise.mean(2, keepdims=True)
    return grey.std(), gaussian_filter(noise - grey, (2, 2, 0)).std()


@pytest.mark.parametrize(
    "pattern", ["GBRG", XTRANS, QUAD, "mono"], ids=["bayer", "xtrans", "quad", "mono"]
)
def test_the_noise_is_that_of_two_passes(command, tmp_path, pattern):
    develop = Developer(command, tmp_path, "fast", pattern)
    sensor = develop.fit(Sensor(shot=2.5e-3, read=1e-5))
    mosaic = sensor.expose(flat([0.4, 0.2, 0.1], 128))
    results = (develop(mosaic, sensor, "--strength", s) for s in (0, 50, 100))
    kept, half, denoised = (result[12:-12, 12:-12] for result in results)
    one, two = (half - denoised) * sensor.wb, (kept - denoised) * sensor.wb / 2

    assert (one - two).std() < 0.2 * two.std()
    assert one.std((0, 1)) == pytest.approx(two.std((0, 1)), rel=0.04)
    assert amounts(one) == pytest.approx(amounts(two), rel=0.1, abs=1e-7)
