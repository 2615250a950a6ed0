# SPDX-License-Identifier: GPL-3.0-or-later
"""From what a raw developer exports to light, and to CIELAB."""

import numpy as np

from support.dng import SRGB_TO_XYZ


def to_linear(encoded):
    return np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)


def to_lab(light):
    xyz = light @ SRGB_TO_XYZ.T / SRGB_TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).transpose(2, 0, 1)
    return np.dstack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
