# SPDX-License-Identifier: GPL-3.0-or-later
"""Times the CPU engine beside other runtimes on the same weights: python3 -m bench.cpu MODEL...

We go from a 16-bit mosaic to 16-bit sRGB. The peers run only the network, at the best of several
tilings, and their time for the picture is scaled from their fastest round of tiles.
"""

import argparse
import ctypes
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from bench import cpu_peers, gpu_peer
from bench.library import Library
from train import modelfile

ROWS = ("picture", "preview", "scaling")
PREVIEW = 512
PEAK_ROUNDS = 30_000_000
# ONNX Runtime has no such switch, and always uses all that the processor has.
LIMITS = {"avx2": {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}}

Size = tuple[int, int]


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls it in a fresh process, where no other runtime's threads are spinning."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def fastest(job: Callable[[], object], repeats: int, clock: cpu_peers.Clock) -> float:
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def peak(options: argparse.Namespace, threads: int) -> float:
    """Multiply-adds a second, in registers alone."""
    vectors = "avx512" if options.isa == "amx" else options.isa
    loop = ctypes.CDLL(str(options.build.resolve() / "bench/libcpu-peak.so"))[f"peak_{vectors}"]
    loop.restype, loop.argtypes = ctypes.c_int64, (ctypes.c_int64, ctypes.c_float)
    rounds, seeds = [PEAK_ROUNDS] * threads, [0.5] * threads
    with ThreadPoolExecutor(threads) as pool:
        seconds = fastest(lambda: list(pool.map(loop, rounds, seeds)), 5, options.clock)
    return float(loop(1, 0.5) * PEAK_ROUNDS * threads / seconds)


def ours(
    options: argparse.Namespace, model: Path, size: Size, threads: int, repeats: int
) -> tuple[float, float]:
    """Seconds, and how many processors were busy on average."""
    library = Library(options.build)
    recipe = library.recipe(
        gpu_peer.make_mosaic(*size),
        black=gpu_peer.BLACK,
        white=gpu_peer.WHITE,
        wb=gpu_peer.GAINS,
        matrix=gpu_peer.MATRIX,
        shot=gpu_peer.SHOT,
        read=gpu_peer.READ,
    )
    pixels = np.ones((size[1], size[0], 3), np.uint16)
    engine = library.engine("cpu", str(model), options.tile, threads)
    start, used = time.perf_counter(), time.process_time()
    seconds = fastest(lambda: library.render(engine, recipe, pixels), repeats, options.clock)
    busy = (time.process_time() - used) / (time.perf_counter() - start)
    library.free_engine(engine)
    return seconds, busy


def theirs(
    name: str, model: Path, plans: list[cpu_peers.Plan], threads: int, clock: cpu_peers.Clock
) -> tuple[float, float, cpu_peers.Plan]:
    network = modelfile.load(model)
    results = [(*cpu_peers.measure(name, network, plan, threads, clock), plan) for plan in plans]
    return min(results, key=lambda result: result[0])


def compare(options: argparse.Namespace, model: Path, threads: int, preview: bool) -> None:
    network = modelfile.load(model)
    size = (PREVIEW, PREVIEW) if preview else options.size
    if preview:
        side = PREVIEW + 2 * gpu_peer.halo(network)
        plans = [cpu_peers.Plan(side, side, 1, 1)]
    else:
        plans = [cpu_peers.Plan.of(network, size, tile, 1) for tile in options.peer_tiles]
        plans += [cpu_peers.Plan.of(network, size, t, threads) for t in options.stream_tiles]

    seconds, _ = apart(ours, options, model, size, threads, 20 if preview else options.repeats)
    rate = network.kmac_per_pixel() * 1000 * size[0] * size[1] / seconds
    limit = peak(options, threads)
    print(f"{model.stem}, {size[0]}×{size[1]}, {threads} threads")
    print(f"  {'ours':14}{seconds:8.3f} s  {rate / 1e9:.0f} GMAC/s of direct convolution", end="")
    print(f", {rate / limit:.2f} times the FMA peak of {limit / 1e9:.0f}", flush=True)
    for name in options.peers:
        try:
            other, error, plan = apart(theirs, name, model, plans, threads, options.clock)
            outcome = f"{other:8.3f} s  {other / seconds:.2f} times ours; {plan}; error {error:.0e}"
        except Exception as problem:  # One missing or broken peer must not cost the other rows.
            verdict = "skipped" if isinstance(problem, ImportError) else "FAILED"
            outcome = f"  {verdict}: {' '.join(str(problem).split())[:200]}"
        print(f"  {name:14}{outcome}", flush=True)


def scaling(options: argparse.Namespace, model: Path, most: int) -> None:
    """The peak's own scaling shows what the physical cores allow."""
    print(f"{model.stem}, {options.size[0]}×{options.size[1]}, against one thread")
    alone = None
    for threads in sorted({min(2**power, most) for power in range(12)}):
        seconds, busy = ours(options, model, options.size, threads, min(threads, options.repeats))
        limit = peak(options, threads)
        alone = alone or (seconds, limit)
        print(f"  {threads:3} threads{seconds:8.3f} s  {alone[0] / seconds:.2f} times", end="")
        print(f", {busy:.1f} busy; the FMA peak {limit / alone[1]:.2f} times", flush=True)


def parse_options() -> argparse.Namespace:
    def words(text: str) -> list[str]:
        return [word for word in text.split(",") if word]

    def numbers(text: str) -> tuple[int, ...]:
        return tuple(map(int, words(text.replace("x", ","))))

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", type=Path, nargs="+", metavar="MODEL", help="a .safetensors file")
    add("--build", type=Path, default=Path("build"), help="the build folder")
    add("--isa", choices=("avx2", "avx512", "amx", "neon"), default="avx2")
    add("--size", type=numbers, default="6000x4000")
    add("--threads", type=numbers, default=str(len(os.sched_getaffinity(0))), help="such as 2,16")
    add("--rows", type=words, default=",".join(ROWS), help="default: %(default)s")
    add("--peers", type=words, default=",".join(cpu_peers.PEERS), help="default: %(default)s")
    add("--peer-tiles", type=numbers, default="1000,2000,3000", help="with all threads on a tile")
    add("--stream-tiles", type=numbers, default="1000", help="with a tile for each thread")
    add("--tile", type=int, default=0, help="our tile; 0 lets the engine choose")
    add("--repeats", type=int, default=3)
    add("--cpu-time", action="store_true", help="for a busy machine: one thread, by its CPU time")
    options = parser.parse_args()
    options.clock = time.process_time if options.cpu_time else time.perf_counter
    if options.cpu_time:
        options.threads, options.stream_tiles = (1,), ()
    if unknown := {*options.rows} - {*ROWS} | {*options.peers} - {*cpu_peers.PEERS}:
        parser.error(f"unknown row or peer: {', '.join(unknown)}")
    return options


def main() -> int:
    options = parse_options()
    os.environ.update(LIMITS.get(options.isa, {}), ND_CPU=options.isa)
    print(
        f"{options.isa}, by {options.clock.__name__}, load average {os.getloadavg()[0]:.1f}",
        flush=True,
    )
    for model in options.models:
        for threads in options.threads:
            for row in ("picture", "preview"):
                if row in options.rows:
                    compare(options, model, threads, row == "preview")
        if "scaling" in options.rows:
            apart(scaling, options, model, max(options.threads))
    return 0


if __name__ == "__main__":
    sys.exit(main())
