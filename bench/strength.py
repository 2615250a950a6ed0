# SPDX-License-Identifier: GPL-3.0-or-later
"""A strength from one pass of the network, beside the mix of two: python3 -m bench.strength

With pictures it prints their mean PSNR in sRGB at strength 50. Without, it times nd_render ().
"""

import argparse
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bench import raws
from bench.library import Library

Array = NDArray[np.float32]
scene = raws.scene

FILTERS = {"bayer": "RGGB", "xtrans": scene.XTRANS, "quad": scene.QUAD, "mono": "mono"}
NOISES = {"iso6400": (2.5e-3, 1e-5), "iso200": (1e-4, 1e-6)}
TIMED = (100, 50, 10)  # the last takes both passes
BORDER = 8


def linear(path: Path) -> Array:
    v = np.asarray(Image.open(path).convert("RGB"), np.float32) / 255
    return np.where(v > 0.04045, ((v + 0.055) / 1.055) ** 2.4, v / 12.92).astype(np.float32)


def encoded(light: Array) -> Array:
    v = np.clip(light, 0, 1)
    return np.where(v > 0.0031308, 1.055 * v ** (1 / 2.4) - 0.055, v * 12.92).astype(np.float32)


def compare(library: Library, options: argparse.Namespace, model: str, name: str) -> None:
    engine = library.engine(options.device, model)
    plain = scene.Sensor(FILTERS[name], wb=(1, 1, 1) if name == "mono" else (2, 1, 1.6))
    for label, (shot, read) in NOISES.items():
        sensor, scores = replace(plain, shot=shot, read=read), []
        for light in map(linear, options.pictures):
            mosaic, results = np.minimum(sensor.expose(light), 1), []
            for strength in (0, 50, 100):
                recipe = library.recipe(
                    mosaic,
                    black=0,
                    white=1,
                    wb=sensor.wb,
                    shot=shot,
                    read=read,
                    space="linear-srgb",
                    depth=np.float32,
                    more=f"pattern={sensor.pattern} strength={strength}",
                )
                results.append(np.empty_like(light))
                library.render(engine, recipe, results[-1])
            truth = encoded(sensor.see(light) * sensor.wb)
            one, two = encoded(results[1]), encoded(np.mean(results[::2], 0))
            scores.append(
                [scene.psnr(*p, BORDER) for p in ((one, truth), (two, truth), (one, two))]
            )
        row = "one pass {:.2f}, two {:.2f}, between them {:.1f} dB".format(*np.mean(scores, 0))
        print(f"{model} {name} {label}: {row}", flush=True)
    library.free_engine(engine)


def measure(library: Library, options: argparse.Namespace, model: str, name: str) -> None:
    engine = library.engine(options.device, model)
    mosaic = np.random.default_rng(0).integers(2000, 2400, options.size[::-1], np.uint16)
    pixels = np.zeros((*mosaic.shape, 3), np.uint16)
    recipes = [
        library.recipe(
            mosaic,
            black=0,
            white=16383,
            wb=(2, 1, 1.6),
            shot=1e-3,
            read=1e-6,
            more=f"pattern={FILTERS[name]} strength={strength} {options.settings}",
        )
        for strength in TIMED
    ]
    times = np.empty((options.rounds, len(TIMED)))
    for turn, index in np.ndindex(times.shape):
        start = time.perf_counter()
        library.render(engine, recipes[index], pixels)
        times[turn, index] = 1000 * (time.perf_counter() - start)
    row = ", ".join(f"{ms:.1f} ms at {s}" for s, ms in zip(TIMED, times.min(0), strict=True))
    print(f"{options.device} {model} {name}: {row}", flush=True)
    library.free_engine(engine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, nargs="*")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--models", nargs="+", default=["fast", "best"])
    parser.add_argument("--filters", nargs="+", choices=FILTERS, default=list(FILTERS))
    parser.add_argument("--size", type=int, nargs=2, default=[6000, 4000], help="that is timed")
    parser.add_argument("--rounds", type=int, default=5, help="of which the fastest counts")
    parser.add_argument("--settings", default="", help="further timed ones, as sharpen=100")
    options = parser.parse_args()
    library = Library(options.build)
    for model, name in product(options.models, options.filters):
        (compare if options.pictures else measure)(library, options, model, name)


if __name__ == "__main__":
    main()
