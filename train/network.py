# SPDX-License-Identifier: GPL-3.0-or-later
"""A network as the model file describes it: a list of layers, and their weights by name."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from train.encoding import PACKED_1, Encoding


@dataclass(frozen=True)
class Layer:
    name: str
    op: str
    inputs: tuple[str, ...]
    stride: int = 1
    padding: int | tuple[int, int, int, int] = 0
    dilation: int = 1
    groups: int = 1
    kernel: int = 1  # of a pooling layer
    count_padding: bool = True

    @property
    def sides(self) -> tuple[int, int, int, int]:
        """The padding at the top, bottom, left and right."""
        padding = self.padding
        return (padding, padding, padding, padding) if isinstance(padding, int) else padding

    @property
    def enlarges(self) -> bool:
        return self.op in ("deconv", "pixel_shuffle")


def _pad(x: Tensor, layer: Layer, value: float = 0.0, sign: int = 1) -> Tensor:
    top, bottom, left, right = (sign * side for side in layer.sides)
    return functional.pad(x, (left, right, top, bottom), value=value)


def _pool(x: Tensor, layer: Layer) -> Tensor:
    if layer.op == "max_pool":
        return functional.max_pool2d(_pad(x, layer, -torch.inf), layer.kernel, layer.stride)
    mean = functional.avg_pool2d(_pad(x, layer), layer.kernel, layer.stride)
    if layer.count_padding:
        return mean
    inside = _pad(torch.ones_like(x[:1, :1]), layer)
    return mean / functional.avg_pool2d(inside, layer.kernel, layer.stride)


def _enlarge(x: Tensor, weight: Tensor, bias: Tensor | None, layer: Layer) -> Tensor:
    if not any(layer.sides):
        return torch.conv_transpose2d(
            x, weight, bias, layer.stride, 0, 0, layer.groups, layer.dilation
        )
    whole = torch.conv_transpose2d(
        x, weight, None, layer.stride, 0, 0, layer.groups, layer.dilation
    )
    cut = _pad(whole, layer, sign=-1)
    return cut if bias is None else cut + bias.view(-1, 1, 1).to(cut.dtype)


def _convolve(x: Tensor, weight: Tensor, bias: Tensor | None, layer: Layer) -> Tensor:
    if isinstance(layer.padding, int):
        padding = layer.padding
    else:
        x, padding = _pad(x, layer), 0
    outputs = weight.shape[0]
    if outputs % 8 and bias is None and layer.groups == 1:
        # Tensor cores want channels in eights.
        weight = functional.pad(weight, (0, 0, 0, 0, 0, 0, 0, -outputs % 8))
        return torch.conv2d(x, weight, None, layer.stride, padding, layer.dilation)[:, :outputs]
    return torch.conv2d(x, weight, bias, layer.stride, padding, layer.dilation, layer.groups)


@dataclass
class Network:
    layers: list[Layer]
    weights: dict[str, Tensor]
    # For all convolutions but the first and last, which see whole pixel values and need the bits.
    inner_dtype: torch.dtype | None = None
    encoding: Encoding = PACKED_1

    @property
    def is_classic(self) -> bool:
        """The classic network reads a pre-demosaiced picture, the others a packed mosaic."""
        first = self.weights.get(f"{self.layers[0].name}.weight")
        return first is not None and first.shape[1:2] == (3,)

    def scales(self) -> dict[str, int]:
        """How many pixels of the graph's input lie along one pixel of each layer's output."""
        scale = {"input": 1}
        for layer in self.layers:
            before = scale[layer.inputs[0]]
            scale[layer.name] = before // layer.stride if layer.enlarges else before * layer.stride
        return scale

    def to(self, device: torch.device) -> "Network":
        weights = {name: weight.detach().to(device) for name, weight in self.weights.items()}
        return Network(self.layers, weights, encoding=self.encoding)

    def __call__(self, x: Tensor) -> Tensor:
        for _, value in self.trace(x):
            x = value
        return x

    def trace(self, x: Tensor) -> Iterator[tuple[str, Tensor]]:
        """Each layer's name and output, in order."""
        last_reader = {name: layer for layer in self.layers for name in layer.inputs}
        values = {"input": x}
        for layer in self.layers:
            values[layer.name] = self._apply(layer, [values[name] for name in layer.inputs])
            yield layer.name, values[layer.name]
            for name in set(layer.inputs):
                if last_reader[name] is layer:
                    del values[name]

    def kmac_per_pixel(self) -> float:
        """Thousands of multiply-adds for one pixel of the mosaic."""
        scale = self.scales()
        total = sum(
            self.weights[f"{layer.name}.weight"].numel()
            / max(scale[layer.name], scale[layer.inputs[0]]) ** 2
            for layer in self.layers
            if layer.op in ("conv", "deconv")
        )
        return total / (1000 if self.is_classic else 4000)

    def _apply(self, layer: Layer, inputs: list[Tensor]) -> Tensor:
        x = inputs[0]
        if layer.op == "relu":
            return torch.relu(x)
        if layer.op == "add":
            return x + inputs[1]
        if layer.op == "pixel_shuffle":
            return torch.pixel_shuffle(x, layer.stride)
        if layer.op in ("max_pool", "average_pool"):
            return _pool(x, layer)
        weight = self.weights[f"{layer.name}.weight"]
        bias = self.weights.get(f"{layer.name}.bias")
        if layer.op == "prelu":
            return torch.prelu(x, weight.to(x.dtype))
        if self.inner_dtype:
            outer = layer is self.layers[0] or layer is self.layers[-1]
            dtype = weight.dtype if outer else self.inner_dtype
            x, weight = x.to(dtype), weight.to(dtype)
            bias = None if bias is None else bias.to(dtype)
        return (_enlarge if layer.op == "deconv" else _convolve)(x, weight, bias, layer)
