# SPDX-License-Identifier: GPL-3.0-or-later
"""Remakes the manual's comparisons from the sample mosaic: python3 -m bench.pictures

darktable exports every panel, ours from a linear DNG, so that they differ only in the method.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image, ImageDraw, ImageFont

from bench import darktable, raws
from bench.cpu_command import run
from samples.maker import __main__ as sample

TOP = Path(__file__).parents[1]
ZOOM, GAP, CAPTION = 2, 4, 26
# Left, top, right and bottom, in the sample's pixels.
DETAILS = ((440, 205, 560, 295), (430, 555, 550, 645), (900, 585, 1020, 675))
HEADLINE = (420, 510, 640, 650)

Box = tuple[int, int, int, int]


def develop(build: Path, folder: Path) -> dict[str, Image.Image]:
    sensor = raws.scene.Sensor("RGGB", sample.BLACK, sample.WHITE, sample.WHITE_BALANCE)
    mosaic = np.asarray(Image.open(TOP / "samples/still-life.png"), np.uint16)
    raw = raws.dng.write_dng(folder / "sample.dng", mosaic, sensor)
    methods = {
        "RCD": (raw, darktable.RCD),
        "RCD, profiled denoise": (raw, darktable.PROFILED_DENOISE),
    }
    for model in ("fast", "best"):
        run(build / "neural-demosaic", raw, "-o", folder / f"{model}.dng", "--model", model)
        methods[f"Neural Demosaic, {model}"] = (folder / f"{model}.dng", darktable.RCD)

    pictures: dict[str, Image.Image] = {}
    for name, (source, module) in methods.items():
        output = folder / f"{len(pictures)}.tif"
        run(*darktable.export_command(source, module, output, "plugins/darkroom/workflow=none"))
        pictures[name] = Image.fromarray(np.rint(tifffile.imread(output) / 257).astype(np.uint8))
    return pictures


def sheet(pictures: dict[str, Image.Image], boxes: tuple[Box, ...]) -> Image.Image:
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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--output", type=Path, default=TOP / "docs/images")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        pictures = develop(options.build, Path(folder))
    sheet(pictures, DETAILS).save(options.output / "comparison.png", optimize=True)
    pair = {"Before: RCD": pictures["RCD"], "After": pictures["Neural Demosaic, best"]}
    sheet(pair, (HEADLINE,)).save(options.output / "before-after.png", optimize=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
