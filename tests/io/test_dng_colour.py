# SPDX-License-Identifier: GPL-3.0-or-later
"""A DNG's matrix follows the light, as chapter 6 of its standard has it."""

import numpy as np
import pytest
from support.dng import SRGB_TO_XYZ

WARM = np.array([[0.81, -0.19, -0.06], [-0.36, 1.12, 0.28], [-0.02, 0.11, 0.69]])
DAY = np.array([[0.69, -0.09, -0.10], [-0.45, 1.26, 0.21], [-0.09, 0.20, 0.57]])
BOTH = {"ColorMatrix1": WARM, "CalibrationIlluminant1": 17}
BOTH |= {"ColorMatrix2": DAY, "CalibrationIlluminant2": 21}
BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
D50, D65 = np.array([0.96422, 1, 0.82521]), SRGB_TO_XYZ.sum(axis=1)
# Black bodies, by their kelvin
LIGHTS = {2400: (0.4861, 0.4147), 2850: (0.4480, 0.4076), 4000: (0.3805, 0.3768)}
LIGHTS[9000] = (0.2869, 0.2956)


def adapt(source, target):
    return np.linalg.inv(BRADFORD) @ np.diag(BRADFORD @ target / (BRADFORD @ source)) @ BRADFORD


def white_of(kelvin):
    x, y = LIGHTS[kelvin]
    return np.array([x, y, 1 - x - y]) / y


def blend(warm, day, kelvin):
    share = np.clip((1 / kelvin - 1 / 6500) / (1 / 2850 - 1 / 6500), 0, 1)
    return share * warm + (1 - share) * day


def forward(saturation):
    """Its rows sum to D50."""
    to_srgb = saturation * np.eye(3) + (1 - saturation) * np.array([0.25, 0.6, 0.15])
    return adapt(D65, D50) @ SRGB_TO_XYZ @ to_srgb, to_srgb


@pytest.fixture
def matrix(command, dng, numbers):
    return lambda **tags: np.reshape(command.info(dng(numbers[:32, :32], **tags))["matrix"], (3, 3))


@pytest.mark.parametrize("kelvin", LIGHTS)
def test_two_matrices_are_interpolated(matrix, kelvin):
    to_camera, white = blend(WARM, DAY, kelvin), white_of(kelvin)
    neutral = to_camera @ white
    expected = np.linalg.inv(to_camera @ adapt(D65, white) @ SRGB_TO_XYZ) * neutral
    swapped = {"ColorMatrix1": DAY, "ColorMatrix2": WARM, "CalibrationIlluminant2": 17}
    for found in (
        matrix(**BOTH, AsShotNeutral=neutral),
        matrix(**swapped, AsShotNeutral=neutral),
        matrix(**BOTH, AsShotNeutral=None, AsShotWhiteXY=LIGHTS[kelvin]),
    ):
        np.testing.assert_allclose(found, expected, atol=4e-3)


@pytest.mark.parametrize("kelvin", [2850, 4000])
def test_forward_matrices_are_interpolated(matrix, kelvin):
    (first, warm), (second, day) = forward(2.2), forward(1.8)
    neutral = blend(WARM, DAY, kelvin) @ white_of(kelvin)
    found = matrix(**BOTH, ForwardMatrix1=first, ForwardMatrix2=second, AsShotNeutral=neutral)
    np.testing.assert_allclose(found, blend(warm, day, kelvin), atol=4e-3)


def test_a_forward_matrix_that_needs_tables_or_is_void_is_passed_over(matrix):
    pale, to_srgb = forward(1.0)
    np.testing.assert_allclose(matrix(ColorMatrix1=DAY, ForwardMatrix1=pale), to_srgb, atol=1e-3)
    plain = matrix(ColorMatrix1=DAY)
    tables = {"ProfileHueSatMapData1": (0, 1.6, 1) * 2}
    assert np.array_equal(matrix(ColorMatrix1=DAY, ForwardMatrix1=pale, **tables), plain)
    for void in (np.zeros(9), np.ones(9)):
        assert np.array_equal(matrix(ColorMatrix1=DAY, ForwardMatrix1=void), plain)


def test_the_lights_own_temperature_gives_the_as_shot_balance(develop, dng, numbers):
    source = dng(numbers[:32, :32], **BOTH, AsShotNeutral=WARM @ white_of(2850))
    as_shot, by_kelvin = (develop(source, *wb, space="srgb") for wb in ([], ["--wb", "2850K"]))
    np.testing.assert_allclose(by_kelvin, as_shot, atol=3e-3)
