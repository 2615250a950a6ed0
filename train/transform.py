# SPDX-License-Identifier: GPL-3.0-or-later
"""From a mosaic to the network's input, and from its output to camera RGB."""

from dataclasses import dataclass

import torch
from torch import Tensor

from train import bayer, classic
from train.encoding import INPUT_SCALE as INPUT_SCALE
from train.encoding import LIFT_SIGMAS
from train.encoding import OUTPUT_SCALE as OUTPUT_SCALE
from train.encoding import SIGMA_SCALE as SIGMA_SCALE
from train.mirror import Mirror
from train.network import Network
from train.sensors import Sites, sample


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


def _roots(x: Tensor, analysis: Analysis, sites: Sites) -> tuple[Tensor, Tensor]:
    """Each sample's u and sigma."""
    gains, lift = sample(analysis.gains, sites.masks), analysis.lift()
    shot, read = analysis.shot, analysis.read
    light = x.clamp(min=0)
    u = (gains * x.clamp(max=1) + lift).clamp(min=0).sqrt()
    plain = (shot * (light + shot) + read).sqrt()
    sigma = gains * plain / (2 * (gains * light + lift + 1e-12).sqrt()) * (x < 1)
    sigma = torch.where(analysis.linear, sigma, plain)
    return torch.where(analysis.linear, u, x), sigma * analysis.told


def network_input(
    network: Network, mosaic: Tensor, analysis: Analysis, sites: Sites | None
) -> Tensor:
    if network.is_classic:
        x = classic.network_input(mosaic, analysis.gains)
    else:
        sites = sites or _plain_bayer(mosaic)
        u, sigma = _roots(mosaic, analysis, sites)
        u = INPUT_SCALE * u
        planes = [u * sites.masks if network.encoding.is_masked else u, SIGMA_SCALE * sigma]
        if network.encoding.has_shifts:
            planes += [u * sites.dy, u * sites.dx]
        x = torch.pixel_unshuffle(torch.cat(planes, 1), 2)
    return x.contiguous(memory_format=torch.channels_last)


def run(network: Network, x: Tensor) -> Tensor:
    with torch.autocast("cuda", torch.float16, enabled=x.is_cuda, cache_enabled=False):
        return network(x)


def finish(
    network: Network, x: Tensor, output: Tensor, analysis: Analysis, sites: Sites | None
) -> Tensor:
    """Camera RGB on the mosaic's own scale, from a network's input and output."""
    output = output.to(torch.float32, memory_format=torch.contiguous_format)
    if network.is_classic:
        return output + 0.5
    if network.encoding.is_masked:
        base = (x[:, :4] + x[:, 4:8] + x[:, 8:12]).unsqueeze(1) / INPUT_SCALE
    else:
        base = bayer.per_colour(x[:, :4] / INPUT_SCALE).unsqueeze(2)
    y = torch.add(base, output.reshape(len(x), 3, 4, *x.shape[2:]), alpha=OUTPUT_SCALE)
    y = torch.pixel_shuffle(y.flatten(1, 2), 2)
    y = torch.where(analysis.linear, (y * y.abs() - analysis.lift()) / analysis.gains, y)
    return sites.shown(y) if sites and network.encoding.is_masked else y


def _plain_bayer(mosaic: Tensor) -> Sites:
    """Unlike Sites.of, this uploads nothing, so a CUDA graph can hold it."""
    still = torch.zeros_like(mosaic[:1])
    return Sites(bayer.site_masks(mosaic), still, still, still[..., :1, :1].bool())


def restore(
    network: Network, mosaic: Tensor, analysis: Analysis, sites: Sites | None = None
) -> Tensor:
    """Camera RGB. The sides must suit the network's strides. No sites means RGGB, unshifted."""
    x = network_input(network, mosaic, analysis, sites)
    return finish(network, x, run(network, x), analysis, sites)


def alignment(network: Network) -> int:
    """The number that a mosaic's sides must be a multiple of."""
    return 2 * max(network.scales().values())


def restore_whole(
    network: Network,
    mosaic: Tensor,
    analysis: Analysis,
    margin: int,
    sites: Sites | None = None,
    phase: tuple[int, int] = (0, 0),
) -> Tensor:
    """Any size, mirrored by a margin; one that covers the halo gives the library's result.

    The phase is the first pixel's place in the cell. If it is odd, the grid starts a pixel earlier.
    """
    step = alignment(network)
    top, left = (margin + -margin % step + place % 2 for place in phase)
    mirror = Mirror.around(mosaic, top, left, margin + -margin % step, step)
    sites = mirror.sites(sites or _plain_bayer(mosaic))
    height, width = mosaic.shape[2:]
    with torch.no_grad():
        result = restore(network, mirror.picture(mosaic), analysis, sites)
    return result[..., top : top + height, left : left + width]
