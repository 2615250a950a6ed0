# SPDX-License-Identifier: GPL-3.0-or-later
"""False colour on grey subjects, beside darktable's methods: python3 -m bench.false_colour

Each subject is photographed at ISO 100 with no anti-aliasing filter. darktable develops the raw
with each of its methods, and our linear DNG, so that colour is handled alike. The figure is the
mean CIELAB chroma, which should be 0.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from bench import darktable, peers, raws
from bench.cpu_command import run

Array = NDArray[np.float64]

SIDE = 512
FINE = 4  # points across a pixel, whose mean it records
BORDER = 16
DARK, BRIGHT = 0.03, 0.7
SENSOR = raws.scene.Sensor(black=512, white=16383, shot=6.667e-5, read=0)
METHODS = {
    "RGGB": {"RCD": darktable.RCD, "AMaZE": darktable.AMAZE},
    raws.scene.XTRANS: {"Markesteijn": darktable.MARKESTEIJN},
}


def _points() -> tuple[Array, Array]:
    y, x = (np.mgrid[: SIDE * FINE, : SIDE * FINE] + 0.5) / FINE
    return y, x


def fence() -> Array:
    """Upright and slanted pickets, from 12 pixels apart down to 2.2."""
    y, x = _points()
    across = x + np.where(y < SIDE / 2, 0.02, 0.4) * y
    frequency = 1 / 12 + (1 / 2.2 - 1 / 12) * across / across.max()
    return np.asarray((across * (1 / 12 + frequency) / 2) % 1 < 0.5, np.float64)


def zone_plate() -> Array:
    """It reaches half a cycle a pixel in the middle of each side."""
    y, x = _points()
    return np.asarray(0.5 + 0.5 * np.cos(np.pi * np.hypot(y - SIDE / 2, x - SIDE / 2) ** 2 / SIDE))


def small_print() -> Array:
    """Type of 6 to 12 pixels, in a face that training does not use."""
    page = Image.new("L", (SIDE * FINE,) * 2, 255)
    draw = ImageDraw.Draw(page)
    for line, top in enumerate(range(0, SIDE, 13)):
        font = ImageFont.truetype("DejaVuSerif.ttf", (6 + line % 7) * FINE)
        draw.text((line, top * FINE), "Pack my box with five dozen liquor jugs. " * 5, 0, font)
    return np.asarray(page, np.float64) / 255


SUBJECTS: dict[str, Callable[[], Array]] = {
    "fence": fence,
    "zone plate": zone_plate,
    "small print": small_print,
}


def subjects() -> Array:
    """All side by side, as the pixels see them."""
    fine = np.hstack([subject() for subject in SUBJECTS.values()])
    light = DARK + (BRIGHT - DARK) * fine.reshape(SIDE, FINE, -1, FINE).mean((1, 3))
    return np.dstack([light] * 3)


def chroma(encoded: Array) -> float:
    lab = raws.colour.to_lab(raws.colour.to_linear(encoded))
    return float(np.hypot(lab[..., 1], lab[..., 2]).mean())


def report(name: str, raw: Path, *method: darktable.Module) -> None:
    output = peers.by_darktable(raw, method, raw.with_suffix(f".{name}.tif"), darktable.PLAIN)
    parts = np.hsplit(peers.read(output), len(SUBJECTS))
    figures = (chroma(part[BORDER:-BORDER, BORDER:-BORDER]) for part in parts)
    print(f"{name:20}" + "".join(f"{figure:13.2f}" for figure in figures), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--models", default="fast,best", help="default: %(default)s")
    parser.add_argument("--strengths", default="0,100", help="default: %(default)s")
    parser.add_argument("--keep", type=Path, help="a new folder for the pictures")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=not options.keep)
        light = subjects()
        print(" " * 20 + "".join(f"{name:>13}" for name in SUBJECTS))
        for index, (pattern, methods) in enumerate(METHODS.items()):
            sensor = replace(SENSOR, pattern=pattern)
            raw = raws.dng.write_dng(folder / f"{index}.dng", sensor.capture(light), sensor)
            print(pattern)
            for name, method in methods.items():
                report(name, raw, method)
            for model, strength in product(options.models.split(","), options.strengths.split(",")):
                name = f"{Path(model).stem} at {strength}"
                ours = folder / f"{index} {name}.dng"
                flags = ("--model", model, "--strength", strength)
                run(options.build / "neural-demosaic", raw, "-o", ours, *flags)
                report(name, ours)
    return 0


if __name__ == "__main__":
    sys.exit(main())
