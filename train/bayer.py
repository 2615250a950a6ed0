# SPDX-License-Identifier: GPL-3.0-or-later
"""The RGGB layout. Pictures are N x 3 x H x W, mosaics N x 1 x H x W, quads N x 4 x H/2 x W/2."""

import torch
from torch import Tensor


def to_quads(mosaic: Tensor) -> Tensor:
    """Red, the green beside it, the green below it, blue."""
    return torch.pixel_unshuffle(mosaic, 2)


def from_quads(quads: Tensor) -> Tensor:
    return torch.pixel_shuffle(quads, 2)


def per_site(colours: Tensor) -> Tensor:
    """R, G, B as R, G, G, B. (A list as an index would be an upload, which graphs forbid.)"""
    return torch.cat([colours[:, :2], colours[:, 1:]], 1)


def per_colour(quads: Tensor) -> Tensor:
    """R, G, G, B as R, the mean green, B."""
    return torch.cat([quads[:, :1], quads[:, 1:3].mean(1, keepdim=True), quads[:, 3:]], 1)


def sample(picture: Tensor) -> Tensor:
    """The quads that a sensor records of a full-colour picture."""
    sites = ((0, 0, 0), (1, 0, 1), (1, 1, 0), (2, 1, 1))
    return torch.stack([picture[:, colour, y::2, x::2] for colour, y, x in sites], 1)


def site_masks(like: Tensor) -> Tensor:
    """1 x 3 x H x W, true where the sensor records that colour."""
    rows = torch.arange(like.shape[2], device=like.device) % 2
    columns = torch.arange(like.shape[3], device=like.device) % 2
    colours = torch.arange(3, device=like.device).view(1, 3, 1, 1)
    return rows[:, None] + columns == colours


def extend(mosaic: Tensor, margin: int, multiple: int = 2) -> Tensor:
    """Mirrors about the edge pixel, as often as it takes, so that red stays on red."""
    for axis in (2, 3):
        size = mosaic.shape[axis]
        period = 2 * size - 2
        end = size + margin + -(size + 2 * margin) % multiple
        index = torch.arange(-margin, end, device=mosaic.device) % period
        mosaic = mosaic.index_select(axis, torch.minimum(index, period - index))
    return mosaic
