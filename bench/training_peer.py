# SPDX-License-Identifier: GPL-3.0-or-later
"""What the C trainer does, in plain PyTorch, and examples for both."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.amp.grad_scaler import GradScaler
from torch.nn import functional

from bench.trainer import Options
from train import bayer, losses, transform
from train.network import Network
from train.simulate import Batch


def make_examples(count: int, width: int, height: int) -> Batch:
    """Blurred colours from below black to clipping. Every third example is sRGB-encoded."""

    def uniform(low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(count, channels, 1, 1).uniform_(low, high)

    linear = (torch.arange(count) % 3 != 2).view(-1, 1, 1, 1)
    gains = torch.where(linear, uniform(1, 2.5, 3), 1)
    gains[:, 1] = 1
    shot = uniform(2e-4, 4e-3) * linear
    analysis = transform.Analysis(linear, gains, shot, uniform(1e-6, 1e-4), uniform(0.8, 1.2))
    coarse = 1.2 * torch.rand(count, 3, height // 8 + 2, width // 8 + 2) ** 3
    picture = functional.interpolate(coarse, (height, width), mode="bicubic").clamp(min=0)
    signal = bayer.from_quads(bayer.sample(picture))
    noise = (analysis.shot * signal + analysis.read).sqrt() * torch.randn_like(signal)
    to_display = (torch.eye(3) + 0.1 * torch.randn(count, 3, 3)) * gains.view(-1, 1, 3)
    target = picture.clamp(max=1)
    return Batch((signal + noise).clamp(max=1), analysis, target, torch.zeros(count), to_display)


def select(batch: Batch, slots: Sequence[int] | slice, device: str = "cpu") -> Batch:
    def part(tensor: Tensor) -> Tensor:
        return tensor[slots].to(device)

    analysis = transform.Analysis(*map(part, vars(batch.analysis).values()))
    return Batch(
        part(batch.mosaic), analysis, part(batch.target), part(batch.grain), part(batch.to_display)
    )


def inside(pictures: Tensor, margin: int) -> Tensor:
    return pictures[..., margin:-margin, margin:-margin] if margin else pictures


def flatten(network: Network, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Tensors named like the network's weights, in the order and layout of an NdTrainerPart."""
    flat = {}
    for layer in network.layers:
        for name in (f"{layer.name}.weight", f"{layer.name}.bias"):
            if name not in tensors:
                continue
            tensor = tensors[name].detach()
            if tensor.ndim == 4 and layer.op == "deconv":
                tensor = tensor.unflatten(0, (layer.groups, -1)).transpose(1, 2).flatten(0, 1)
            flat[name] = (tensor.permute(0, 2, 3, 1) if tensor.ndim == 4 else tensor).flatten()
    return flat


class Peer:
    """On a GPU it has mixed precision, loss scaling and the fused Adam. It changes the network."""

    def __init__(self, network: Network, options: Options, rate: float) -> None:
        self.network, self.options = network, options
        self.weights = [weight.requires_grad_() for weight in network.weights.values()]
        gpu = self.weights[0].is_cuda
        betas = (options.beta1, options.beta2)
        self.adam = torch.optim.Adam(self.weights, rate, betas, options.epsilon, fused=gpu)
        self.scaler = GradScaler("cuda", 256, enabled=gpu)

    def loss(self, batch: Batch) -> Tensor:
        result = transform.restore(self.network, batch.mosaic, batch.analysis)
        margin = self.options.margin
        batch = replace(batch, target=inside(batch.target, margin))
        return losses.LOSSES[self.options.loss](inside(result, margin), batch.target, batch)

    def descend(self, loss: Tensor) -> None:
        self.adam.zero_grad()
        self.scaler.scale(loss).backward()
        if self.options.max_norm:
            self.scaler.unscale_(self.adam)
            torch.nn.utils.clip_grad_norm_(self.weights, self.options.max_norm)
        self.scaler.step(self.adam)
        self.scaler.update()
