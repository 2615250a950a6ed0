# SPDX-License-Identifier: GPL-3.0-or-later
"""Momentum, learning rate and weight decay, on one flat buffer.

Layers of one shape lie side by side and are whitened together, and all state is in tensors, so a
step is few kernels and can be captured in a CUDA graph.
"""

import functools
import itertools
import math

import torch
from torch import Tensor

from train.network import Network
from train.streams import Streams
from train.whitening import Whitener

MOMENTUM = 0.95
DECAY = 0.02
OUTER_RATE = 0.3  # for the first and last convolutions, biases and slopes, which do not decay
LONGEST_TURN = 256


def turns_after(steps: int) -> bool:
    """Whether the axes are due to follow the gradients: 4 times in each doubling of the steps."""
    return steps % min(max((1 << steps.bit_length()) // 8, 2), LONGEST_TURN) == 0


def _flatten(tensors: list[Tensor]) -> Tensor:
    """Channels last, which is how tensor cores read weights and write their gradients."""
    return torch.cat([(t.permute(0, 2, 3, 1) if t.ndim == 4 else t).flatten() for t in tensors])


def _view_as(part: Tensor, shape: torch.Size) -> Tensor:
    if len(shape) == 1:
        return part
    return part.view(shape[0], *shape[2:], shape[1]).permute(0, 3, 1, 2)


class Optimiser:
    """Takes over the network's weights: afterwards they are views of self.values."""

    def __init__(self, network: Network) -> None:
        weights = network.weights
        inner = [name for name, weight in weights.items() if weight.ndim == 4][1:-1]
        outer = [name for name in weights if name not in inner]

        def matrix_shape(name: str) -> tuple[int, int]:
            return len(weights[name]), weights[name][0].numel()

        inner.sort(key=matrix_shape)
        self.stacks = [
            (len(list(g)), *shape) for shape, g in itertools.groupby(inner, matrix_shape)
        ]
        self.inner_stacks = len(self.stacks)
        self.stacks += [(1, *matrix_shape(name)) for name in outer]

        names = inner + outer
        self.values = _flatten([weights[name].detach() for name in names])
        parts = self.values.split([weights[name].numel() for name in names])
        for name, part in zip(names, parts, strict=True):
            weights[name] = _view_as(part, weights[name].shape).detach().requires_grad_()
        self.parameters = [weights[name] for name in names]

        device = self.values.device
        self.dtype = torch.bfloat16 if self.values.is_cuda else network.inner_dtype or torch.float32
        self.gradient = torch.zeros_like(self.values)
        self.rate = self.values.new_zeros(())
        self.streams = Streams(len(self.stacks), device)
        self.whiteners = [Whitener(shape, device) for shape in self.stacks]
        self.sides = [side for w in self.whiteners for side in (w.outputs, w.inputs)]
        self.state = {"momentum": torch.zeros_like(self.values)}
        for index, side in enumerate(self.sides):
            self.state |= {f"{name}.{index}": tensor for name, tensor in vars(side).items()}

    def differentiate(self, loss: Tensor) -> None:
        gradient = _flatten(list(torch.autograd.grad(loss, self.parameters)))
        torch.nan_to_num(gradient, 0.0, 0.0, 0.0, out=self.gradient)

    def step(self) -> None:
        self.gradient /= self.gradient.norm() + 1e-20
        self.state["momentum"].lerp_(self.gradient, 1 - MOMENTUM)
        self.streams.run([functools.partial(self._move, i) for i in range(len(self.stacks))])

    def turn(self) -> None:
        """Too slow for every step, and no part of the CUDA graph."""
        for side in self.sides:
            side.turn()

    def _move(self, index: int) -> None:
        sizes = [math.prod(shape) for shape in self.stacks]
        values, gradient, momentum = (
            flat.split(sizes)[index].view(self.stacks[index])
            for flat in (self.values, self.gradient, self.state["momentum"])
        )
        ahead = gradient.lerp(momentum, MOMENTUM)  # Nesterov's
        direction = self.whiteners[index].direction(gradient, ahead, self.dtype)
        if index < self.inner_stacks:
            values.addcmul_(direction.add(values, alpha=DECAY), self.rate, value=-1)
        else:
            values.addcmul_(direction, self.rate, value=-OUTER_RATE)
