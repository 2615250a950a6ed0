# SPDX-License-Identifier: GPL-3.0-or-later
"""What surrounds the classic network: an edge-directed pre-demosaic, and an offset of 0.5."""

import torch
from torch import Tensor
from torch.nn import functional

from train import bayer

NETWORK_HALO = 8
GUESS_HALO = 4


def _green_along(mosaic: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """An estimate of green from one axis, and how rough the picture is along it."""
    m2, m1, p1, p2 = (mosaic.roll(shift, axis) for shift in (2, 1, -1, -2))
    curvature = 2 * mosaic - m2 - p2
    return (m1 + p1) / 2 + curvature / 8, (p1 - m1).abs() / 2 + curvature.abs() / 4


def pre_demosaic(mosaic: Tensor, gains: Tensor) -> Tensor:
    """Camera RGB, smaller by GUESS_HALO on each side."""
    masks = bayer.site_masks(mosaic)
    balanced = mosaic * (gains * masks).sum(1, keepdim=True)
    across, cost_across = _green_along(balanced, 3)
    down, cost_down = _green_along(balanced, 2)
    share = cost_down / (cost_across + cost_down + 1e-9)
    green = torch.where(masks[:, 1:2], balanced, torch.lerp(down, across, share))
    difference = (balanced - green) * masks
    for axis in (2, 3):
        difference = difference + (difference.roll(1, axis) + difference.roll(-1, axis)) / 2
    return functional.pad((green + difference) / gains, [-GUESS_HALO] * 4)


def network_input(mosaic: Tensor, gains: Tensor) -> Tensor:
    """Larger than the mosaic by NETWORK_HALO on each side, which the network uses up."""
    return pre_demosaic(bayer.extend(mosaic, NETWORK_HALO + GUESS_HALO), gains) - 0.5
