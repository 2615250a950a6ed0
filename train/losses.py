# SPDX-License-Identifier: GPL-3.0-or-later
"""Losses between a result and its target, both camera RGB. They compare what a display shows."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from train import imaging
from train.simulate import Batch

MARGIN = 4
RIM = 2
RIM_PULL = 10.0  # a picture's outer pixels are too few to be learnt otherwise
ERROR_FLOOR = 4e-5
LEVEL_WEIGHT = 0.03
# Zhao, Gallo, Frosio and Kautz, "Loss Functions for Image Restoration with Neural Networks".
SSIM_SIGMAS = (0.5, 1.0, 2.0, 4.0, 8.0)
SSIM_SHARE = 0.84

Loss = Callable[[Tensor, Tensor, Batch], Tensor]


def _error(result: Tensor, target: Tensor, batch: Batch) -> Tensor:
    return batch.shown(result) - batch.shown(target)


def _level_error(result: Tensor, batch: Batch) -> Tensor:
    """How far each channel's mean is off in linear light, which an sRGB curve would let drift."""
    level = batch.target.mean((2, 3), keepdim=True)
    sigma = (batch.analysis.shot * level.clamp(min=0) + batch.analysis.read).sqrt()
    tolerance = 0.005 * level.mean(1, keepdim=True) + 0.04 * sigma + 1e-5
    drift = (result.mean((2, 3), keepdim=True) - level) / tolerance
    return (drift.square().log1p() * batch.analysis.linear).mean()


def recipe(result: Tensor, target: Tensor, batch: Batch) -> Tensor:
    """The logarithm makes every noise level count alike, as they do in a mean of PSNRs.

    A teacher's target only steers. What a patch weighs, and its level, come from the truth.
    """
    steering = _error(result, target, batch).square().mean((1, 2, 3))
    true = _error(result.detach(), batch.target, batch).square().mean((1, 2, 3))
    squared = true + (steering - steering.detach())
    return (squared + ERROR_FLOOR).log().mean() + LEVEL_WEIGHT * _level_error(result, batch)


def l1(result: Tensor, target: Tensor, batch: Batch) -> Tensor:
    return _error(result, target, batch).abs().mean()


def l2(result: Tensor, target: Tensor, batch: Batch) -> Tensor:
    return _error(result, target, batch).square().mean()


def ms_ssim(a: Tensor, b: Tensor) -> Tensor:
    """Structural similarity over several window sizes, and brightness in the largest."""
    similarity = torch.ones_like(a)
    moments = torch.cat([a, b, a * a + b * b, a * b], 1)
    for sigma in SSIM_SIGMAS:
        mean_a, mean_b, squares, product = imaging.blur(moments, sigma).chunk(4, 1)
        means, cross = mean_a.square() + mean_b.square(), mean_a * mean_b
        similarity = similarity * (2 * (product - cross) + 0.03**2) / (squares - means + 0.03**2)
    return (similarity * (2 * cross + 0.01**2) / (means + 0.01**2)).mean()


def mix(result: Tensor, target: Tensor, batch: Batch) -> Tensor:
    a, b = batch.shown(result), batch.shown(target)
    return torch.lerp((a - b).abs().mean(), 1 - ms_ssim(a, b), SSIM_SHARE)


LOSSES: dict[str, Loss] = {"recipe": recipe, "l1": l1, "l2": l2, "mix": mix}


def within_margin(loss: Loss, result: Tensor, target: Tensor, batch: Batch) -> Tensor:
    """The library mirrors a picture's edges, so a network need not learn to cope with a patch's."""
    if batch.inside is not None:
        beside_edge = functional.max_pool2d((~batch.inside).float(), 2 * RIM + 1, 1, RIM)
        result = result + (RIM_PULL - 1) * beside_edge * (result - result.detach())
        result, target = (torch.where(batch.inside, p, batch.target) for p in (result, target))
    result, target, truth, grain = (
        picture[..., MARGIN:-MARGIN, MARGIN:-MARGIN]
        for picture in (result, target, batch.target, batch.grain)
    )
    return loss(result, target, Batch(batch.mosaic, batch.analysis, truth, grain, batch.to_display))
