# SPDX-License-Identifier: GPL-3.0-or-later
"""Remakes the manual's comparisons from the sample mosaic: python3 -m bench.pictures

darktable exports every panel, ours from a linear DNG, so that they differ only in the method. Only
the README's shows the command's own picture, with its sharpening and grain.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter

from bench import darktable, peers, raws
from bench.cpu_command import run
from samples.maker import __main__ as sample
from samples.maker.scene import still_life
from samples.maker.tracer import render

TOP = Path(__file__).parents[1]
ZOOM, GAP, CAPTION = 2, 4, 26
# Left, top, right and bottom, in the sample's pixels.
DETAILS = ((440, 205, 560, 295), (430, 555, 550, 645), (900, 585, 1020, 675))
CORNER = (60, 150, 280, 290)
# The lens and the noise of the score condition fringe6400.
BLUR, RED, BLUE, SHOT = 0.6, 2.0, -1.4, 2.5e-3
# The sample's scene is traced again for X-Trans, at half its size.
XTRANS_DETAIL = (205, 245, 325, 335)
SENSOR = raws.scene.Sensor(
    "RGGB", sample.BLACK, sample.WHITE, sample.WHITE_BALANCE, sample.SHOT, sample.READ
)

Box = tuple[int, int, int, int]
Pictures = dict[str, Image.Image]


def to_image(encoded: peers.Array) -> Image.Image:
    return Image.fromarray(np.rint(255 * encoded).astype(np.uint8))


def develop(build: Path, raw: Path, peer: dict[str, list[darktable.Module]]) -> Pictures:
    folder = raw.parent
    methods = {name: (raw, modules) for name, modules in peer.items()}
    for model in ("fast", "best"):
        run(build / "neural-demosaic", raw, "-o", folder / f"{model}.dng", "--model", model)
        methods[f"Neural Demosaic, {model}"] = (folder / f"{model}.dng", [])

    pictures: Pictures = {}
    for name, (source, modules) in methods.items():
        output = folder / f"{len(pictures)}.tif"
        peers.by_darktable(source, modules, output, darktable.PLAIN)
        pictures[name] = to_image(peers.read(output))
    return pictures


def sheet(pictures: Pictures, boxes: tuple[Box, ...]) -> Image.Image:
    """A column for each picture and a row for each box. The boxes are of one size."""
    left, top, right, bottom = boxes[0]
    size = (ZOOM * (right - left), ZOOM * (bottom - top))
    across, down = size[0] + GAP, size[1] + GAP
    page = Image.new(
        "RGB", (len(pictures) * across - GAP, CAPTION + len(boxes) * down - GAP), "white"
    )
    font = ImageFont.truetype("DejaVuSans.ttf", 15)
    for column, (name, picture) in enumerate(pictures.items()):
        ImageDraw.Draw(page).text((column * across + 2, 4), name, "black", font)
        for row, box in enumerate(boxes):
            crop = picture.crop(box).resize(size, Image.Resampling.NEAREST)
            page.paste(crop, (column * across, CAPTION + row * down))
    return page


def draw_bayer(build: Path, folder: Path, output: Path) -> None:
    mosaic = np.asarray(Image.open(TOP / "samples/still-life.png"), np.uint16)
    raw = raws.dng.write_dng(folder / "sample.dng", mosaic, SENSOR)
    peer = {"RCD": [darktable.RCD], "RCD, profiled denoise": [darktable.PROFILED_DENOISE]}
    sheet(develop(build, raw, peer), DETAILS).save(output / "comparison.png", optimize=True)


def draw_corner(build: Path, folder: Path, output: Path) -> None:
    sensor = replace(SENSOR, shot=SHOT)
    light = render(still_life(), sample.WIDTH, sample.HEIGHT, sample.RAYS_A_PIXEL)
    light = gaussian_filter(raws.lens.with_fringes(light, RED, BLUE), (BLUR, BLUR, 0))
    raw = raws.dng.write_dng(folder / "sample.dng", sensor.capture(light.clip(0)), sensor)
    ours, theirs = folder / "ours.tif", folder / "theirs.tif"
    run(build / "neural-demosaic", raw, "-o", ours, "--model", "best", "--look", "none")
    peers.by_darktable(raw, [darktable.RCD], theirs, darktable.PLAIN)
    pair = {"Before: darktable's RCD": theirs, "After: Neural Demosaic": ours}
    pictures = {name: to_image(peers.read(path)) for name, path in pair.items()}
    sheet(pictures, (CORNER,)).save(output / "before-after.png", optimize=True)


def draw_xtrans(build: Path, folder: Path, output: Path) -> None:
    sensor = replace(SENSOR, pattern=raws.scene.XTRANS)
    light = render(still_life(), sample.WIDTH // 2, sample.HEIGHT // 2, sample.RAYS_A_PIXEL)
    mosaic = sensor.capture(sample.through_lens(light))
    raw = raws.dng.write_dng(folder / "sample.dng", mosaic, sensor)
    denoised = [darktable.MARKESTEIJN, darktable.denoise_for(sensor.shot, 0.25, wavelets=False)]
    peer = {"Markesteijn": [darktable.MARKESTEIJN], "Markesteijn, profiled denoise": denoised}
    sheet(develop(build, raw, peer), (XTRANS_DETAIL,)).save(output / "x-trans.png", optimize=True)


def main() -> int:
    drawings = {"bayer": draw_bayer, "corner": draw_corner, "x-trans": draw_xtrans}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--output", type=Path, default=TOP / "docs/images")
    parser.add_argument("--only", choices=drawings)
    options = parser.parse_args()
    for name in [options.only] if options.only else drawings:
        with tempfile.TemporaryDirectory() as folder:
            drawings[name](options.build, Path(folder), options.output)
    return 0


if __name__ == "__main__":
    sys.exit(main())
