# SPDX-License-Identifier: GPL-3.0-or-later
"""Times ncnn's Vulkan on our weights, for 24 MP: python3 -m bench.vulkan_peer MODEL...

It needs `pip install ncnn`, whose binding cannot keep tensors on the device. So the graph starts
by enlarging a small input and ends with a crop, and nearly nothing is copied. ncnn gets the
network alone, without halos, packing or finishing, and the fastest of its settings counts.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import ncnn
import numpy as np
import torch
from numpy.typing import NDArray

from train import modelfile
from train.network import Layer, Network

PICTURE = 3000 * 2000  # pixels of the graph's input
ENLARGEMENT = 8
TOLERANCE = 0.05  # of the largest output; ncnn's Winograd in halves is this rough

Row = tuple[str, list[str], str, str]  # kind, inputs, output, parameters


def convolution(network: Network, layer: Layer) -> tuple[str, str, bytes]:
    weight = network.weights[f"{layer.name}.weight"].float()
    weight = weight.transpose(0, 1) if layer.op == "deconv" else weight
    outputs, _, kernel, _ = weight.shape
    parameters = f"0={outputs} 1={kernel} 3={layer.stride} 4={layer.sides[0]} 6={weight.numel()}"
    kind = "Deconvolution" if layer.op == "deconv" else "Convolution"
    return kind, parameters, bytes(4) + weight.numpy().tobytes()


def convert(network: Network) -> tuple[list[Row], bytes]:
    """For networks like the built-in ones. A ReLU joins its convolution, as ncnn would have it."""
    rows: list[Row] = []
    weights = b""
    for layer in network.layers:
        if layer.op == "relu":
            kind, inputs, _, parameters = rows.pop()
            rows.append((kind, inputs, layer.name, f"{parameters} 9=1"))
        elif layer.op == "add":
            rows.append(("BinaryOp", list(layer.inputs), layer.name, "0=0"))
        else:
            kind, parameters, data = convolution(network, layer)
            rows.append((kind, list(layer.inputs), layer.name, parameters))
            weights += data
    first = ("Interp", ["small"], "input", f"0=1 1={ENLARGEMENT}.0 2={ENLARGEMENT}.0")
    last = ("Crop", [rows[-1][2]], "corner", "3=16 4=16 5=12")
    return [("Input", [], "small", ""), first, *rows, last], weights


def describe(rows: list[Row]) -> str:
    """ncnn's text, in which each reader of a tensor needs a name of its own for it."""
    readers = Counter(name for row in rows for name in row[1])
    taken: Counter[str] = Counter()
    lines, blobs = [], len(rows)
    for kind, inputs, output, parameters in rows:
        names = " ".join(f"{n}#{taken[n]}" if readers[n] > 1 else n for n in inputs)
        taken.update(inputs)
        lines.append(f"{kind} {output} {len(inputs)} 1 {names} {output} {parameters}")
        if (count := readers[output]) > 1:
            copies = " ".join(f"{output}#{i}" for i in range(count))
            lines.append(f"Split {output}# 1 {count} {output} {copies}")
            blobs += count
    return "\n".join(["7767517", f"{len(lines)} {blobs}", *lines, ""])


def load(network: Network, winograd: bool, halves: bool) -> Any:
    net = ncnn.Net()
    net.opt.use_vulkan_compute = True
    net.opt.use_winograd_convolution = winograd
    net.opt.use_fp16_arithmetic = halves
    rows, weights = convert(network)
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(weights)
        if net.load_param_mem(describe(rows)) or net.load_model(file.name):
            raise SystemExit("ncnn refuses the model")
    return net


def run(net: Any, small: NDArray[np.float32]) -> NDArray[np.float32]:
    extractor = net.create_extractor()
    extractor.input("small", ncnn.Mat(small))
    status, corner = extractor.extract("corner")
    if status:
        raise SystemExit(f"ncnn fails with {status}")
    return np.array(corner)


def measure(network: Network, net: Any, width: int, height: int) -> tuple[float, float]:
    """The milliseconds for a picture in such tiles, and the error relative to PyTorch."""
    channels = network.weights[f"{network.layers[0].name}.weight"].shape[1]
    shape = (channels, height // ENLARGEMENT, width // ENLARGEMENT)
    small = np.random.default_rng(1).random(shape, np.float32)
    times = []
    for _ in range(4):
        start = time.perf_counter()
        corner = run(net, small)
        times.append(time.perf_counter() - start)

    near = torch.from_numpy(small[None, :, :24, :24])
    near = near.repeat_interleave(ENLARGEMENT, 2).repeat_interleave(ENLARGEMENT, 3)
    expected = network(near)[0, :, :16, :16].numpy()
    error = float(np.abs(corner - expected).max() / np.abs(expected).max())
    return statistics.median(times[1:]) * 1000 * PICTURE / (width * height), error


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL", help="a model file")
    parser.add_argument("--tile", default="1504x1000", help="of the graph's input")
    options = parser.parse_args()
    if ncnn.get_gpu_count() == 0:
        raise SystemExit("ncnn finds no Vulkan device")
    for model in options.models:
        network = modelfile.load(model)
        for winograd, halves in itertools.product((False, True), repeat=2):
            net = load(network, winograd, halves)
            taken, error = measure(network, net, *map(int, options.tile.split("x")))
            verdict = "" if error < TOLERANCE else " WRONG"
            print(
                f"{model.stem} {winograd=} {halves=}: {taken:.1f} ms, off by {error:.2g}{verdict}"
            )
            net.clear()


if __name__ == "__main__":
    main()
