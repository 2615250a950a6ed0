# SPDX-License-Identifier: GPL-3.0-or-later
"""The still life's surfaces: each maps texture coordinates to a linear sRGB colour."""

import colorsys
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from samples.maker.shapes import Array, step, vector
from samples.maker.tracer import Texture

LATTICE = np.random.default_rng(1).uniform(-1, 1, (256, 256)).astype(np.float32)

LABEL = [
    (88, "Still life at dusk"),
    (50, "Each pixel of a sensor sees one colour."),
    (44, "The other two must be worked out from its"),
    (44, "neighbours, and in dim light they all disagree."),
    (38, "Fine cloth, far fences and small print show how well"),
    (38, "that was done: look for colour where there is none."),
    (32, "Oranges 2.40   Apples 1.85   Limes 3.10   Grapes 4.75"),
]


def noise(u: Array, v: Array, octaves: int = 1) -> Array:
    column, row = np.floor(u).astype(int), np.floor(v).astype(int)
    x, y = step(0, 1, u - column), step(0, 1, v - row)
    lower, upper = (
        LATTICE[r % 256, column % 256] * (1 - x) + LATTICE[r % 256, (column + 1) % 256] * x
        for r in (row, row + 1)
    )
    finer = noise(2.1 * u + 17, 2.1 * v + 5, octaves - 1) / 2 if octaves > 1 else 0
    return np.asarray(lower * (1 - y) + upper * y + finer)


def mix(a: ArrayLike, b: ArrayLike, share: Array) -> Array:
    share = np.clip(share.astype(np.float32), 0, 1)[:, None]
    return np.asarray(np.asarray(a) * (1 - share) + np.asarray(b) * share)


def mottled(a: ArrayLike, b: ArrayLike, across: float, up: float) -> Texture:
    return lambda u, v: mix(a, b, 0.5 + 0.55 * noise(u * across, v * up, 4))


def dimples(size: float, depth: float) -> Texture:
    return lambda u, v: depth * np.stack([noise(u / size + k, v / size) for k in (0, 31, 77)], 1)


def wood(u: Array, v: Array) -> Array:
    plank = np.floor(v * 7)
    rings = np.sin(700 * v + 16 * noise(u * 5 + plank * 9, v * 22, 3))
    grain = 0.45 + 0.17 * rings + 0.35 * noise(u * 22 + plank * 5, v * 520, 2)
    colour = mix((0.11, 0.045, 0.018), (0.38, 0.19, 0.075), grain + 0.2 * np.sin(plank * 2.4))
    return mix(colour, (0.02, 0.01, 0.005), step(0.482, 0.495, abs(v * 7 % 1 - 0.5)))


def _folds(u: Array, v: Array) -> Array:
    return noise(7 * u + 3 * v, 2.5 * v + u, 2)


def cloth(u: Array, v: Array) -> Array:
    u, v = u + 0.004 * _folds(u, v), v + 0.006 * _folds(u, v)
    colour = mix((0.74, 0.71, 0.64), (0.03, 0.05, 0.13), step(0, 0.6, np.sin(u * 1150)))
    border = np.minimum(0.5 - abs(u - 0.5), 0.5 - abs(v - 0.5))
    colour = mix(colour, (0.74, 0.71, 0.64), border < 0.115)
    colour = mix(colour, (0.5, 0.03, 0.03), abs(abs(border - 0.062) - 0.02) < 0.011)
    threads = noise(u * 700, v * 60) + noise(u * 60, v * 420)
    return np.asarray(colour * (0.9 + 0.11 * threads)[:, None])


def creases(u: Array, v: Array) -> Array:
    slopes = _folds(u + 0.01, v) - _folds(u, v), 0 * u, _folds(u, v + 0.01) - _folds(u, v)
    return 1.8 * np.stack(slopes, 1)


def wallpaper(u: Array, v: Array) -> Array:
    lattice = abs(np.cos(u * 190) + np.cos(v * 70))
    paper = mottled((0.075, 0.13, 0.135), (0.09, 0.155, 0.155), 300, 90)(u, v)
    return mix(paper, (0.24, 0.24, 0.15), 0.55 * step(0.22, 0.06, lattice))


def china(u: Array, v: Array) -> Array:
    waves = np.sin(v * 85 + 5 * abs(np.sin(u * 7)))
    glaze = (step(0, 0.5, waves) * (abs(v - 0.5) < 0.3)) + (abs(abs(v - 0.5) - 0.39) < 0.025)
    return mix((0.8, 0.8, 0.77), (0.015, 0.07, 0.4), glaze)


def window(u: Array, v: Array) -> Array:
    """Hills after sunset, behind a fence whose pickets shrink to a pixel's width."""
    view = mix((1.0, 0.5, 0.17), (0.55, 0.3, 0.3), step(0.42, 0.68, v + 0.1 * u))
    view = mix(view, (0.1, 0.17, 0.42), step(0.55, 1.05, v + 0.1 * u))
    clouds = step(0.1, 1.0, noise(u * 4 + 9, v * 17 + u * 2, 5)) * step(0.5, 0.7, v)
    view = mix(view, (0.9, 0.42, 0.3), 0.7 * clouds)
    hills = ((0.5, (0.3, 0.19, 0.25)), (0.43, (0.12, 0.1, 0.16)), (0.36, (0.03, 0.045, 0.055)))
    for height, shade in hills:
        view = mix(view, shade, v < height + 0.05 * noise(u * 3.5, 0 * u + 90 * height, 6))
    grass = mottled((0.015, 0.035, 0.012), (0.075, 0.12, 0.03), 170, 70)(u, v)
    view = mix(view, grass, v < 0.31 + 0.015 * np.sin(u * 4))

    near = 1 - 0.76 * u
    up = ((v - 0.32) / near + 0.29) / 0.25
    across = abs(22 / near % 1 - 0.5)
    pickets = (across < 0.29) & (up > 0) & (up < 1 - 0.35 * across)
    view = mix(view, (0.25, 0.23, 0.25), abs(abs(up - 0.45) - 0.24) < 0.035)
    view = mix(view, (0.55, 0.5, 0.5), pickets)

    edge = np.minimum((0.5 - abs(u - 0.5)) * 1.3, v)
    bars = np.minimum(np.minimum(edge - 0.03, abs(u - 0.5) * 1.3), abs(v - 0.66) + 0.004)
    paint = mix((0.07, 0.06, 0.055), (0.17, 0.15, 0.125), step(0.012, 0.002, bars) * (0.6 + u / 2))
    return mix(view, paint, bars < 0.014)


def chart(u: Array, v: Array) -> Array:
    hues = [
        colorsys.hsv_to_rgb((column + shift) / 6, saturation, value)
        for shift, saturation, value in ((0, 0.95, 0.62), (0.3, 0.85, 0.4), (0.15, 0.55, 0.6))
        for column in range(6)
    ]
    greys = [(0.85 * 0.52**column,) * 3 for column in range(6)]
    x, y = u * 6.3 - 0.15, v * 4.3 - 0.15
    patch = np.array(greys + hues)[
        (np.clip(y, 0, 3).astype(int) * 6 + np.clip(x, 0, 5).astype(int))
    ]
    inside = (abs(x % 1 - 0.5) < 0.42) & (abs(y % 1 - 0.5) < 0.42)
    return mix((0.015,) * 3, patch, inside & (abs(x - 3) < 3) & (abs(y - 2) < 2))


@cache
def _printed_label() -> Array:
    page = Image.new("L", (1200, 720))
    pen = ImageDraw.Draw(page)
    pen.rectangle((26, 26, 1173, 693), outline=255, width=4)
    top = 70
    for size, line in LABEL:
        pen.text((600, top), line, 255, ImageFont.truetype("DejaVuSerif.ttf", size), "ma")
        top += size + 38
    return np.asarray(page)[::-1] / 255


def label(u: Array, v: Array) -> Array:
    ink = _printed_label()
    rows, columns = ink.shape
    at = (v * (rows - 1)).astype(int), (u * (columns - 1)).astype(int)
    return mix((0.78, 0.75, 0.68), (0.015,) * 3, ink[at])


def lamp_glass(u: Array, v: Array) -> Array:
    return np.asarray(
        vector(3.4, 2.6, 1.6) * (0.4 + 2.5 * np.cos(u + 0.25) ** 2 * np.cos(v) ** 2)[:, None]
    )
