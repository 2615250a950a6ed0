# SPDX-License-Identifier: GPL-3.0-or-later
"""Muon for the inner convolutions and Adam for the rest, on one flat buffer.

Layers of one shape lie side by side and are orthogonalised together, and all state is in tensors,
so a step is few kernels and can be captured in a CUDA graph.
"""

import itertools

import torch
from torch import Tensor

from train.network import Network

MOMENTUM = 0.95
DECAY = 0.02
ADAM_RATE = 0.1  # relative to Muon's
ADAM_BETAS = (0.9, 0.99)
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Brings every singular value of each matrix near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT, dtype).mT
    x = matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-12)
    x = x.to(dtype)
    a, b, c = NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()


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
        self.inner_size = sum(weights[name].numel() for name in inner)

        names = inner + outer
        self.values = _flatten([weights[name].detach() for name in names])
        parts = self.values.split([weights[name].numel() for name in names])
        for name, part in zip(names, parts, strict=True):
            weights[name] = _view_as(part, weights[name].shape).detach().requires_grad_()
        self.parameters = [weights[name] for name in names]

        self.dtype = torch.bfloat16 if self.values.is_cuda else network.inner_dtype or torch.float32
        self.gradient = torch.zeros_like(self.values)
        self.rate = self.values.new_zeros(())
        self.state = {
            "momentum": torch.zeros_like(self.values),
            "variance": torch.zeros_like(self.values[self.inner_size :]),
            "unfilled": self.values.new_ones(2),  # each beta to the power of the steps taken
        }

    def differentiate(self, loss: Tensor) -> None:
        gradient = _flatten(list(torch.autograd.grad(loss, self.parameters)))
        torch.nan_to_num(gradient, 0.0, 0.0, 0.0, out=self.gradient)

    def step(self) -> None:
        gradient = self.gradient / (self.gradient.square().sum().sqrt() + 1e-20)
        split = self.inner_size
        if split:
            self._muon(self.values[:split], gradient[:split], self.state["momentum"][:split])
        self._adam(self.values[split:], gradient[split:], self.state["momentum"][split:])

    def _muon(self, values: Tensor, gradient: Tensor, momentum: Tensor) -> None:
        momentum.lerp_(gradient, 1 - MOMENTUM)
        parts = gradient.lerp(momentum, MOMENTUM).split([n * r * c for n, r, c in self.stacks])
        stacks = zip(parts, self.stacks, strict=True)
        update = torch.cat(
            [orthogonalise(part.view(shape), self.dtype).flatten() for part, shape in stacks]
        )
        values -= self.rate * update.add(values, alpha=DECAY)

    def _adam(self, values: Tensor, gradient: Tensor, momentum: Tensor) -> None:
        variance, unfilled = self.state["variance"], self.state["unfilled"]
        momentum.lerp_(gradient, 1 - ADAM_BETAS[0])
        variance.lerp_(gradient.square(), 1 - ADAM_BETAS[1])
        for index, beta in enumerate(ADAM_BETAS):
            unfilled[index].mul_(beta)
        filled = 1 - unfilled
        spread = (variance / filled[1]).sqrt() + 1e-8
        values -= ADAM_RATE * self.rate * (momentum / filled[0]) / spread
