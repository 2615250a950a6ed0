# SPDX-License-Identifier: GPL-3.0-or-later
"""Crops of real raws beside darktable and RawTherapee: python3 -m bench.real_raws RAWS -o FOLDER

Writes a sheet for each raw, with a column for each developer and a row for two corners, the centre
and a shadow. The peers' pictures stay in the folder, so a second run develops only our crops.
"""

import argparse
import shlex
import sys
from itertools import product
from pathlib import Path

import numpy as np
import tifffile
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.signal import fftconvolve

from bench import darktable, peers, pictures
from bench.cpu_command import run
from bench.peers import Array

WIDTH, HEIGHT = 140, 110
SEARCH = 160  # pixels by which one developer's distortion correction may move a crop
DEFAULT_STOPS = 0.7  # of darktable's workflow

Place = tuple[int, int]  # per cent of the room beside and above a crop


def surroundings(shape: tuple[int, ...], place: Place) -> tuple[slice, slice]:
    top, left = (shape[0] - HEIGHT) * place[1] // 100, (shape[1] - WIDTH) * place[0] // 100
    return (
        slice(max(top - SEARCH, 0), min(top + HEIGHT + SEARCH, shape[0])),
        slice(max(left - SEARCH, 0), min(left + WIDTH + SEARCH, shape[1])),
    )


def turned_like(model: Array, picture: Array) -> Array:
    """RawTherapee does not follow every orientation that a raw can state."""

    def glimpse(whole: Array) -> Array:
        y, x = (np.linspace(0, side - 1, 64).astype(int) for side in whole.shape[:2])
        return np.asarray(whole[y[:, None], x, 1].ravel())

    turns = [np.rot90(side, turn) for side in (picture, picture[::-1]) for turn in range(4)]
    return max(turns, key=lambda turn: np.corrcoef(glimpse(turn), glimpse(model))[0, 1])


def develop_peers(
    raw: Path, stops: float, folder: Path
) -> tuple[list[Place], dict[str, list[Array]]]:
    """The places to compare, and each peer's surroundings of them."""
    usual = [darktable.exposure(DEFAULT_STOPS + stops), *darktable.TONES]
    plain = tifffile.imread(peers.by_darktable(raw, usual, folder / "darktable.tif"))
    height, width, _ = plain.shape
    places = find_places(plain[::4, ::4, 1] / 65535)

    def cut(picture: Array) -> list[Array]:
        return [picture[surroundings(picture.shape, place)] / 65535 for place in places]

    def corrected(place: Place) -> Array:
        y, x = surroundings(plain.shape, place)
        part = darktable.crop(x.start / width, y.start / height, x.stop / width, y.stop / height)
        more = [darktable.LENS, darktable.FRINGES, darktable.PROFILED_DENOISE, darktable.SHARPEN]
        output = folder / f"darktable-{place[0]}-{place[1]}.tif"
        return peers.read(peers.by_darktable(raw, [*usual, *more, part], output))

    push = {"Exposure": {"Compensation": f"{stops:g}"}}
    iso = "Low" if stops < 1 else "Medium" if stops < 3 else "High"
    default = peers.by_rawtherapee(raw, "Low", push, folder / "rawtherapee.tif")
    full = peers.by_rawtherapee(raw, iso, push | peers.FULL, folder / "rawtherapee-all.tif")
    return places, {
        "darktable": cut(plain),
        "darktable, corrected": [corrected(place) for place in places],
        "RawTherapee": cut(turned_like(plain, tifffile.imread(default))),
        "RawTherapee, corrected": cut(turned_like(plain, tifffile.imread(full))),
    }


def find_places(quarter: Array) -> list[Place]:
    """What shows most in a left corner, a right one, the centre, and the darkest tenth."""
    small = gaussian_filter(quarter, 1)
    windows = sliding_window_view(small, (HEIGHT // 4, WIDTH // 4))
    crops = {
        (x, y): windows[(len(windows) - 1) * y // 100, (len(windows[0]) - 1) * x // 100]
        for x, y in product(range(2, 99, 4), repeat=2)
    }
    ends = (2, 6, 10, 90, 94, 98)
    zones = (
        product(ends[:3], ends),
        product(ends[3:], ends),
        product(range(42, 59, 4), repeat=2),
        sorted(crops, key=lambda place: crops[place].mean())[: len(crops) // 10],
    )
    detail = {place: float(np.abs(np.diff(crop)).mean()) for place, crop in crops.items()}
    return [max(((x, y) for x, y in zone), key=detail.__getitem__) for zone in zones]


def _structure(picture: Array) -> Array:
    """Edges of even contrast, which neither a tone curve nor noise changes much."""
    green = picture[..., 1]
    edges = gaussian_filter(green, 1.5) - gaussian_filter(green, 6)
    energy = gaussian_filter(edges**2, 12)
    return np.asarray(edges / np.sqrt(energy + 0.1 * energy.mean() + 1e-12))


def matching_crop(near: Array, crop: Array) -> Array:
    """The part of `near` that shows what the crop shows."""
    likeness = fftconvolve(_structure(near), _structure(crop)[::-1, ::-1], "valid")
    y, x = np.unravel_index(likeness.argmax(), likeness.shape)
    return near[y:, x:][:HEIGHT, :WIDTH]


def compare(raw: Path, stops: float, options: argparse.Namespace) -> Image.Image:
    folder = options.output / f"{raw.name}{stops:+g}"
    folder.mkdir(parents=True, exist_ok=True)
    places, theirs = develop_peers(raw, stops, folder)
    ours = []
    for x, y in places:
        flags = ["--crop", f"{WIDTH}x{HEIGHT}+{x}%+{y}%", "--exposure", stops, "--overwrite"]
        flags += shlex.split(options.flags)
        run(options.build / "neural-demosaic", raw, "-o", folder / "ours.tif", *flags)
        ours.append(peers.read(folder / "ours.tif"))
    columns = {
        name: [matching_crop(*pair) for pair in zip(parts, ours, strict=True)]
        for name, parts in theirs.items()
    } | {"Neural Demosaic": ours}
    return pictures.sheet(
        {name: pictures.to_image(np.vstack(crops)) for name, crops in columns.items()},
        tuple((0, row * HEIGHT, WIDTH, (row + 1) * HEIGHT) for row in range(len(places))),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raws", type=Path, nargs="+", help="raw files, or folders of them")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    parser.add_argument("--push", action="append", default=[], metavar="NAME=STOPS")
    parser.add_argument("--flags", default="", help="more options for our command")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    options = parser.parse_args()
    pushes = dict(push.split("=") for push in options.push)
    status = 0
    for given in options.raws:
        for raw in sorted(given.iterdir()) if given.is_dir() else [given]:
            try:
                sheet = compare(raw, float(pushes.get(raw.name, 0)), options)
            except SystemExit as refusal:
                print(f"{raw.name}: {refusal}", file=sys.stderr)
                status = 1
            else:
                sheet.save(options.output / f"{raw.name}.png")
    return status


if __name__ == "__main__":
    sys.exit(main())
