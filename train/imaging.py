# SPDX-License-Identifier: GPL-3.0-or-later
"""Colour and blur on batches of pictures, N x 3 x H x W."""

import math

import torch
from torch import Tensor

KNEE = 0.0031308
LANCZOS_LOBES = 4


def to_srgb(linear: Tensor) -> Tensor:
    """Does not clip: it stays straight below 0 and goes on above 1."""
    curve = 1.055 * linear.clamp(min=KNEE) ** (1 / 2.4) - 0.055
    return torch.where(linear <= KNEE, 12.92 * linear, curve)


def to_linear(srgb: Tensor) -> Tensor:
    curve = ((srgb.clamp(min=0) + 0.055) / 1.055) ** 2.4
    return torch.where(srgb <= 12.92 * KNEE, srgb / 12.92, curve)


def mix(matrices: Tensor, pictures: Tensor) -> Tensor:
    """Multiplies each pixel by its picture's 3 x 3 matrix. Unlike `@`, this form can be fused."""
    red, green, blue = (matrices[..., c, None, None] * pictures[:, c : c + 1] for c in range(3))
    return red + green + blue


def gaussian_rows(like: Tensor, axis: int, sigma: Tensor | float, shift: Tensor | float) -> Tensor:
    places = torch.arange(like.shape[axis], device=like.device, dtype=like.dtype)
    return (-0.5 * ((places[:, None] - places + shift) / sigma).square()).softmax(-1)


def lanczos_rows(like: Tensor, axis: int, shift: Tensor) -> Tensor:
    """A matrix that reads each place plus its shift, with next to no blur."""
    places = torch.arange(like.shape[axis], device=like.device, dtype=like.dtype)
    distance = (places[:, None] + shift).clamp(0, len(places) - 1) - places
    angle = (math.pi * distance.abs()).clamp(1e-4, math.pi * LANCZOS_LOBES)
    weights = angle.sin() * (angle / LANCZOS_LOBES).sin() / angle.square()
    return weights / weights.sum(-1, keepdim=True)


def blur(
    pictures: Tensor,
    sigma: Tensor | float,
    shift_y: Tensor | float = 0.0,
    shift_x: Tensor | float = 0.0,
) -> Tensor:
    """A Gaussian as two matrix products, so that each picture and colour can have its own."""
    down = gaussian_rows(pictures, 2, sigma, shift_y)
    across = gaussian_rows(pictures, 3, sigma, shift_x)
    return down @ pictures @ across.mT
