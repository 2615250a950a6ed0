# SPDX-License-Identifier: GPL-3.0-or-later
"""Photographs the still life with a simulated lens and sensor."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from samples.maker.scene import still_life
from samples.maker.shapes import Array
from samples.maker.tracer import render

WIDTH, HEIGHT, RAYS_A_PIXEL = 1200, 800, 5
BLACK, WHITE = 256, 4095
WHITE_BALANCE = (1.9, 1.0, 1.6)
SHOT, READ = 1.6e-3, 2e-5


def through_lens(light: Array) -> Array:
    """Adds a little blur, a glow around what is bright, and dark corners."""
    height, width, _ = light.shape
    y, x = np.indices((height, width))
    radius = np.hypot(x - width / 2, y - height / 2) / np.hypot(width / 2, height / 2)
    spread = ((0.975, 0.35), (0.012, 8), (0.013, 45))
    blurred = sum(share * gaussian_filter(light, (sigma, sigma, 0)) for share, sigma in spread)
    return np.asarray(blurred * (1 - 0.85 * radius**3)[..., None])


def expose(light: Array) -> Array:
    """A 12-bit RGGB mosaic with shot and read noise."""
    random = np.random.default_rng(7)
    y, x = np.indices(light.shape[:2])
    signal = (light / WHITE_BALANCE)[y, x, y % 2 + x % 2]
    noisy = random.poisson(signal / SHOT) * SHOT + random.normal(0, READ**0.5, signal.shape)
    return np.asarray(np.clip(np.rint(BLACK + noisy * (WHITE - BLACK)), 0, WHITE), np.uint16)


def to_srgb(light: Array) -> Array:
    light = np.clip(light, 0, 1)
    encoded = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(255 * encoded), np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m samples.maker", description=__doc__)
    parser.add_argument("mosaic", type=Path, help="the 16-bit grey PNG to write")
    parser.add_argument("--truth", type=Path, help="also write the noiseless sRGB picture here")
    arguments = parser.parse_args()

    light = through_lens(render(still_life(), WIDTH, HEIGHT, RAYS_A_PIXEL))
    Image.fromarray(expose(light)).save(arguments.mosaic, optimize=True)
    if arguments.truth:
        Image.fromarray(to_srgb(light)).save(arguments.truth)


if __name__ == "__main__":
    main()
