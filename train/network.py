# SPDX-License-Identifier: GPL-3.0-or-later
"""A network as the model file describes it: a list of layers, and their weights by name."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Layer:
    name: str
    op: str
    inputs: tuple[str, ...]
    stride: int = 1
    padding: int = 0


@dataclass
class Network:
    layers: list[Layer]
    weights: dict[str, Tensor]
    # For all convolutions but the first and last, which see whole pixel values and need the bits.
    inner_dtype: torch.dtype | None = None

    @property
    def is_classic(self) -> bool:
        """The classic network reads a pre-demosaiced picture, the others a packed mosaic."""
        return self.weights[f"{self.layers[0].name}.weight"].shape[1] == 3

    def to(self, device: torch.device) -> "Network":
        return Network(self.layers, {k: w.detach().to(device) for k, w in self.weights.items()})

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
        density = {"input": 1.0 if self.is_classic else 0.25}
        total = 0.0
        for layer in self.layers:
            before = density[layer.inputs[0]]
            change = layer.stride**2
            after = before * change if layer.op == "deconv" else before / change
            density[layer.name] = after
            if layer.op in ("conv", "deconv"):
                total += self.weights[f"{layer.name}.weight"].numel() * min(before, after)
        return total / 1000

    def _apply(self, layer: Layer, inputs: list[Tensor]) -> Tensor:
        x = inputs[0]
        if layer.op == "relu":
            return torch.relu(x)
        if layer.op == "add":
            return x + inputs[1]
        weight = self.weights[f"{layer.name}.weight"]
        bias = self.weights.get(f"{layer.name}.bias")
        if layer.op == "prelu":
            return torch.prelu(x, weight.to(x.dtype))
        if self.inner_dtype:
            outer = layer is self.layers[0] or layer is self.layers[-1]
            dtype = weight.dtype if outer else self.inner_dtype
            x, weight = x.to(dtype), weight.to(dtype)
            bias = None if bias is None else bias.to(dtype)
        if layer.op == "deconv":
            return torch.conv_transpose2d(x, weight, bias, layer.stride)
        outputs = weight.shape[0]
        if outputs % 8 and bias is None:
            # Tensor cores want channels in eights.
            weight = functional.pad(weight, (0, 0, 0, 0, 0, 0, 0, -outputs % 8))
            return torch.conv2d(x, weight, None, layer.stride, layer.padding)[:, :outputs]
        return torch.conv2d(x, weight, bias, layer.stride, layer.padding)
