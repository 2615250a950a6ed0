# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a training batch on the device.

All of this is captured in a CUDA graph: nothing here may read a tensor's value, make a tensor
from Python numbers, or index with a list or a mask.
"""

import math
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from train import bayer, imaging
from train.conditions import Conditions, Table
from train.dice import Dice
from train.drawings import SIMPLE_SHARE
from train.photos import CROP
from train.transform import Analysis

DRAWING_SHARE = 0.1
GRAIN_COLOUR_BLUR = 3.0
DETAIL_BLUR = 2.5  # a narrower one leaves strength 200 little to take beyond 150


@dataclass(frozen=True)
class Batch:
    mosaic: Tensor
    analysis: Analysis
    target: Tensor  # camera RGB, clipped at white
    grain: Tensor  # what the result should hold beside the target: zero except at strength 0
    to_display: Tensor

    def shown(self, camera: Tensor) -> Tensor:
        developed = imaging.to_srgb(imaging.mix(self.to_display, camera))
        return torch.where(self.analysis.linear, developed, camera)


def noisy(values: Tensor, shot: Tensor) -> Tensor:
    """Counts photons, where there is shot noise."""
    unit = shot.clamp(min=1e-7)
    return torch.where(shot > 0, torch.poisson(values.clamp(0, 4) / unit) * unit, values)


def grain(noise: Tensor, picture: Tensor, analysis: Analysis) -> Tensor:
    """A mosaic's noise as full-colour grain: what a demosaic that does not denoise should leave.

    It is linear in the noise and passes each colour's local mean, so that flat areas keep their
    level and stars too faint to see still add up in a stack. All finer noise goes to the three
    colours alike, which has no direction and so draws no maze. Every sample keeps its value.
    """
    masks = bayer.site_masks(noise).float()
    # Sharing noise out by the root of brightness keeps it off a saturated colour's dark channels.
    scale = (analysis.gains * picture + analysis.lift() + 1e-9).sqrt() / analysis.gains
    scale = torch.where(analysis.linear, scale, torch.ones_like(scale))
    own = noise * masks / scale
    coarse = imaging.blur(own, GRAIN_COLOUR_BLUR) / imaging.blur(masks, GRAIN_COLOUR_BLUR)
    return scale * (coarse + (own - coarse * masks).sum(1, keepdim=True))


def smoothed(picture: Tensor, analysis: Analysis) -> Tensor:
    """The picture without the detail that would drown in the noise that the network is told of."""
    coarse = imaging.blur(picture, DETAIL_BLUR)
    detail = picture - coarse
    excess = 0.3 * (analysis.told.square() - 1).clamp(min=0)
    threshold = excess * (analysis.shot * coarse + analysis.read).mean(1, keepdim=True)
    energy = imaging.blur(detail.square().mean(1, keepdim=True), DETAIL_BLUR)
    return picture - detail * (threshold / (threshold + energy + 1e-20))


def _record(picture: Tensor, c: Conditions) -> Tensor:
    """The mosaic that the sensor reports."""
    quads = bayer.sample(picture)
    even = torch.zeros_like(c.greens)
    signal = bayer.from_quads(quads * (1 + torch.cat([even, c.greens, -c.greens, even], 1)))
    # A log-normal spread of sigmas, scaled to leave the variance alone.
    spread = (c.tails * (torch.randn_like(signal) - c.tails)).exp()
    count, _, height, width = signal.shape
    rows = c.row_bands * torch.randn(count, 1, height, 1, device=signal.device)
    columns = c.column_bands * torch.randn(count, 1, 1, width, device=signal.device)
    mosaic = noisy(signal, c.shot)
    mosaic = mosaic + c.read.sqrt() * (torch.randn_like(signal) * spread + rows + columns)
    step = c.step.clamp(min=1e-9)
    mosaic = torch.where(c.step > 0, (mosaic / step).round() * step, mosaic)
    return torch.where(c.linear, mosaic.maximum(c.floor).clamp(max=1), mosaic)


class Simulator:
    def __init__(self, crops: Tensor, drawings: Tensor, table: Table, patch: int) -> None:
        self.photo_count = len(crops)
        self.pictures = torch.cat([crops.half() / 255, drawings]).flatten(2)
        self.simple_count = math.ceil(SIMPLE_SHARE * len(drawings))
        self.table = table
        self.patch = patch

    def _patches(self, count: int) -> Tensor:
        """From random places of random pictures, flipped and transposed."""
        dice = Dice(count, self.pictures.device)
        drawn = self.photo_count + dice.index(len(self.pictures) - self.photo_count)
        chosen = torch.where(
            dice.chance(DRAWING_SHARE).flatten(), drawn, dice.index(self.photo_count)
        )
        wide = torch.arange(count, device=dice.device) < self.table.wide_rows
        simple = len(self.pictures) - 1 - dice.index(self.simple_count)
        chosen = torch.where(wide & dice.chance(self.table.mix.simple).flatten(), simple, chosen)
        places = torch.arange(self.patch, device=dice.device)
        rows, columns = (
            dice.either(0.5, places, self.patch - 1 - places)
            + dice.index(CROP - self.patch + 1).view(-1, 1, 1, 1)
            for _ in range(2)
        )
        rows = rows.mT
        index = dice.either(0.5, rows * CROP + columns, columns * CROP + rows)
        patches = self.pictures.index_select(0, chosen).gather(
            2, index.flatten(2).expand(-1, 3, -1)
        )
        return patches.float().view(count, 3, self.patch, self.patch)

    def batch(self) -> Batch:
        c = self.table.pick()
        count = len(c.shot)
        wide = slice(self.table.wide_rows)

        picture = imaging.mix(c.recolour, self._patches(count)).clamp(min=0)
        camera = imaging.mix(c.to_camera, imaging.to_linear(picture)).clamp(min=0)
        picture = torch.where(c.linear, camera, picture.clamp(max=1))
        picture[wide] = imaging.blur(
            picture[wide], c.blur[wide], c.fringe_y[wide], c.fringe_x[wide]
        )
        mosaic = _record(picture, c)
        target = picture.clamp(max=1)

        error = c.misjudged.square()
        read = c.read + c.step.square() / 12 + c.imagined
        analysis = Analysis(c.linear, c.gains, c.shot * error, read * error, c.told)
        first = Analysis(*(getattr(analysis, field.name)[wide] for field in fields(analysis)))
        noise = mosaic[wide] - bayer.from_quads(bayer.sample(target[wide]))
        kept = torch.zeros_like(target)
        kept[wide] = grain(noise, target[wide], first) * (first.told == 0)
        target[wide] = smoothed(target[wide], first)
        return Batch(mosaic, analysis, target, kept, c.to_display)
