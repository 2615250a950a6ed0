# SPDX-License-Identifier: GPL-3.0-or-later
"""What a call in GIMP costs at 24 MP on the CPU: python3 -m bench.gimp [--float] [--runs N]

The peers are the network alone, and a plug-in that only copies the pixels. The limits are 1.3 times
their sum, and 500 MB for the plug-in's process. CPU time counts GIMP's and the plug-in's.
"""

import argparse
import contextlib
import importlib
import os
import re
import select
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from bench.library import Library

# The tests' helpers have no type annotations.
driver: Any = importlib.import_module("tests.support.gimp")
scenes: Any = importlib.import_module("tests.support.scene")

CALL = "call({!r}, image=image, drawables=image.get_layers(), **more); None"


def cpu_seconds(pid: int) -> float:
    """Of a process and its children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def children(pid: int) -> set[str]:
    return set(Path(f"/proc/{pid}/task/{pid}/children").read_text().split())


def measure(gimp: Any, procedure: str, **more: str) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and the plug-in's peak in MB."""
    gimp("image = new_image(mosaic, kind)")
    pid = gimp.process.pid
    others, peak = children(pid), 0.0
    wall, cpu = time.perf_counter(), cpu_seconds(pid)
    gimp.start(CALL.format(procedure), more=more)
    while not select.select([gimp.socket], [], [], 0.01)[0]:
        for child in children(pid) - others:
            with contextlib.suppress(OSError):
                status = Path(f"/proc/{child}/status").read_text()
                # Until it has started, the child is a copy of GIMP.
                if found := re.search(
                    r"Name:\s+(?:neural|gimp-copy).*VmHWM:\s+(\d+)", status, re.S
                ):
                    peak = max(peak, int(found[1]) * 1024 / 1e6)
    gimp.finish()
    wall = time.perf_counter() - wall
    driver.wait_for(lambda: children(pid) <= others, "the plug-in to end")
    cpu = cpu_seconds(pid) - cpu
    gimp("image.delete()")
    return wall, cpu, peak


def network(build: Path, mosaic: Any, depth: type[np.generic]) -> tuple[float, float, float]:
    library = Library(build)
    scale = 1 if depth is np.uint16 else 1 / 4095
    levels = {"black": 256 * scale, "white": 4095 * scale, "shot": 2e-4, "read": 2e-6}
    recipe = library.recipe(mosaic, wb=(2, 1, 1.6), depth=depth, **levels)  # type: ignore[arg-type]
    engine = library.engine("cpu", "fast")
    pixels = np.ones((*mosaic.shape, 3), depth)
    wall, cpu = time.perf_counter(), time.process_time()
    library.render(engine, recipe, pixels)
    taken = time.perf_counter() - wall, time.process_time() - cpu, 0.0
    library.free_engine(engine)
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--float", action="store_true", help="a float image, not a 16-bit one")
    parser.add_argument("--runs", type=int, default=3, help="the best counts")
    options = parser.parse_args()
    build = options.build.resolve()

    mosaic = np.tile(scenes.Sensor().capture(scenes.make_scene(200, 300)), (20, 20))
    mosaic = (mosaic / np.float32(4095)).astype(np.float32) if options.float else mosaic
    runs: dict[str, list[tuple[float, float, float]]] = {"network": [], "copy": [], "call": []}
    with tempfile.TemporaryDirectory() as name:
        environment = driver.make_profile(Path(name), build)
        Path(name, "stock/gimp-copy").mkdir()
        shutil.copy(build / "bench/gimp-copy", Path(name, "stock/gimp-copy"))
        with driver.Gimp(environment) as gimp:
            gimp("pass", mosaic=mosaic, kind="FLOAT_LINEAR" if options.float else "U16_NON_LINEAR")
            for _ in range(options.runs):
                runs["network"].append(network(build, mosaic, mosaic.dtype.type))
                runs["copy"].append(measure(gimp, "plug-in-copy"))
                runs["call"].append(
                    measure(gimp, "plug-in-neural-demosaic", device="cpu", model="fast")
                )

    best = {name: np.min(taken, axis=0) for name, taken in runs.items()}
    for name, (wall, cpu, _) in best.items():
        print(f"{name:8} {wall:6.2f} s wall {cpu:6.2f} s CPU")
    wall, cpu = best["call"][:2] / (best["network"] + best["copy"])[:2]
    print(f"ratio    {wall:6.2f}   wall {cpu:6.2f}   CPU")
    print(f"peak     {max(peak for *_, peak in runs['call']):6.0f} MB")


if __name__ == "__main__":
    main()
