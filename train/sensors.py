# SPDX-License-Identifier: GPL-3.0-or-later
"""Colour filters, and what each sample of a mosaic records."""

from dataclasses import dataclass

import torch
from torch import Tensor

CELLS = {
    "bayer": "RG/GB",
    "xtrans": "GGRGGB/GGBGGR/BRGRBG/GGBGGR/GGRGGB/RBGBRG",
    "quad": "RRGG/RRGG/GGBB/GGBB",
    "mono": "G",
}
PERIOD = 12  # every cell repeats after this many pixels


def tile(sensor: str, top: int = 0, left: int = 0) -> Tensor:
    """1 x 1 x PERIOD x PERIOD colours from 0 to 2, which begin at that place of the cell."""
    rows = [["RGB".index(colour) for colour in row] for row in CELLS[sensor].split("/")]
    cell = torch.tensor(rows, dtype=torch.uint8)
    return cell.repeat(1, 1, PERIOD // len(cell), PERIOD // len(cell)).roll((-top, -left), (2, 3))


def even_tiles(sensor: str) -> Tensor:
    """The phases that a network meets: the library moves its grid off the odd ones."""
    starts = range(0, PERIOD, 2)
    return torch.cat([tile(sensor, top, left) for top in starts for left in starts])


def masks_of(tiles: Tensor, like: Tensor) -> Tensor:
    """N x 3 x H x W, true where the sensor records that colour."""
    for axis in (2, 3):
        tiles = tiles.index_select(
            axis, torch.arange(like.shape[axis], device=like.device) % PERIOD
        )
    return tiles == torch.arange(3, device=like.device).view(1, 3, 1, 1)


def sample(picture: Tensor, masks: Tensor) -> Tensor:
    """Each site's own colour, N x 1 x H x W."""
    return (picture * masks).sum(1, keepdim=True)


@dataclass(frozen=True)
class Sites:
    """The sample at (y, x) records its colour of the aligned picture at (y + dy, x + dx)."""

    masks: Tensor  # N x 3 x H x W
    dy: Tensor  # N x 1 x H x W
    dx: Tensor
    grey: Tensor  # N x 1 x 1 x 1, true for a monochrome sensor

    @staticmethod
    def of(
        sensor: str,
        mosaic: Tensor,
        phase: tuple[int, int] = (0, 0),
        shifts: tuple[Tensor, Tensor] | None = None,
    ) -> "Sites":
        """The same for every mosaic of a batch. The shifts are dy and dx of all three colours."""
        masks = masks_of(tile(sensor, *phase).to(mosaic.device), mosaic)
        dy, dx = (sample(shift, masks) for shift in shifts or mosaic.new_zeros(2))
        return Sites(masks, dy, dx, torch.full((1, 1, 1, 1), sensor == "mono", device=masks.device))

    def shown(self, picture: Tensor) -> Tensor:
        """Of a monochrome sensor's picture only green counts."""
        return torch.where(self.grey, picture[:, 1:2], picture)
