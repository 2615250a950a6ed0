# SPDX-License-Identifier: GPL-3.0-or-later
"""A seeded synthetic scene, and a simulated sensor that photographs it."""

from dataclasses import dataclass

import numpy as np
import tifffile
from scipy.ndimage import gaussian_filter

PATTERNS = ("RGGB", "GRBG", "GBRG", "BGGR")
XTRANS = "GGRGGB/GGBGGR/BRGRBG/GGBGGR/GGRGGB/RBGBRG"
QUAD = "RRGG/RRGG/GGBB/GGBB"


def make_scene(height=128, width=192, seed=1):
    """Linear sRGB under 0.8: coloured discs and boxes on a gradient, as a soft lens draws them."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    picture = np.repeat((0.03 + 0.3 * x / width + 0.1 * y / height)[..., None], 3, axis=2)
    for index in range(max(6, height * width // 1500)):
        dy, dx = np.abs(y - rng.uniform(0, height)), np.abs(x - rng.uniform(0, width))
        distance = np.hypot(dy, dx) if index % 2 else np.maximum(dy, dx)
        picture[distance < rng.uniform(5, 20)] = rng.uniform(0.05, 0.8) * rng.uniform(0.5, 1, 3)
    return gaussian_filter(picture, (0.8, 0.8, 0)).astype(np.float32)


def cell(pattern):
    """The channels of a pattern that is written as for --pattern."""
    if pattern == "mono":
        return np.ones((1, 1), int)
    rows = pattern.split("/") if "/" in pattern else (pattern[:2], pattern[2:])
    return np.array([["RGB".index(colour) for colour in row] for row in rows])


def shifted(pattern, top, left):
    """The pattern of a crop that starts there."""
    rows = ["".join("RGB"[c] for c in row) for row in np.roll(cell(pattern), (-top, -left), (0, 1))]
    return ("/" if len(rows) > 2 else "").join(rows)


def colours(shape, pattern):
    """Each pixel's colour."""
    channels = cell(pattern)
    y, x = np.ogrid[: shape[0], : shape[1]]
    return channels[y % len(channels), x % len(channels)]


def sample(picture, pattern="RGGB"):
    """Keeps one colour at each pixel."""
    return np.take_along_axis(picture, colours(picture.shape, pattern)[..., None], 2)[..., 0]


def psnr(result, truth, border=0):
    """In dB, for values whose white is 1."""
    error = np.asarray(result, np.float64) - truth
    if border:
        error = error[border:-border, border:-border]
    return float(-10 * np.log10(np.mean(error**2) + 1e-30))


@dataclass(frozen=True)
class Sensor:
    """Its primaries are sRGB's. Variance is shot * x + read, with black 0 and white 1."""

    pattern: str = "RGGB"
    black: int = 256
    white: int = 4095
    wb: tuple = (2.0, 1.0, 1.6)
    shot: float = 2e-4
    read: float = 2e-6

    def see(self, scene):
        """The noiseless full-colour values, which `--space camera` should come close to."""
        if self.pattern == "mono":
            return scene[..., [1, 1, 1]]
        return scene / np.array(self.wb, np.float32)

    def expose(self, scene, seed=0):
        """The noisy mosaic as floats, with black 0 and white 1."""
        light = sample(self.see(scene), self.pattern)
        sigma = np.sqrt(self.shot * np.maximum(light, 0) + self.read)
        return np.random.default_rng(seed).normal(light, sigma).astype(np.float32)

    def capture(self, scene, seed=0):
        """The noisy mosaic in the sensor's own numbers."""
        numbers = self.black + self.expose(scene, seed) * (self.white - self.black)
        return np.clip(np.rint(numbers), 0, self.white).astype(np.uint16)

    def save(self, path, scene, seed=0):
        tifffile.imwrite(path, self.capture(scene, seed))
        return path

    def flags(self):
        """The options that tell the command all about this sensor."""
        return [
            *("--pattern", self.pattern, "--encoding", "linear"),
            *("--black", str(self.black), "--white", str(self.white)),
            *("--wb", ",".join(map(str, self.wb)), "--noise", f"{self.shot},{self.read}"),
        ]
