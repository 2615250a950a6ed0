# SPDX-License-Identifier: GPL-3.0-or-later
"""From a mosaic to the network's input, and from its output to camera RGB."""

from dataclasses import dataclass

import torch
from torch import Tensor

from train import bayer, classic
from train.network import Network

INPUT_SCALE = 4
SIGMA_SCALE = 8
OUTPUT_SCALE = 0.25
LIFT_SIGMAS = 4
DESCRIPTION = {
    "name": "packed-sqrt",
    "version": 1,
    "input_scale": INPUT_SCALE,
    "sigma_scale": SIGMA_SCALE,
    "output_scale": OUTPUT_SCALE,
    "lift_sigmas": LIFT_SIGMAS,
}


@dataclass(frozen=True)
class Analysis:
    """What the network is told of each mosaic. Gains are N x 3 x 1 x 1, the rest N x 1 x 1 x 1."""

    linear: Tensor  # false for sRGB-encoded numbers, whose gains are 1
    gains: Tensor
    shot: Tensor
    read: Tensor
    told: Tensor  # scales sigma: 0 only demosaics, 1 removes the noise, 2 smooths more

    @staticmethod
    def of(
        gains: tuple[float, float, float] | None,
        shot: float,
        read: float,
        told: float = 1.0,
        device: torch.device | None = None,
    ) -> "Analysis":
        """The same for every mosaic of a batch; no gains means sRGB-encoded."""
        values = ([gains is not None], gains or (1.0, 1.0, 1.0), [shot], [read], [told])
        return Analysis(*(torch.tensor(v, device=device).view(1, -1, 1, 1) for v in values))

    def lift(self) -> Tensor:
        """Keeps the noise around black above zero, where the square root can take it."""
        return self.gains.amax(1, keepdim=True) * (LIFT_SIGMAS * self.read.sqrt() + self.shot)


def pack(mosaic: Tensor, analysis: Analysis) -> tuple[Tensor, Tensor]:
    """The quads' u and sigma."""
    x = bayer.to_quads(mosaic)
    gains, lift = bayer.per_site(analysis.gains), analysis.lift()
    shot, read = analysis.shot, analysis.read
    light = x.clamp(min=0)
    u = (gains * x.clamp(max=1) + lift).clamp(min=0).sqrt()
    plain = (shot * (light + shot) + read).sqrt()
    sigma = gains * plain / (2 * (gains * light + lift + 1e-12).sqrt()) * (x < 1)
    sigma = torch.where(analysis.linear, sigma, plain)
    return torch.where(analysis.linear, u, x), sigma * analysis.told


def network_input(mosaic: Tensor, analysis: Analysis, *, is_classic: bool) -> Tensor:
    if is_classic:
        x = classic.network_input(mosaic, analysis.gains)
    else:
        u, sigma = pack(mosaic, analysis)
        x = torch.cat([INPUT_SCALE * u, SIGMA_SCALE * sigma], 1)
    return x.contiguous(memory_format=torch.channels_last)


def run(network: Network, x: Tensor) -> Tensor:
    with torch.autocast("cuda", torch.float16, enabled=x.is_cuda, cache_enabled=False):
        return network(x)


def finish(x: Tensor, output: Tensor, analysis: Analysis, *, is_classic: bool) -> Tensor:
    """Camera RGB on the mosaic's own scale, from a network's input and output."""
    output = output.to(torch.float32, memory_format=torch.contiguous_format)
    if is_classic:
        return output + 0.5
    base = bayer.per_colour(x[:, :4] / INPUT_SCALE).unsqueeze(2)
    y = torch.add(base, output.reshape(len(x), 3, 4, *x.shape[2:]), alpha=OUTPUT_SCALE)
    y = torch.pixel_shuffle(y.flatten(1, 2), 2)
    return torch.where(analysis.linear, (y * y.abs() - analysis.lift()) / analysis.gains, y)


def restore(network: Network, mosaic: Tensor, analysis: Analysis) -> Tensor:
    """Camera RGB. The sides must suit the network's strides."""
    x = network_input(mosaic, analysis, is_classic=network.is_classic)
    return finish(x, run(network, x), analysis, is_classic=network.is_classic)


def alignment(network: Network) -> int:
    """The number that a mosaic's sides must be a multiple of."""
    return 2 * max(network.scales().values())


def restore_whole(network: Network, mosaic: Tensor, analysis: Analysis, margin: int) -> Tensor:
    """Any size, mirrored by a margin; one that covers the halo gives the library's result."""
    step = alignment(network)
    margin += -margin % step
    height, width = mosaic.shape[2:]
    with torch.no_grad():
        result = restore(network, bayer.extend(mosaic, margin, step), analysis)
    return result[..., margin : margin + height, margin : margin + width]
