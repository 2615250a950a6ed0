# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks the vulkan engine against the CPU and times it beside CUDA: python3 -m bench.vulkan

Times are for 24 MP. `device` goes from device memory to device memory, with packing, finishing and
halos, and `host` from a 16-bit mosaic to 16-bit sRGB in pageable memory, on a warm engine.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
from numpy.typing import NDArray

from bench.library import Library

LEAST_PSNR = 55.0
ROWS = {
    "cuda, portable": ("cuda", {"ND_CUDA_KERNELS": "portable"}),
    "vulkan": ("vulkan", {}),
    "in 512 MB": ("vulkan", {"ND_VULKAN_MEMORY": "512"}),
    "without matrices": ("vulkan", {"ND_VULKAN_WITHOUT": "matrices"}),
    "without halves": ("vulkan", {"ND_VULKAN_WITHOUT": "halves"}),
}
CHECKED = 512  # rows and columns that the CPU computes too


def make_mosaic(width: int, height: int) -> NDArray[np.uint16]:
    """Coloured waves and a chequerboard under noise."""
    y, x = np.ogrid[:CHECKED, :CHECKED]
    light = 0.25 + 0.1 * np.sin(x / 37 + y / 53 + y % 2 + x % 2) + 0.15 * ((x // 45 + y // 31) % 2)
    light += np.random.default_rng(1).normal(0, np.sqrt(7e-4 * light))
    patch = (512 + 15871 * light).astype(np.uint16)
    return np.tile(patch, (height // CHECKED + 1, width // CHECKED + 1))[:height, :width].copy()


class Contest:
    def __init__(self, build: Path, width: int, height: int) -> None:
        self.build, self.width, self.height = build, width, height
        self.library = Library(build)
        mosaic = make_mosaic(width, height)
        self.shapes = mosaic.shape, mosaic[:CHECKED, :CHECKED].shape
        self.whole, self.corner = (
            self.library.recipe(part, black=512, white=16383, wb=(2, 1, 1.5), shot=7e-4, read=1e-6)
            for part in (mosaic, mosaic[:CHECKED, :CHECKED])
        )

    def render(self, device: str, model: str, repeats: int) -> tuple[NDArray[np.uint16], float]:
        """The corner's pixels, and the milliseconds for the whole picture."""
        engine = self.library.engine(device, model)
        pixels, corner = (np.ones((*shape, 3), np.uint16) for shape in self.shapes)
        self.library.render(engine, self.corner, corner)
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            self.library.render(engine, self.whole, pixels)
            times.append((time.perf_counter() - start) * 1000)
        self.library.free_engine(engine)
        return corner, statistics.median(times[1:] or [math.nan])

    def on_device(self, device: str, model: str) -> float:
        command = [self.build / "bench/gpu-device", device, model, self.width, self.height, 3]
        return float(subprocess.check_output(list(map(str, command)), text=True).split()[-1])


def compare(contest: Contest, model: str, rows: list[str]) -> bool:
    expected, _ = contest.render("cpu", model, 0)
    first = math.nan
    sound = True
    print(f"{model:20}{'device ms':>10}{'× first':>9}{'host ms':>9}{'dB from CPU':>13}")
    for row in rows:
        device, variables = ROWS[row]
        with mock.patch.dict(os.environ, variables):
            corner, host = contest.render(device, model, 4)
            alone = contest.on_device(device, model)
        first = alone if math.isnan(first) else first
        psnr = 10 * math.log10(65535**2 / np.mean((corner.astype(float) - expected) ** 2))
        sound &= psnr >= LEAST_PSNR
        print(f"  {row:18}{alone:10.1f}{alone / first:9.2f}{host:9.1f}{psnr:13.1f}", flush=True)
    return sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["fast", "best"], metavar="MODEL")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--size", default="6000x4000")
    parser.add_argument("--no-cuda", action="store_true", help="for another make of card")
    options = parser.parse_args()
    contest = Contest(options.build, *map(int, options.size.split("x")))
    rows = list(ROWS)[options.no_cuda :]
    results = [compare(contest, model, rows) for model in options.models]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
