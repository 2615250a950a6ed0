# SPDX-License-Identifier: GPL-3.0-or-later
"""The simulated lens: its blur, and the fringes that come of magnifying each colour differently."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from train import imaging
from train.dice import Dice

SHARP = 0.05  # a blur this narrow leaves every pixel as it is
USUAL_SHIFT = 2.5
LARGEST_SHIFT = 5.0
LARGE_SHARE = 0.13


@dataclass(frozen=True)
class Fringes:
    """Where each colour sees the scene, from where green does. All are N x 3 x 1 x 1."""

    y: Tensor  # in the middle of the picture
    x: Tensor
    slope: Tensor  # what they gain with each pixel down or across

    def over(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        """dy of each row, N x 3 x H x 1, and dx of each column, N x 3 x 1 x W."""
        down, across = (
            torch.arange(size, device=picture.device) - (size - 1) / 2 for size in picture.shape[2:]
        )
        return self.y + self.slope * down[:, None], self.x + self.slope * across


def _draw_fringes(dice: Dice) -> Tensor:
    """y, x and slope, N x 3 x 3 x 1 x 1. Red and blue mostly move along one line, the radius."""
    usual = USUAL_SHIFT * dice.uniform(0, 1) ** 1.2
    reach = dice.either(LARGE_SHARE, dice.uniform(USUAL_SHIFT, LARGEST_SHIFT), usual)
    shares = dice.uniform(-1, 1, 3)
    shares = shares / shares[:, ::2].abs().amax(1, keepdim=True).clamp(min=1e-6)
    angle = dice.either(0.7, dice.uniform(0, math.tau), dice.uniform(0, math.tau, 3))
    slope = dice.uniform(-1, 1) * dice.log_uniform(3e-4, 8e-3)
    return torch.stack(
        [shares * reach * angle.sin(), shares * reach * angle.cos(), shares * slope], 1
    )


def draw(dice: Dice, wide: Tensor, linear: Tensor, fringed: Tensor) -> dict[str, Tensor]:
    """The lens's fields of conditions.Conditions."""
    red_and_blue = torch.tensor([True, False, True]).view(1, 3, 1, 1)
    usual = torch.where(wide, dice.chance(0.45), linear & dice.chance(0.1))
    soft = torch.where(fringed, dice.chance(0.78), usual)
    by_colour = torch.where(wide | dice.chance(0.4), dice.uniform(0.9, 1.15, 3), 1)
    # With the correction off, fringes that the network is not told of stay in the picture.
    untold = wide & soft & ~fringed & dice.chance(0.6) & red_and_blue

    moved = (fringed & red_and_blue)[:, None]
    true = _draw_fringes(dice) * moved
    error = torch.stack([dice.uniform(-0.1, 0.1, 3) * most for most in (1, 1, 0)], 1)
    measured = true * dice.uniform(0.96, 1.04, 3)[:, None] + error * dice.uniform(0, 1)[:, None]
    return {
        "blur": torch.where(soft, dice.log_uniform(0.45, 1.3) * by_colour, SHARP),
        "untold_y": untold * dice.uniform(-0.6, 0.6, 3),
        "untold_x": untold * dice.uniform(-0.6, 0.6, 3),
        "fringes": true,
        "measured_fringes": measured * moved,
    }


def project(
    picture: Tensor, blur: Tensor, untold: tuple[Tensor, Tensor], shifts: tuple[Tensor, Tensor]
) -> Tensor:
    """The picture on the sensor. A sharp one is moved as its root, which rings less in shadows."""
    sharp = blur <= SHARP

    def weights(axis: int, shift: Tensor) -> Tensor:
        bell = imaging.gaussian_rows(picture, axis, blur, shift)
        return torch.where(sharp, imaging.lanczos_rows(picture, axis, shift), bell)

    down, across = weights(2, untold[0] + shifts[0]), weights(3, untold[1] + shifts[1].mT)
    moved = down @ torch.where(sharp, picture.sqrt(), picture) @ across.mT
    return torch.where(sharp, moved.clamp(min=0).square(), moved)
