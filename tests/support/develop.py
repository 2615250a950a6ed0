# SPDX-License-Identifier: GPL-3.0-or-later
"""Develops float mosaics with a shipped model, through the command."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import tifffile

from support.command import Command

MODELS = ("fast", "best")


@dataclass(frozen=True)
class Developer:
    command: Command
    folder: Path
    model: str
    pattern: str = "RGGB"

    def fit(self, sensor):
        """That sensor, under this colour filter."""
        wb = (1, 1, 1) if self.pattern == "mono" else sensor.wb
        return replace(sensor, pattern=self.pattern, wb=wb)

    def __call__(self, mosaic, sensor, *options, space="camera"):
        """The mosaic has black 0 and white 1; the sensor gives its balance and its noise."""
        source, result = self.folder / "mosaic.tif", self.folder / "result.tif"
        tifffile.imwrite(source, np.minimum(mosaic, 1).astype(np.float32))
        result.unlink(missing_ok=True)
        self.command(
            *(source, "-o", result, "--model", self.model, "--space", space, "--depth", "float"),
            *("--pattern", sensor.pattern, "--encoding", "linear", "--black", 0, "--white", 1),
            *("--wb", ",".join(map(str, sensor.wb)), "--noise", f"{sensor.shot},{sensor.read}"),
            *options,
        )
        return np.atleast_3d(tifffile.imread(result)) * np.ones(3)


def flat(colour, side=160):
    return np.broadcast_to(np.asarray(colour, np.float32), (side, side, 3))


def spots(positions, profile, side):
    """A grey scene that holds profile (distance) around each position."""
    y, x = np.mgrid[:side, :side]
    light = sum(profile(np.hypot(y - row, x - column)) for row, column in positions)
    return np.repeat(light[..., None], 3, axis=2).astype(np.float32)
