# SPDX-License-Identifier: GPL-3.0-or-later
"""Sharpness, halos, fringes and noise beside darktable and RawTherapee: python3 -m bench.chart

A chequerboard is photographed through a soft lens with fringes. No developer adds a tone curve.
"""

import argparse
import shlex
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import astuple, fields
from pathlib import Path

from bench import darktable, edges, peers, raws
from bench.cpu_command import run

HEIGHT, WIDTH = 768, 1024
SIGMA = (0.8**2 + 1 / 12) ** 0.5  # the lens, and a pixel's own width
FRINGE = 2
# The shot noise, and RawTherapee's profile for it.
ISOS = {100: (6.667e-5, "Low"), 6400: (2.5e-3, "High")}


def develop(iso: int, folder: Path, options: argparse.Namespace) -> Iterator[tuple[str, Path]]:
    shot, level = ISOS[iso]
    sensor = raws.scene.Sensor(black=512, white=16383, shot=shot, read=0)
    mosaic = sensor.capture(edges.board(HEIGHT, WIDTH, SIGMA, FRINGE))
    raw = raws.dng.write_dng(folder / f"{iso}.dng", mosaic, sensor)

    def result(name: str) -> Path:
        return folder / f"{iso} {name}.tif"

    cleaned = [darktable.RAW_FRINGES, darktable.FRINGES, darktable.denoise_for(shot, 1)]
    for name, modules in {
        "darktable": [darktable.RCD],
        "darktable, sharpened": [*cleaned, darktable.SHARPEN],
        "darktable, deblurred": [*cleaned, darktable.DEBLUR],
    }.items():
        yield name, peers.by_darktable(raw, modules, result(name), darktable.PLAIN)
    for name, profile, more in (
        ("RawTherapee", "Low", {}),
        ("RawTherapee, corrected", level, peers.FULL),
    ):
        yield name, peers.by_rawtherapee(raw, profile, peers.NO_CURVE | more, result(name))
    for model in options.models.split(","):
        name = Path(model).stem
        flags = ("--model", model, "--look", "none", "--overwrite", *shlex.split(options.flags))
        run(options.build / "neural-demosaic", raw, "-o", result(name), *flags)
        yield name, result(name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--models", default="fast,best", help="default: %(default)s")
    parser.add_argument("--flags", default="", help="more options for our command")
    parser.add_argument("--keep", type=Path, help="a folder for the pictures; peers' are reused")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for iso in ISOS:
            print(f"ISO {iso:<20}" + "".join(f"{f.name:>16}" for f in fields(edges.Measures)))
            for name, path in develop(iso, folder, options):
                found = astuple(edges.measure(raws.colour.to_linear(peers.read(path))))
                print(f"{name:24}" + "".join(f"{figure:16.3f}" for figure in found), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
