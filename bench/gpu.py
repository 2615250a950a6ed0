# SPDX-License-Identifier: GPL-3.0-or-later
"""Times the GPU engines beside PyTorch on the same weights: python3 -m bench.gpu MODEL...

`host` rows go from a 16-bit mosaic to 16-bit sRGB, both in pageable memory, with the sensor known.
`corrected` rows are those with every correction on: fringes, vignetting, distortion and detail.
`device` rows stay on the GPU; there PyTorch runs only the network, and we also pack and finish.
"""

import argparse
import math
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from bench import gpu_peer as peer
from bench.library import Library
from train import modelfile

ROWS = (
    *("torch", "torch-tiled", "torch-compiled", "cudnn", "cuda"),
    *("cudnn-corrected", "cuda-corrected"),
    *("torch-device", "torch-compiled-device", "cudnn-device", "cuda-device", "classic-device"),
)
WARM_UPS = 4
LEAST_PSNR = 55.0


@dataclass
class Result:
    median: float  # milliseconds
    first: float = math.nan
    psnr: float = math.nan  # against the first host row


def measure(job: peer.Job, warm_ups: int, repeats: int) -> Result:
    times = []
    for _ in range(warm_ups + repeats):
        start = time.perf_counter()
        job()
        if peer.DEVICE.type == "cuda":
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1000)
    return Result(statistics.median(times[warm_ups:]), times[0])


class Contest:
    """The rows of one model."""

    def __init__(self, options: argparse.Namespace, model: Path, mosaic: peer.Pixels) -> None:
        self.options, self.model, self.mosaic = options, model, mosaic
        self.network = peer.prepare(modelfile.load(model))
        self.reference: peer.Pixels | None = None

    def run(self, row: str) -> Result:
        if row.endswith("-device"):
            return self._on_device(row.removesuffix("-device"))
        pixels = np.ones((*self.mosaic.shape, 3), np.uint16)
        if row.endswith("-corrected"):
            return self._ours(row.removesuffix("-corrected"), pixels, corrected=True)
        if row.startswith("torch"):
            tile = self.options.torch_tile if row == "torch-tiled" else 0
            job = peer.host_job(self.network, self.mosaic, pixels, tile, "compiled" in row)
            result = measure(job, 2, self.options.repeats)
        else:
            result = self._ours(row, pixels)
        result.psnr = self._agreement(pixels)
        return result

    def _ours(self, device: str, pixels: peer.Pixels, corrected: bool = False) -> Result:
        library = Library(self.options.build)
        recipe = library.recipe(
            self.mosaic,
            black=peer.BLACK,
            white=peer.WHITE,
            wb=peer.GAINS,
            matrix=peer.MATRIX,
            shot=peer.SHOT,
            read=peer.READ,
            corrected=corrected,
        )
        engine = library.engine(device, str(self.model), self.options.tile)
        try:
            return measure(
                lambda: library.render(engine, recipe, pixels), WARM_UPS, self.options.repeats
            )
        finally:
            library.free_engine(engine)

    def _on_device(self, name: str) -> Result:
        height, width = self.mosaic.shape
        if name == "classic":
            return measure(peer.classic_job(width, height), 1, 3)
        if name.startswith("torch"):
            job = peer.device_job(self.network, width, height, "compiled" in name)
            return measure(job, 2, self.options.repeats)
        command = [self.options.build / "bench/gpu-device", name, self.model, width, height]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=60)
        if done.returncode:
            raise RuntimeError(done.stderr.strip() or f"exit status {done.returncode}")
        return Result(float(done.stdout.splitlines()[-1]))

    def _agreement(self, pixels: peer.Pixels) -> float:
        """The edge is left out: PyTorch pads with zeros where we mirror."""
        edge = peer.halo(self.network)
        inside = pixels[edge:-edge, edge:-edge]
        if self.reference is None:
            self.reference = inside
            return math.nan
        a, b = (
            torch.from_numpy(p.copy()).to(peer.DEVICE).float() for p in (inside, self.reference)
        )
        return 10 * math.log10(65535**2 / max(float((a - b).square().mean()), 1e-3))


def report(results: dict[str, Result]) -> None:
    """Each speed is relative to PyTorch's fastest row of the same kind."""
    print(f"  {'':22}{'ms':>9}{'× torch':>9}{'× classic':>11}{'first ms':>10}{'PSNR':>7}")
    classic = results.get("classic-device", Result(math.nan)).median
    for row, result in results.items():
        on_device = row.endswith("-device")
        rivals = [
            other.median
            for name, other in results.items()
            if name.startswith("torch") and name.endswith("-device") == on_device
        ]
        speed = min(rivals, default=math.nan) / result.median
        gain = classic / result.median if on_device else math.nan
        line = f"{result.median:9.2f}{speed:9.2f}{gain:11.1f}{result.first:10.0f}{result.psnr:7.1f}"
        print(f"  {row:22}{line.replace('nan', '   ')}".rstrip(), flush=True)


@torch.no_grad()
def compare(contest: Contest, rows: list[str]) -> bool:
    results = {}
    sound = True
    for row in rows:
        try:
            results[row] = contest.run(row)
        except Exception as error:  # One broken engine must not cost the other rows.
            print(f"  {row} FAILED: {type(error).__name__}: {str(error)[:300]}", flush=True)
            sound = False
        torch.cuda.empty_cache()
    report(results)
    for row, result in results.items():
        if result.psnr < LEAST_PSNR:
            print(f"  {row} DISAGREES with the first row: under {LEAST_PSNR:.0f} dB")
            sound = False
    return sound


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL", help="a model file")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--size", default="6000x4000", help="sides that are multiples of 16")
    parser.add_argument("--rows", help=f"some of {','.join(ROWS)}")
    parser.add_argument("--compile", action="store_true", help="add torch.compile's rows")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--tile", type=int, default=0, help="our tile; 0 lets the engine choose")
    parser.add_argument("--torch-tile", type=int, default=2000, help="a multiple of 16")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    usual = [row for row in ROWS if options.compile or "compiled" not in row]
    rows = options.rows.split(",") if options.rows else usual
    torch.backends.cudnn.benchmark = True
    width, height = map(int, options.size.split("x"))
    mosaic = peer.make_mosaic(width, height)
    card = torch.cuda.get_device_name() if peer.DEVICE.type == "cuda" else "no GPU"
    print(f"{width}×{height}, {card}, PyTorch {torch.__version__}, median of {options.repeats}")
    sound = True
    for model in options.models:
        print(model.name, flush=True)
        sound &= compare(Contest(options, model, mosaic), rows)
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
