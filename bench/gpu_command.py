# SPDX-License-Identifier: GPL-3.0-or-later
"""Start-up, batches, large pictures and memory on a GPU: python3 -m bench.gpu_command

fresh   a new process turns a lossless-JPEG raw into a 16-bit TIFF
batch   one process turns many such raws into compressed DNGs; with --beside, another build
        takes turns with it on the same files
sizes   the library's time and the card's memory, against the pixels
leak    the card's memory over many pictures
full    the same picture on a card that is nearly full
"""

import argparse
import ctypes
import math
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_uint64, c_void_p
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench import raws
from bench.cpu_command import Usage, run
from bench.library import Library

MB = 1_000_000
KINDS = {"tiled": True, "one stream": False}
LEAST_PSNR = 60.0

Pixels = NDArray[np.uint16]


class Card:
    """The driver's view of the memory, from the context that the engines use too."""

    def __init__(self, index: int) -> None:
        self._driver = ctypes.CDLL("libcuda.so.1")
        context = c_void_p()
        self._call("cuInit", 0)
        self._call("cuDevicePrimaryCtxRetain", byref(context), index)
        self._call("cuCtxSetCurrent", context)

    def _call(self, name: str, *arguments: object) -> None:
        if status := self._driver[name](*arguments):
            raise RuntimeError(f"{name} failed with error {status}")

    def memory(self) -> tuple[int, int]:
        """The bytes that are free, and those in use."""
        free, total = c_size_t(), c_size_t()
        self._call("cuMemGetInfo_v2", byref(free), byref(total))
        return free.value, total.value - free.value

    @contextmanager
    def leaving(self, free: int) -> Iterator[None]:
        address = c_uint64()
        self._call("cuMemAlloc_v2", byref(address), c_size_t(max(self.memory()[0] - free, 1)))
        try:
            yield
        finally:
            self._call("cuMemFree_v2", address)


def parse_size(text: str) -> tuple[int, int]:
    width, height = map(int, text.split("x"))
    return width, height


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.command = options.build / "neural-demosaic"
        self.flags = ("--device", options.device, "--model", options.model, "--overwrite", "-q")

    @cached_property
    def card(self) -> Card:
        return Card(int(self.options.device.partition(":")[2] or 0))

    @cached_property
    def library(self) -> Library:
        return Library(self.options.build)

    def raw(self, kind: str) -> Path:
        path = self.folder / f"{kind}.dng"
        width, height = self.options.size
        return path if path.exists() else raws.write(path, width, height, KINDS[kind])

    def fresh(self) -> None:
        def median(*words: object) -> str:
            times = [run(self.command, *words).seconds for _ in range(3)]
            return f"{statistics.median(times):.2f} s"

        output = ("-o", self.folder / "fresh.tif", *self.flags)
        tiny = raws.write(self.folder / "tiny.dng", raws.PATCH[1], raws.BAND, True)
        print(
            f"  --version {median('--version')}; a tiny raw, for the start {median(tiny, *output)}"
        )
        for kind in KINDS:
            whole, reading = median(self.raw(kind), *output), median("info", self.raw(kind))
            print(f"  {kind:11}{whole}; reading and analysing alone {reading}")

    def shoot(self, command: Path, inputs: list[Path]) -> tuple[Usage, float]:
        """What one run takes, and the MB of a result."""
        with tempfile.TemporaryDirectory(dir=self.folder) as results:
            usage = run(command, *inputs, "--format", "dng", "-o", results, *self.flags)
            sizes = [path.stat().st_size for path in Path(results).glob("*.dng")]
        if len(sizes) != len(inputs):
            raise RuntimeError(f"{len(sizes)} of {len(inputs)} files were written")
        return usage, statistics.mean(sizes) / MB

    def batch(self) -> None:
        count, beside = self.options.files, self.options.beside
        commands = [self.command, *([beside / "neural-demosaic"] if beside else [])]
        for kind in self.options.kinds.split(","):
            with tempfile.TemporaryDirectory(dir=self.folder) as name:
                inputs = [shutil.copy(self.raw(kind), Path(name, f"{i}.dng")) for i in range(count)]
                # A virtual machine is slow to hand out memory for the first time.
                self.shoot(self.command, inputs)
                rounds = [
                    [self.shoot(command, inputs) for command in commands]
                    for _ in range(self.options.repeats)
                ]
            rates = []
            for command, runs in zip(commands, zip(*rounds, strict=True), strict=True):
                usage, size = sorted(runs, key=lambda r: r[0].seconds)[len(runs) // 2]
                rates.append(count / usage.seconds)
                print(
                    f"  {kind:11}{rates[-1]:5.1f} a second;{usage}; {size:.0f} MB a file;", end=" "
                )
                print(command.parent)
            if beside:
                print(f"  {kind:11}{rates[0] / rates[1]:5.2f} times the other build")

    @contextmanager
    def renderer(self, size: tuple[int, int]) -> Iterator[tuple[Callable[[], float], Pixels]]:
        """A new engine: a function that renders and returns the milliseconds, and its pixels."""
        s = raws.SENSOR
        recipe = self.library.recipe(
            raws.mosaic(*size), black=s.black, white=s.white, wb=s.wb, shot=s.shot, read=s.read
        )
        pixels = np.zeros((size[1], size[0], 3), np.uint16)
        engine = self.library.engine(self.options.device, self.options.model)

        def render() -> float:
            start = time.perf_counter()
            self.library.render(engine, recipe, pixels)
            return (time.perf_counter() - start) * 1000

        try:
            yield render, pixels
        finally:
            self.library.free_engine(engine)

    def sizes(self) -> None:
        _, bare = self.card.memory()
        for size in map(parse_size, self.options.sizes.split(",")):
            with self.renderer(size) as (render, _):
                render()
                ms = statistics.median(render() for _ in range(3))
                _, used = self.card.memory()
            megapixels = math.prod(size) / 1e6
            print(
                f"  {megapixels:5.0f} MP {ms:8.1f} ms {ms / megapixels:6.3f} ms/MP;"
                f" {(used - bare) / MB:5.0f} MB of the card, {used / MB:.0f} with the context"
            )

    def leak(self) -> None:
        with self.renderer(self.options.size) as (render, _):
            for _ in range(5):
                render()
            _, before = self.card.memory()
            ms = statistics.median(render() for _ in range(self.options.pictures))
            growth = self.card.memory()[1] - before
        print(f"  {self.options.pictures} pictures of {ms:.1f} ms: {growth} bytes more in use")
        if growth > 0:
            raise RuntimeError("the card's memory grew")

    def full(self) -> None:
        with self.renderer(self.options.size) as (render, reference):
            render()
        for free in map(int, self.options.free.split(",")):
            with self.card.leaving(free * MB), self.renderer(self.options.size) as (render, pixels):
                render()
                ms = render()
            error = np.subtract(pixels, reference, dtype=np.float32)
            psnr = 10 * math.log10(65535**2 / max(float(np.square(error).mean()), 1e-9))
            most = np.abs(error).max()
            print(
                f"  {free:5} MB free: {ms:.1f} ms; {psnr:.1f} dB, at most {most:.0f} of 65535 off"
            )
            if psnr < LEAST_PSNR:
                raise RuntimeError("the picture changed")


ROWS = {
    row.__name__: row for row in (Bench.fresh, Bench.batch, Bench.sizes, Bench.leak, Bench.full)
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--beside", type=Path, help="another build folder, for the batch")
    parser.add_argument("--rows", default=",".join(ROWS))
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--folder", default="/dev/shm", help="a batch takes about 7 GB in it")
    parser.add_argument("--size", type=parse_size, default="6000x4000")
    parser.add_argument("--sizes", default="3000x2000,6000x4000,12000x8000,18976x12648")
    parser.add_argument("--files", type=int, default=50, help="in a batch")
    parser.add_argument("--kinds", default=",".join(KINDS), help="of raws in a batch")
    parser.add_argument("--repeats", type=int, default=3, help="of a batch, for the median")
    parser.add_argument("--pictures", type=int, default=200, help="in the search for a leak")
    parser.add_argument("--free", default="2000,600", help="the MB to leave on a full card")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    size = "{}×{}".format(*options.size)
    print(f"{size}, {options.model} on {options.device}, {len(os.sched_getaffinity(0))} processors")
    failed = False
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        bench = Bench(options, Path(folder))
        for row in options.rows.split(","):
            print(row, flush=True)
            try:
                ROWS[row](bench)
            except (Exception, SystemExit) as error:  # One broken row must not cost the others.
                print(f"  FAILED: {type(error).__name__}: {str(error)[:300]}")
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
