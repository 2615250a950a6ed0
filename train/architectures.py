# SPDX-License-Identifier: GPL-3.0-or-later
"""Fresh networks: the U-Nets and the classic three layers."""

import math

import torch
from torch import Tensor

from train import TrainError
from train.convert import convert
from train.network import Layer, Network

# Widths by level / blocks going down / blocks coming up, each from the top level.
UNETS = {
    "fast": "32,64,64,128/2,1,1,1/2,1,0",
    "best": "64,128,128,128/2,2,2,2/3,2,2",
}


def _uniform(shape: tuple[int, ...], scale: float = 1.0) -> Tensor:
    """PyTorch's default for a convolution, times a scale."""
    return (torch.rand(shape) * 2 - 1) * scale / math.sqrt(math.prod(shape[1:]))


def _kaiming(shape: tuple[int, ...]) -> Tensor:
    return torch.randn(shape) * math.sqrt(2 / math.prod(shape[1:]))


def _append(network: Network, layer: Layer, weight: Tensor | None = None) -> str:
    network.layers.append(layer)
    if weight is not None:
        network.weights[f"{layer.name}.weight"] = weight
    return layer.name


def _block(network: Network, name: str, x: str, width: int) -> str:
    shape = (width, width, 3, 3)
    y = _append(network, Layer(f"{name}.conv1", "conv", (x,), padding=1), _kaiming(shape))
    y = _append(network, Layer(f"{name}.relu", "relu", (y,)))
    y = _append(network, Layer(f"{name}.conv2", "conv", (y,), padding=1), _uniform(shape, 0.2))
    return _append(network, Layer(f"{name}.add", "add", (y, x)))


def unet(widths: list[int], down: list[int], up: list[int]) -> Network:
    network = Network([], {})
    head = Layer("head", "conv", ("input",), padding=1)
    x = _append(network, head, _uniform((widths[0], 8, 3, 3)))
    skips = []
    for level, width in enumerate(widths):
        if level:
            layer = Layer(f"down{level}", "conv", (x,), stride=2)
            x = _append(network, layer, _uniform((width, widths[level - 1], 2, 2)))
        for index in range(down[level]):
            x = _block(network, f"enc{level}.{index}", x, width)
        skips.append(x)
    for level in reversed(range(len(up))):
        layer = Layer(f"up{level}", "deconv", (x,), stride=2)
        x = _append(network, layer, _uniform((widths[level + 1], widths[level], 2, 2)))
        x = _append(network, Layer(f"skip{level}", "add", (x, skips[level])))
        for index in range(up[level]):
            x = _block(network, f"dec{level}.{index}", x, widths[level])
    _append(network, Layer("tail", "conv", (x,), padding=1), _uniform((12, widths[0], 3, 3), 0.1))
    return network


def classic() -> Network:
    """Its weights are listed in the order of a .cnn file."""
    network = Network([], {})
    x = "input"
    for number, shape in enumerate([(64, 3, 9, 9), (64, 64, 5, 5), (3, 64, 5, 5)], 1):
        x = _append(network, Layer(f"conv{number}", "conv", (x,)), _uniform(shape))
        network.weights[f"{x}.bias"] = torch.zeros(shape[0])
        if number < 3:
            slopes = torch.full((shape[0],), 0.1)
            x = _append(network, Layer(f"prelu{number}", "prelu", (x,)), slopes)
    return network


def build(architecture: str) -> Network:
    if architecture == "classic":
        return classic()
    parts = UNETS.get(architecture, architecture).split("/")
    try:
        widths, down, up = ([int(n) for n in part.split(",") if n] for part in parts)
        valid = len(widths) == len(down) == len(up) + 1 and min(widths) > 0
    except ValueError:
        valid = False
    if not valid:
        raise TrainError(
            f"unknown architecture {architecture}: "
            f"use fast, best, classic, or WIDTHS/DOWN/UP such as {UNETS['fast']}"
        )
    return unet(widths, down, up)


def deepen(network: Network, architecture: str) -> Network:
    """The same function in a U-Net with more blocks: the new ones start by adding nothing."""
    deeper = build(architecture)
    if not deeper.is_classic:
        deeper = convert(deeper, network.encoding)
    shapes = {name: weight.shape for name, weight in deeper.weights.items()}
    known = all(shapes.get(name) == weight.shape for name, weight in network.weights.items())
    added = shapes.keys() - network.weights.keys()
    if not known or not all(".conv" in name for name in added):
        raise TrainError(f"{architecture} is not the same U-Net as the model, with more blocks")
    for name in added:
        if ".conv2" in name:
            deeper.weights[name].zero_()
    deeper.weights |= network.weights
    return deeper
