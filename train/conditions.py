# SPDX-License-Identifier: GPL-3.0-or-later
"""The cameras, lenses and noise that patches are simulated with, drawn ahead of training.

A batch starts with its wide rows, which cover what real sensors do and every strength. The rest
are plain: the conditions that scores are measured under, and their neighbourhood.
"""

import math
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from train import lens, sensors
from train.dice import Dice
from train.encoding import PACKED_2, Encoding

CAMERA_TO_SRGB = ((1.70, -0.58, -0.12), (-0.18, 1.56, -0.38), (0.03, -0.52, 1.49))
PERMUTED_SHARE = 0.3
BATCHES = 2048
SMEARED_SHARE = 0.15
MOST_SMEAR = 0.3
MONO_WEIGHT = 1 / 3  # against 1 for each other sensor of a model: it has no colours to learn
# The share of patches with a picture's edge along each axis. Bayer's cell survives a mirror.
EDGE_SHARE = {"packed-sqrt": 0.1, "masked-sqrt": 0.35}


@dataclass(frozen=True)
class Conditions:
    """Each field has a row for each patch."""

    recolour: Tensor  # 3 x 3, on the sRGB picture
    linear: Tensor  # a simulated sensor, or else the sRGB picture mosaicked as it is
    to_camera: Tensor  # 3 x 3, from linear sRGB, with balance and exposure
    to_display: Tensor
    shot: Tensor
    read: Tensor
    gains: Tensor  # as the network is told them
    misjudged: Tensor  # the measured sigma over the true one
    imagined: Tensor  # read noise that is measured but not there, as film grain makes happen
    told: Tensor
    tile: Tensor  # the colour filter, as sensors.tile gives it
    grey: Tensor
    blur: Tensor
    untold_y: Tensor
    untold_x: Tensor
    fringes: Tensor  # the fields of lens.Fringes, stacked
    measured_fringes: Tensor
    edges: Tensor  # for rows and columns: -1 where the picture starts in the patch, 1 where it ends
    smear: Tensor  # the share of its noise that a sample gives to each neighbour along an axis
    smear_adjacent: Tensor  # those neighbours are 1 pixel away, and not 2
    green_rows: Tensor  # how many rows of one green come before the other's
    greens: Tensor  # how much more sensitive one green is than their mean
    tails: Tensor
    row_bands: Tensor  # as shares of the read noise's sigma
    column_bands: Tensor
    step: Tensor  # between two numbers that the sensor can report; 0 for none
    floor: Tensor  # 0 where shadows are clamped at black


@dataclass(frozen=True)
class Mix:
    """The share of a batch that is wide, and how many of those rows get a simple drawing."""

    wide: float
    simple: float  # ripples, stars and flats show most plainly what faults and strength do
    hold: float = 0  # if not 0, a teacher pulls the plain rows this hard and leaves the wide ones
    smoothed: float = 0  # further wide rows with strong noise and a strength above 100

    def wide_rows(self, batch: int) -> int:
        return math.ceil(batch * self.wide)


USUAL = Mix(wide=1 / 4, simple=0.3, smoothed=0.15)
MENDING = Mix(wide=0.5, simple=0.7, hold=4, smoothed=0.2)


@dataclass(frozen=True)
class Table:
    """The conditions of many batches, and the mix that they were drawn in."""

    batches: Conditions
    mix: Mix

    @property
    def wide_rows(self) -> int:
        return self.mix.wide_rows(self.batches.shot.shape[1])

    def pick(self) -> Conditions:
        """One batch at random."""
        columns = [getattr(self.batches, field.name) for field in fields(self.batches)]
        index = torch.randint(len(columns[0]), (1,), device=columns[0].device)
        return Conditions(*(column.index_select(0, index)[0] for column in columns))


def _matrices(values: Tensor) -> Tensor:
    return values.view(-1, 1, 3, 3)


def _recolouring(dice: Dice, wide: Tensor) -> Tensor:
    eye = torch.eye(3)
    order = _matrices(eye[dice.uniform(0, 1, 3).flatten(1).argsort(1)])
    saturation = dice.either(0.08, dice.uniform(1, 2.2), dice.uniform(0.5, 2).clamp(max=1))
    narrowband = wide & dice.chance(0.12)
    tint = dice.uniform(0, 1, 3).mT.view(-1, 1, 3, 1).square()
    tint = torch.where(narrowband, tint / tint.amax(2, keepdim=True), 1)
    return (
        tint
        * dice.either(PERMUTED_SHARE, order, eye)
        @ torch.lerp(torch.tensor(1 / 3), eye, saturation)
    )


def _camera_matrix(dice: Dice, wide: Tensor) -> Tensor:
    eye = torch.eye(3)
    matrix = eye + dice.uniform(0.4, 1.3) * (torch.tensor(CAMERA_TO_SRGB) - eye)
    matrix = matrix + _matrices(dice.uniform(-0.075, 0.075, 9))
    # With no matrix the camera's own colours reach full saturation, as under lasers and filters.
    return torch.where(wide & dice.chance(0.25), eye, matrix / matrix.sum(3, keepdim=True))


def _balance(dice: Dice, wide: Tensor) -> tuple[Tensor, Tensor]:
    """The gains that make grey neutral, and those that the network is told."""
    green = torch.tensor([False, True, False]).view(1, 3, 1, 1)
    extreme = dice.either(0.25, 1.0, dice.log_uniform(0.8, 4, 3))
    true = torch.where(wide & dice.chance(0.6), extreme, dice.uniform(1.2, 2.7, 3))
    wrong = dice.either(0.5, 1.0, true * dice.log_uniform(0.7, 1.4, 3))
    told = torch.where(wide & dice.chance(0.25), wrong, true)
    return torch.where(green, 1, true), torch.where(green, 1, told)


def _sensor_noise(
    dice: Dice, wide: Tensor, shot_range: tuple[float, float]
) -> tuple[Tensor, Tensor, Tensor]:
    """Shot, read and exposure."""
    low, high = shot_range
    usual = dice.log_uniform(min(max(low, 1e-5), high), high)
    shot = torch.where(wide, dice.log_uniform(low, high), usual)
    tied = dice.log_uniform(0.1, 20) * shot.square() * dice.chance(0.75)
    read = torch.where(wide & dice.chance(0.75), dice.log_uniform(3e-5, 2e-2).square(), tied)
    unusual = dice.either(0.7, dice.log_uniform(0.01, 0.25), dice.log_uniform(1.5, 5))
    # Below this nothing of the picture is left to learn from.
    unusual = unusual.maximum(shot / 0.12).maximum(read.sqrt() / 0.15)
    exposure = torch.where(wide & dice.chance(0.5), unusual, dice.log_uniform(0.25, 1.5))
    return shot, read, exposure


def _filters(dice: Dice, names: tuple[str, ...]) -> dict[str, Tensor]:
    weights = torch.tensor([MONO_WEIGHT if name == "mono" else 1.0 for name in names])
    chosen = torch.multinomial(weights, dice.count, replacement=True)
    tiles = torch.stack([sensors.even_tiles(name) for name in names])

    def is_a(sensor: str) -> Tensor:
        return torch.tensor([name == sensor for name in names])[chosen].view(-1, 1, 1, 1)

    return {
        "tile": tiles[chosen, dice.index(tiles.shape[1])],
        "grey": is_a("mono"),
        "green_rows": 1 + is_a("quad"),
    }


def _faults(
    dice: Dice, wide: Tensor, linear: Tensor, grey: Tensor, exposure: Tensor
) -> dict[str, Tensor]:
    def sometimes(probability: float, value: Tensor) -> Tensor:
        return value * (wide & linear & dice.chance(probability))

    return {
        "greens": sometimes(0.35, dice.uniform(-0.015, 0.015) * ~grey),
        "tails": sometimes(0.4, dice.uniform(0.1, 0.5)),
        "row_bands": sometimes(0.35, dice.uniform(0, 0.35)),
        "column_bands": sometimes(0.2, dice.uniform(0, 0.25)),
        "step": sometimes(0.3, dice.log_uniform(2**-14, 2**-8).minimum(exposure / 100)),
        "floor": torch.where(wide & linear & dice.chance(0.3), 0.0, -math.inf),
    }


def draw(
    batch: int,
    shot_range: tuple[float, float],
    device: torch.device,
    mix: Mix = USUAL,
    *,
    blind: bool = False,
    encoding: Encoding = PACKED_2,
) -> Table:
    """A blind network is not told the noise, so it gets shot noise alone."""
    dice = Dice(BATCHES * batch, torch.device("cpu"))
    wide = (torch.arange(dice.count) % batch < mix.wide_rows(batch)).view(-1, 1, 1, 1) & (not blind)
    filters = _filters(dice, encoding.sensors)
    grey = filters["grey"]
    # A monochrome mosaic without noise is the picture already, and teaches little.
    linear = (
        torch.where(wide, dice.chance(0.9), dice.chance(0.48) | grey & dice.chance(0.6)) | blind
    )
    fringed = torch.where(wide | linear, dice.chance(0.45), dice.chance(0.04))
    fringed &= ~grey & encoding.has_shifts
    edged = dice.uniform(0, 1, 2) < EDGE_SHARE[encoding.name] * (not blind)

    shot, read, exposure = _sensor_noise(dice, wide, shot_range)
    smoothed = wide & dice.chance(mix.smoothed)
    shot = torch.where(smoothed, dice.log_uniform(5e-4, 1e-2) * exposure.clamp(max=1), shot)
    encoded_read = (dice.uniform(0, 20 / 255) * (wide | dice.chance(0.4))).square()
    encoded_shot = dice.log_uniform(1e-5, 5e-3) * (wide & dice.chance(0.5))
    exposure = torch.where(linear, exposure, 1)

    balance, gains = _balance(dice, wide)
    matrix = _camera_matrix(dice, wide) * balance.view(-1, 1, 1, 3)
    matrix = torch.where(linear & ~grey, matrix, torch.eye(3))

    error = (dice.uniform(-0.07, 0.07) + dice.uniform(-0.07, 0.07)).exp()
    noiseless = ~linear & (encoded_read == 0)
    above = dice.uniform(1.2, 2.1)
    strength = torch.where(wide & dice.chance(0.42), dice.either(0.6, 0.0, above), 1)
    drawn = {
        "recolour": _recolouring(dice, wide)[:, 0],
        "linear": linear,
        "to_camera": (torch.linalg.inv(matrix) * exposure)[:, 0],
        "to_display": (matrix / exposure.clamp(max=1.5))[:, 0],
        "shot": torch.where(linear, shot, encoded_shot),
        "read": torch.where(linear, read, encoded_read) * (not blind),
        "gains": torch.where(linear & ~grey, gains, 1),
        "misjudged": torch.where(wide | dice.chance(0.4), error, 1),
        "imagined": dice.uniform(0, 2 / 255).square() * (noiseless & dice.chance(0.3)),
        "told": torch.where(smoothed, above, strength),
        "edges": edged * dice.uniform(-1, 1, 2).sign(),
        "smear": dice.uniform(0, MOST_SMEAR) * dice.chance(SMEARED_SHARE) * (not blind),
        "smear_adjacent": grey & dice.chance(0.5),
        **filters,
        **lens.draw(dice, wide, linear & (not blind), fringed),
        **_faults(dice, wide, linear, grey, exposure),
    }
    table = {k: v.reshape(BATCHES, batch, *v.shape[1:]) for k, v in drawn.items()}
    return Table(Conditions(**{k: v.contiguous().to(device) for k, v in table.items()}), mix)
