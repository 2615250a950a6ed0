# SPDX-License-Identifier: GPL-3.0-or-later
"""The raws that darktable's tests import, and the pictures that they export."""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from support.dng import write_dng
from support.scene import make_scene

LEFT, TOP = 32, 16


def write_raws(folder, sensor, *names, size=(256, 384)):
    (folder / "raws").mkdir(exist_ok=True)
    samples = np.pad(sensor.capture(make_scene(*size)), [(TOP, 0), (LEFT, 0)])
    area = (TOP, LEFT, *samples.shape)
    return [write_dng(folder / f"raws/{n}.dng", samples, sensor, ActiveArea=area) for n in names]


def exported(folder, name):
    """Blurred a little, since the two differ in noise and in how they were demosaiced."""
    picture = np.asarray(Image.open(folder / f"{name}.png").convert("RGB"), float)
    return gaussian_filter(picture, (2, 2, 0))
