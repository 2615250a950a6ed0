# SPDX-License-Identifier: GPL-3.0-or-later
"""What lies beyond a picture's edges: its mirror image about the edge pixel, as in the library."""

from dataclasses import dataclass

import torch
from torch import Tensor

from train.sensors import Sites


@dataclass(frozen=True)
class Fold:
    """For each place along an axis, the one that it shows, and whether it does so flipped."""

    source: Tensor
    flipped: Tensor

    @staticmethod
    def of(places: Tensor, first: Tensor | int, last: Tensor | int) -> "Fold":
        """Mirrors as often as it takes. Images of the edge pixels themselves are not flipped."""
        span = last - first
        turn = (places - first) % (2 * span)
        return Fold(first + torch.minimum(turn, 2 * span - turn), turn > span)


@dataclass(frozen=True)
class Mirror:
    rows: Fold  # N x 1 x H x 1
    columns: Fold  # N x 1 x 1 x W

    @staticmethod
    def around(mosaic: Tensor, top: int, left: int, margin: int, multiple: int) -> "Mirror":
        """Adds top and left, and on the other sides at least the margin, up to a multiple."""

        def fold(size: int, before: int, shape: tuple[int, ...]) -> Fold:
            end = size + margin + -(before + size + margin) % multiple
            return Fold.of(
                torch.arange(-before, end, device=mosaic.device).view(shape), 0, size - 1
            )

        height, width = mosaic.shape[2:]
        return Mirror(fold(height, top, (1, 1, -1, 1)), fold(width, left, (1, 1, 1, -1)))

    @property
    def inside(self) -> Tensor:
        return ~(self.rows.flipped | self.columns.flipped)

    def picture(self, values: Tensor) -> Tensor:
        index = self.rows.source * values.shape[3] + self.columns.source
        count, channels = values.shape[:2]
        found = values.flatten(2).gather(2, index.flatten(2).expand(count, channels, -1))
        return found.view(count, channels, *index.shape[2:])

    def sites(self, sites: Sites) -> Sites:
        """Samples keep their colours, and their shifts change sign across the mirror."""
        dy, dx = self.picture(sites.dy), self.picture(sites.dx)
        dy, dx = torch.where(self.rows.flipped, -dy, dy), torch.where(self.columns.flipped, -dx, dx)
        return Sites(self.picture(sites.masks), dy, dx, sites.grey)
