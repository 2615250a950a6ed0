# SPDX-License-Identifier: GPL-3.0-or-later
"""Small networks around one kind of layer, with seeded random shapes and weights."""

import math
import random

import torch

from train.network import Layer, Network

# Groups, and the channels going in and out of each: dense, grouped and depthwise, in eights or not.
CHANNELS = [(1, 16, 32), (1, 5, 19), (2, 16, 8), (3, 2, 5), (16, 1, 1), (4, 6, 2)]


class Builder:
    def __init__(self, seed):
        torch.manual_seed(seed)
        self.dice = random.Random(seed)
        self.network = Network([], {})
        self.last, self.channels = "input", 8

    def add(self, op, *inputs, weight=None, **fields):
        name = f"{op}{len(self.network.layers)}"
        self.network.layers.append(Layer(name, op, inputs or (self.last,), **fields))
        if weight is not None:
            self.network.weights[f"{name}.weight"] = weight
        self.last = name
        return name

    def convolve(self, channels, op="conv", kernel=1, groups=1, gain=1.0, bias=True, **fields):
        outer, inner = (channels, self.channels)[:: 1 if op == "conv" else -1]
        weight = torch.randn(outer, inner // groups, kernel, kernel)
        weight *= gain / math.sqrt(self.channels / groups) / kernel
        name = self.add(op, weight=weight, groups=groups, **fields)
        if bias:
            self.network.weights[f"{name}.bias"] = 0.3 * gain * torch.randn(channels)
        self.channels = channels
        return name

    def activate(self, op, *inputs):
        slopes = torch.randn(self.channels) / 2 if op == "prelu" else None
        return self.add(op, *inputs, weight=slopes) if op else self.last

    def padding(self, span, stride, equal):
        """For a window that takes a size to its quotient by the stride."""
        if equal and (span % 2 or stride > 1):
            return (span - 1) // 2
        total = max(span - stride, 0)
        top, left = self.dice.randint(0, total), self.dice.randint(0, total)
        return (top, total - top, left, total - left)

    def shrink(self, stride):
        if stride > 1:
            self.convolve(self.channels, kernel=stride, stride=stride)

    def enlarge(self, stride):
        if stride > 1:
            self.convolve(8, "deconv", kernel=stride, stride=stride)


def _convolution(b, seed, op):
    groups, ins, outs = CHANNELS[seed % len(CHANNELS)]
    equal = seed // len(CHANNELS) % 2 == 0
    stride, kernel = b.dice.choice([1, 2, 2, 4]), b.dice.randint(1, 5)
    dilation = b.dice.choice([1, 1, 2, 3])
    span = (kernel - 1) * dilation + 1
    padding = b.padding(span, stride, equal)
    b.convolve(groups * ins)
    if op == "deconv":
        top, _, left, _ = Layer("", "", (), padding=padding).sides
        padding = (top, span - stride - top, left, span - stride - left)
        b.shrink(stride)
    shape = {"stride": stride, "dilation": dilation, "padding": padding}
    b.convolve(groups * outs, op, kernel, groups, bias=b.dice.random() < 0.6, **shape)
    b.activate(b.dice.choice([None, "relu", "prelu"]))
    b.enlarge(stride if op == "conv" else 1)


def _pool(b, seed, op):
    stride, kernel = b.dice.choice([1, 2, 2, 4]), b.dice.randint(2, 5)
    b.convolve(b.dice.randint(4, 24))
    padding = b.padding(kernel, stride, seed % 4 < 2)
    b.add(op, kernel=kernel, stride=stride, padding=padding, count_padding=seed % 2 == 0)
    b.activate(b.dice.choice([None, "prelu"]))
    b.enlarge(stride)


def _shuffle(b, seed, op):
    factor, channels = (2, 4)[seed % 2], b.dice.randint(1, 11)
    b.convolve(channels * factor**2, kernel=factor, stride=factor)
    b.add(op, stride=factor)
    b.channels = channels


def _branches(b, seed, op):
    """Activations and additions, fused and alone, and tensors with up to four readers."""
    b.add(op, "input", b.activate("relu"))
    trunk = b.convolve(b.dice.randint(4, 40))
    b.add(op, b.activate("relu", trunk), b.activate("prelu", trunk))
    for activation in ("relu", "prelu", None):
        b.convolve(b.channels, kernel=3, padding=1, bias=seed % 2 == 0)
        b.add(op, b.activate(activation), trunk)
    b.convolve(b.channels, kernel=3, padding=1)
    b.add(op, *[b.activate("relu")] * 2)


KINDS = {
    "conv": (_convolution, 18),
    "deconv": (_convolution, 18),
    "max_pool": (_pool, 4),
    "average_pool": (_pool, 8),
    "pixel_shuffle": (_shuffle, 4),
    "add": (_branches, 4),
}
CASES = [f"{op}-{seed}" for op, (_, count) in KINDS.items() for seed in range(count)]


def build(case):
    """The network for one of CASES, and its dice for what else is to be random."""
    op, seed = case.split("-")
    b = Builder(int(seed))
    KINDS[op][0](b, int(seed), op)
    b.convolve(12, gain=0.1)
    b.network.weights = {name: w.half().float() for name, w in b.network.weights.items()}
    return b.network, b.dice
