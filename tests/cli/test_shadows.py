# SPDX-License-Identifier: GPL-3.0-or-later
"""Coarse numbers that are clamped at black keep their level."""

import numpy as np
import pytest
import tifffile
from support.scene import XTRANS, Sensor, colours, make_scene

COUNTS = (0.25, 0.5, 1)  # of green in each patch


@pytest.mark.parametrize(
    ("pattern", "top", "unit", "kind"),
    [
        ("RGGB", 255, 1, "u1"),
        ("RGGB", 255, 257, "u2"),
        ("RGGB", 255, 256, "u2"),
        ("RGGB", 255, 1 / 255, "f4"),
        ("RGGB", 1023, 1, "u2"),
        (XTRANS, 255, 1, "u1"),
        ("mono", 255, 1, "u1"),
    ],
)
def test_a_patch_of_under_one_count(command, tmp_path, pattern, top, unit, kind):
    scene = make_scene(160, 288)
    scene[:96] = np.repeat(COUNTS, 96)[:, None] / top
    numbers = Sensor(pattern, 0, top, shot=0.05 / top, read=(0.36 / top) ** 2).capture(scene)
    tifffile.imwrite(tmp_path / "in.tif", (numbers * unit).astype(kind))
    flags = ("--pattern", pattern, "--encoding=linear", "--space=camera", "--depth=float")
    command(tmp_path / "in.tif", *flags, f"--white={top * unit}", "-o", tmp_path / "out.tif")

    result = np.atleast_3d(tifffile.imread(tmp_path / "out.tif")) * top
    green = colours(numbers.shape, pattern) == 1
    for patch in (np.s_[8:88, 96 * i + 8 : 96 * i + 88] for i in range(len(COUNTS))):
        level = result[patch][..., result.shape[2] // 2].mean()
        assert level == pytest.approx(numbers[patch][green[patch]].mean(), rel=0.1)
