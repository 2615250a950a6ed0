# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns a torch.nn.Module of your own into a model file, by tracing it."""

import operator
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, fx, nn
from torch.nn import functional

from train import TrainError, modelfile
from train.network import Layer, Network

FUNCTIONS: dict[object, str] = {
    operator.add: "add",
    torch.add: "add",
    torch.relu: "relu",
    functional.relu: "relu",
}

Sides = tuple[int, int, int, int]


def _pair(value: int | tuple[int, ...]) -> tuple[int, int]:
    return (value, value) if isinstance(value, int) else (value[0], value[-1])


def _square(value: int | tuple[int, ...], name: str) -> int:
    rows, columns = _pair(value)
    if rows != columns:
        raise TrainError(f"{name}: kernel, stride and dilation must be the same both ways")
    return rows


def _padded(layer: Layer, rows: tuple[int, int], columns: tuple[int, int]) -> Layer:
    sides: Sides = (*rows, *columns)
    return replace(layer, padding=sides[0] if len(set(sides)) == 1 else sides)


def _convolution(layer: Layer, module: nn.Conv2d | nn.ConvTranspose2d) -> Layer:
    if module.padding_mode != "zeros":
        raise TrainError(f"{layer.name}: only padding with zeros can be exported")
    layer = replace(
        layer,
        op="deconv" if module.transposed else "conv",
        stride=_square(module.stride, layer.name),
        dilation=_square(module.dilation, layer.name),
        groups=module.groups,
    )
    reach = (_square(module.kernel_size, layer.name) - 1) * layer.dilation
    if isinstance(module.padding, str):
        both = (reach // 2, reach - reach // 2) if module.padding == "same" else (0, 0)
        return _padded(layer, both, both)
    (top, left), (below, beside) = _pair(module.padding), _pair(module.output_padding)
    return _padded(layer, (top, top - below), (left, left - beside))


def _pooling(layer: Layer, module: nn.MaxPool2d | nn.AvgPool2d) -> Layer:
    spaced = _pair(getattr(module, "dilation", 1)) != (1, 1)
    if spaced or module.ceil_mode or getattr(module, "divisor_override", None):
        raise TrainError(f"{layer.name}: dilation, ceil_mode and a divisor cannot be exported")
    layer = replace(
        layer,
        op="max_pool" if isinstance(module, nn.MaxPool2d) else "average_pool",
        kernel=_square(module.kernel_size, layer.name),
        stride=_square(module.stride, layer.name),
        count_padding=getattr(module, "count_include_pad", True),
    )
    top, left = _pair(module.padding)
    return _padded(layer, (top, top), (left, left))


def _describe(layer: Layer, module: nn.Module) -> Layer:
    if isinstance(module, nn.Conv2d | nn.ConvTranspose2d):
        return _convolution(layer, module)
    if isinstance(module, nn.MaxPool2d | nn.AvgPool2d):
        return _pooling(layer, module)
    if isinstance(module, nn.PixelShuffle):
        return replace(layer, op="pixel_shuffle", stride=module.upscale_factor)
    if isinstance(module, nn.ReLU | nn.PReLU):
        return replace(layer, op="relu" if isinstance(module, nn.ReLU) else "prelu")
    raise TrainError(f"{layer.name}: a model file has no {type(module).__name__}")


class _Exporter(fx.Interpreter):
    """Runs the module once, and writes down each step."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__(fx.symbolic_trace(module))
        self.extra_traceback = False
        self.network = Network([], {})
        self.names: dict[fx.Node, str] = {}
        self.pads: dict[fx.Node, nn.ZeroPad2d] = {}

    def _after_pad(self, layer: Layer, pad: nn.ZeroPad2d) -> Layer:
        if layer.op != "conv":
            raise TrainError(f"{layer.name}: only a Conv2d may follow a ZeroPad2d")
        (left, right, top, bottom), own = pad.padding, layer.sides
        return _padded(layer, (own[0] + top, own[1] + bottom), (own[2] + left, own[3] + right))

    def _record(self, node: fx.Node, channels: int) -> None:
        sources = [argument for argument in node.args if isinstance(argument, fx.Node)]
        name = self.names[node] = f"{len(self.network.layers)}.{node.name}"
        layer = Layer(name, "", tuple(self.names[source] for source in sources))
        module = self.submodules.get(node.target) if isinstance(node.target, str) else None
        if isinstance(module, nn.ZeroPad2d) and sources[0] not in self.pads:
            self.names[node], self.pads[node] = layer.inputs[0], module
            return
        if module is not None:
            layer = _describe(layer, module)
            for part, values in module.named_parameters():
                each = values.expand(channels) if layer.op == "prelu" else values
                self.network.weights[f"{name}.{part}"] = each.detach().clone()
        elif node.target in FUNCTIONS and len(sources) == len(node.args):
            layer = replace(layer, op=FUNCTIONS[node.target])
        else:
            raise TrainError(f"{name}: a model file has no such operation")
        for source in sources:
            layer = self._after_pad(layer, self.pads[source]) if source in self.pads else layer
        self.network.layers.append(layer)

    def run_node(self, n: fx.Node) -> object:
        result = super().run_node(n)
        if n.op == "placeholder":
            self.names[n] = "input"
        elif n.op != "output":
            self._record(n, result.shape[1] if isinstance(result, Tensor) else 0)
        return result


def from_module(module: nn.Module) -> Network:
    """The module maps the 8 channels of the packed mosaic to 12 of the same size."""
    exporter, x = _Exporter(module), torch.rand(1, 8, 64, 64, generator=torch.Generator())
    with torch.no_grad():
        expected = exporter.run(x.clone())
    if expected.shape != (1, 12, 64, 64):
        raise TrainError("the network must turn 8 channels into 12 of the same size")
    if not torch.allclose(exporter.network(x), expected, rtol=1e-3, atol=1e-4):
        raise TrainError("the network does something that a model file cannot, perhaps in place")
    return exporter.network


def export(module: nn.Module, path: Path | str, description: str = "") -> None:
    """Writes a .safetensors model of a module that is on the CPU."""
    modelfile.save(Path(path), from_module(module), Path(path).stem, description)
