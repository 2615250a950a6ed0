# SPDX-License-Identifier: GPL-3.0-or-later
"""Large noisy mosaics and lossless-JPEG raw files, made in a moment by repeating one patch."""

import importlib
import struct
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

sys.path.append(str(Path(__file__).parents[1] / "tests"))
colour, dng, lens, ljpeg, scene = (
    importlib.import_module(f"support.{name}")
    for name in ("colour", "dng", "lens", "ljpeg", "scene")
)

BITS = 14
SENSOR = scene.Sensor(black=512, white=2**BITS - 1, shot=7e-4, read=1e-6)
PATCH = (50, 240)
# Eight patches' worth of bits fill whole bytes, so the coded rows can be repeated as they are.
BAND = 8 * PATCH[0]


def mosaic(width: int, height: int) -> NDArray[np.uint16]:
    patch = SENSOR.capture(scene.make_scene(*PATCH))
    # The next row then starts from the prediction that a JPEG stream starts from.
    patch[-1, :2] = 1 << (BITS - 1)
    return np.tile(patch, (-(-height // PATCH[0]), -(-width // PATCH[1])))[:height, :width]


def _one_stream(width: int, height: int) -> bytes:
    band: bytes = ljpeg.encode(mosaic(width, BAND), BITS)
    scan = band.index(b"\xff\xda")
    start = scan + 2 + band[scan + 3]
    header = band[:start].replace(
        struct.pack(">BH", BITS, BAND), struct.pack(">BH", BITS, height), 1
    )
    return header + band[start:-2] * (height // BAND) + band[-2:]


def write(path: Path, width: int, height: int, tiled: bool) -> Path:
    """Tiles, as in converted DNGs, decode in parallel; one stream, as in a CR2, does not."""
    if height % BAND:
        raise ValueError(f"a raw's height must be a multiple of {BAND}")
    tile = (BAND, PATCH[1]) if tiled else None
    coded = _one_stream(PATCH[1], BAND) if tiled else _one_stream(width, height)
    shape = np.zeros((height, width), np.uint16)
    dng.write_dng(path, shape, SENSOR, bits=BITS, tile=tile, codec=coded, Compression=7)
    return path
