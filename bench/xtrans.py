# SPDX-License-Identifier: GPL-3.0-or-later
"""X-Trans beside darktable's Markesteijn, in colour PSNR: python3 -m bench.xtrans PHOTOGRAPHS

The photographs, all of one size, are stacked in one mosaic. Both programs are told its noise.
"""

import argparse
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from bench import darktable, peers, raws
from bench.cpu_command import run
from bench.peers import Array

BORDER = 8
EXPOSURE = 0.5
CAMERA_TO_SRGB = np.array([[1.70, -0.58, -0.12], [-0.18, 1.56, -0.38], [0.03, -0.52, 1.49]])
CLEAN = raws.scene.Sensor(raws.scene.XTRANS, 0, 65280, (1, 1, 1), shot=0, read=0)
NOISY = raws.scene.Sensor(raws.scene.XTRANS, 2048, 65535, shot=2.5e-3, read=0)


def load(folder: Path, every: int) -> list[Array]:
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".png", ".webp"))[::every]
    photos = [np.asarray(Image.open(path).convert("RGB")) / 255 for path in paths]
    return [np.rot90(photo) if len(photo) > len(photo[0]) else photo for photo in photos]


def encode(light: Array) -> Array:
    light = light.clip(0, 1)
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def report(name: str, result: Array, photos: list[Array]) -> None:
    parts = np.vsplit(np.rint(255 * result.clip(0, 1)) / 255, len(photos))
    scores = [raws.scene.psnr(*pair, BORDER) for pair in zip(parts, photos, strict=True)]
    print(f"{name:48}{np.mean(scores):6.2f}", flush=True)


def markesteijn(raw: Path, name: str, *more: darktable.Module) -> Array:
    modules = [darktable.MARKESTEIJN, *more]
    output = peers.by_darktable(raw, modules, raw.with_name(f"{name}.tif"), darktable.PLAIN)
    return np.asarray(raws.colour.to_linear(peers.read(output)) / EXPOSURE)


def ours(build: Path, mosaic: Path, model: str, *flags: str) -> Array:
    output = mosaic.with_name("ours.tif")
    flags += ("--model", model, "--space", "camera", "--depth", "float", "--overwrite")
    run(build / "neural-demosaic", mosaic, "-o", output, *flags)
    return np.asarray(tifffile.imread(output))


def score_clean(photos: list[Array], folder: Path, options: argparse.Namespace) -> None:
    """darktable gets the encoded numbers at half their size, so that it takes none as clipped."""
    scene = np.vstack(photos)
    raw = raws.dng.write_dng(folder / "clean.dng", CLEAN.capture(EXPOSURE * scene), CLEAN)
    result = markesteijn(raw, "clean")
    # Demosaicing keeps the samples, so any loss in them is the rest of darktable's doing.
    kept = raws.scene.psnr(*(raws.scene.sample(p, CLEAN.pattern) for p in (result, scene)))
    print(f"darktable returns the samples at {kept:.1f} dB")
    report("clean, Markesteijn", result, photos)
    mosaic = CLEAN.save(folder / "mosaic.tif", scene)
    for model in options.models.split(","):
        result = ours(options.build, mosaic, model, *CLEAN.flags(), "--encoding", "srgb")
        report(f"clean, {model}", result, photos)


def score_noisy(photos: list[Array], folder: Path, options: argparse.Namespace) -> None:
    mixing = np.linalg.inv(CAMERA_TO_SRGB)
    samples = NOISY.capture(EXPOSURE * raws.colour.to_linear(np.vstack(photos)) @ mixing.T)
    matrix = raws.dng.xyz_matrix(NOISY.wb, mixing)
    raw = raws.dng.write_dng(folder / "noisy.dng", samples, NOISY, ColorMatrix1=matrix)
    report("iso6400, Markesteijn", encode(markesteijn(raw, "noisy")), photos)
    for method, strength in product(("wavelets", "means"), options.strengths.split(",")):
        name = f"{method} at {strength}"
        denoise = darktable.denoise_for(NOISY.shot, float(strength), wavelets=method == "wavelets")
        report(f"iso6400, Markesteijn, {name}", encode(markesteijn(raw, name, denoise)), photos)
    tifffile.imwrite(folder / "mosaic.tif", samples)
    for model in options.models.split(","):
        camera = ours(options.build, folder / "mosaic.tif", model, *NOISY.flags())
        report(f"iso6400, {model}", encode(camera * NOISY.wb @ CAMERA_TO_SRGB.T / EXPOSURE), photos)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path, help="a folder")
    parser.add_argument("--every", type=int, default=4, help="default: %(default)s")
    parser.add_argument("--models", default="fast,best", help="default: %(default)s")
    parser.add_argument("--strengths", default="0.125,0.25,0.5,1", help="of darktable's denoising")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    options = parser.parse_args()
    photos = load(options.photographs, options.every)
    with tempfile.TemporaryDirectory() as folder:
        score_clean(photos, Path(folder), options)
        score_noisy(photos, Path(folder), options)
    return 0


if __name__ == "__main__":
    sys.exit(main())
