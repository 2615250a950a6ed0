#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Mosaics a folder of photographs, and counts what `info` finds when it is told nothing."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image

GAINS = np.array([2.0, 1.0, 1.6])
BLACK, WHITE, SHOT, READ = 256, 4095, 7e-4, 1e-6


def sample(picture: NDArray[Any], pattern: str) -> NDArray[Any]:
    cell = np.array([["RGB".index(letter) for letter in row] for row in pattern.split("/")])
    y, x = np.indices(picture.shape[:2])
    return np.asarray(picture[y, x, cell[y % len(cell), x % len(cell)]])


def expose(photo: NDArray[Any], pattern: str) -> NDArray[np.uint16]:
    encoded = photo / 255
    light = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    # A sensor's colours are paler than sRGB's.
    level = sample((0.6 * light + 0.4 * light.mean(axis=2, keepdims=True)) * 0.9 / GAINS, pattern)
    noisy = np.random.default_rng(0).normal(level, np.sqrt(SHOT * level + READ))
    return np.asarray(np.clip(np.rint(BLACK + noisy * (WHITE - BLACK)), 0, WHITE), np.uint16)


def detect(program: Path, mosaics: list[NDArray[Any]]) -> list[dict[str, Any]]:
    """One record for each mosaic that is not refused."""
    with tempfile.TemporaryDirectory() as folder:
        # Pictures in one folder would vote on their values.
        for index, mosaic in enumerate(mosaics):
            Path(folder, str(index)).mkdir()
            tifffile.imwrite(Path(folder, str(index), "mosaic.tif"), mosaic)
        done = subprocess.run(
            [program, "info", folder, "--recursive"], capture_output=True, check=False
        )
    return [json.loads(line) for line in done.stdout.splitlines()]


def angle(record: dict[str, Any], gains: NDArray[Any], name: str) -> float:
    found, true = 1 / gains, 1 / GAINS
    found = found if record["pattern"] == name else found[::-1]
    return float(np.degrees(np.arccos(found @ true / np.linalg.norm(found) / np.linalg.norm(true))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--pattern", default="RG/GB", help="the cell's rows")
    arguments = parser.parse_args()
    pattern = arguments.pattern
    name = pattern.replace("/", "") if len(pattern) == len("RG/GB") else pattern
    swapped = name.translate(str.maketrans("RB", "BR"))
    photos = [np.asarray(Image.open(p).convert("RGB")) for p in sorted(arguments.photos.iterdir())]

    raws = detect(arguments.program, [expose(photo, pattern) for photo in photos])
    mosaicked = detect(arguments.program, [sample(photo, pattern) for photo in photos])
    greys = detect(arguments.program, [photo[..., 1] for photo in photos])
    counts = {
        "cell and greens": sum(r["pattern"] in (name, swapped) for r in raws),
        "red and blue": sum(r["pattern"] == name for r in raws),
        "white": sum(r["white"] == WHITE for r in raws),
        "black within 1 % of white": sum(abs(r["black"][0] - BLACK) < WHITE / 100 for r in raws),
        "8-bit mosaic taken as sRGB": sum(r["encoding"] == "srgb" for r in mosaicked),
        "grey picture refused": len(photos) - len(greys),
    }
    for what, count in counts.items():
        print(f"{what:28}{count:4} of {len(photos)}")
    error = np.median([angle(r, np.array(r["wb"]), name) for r in raws])
    print(f"{'white balance, median error':28}{error:6.1f}°")


if __name__ == "__main__":
    main()
