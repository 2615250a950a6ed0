# SPDX-License-Identifier: GPL-3.0-or-later
"""The whole command on the CPU, from file to file: python3 -m bench.cpu_command [--raw FILE]

Shows time and peak memory for each size. With a raw file it also runs darktable, with RCD and its
profiled denoise.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench import darktable

STRIP = 100  # rows of a generated mosaic that repeat


@dataclass(frozen=True)
class Usage:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return (
            f"{self.seconds:7.2f} s {self.processor_seconds:7.2f} s of CPU {self.megabytes:6.0f} MB"
        )


def run(*command: object) -> Usage:
    start = time.perf_counter()
    words = list(map(str, command))
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        output = child.stdout.read().decode(errors="replace") if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{words[0]} failed: {output}")
    seconds = time.perf_counter() - start
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output)


def write_mosaic(path: Path, width: int, height: int) -> None:
    """Waves under shot noise, strip by strip: a child's peak memory starts from ours."""
    waves = 300 + 200 * np.sin(
        np.arange(width) / 37 + np.arange(STRIP)[:, None] * 2 * np.pi / STRIP
    )
    strip = (8 * np.random.default_rng(1).poisson(waves)).astype(">u2")
    with path.open("wb") as file:
        file.write(f"P5 {width} {height} 16383\n".encode())
        for top in range(0, height, STRIP):
            file.write(strip[: height - top].tobytes())


def develop(options: argparse.Namespace, source: Path, model: str, *flags: object) -> Usage:
    flags += ("--device", "cpu", "--model", model, "--depth", options.depth)
    target = options.folder / "ours.tif"
    usage = run(options.build / "neural-demosaic", source, "-o", target, *flags)
    target.unlink()
    return usage


def sizes(options: argparse.Namespace) -> None:
    source = options.folder / "mosaic.pgm"
    first: dict[str, float] = {}
    for size in options.sizes.replace(",", " ").split():
        width, height = map(int, size.split("x"))
        write_mosaic(source, width, height)
        for model in options.models.split(","):
            usage = develop(options, source, model, "--pattern", "RGGB")
            ratio = usage.seconds / first.setdefault(model, usage.seconds)
            budget = 150 + 10 * width * height / 1e6
            name = f"{Path(model).stem:10}{size:12}"
            print(f"{name}{usage} (limit {budget:.0f}); {ratio:.2f} times the first", flush=True)


def beside_darktable(options: argparse.Namespace) -> None:
    for model in options.models.split(","):
        print(f"{Path(model).stem:10}{options.raw.name} {develop(options, options.raw, model)}")
    if not shutil.which("darktable-cli"):
        print("darktable skipped: darktable-cli is not installed")
        return
    output = options.folder / "darktable.tif"
    command = darktable.export_command(options.raw, [darktable.PROFILED_DENOISE], output)
    command += ["-d", "perf"]
    # The first run sets up darktable's folders, which its users have long done.
    usage = min(run(*command), run(*command), key=lambda usage: usage.seconds)
    if "`denoiseprofile'" not in usage.output:
        sys.exit(f"darktable did not denoise: {usage.output}")
    print(f"darktable {options.raw.name} {usage}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--models", default="fast", help="such as fast,best")
    parser.add_argument("--sizes", default="6000x4000,18976x12648", help="default: %(default)s")
    parser.add_argument("--depth", default="16")
    parser.add_argument("--raw", type=Path, help="a camera's file")
    options = parser.parse_args()
    print(f"{len(os.sched_getaffinity(0))} processors, load average {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        options.folder = Path(folder)
        sizes(options)
        if options.raw:
            beside_darktable(options)
    return 0


if __name__ == "__main__":
    sys.exit(main())
