# SPDX-License-Identifier: GPL-3.0-or-later
"""The CPU benchmark's peers: other runtimes on the same weights, each tiled as suits it best."""

import importlib
import math
import os
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from bench.gpu_peer import halo
from train import transform
from train.network import Network

Array = NDArray[np.float32]
Runner = Callable[[], Any]
Clock = Callable[[], float]
# A network, its input, the streams and the threads in all; one runner for each stream.
Peer = Callable[[Network, Array, int, int], list[Runner]]

ONNX_OPS = {"conv": "Conv", "deconv": "ConvTranspose", "relu": "Relu", "add": "Add"}
CHECKED = 16  # values along each side of the corner that is compared


def _onnx(network: Network, x: Array) -> bytes:
    onnx = importlib.import_module("onnx")
    make = onnx.helper
    nodes = []
    for layer in network.layers:
        inputs, attributes = list(layer.inputs), {}
        if layer.op in ("conv", "deconv"):
            inputs.append(f"{layer.name}.weight")
            kernel = list(network.weights[inputs[-1]].shape[2:])
            attributes = {"kernel_shape": kernel, "strides": [layer.stride] * 2}
            attributes["pads"] = [*layer.sides[::2], *layer.sides[1::2]]
        nodes.append(make.make_node(ONNX_OPS[layer.op], inputs, [layer.name], **attributes))
    graph = make.make_graph(
        nodes,
        "network",
        [make.make_tensor_value_info("input", onnx.TensorProto.FLOAT, x.shape)],
        [make.make_tensor_value_info(network.layers[-1].name, onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(w.numpy(), name) for name, w in network.weights.items()],
    )
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())


def _onnxruntime(network: Network, x: Array, streams: int, threads: int) -> list[Runner]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads // streams
    session = runtime.InferenceSession(_onnx(network, x), options, ["CPUExecutionProvider"])
    return [lambda: session.run(None, {"input": x})[0]] * streams


def _openvino(precision: str) -> Peer:
    def peer(network: Network, x: Array, streams: int, threads: int) -> list[Runner]:
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
        core = importlib.import_module("openvino").Core()
        abilities = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        limited = os.environ.get("ONEDNN_MAX_CPU_ISA") == "AVX2"
        if precision == "bf16" and (limited or "BF16" not in abilities):
            raise ImportError("these instructions have no bf16")
        settings = {
            "INFERENCE_PRECISION_HINT": precision,
            "INFERENCE_NUM_THREADS": threads,
            "NUM_STREAMS": streams,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,
        }
        model = core.compile_model(core.read_model(_onnx(network, x)), "CPU", settings)

        def runner(request: Any) -> Runner:
            return lambda: request.infer(x, share_inputs=True, share_outputs=True)[0]

        return [runner(model.create_infer_request()) for _ in range(streams)]

    return peer


class _Module(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.network(x)


def _torch(network: Network, x: Array, streams: int, threads: int) -> list[Runner]:
    """Frozen, so that weights and activations stay in oneDNN's own layout."""
    jit: Any = torch.jit
    tensor = torch.from_numpy(x)
    warnings.simplefilter("ignore", jit.TracerWarning)
    traced = jit.trace(_Module(network).eval(), tensor[..., :32, :32], check_trace=False)
    frozen = jit.optimize_for_inference(traced)

    def run() -> Any:
        torch.set_num_threads(threads // streams)
        with torch.no_grad(), jit.optimized_execution(False):
            return frozen(tensor)

    return [run] * streams


PEERS: dict[str, Peer] = {
    "onnxruntime": _onnxruntime,
    "openvino": _openvino("f32"),
    "openvino-bf16": _openvino("bf16"),
    "torch": _torch,
}


@dataclass(frozen=True)
class Plan:
    """Equal windows that overlap by twice the halo. They need none at the picture's edges."""

    width: int
    height: int
    count: int
    streams: int

    @staticmethod
    def of(network: Network, size: tuple[int, int], tile: int, streams: int) -> "Plan":
        step = transform.alignment(network)
        counts = [math.ceil(side / tile) for side in size]
        width, height = (
            math.ceil((side + 2 * halo(network) * (count - 1)) / count / step) * step
            for side, count in zip(size, counts, strict=True)
        )
        return Plan(width, height, math.prod(counts), streams)

    def __str__(self) -> str:
        return f"{self.count} of {self.width}×{self.height}, {self.streams} at a time"


def measure(
    name: str, network: Network, plan: Plan, threads: int, clock: Clock
) -> tuple[float, float]:
    """Seconds for all windows, from the fastest round of them, and the relative error."""
    shape = (1, 4 * len(network.encoding.planes), plan.height // 2, plan.width // 2)
    x = np.random.default_rng(1).random(shape, np.float32)
    runners = PEERS[name](network, x, plan.streams, threads)
    times: list[float] = []
    with ThreadPoolExecutor(plan.streams) as pool:
        while len(times) < 2 or sum(times[1:]) < 0.5:
            start = clock()
            outputs = list(pool.map(lambda run: run(), runners))
            times.append(clock() - start)

    side = CHECKED + halo(network) // 2
    expected = network(torch.from_numpy(x[..., :side, :side])).numpy()[..., :CHECKED, :CHECKED]
    error = np.abs(np.asarray(outputs[0])[..., :CHECKED, :CHECKED] - expected).max()
    return min(times) * plan.count / plan.streams, float(error / np.abs(expected).max())
