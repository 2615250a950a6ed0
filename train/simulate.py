# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a training batch on the device.

All of this is captured in a CUDA graph: nothing here may read a tensor's value, make a tensor
from Python numbers, or index with a list or a mask.
"""

import math
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from train import imaging, lens, sensors
from train.conditions import Conditions, Table
from train.dice import Dice
from train.drawings import SIMPLE_SHARE
from train.mirror import Fold, Mirror
from train.photos import CROP
from train.sensors import Sites
from train.transform import Analysis

DRAWING_SHARE = 0.1
EDGE_DEPTH = 0.22  # of a patch, at most: what lies beyond an edge costs time and earns no loss
BRIGHTEST = 4  # any noise leaves this above white
GRAIN_COLOUR_BLUR = 3.0
DETAIL_BLUR = 2.5  # a narrower one leaves strength 200 little to take beyond 150


@dataclass(frozen=True)
class Batch:
    mosaic: Tensor
    analysis: Analysis
    target: Tensor  # camera RGB, clipped at white
    grain: Tensor  # what the result should hold beside the target: zero except at strength 0
    to_display: Tensor
    sites: Sites | None = None  # none for RGGB without fringes
    inside: Tensor | None = None  # false beyond the edge of the picture

    def shown(self, camera: Tensor) -> Tensor:
        developed = imaging.to_srgb(imaging.mix(self.to_display, camera))
        return torch.where(self.analysis.linear, developed, camera)


def noisy(values: Tensor, shot: Tensor) -> Tensor:
    """Counts photons, where there is shot noise."""
    unit = shot.clamp(min=1e-7)
    return torch.where(shot > 0, torch.poisson(values.clamp(0, BRIGHTEST) / unit) * unit, values)


def grain(
    noise: Tensor,
    masks: Tensor,
    seen: Tensor,
    aligned: Tensor,
    shifts: tuple[Tensor, Tensor],
    analysis: Analysis,
) -> Tensor:
    """A mosaic's noise as full-colour grain: what a demosaic that does not denoise should leave.

    It is linear in the noise and passes each colour's local mean, so that flat areas keep their
    level and stars too faint to see still add up in a stack. All finer noise goes to the three
    colours alike, which has no direction and so draws no maze. Without fringes, every sample keeps
    its value. With them, the local means move with their colours and the finer noise stays put,
    which keeps the grain even over the frame.
    """

    def scale(picture: Tensor) -> Tensor:
        """Sharing noise out by the root of brightness keeps it off a colour's dark channels."""
        root = (analysis.gains * picture + analysis.lift() + 1e-9).sqrt() / analysis.gains
        return torch.where(analysis.linear, root, torch.ones_like(root))

    def local_mean(dy: Tensor | float, dx: Tensor | float) -> Tensor:
        total, count = (imaging.blur(v, GRAIN_COLOUR_BLUR, dy, dx) for v in (own, masks.float()))
        return total / count.clamp(min=1e-9)

    own = noise * masks / scale(seen)
    fine = sensors.sample(own - local_mean(0.0, 0.0), masks)
    return scale(aligned) * (local_mean(-shifts[0], -shifts[1].mT) + fine)


def smoothed(picture: Tensor, analysis: Analysis) -> Tensor:
    """The picture without the detail that would drown in the noise that the network is told of."""
    coarse = imaging.blur(picture, DETAIL_BLUR)
    detail = picture - coarse
    excess = 0.3 * (analysis.told.square() - 1).clamp(min=0)
    threshold = excess * (analysis.shot * coarse + analysis.read).mean(1, keepdim=True)
    energy = imaging.blur(detail.square().mean(1, keepdim=True), DETAIL_BLUR)
    return picture - detail * (threshold / (threshold + energy + 1e-20))


def smeared(noise: Tensor, share: Tensor | float, distance: int = 2) -> Tensor:
    """The noise after a camera has smoothed its raw."""
    for axis in (2, 3):
        noise = noise + share * (
            noise.roll(distance, axis) + noise.roll(-distance, axis) - 2 * noise
        )
    return noise


def _record(picture: Tensor, masks: Tensor, c: Conditions) -> Tensor:
    """The mosaic that the sensor reports."""
    row = torch.arange(picture.shape[2], device=picture.device)[:, None]
    unequal = torch.where(row // c.green_rows % 2 == 0, c.greens, -c.greens) * masks[:, 1:2]
    signal = (sensors.sample(picture, masks) * (1 + unequal)).clamp(max=BRIGHTEST)
    # A log-normal spread of sigmas, scaled to leave the variance alone.
    spread = (c.tails * (torch.randn_like(signal) - c.tails)).exp()
    count, _, height, width = signal.shape
    rows = c.row_bands * torch.randn(count, 1, height, 1, device=signal.device)
    columns = c.column_bands * torch.randn(count, 1, 1, width, device=signal.device)
    noise = noisy(signal, c.shot) - signal
    noise = noise + c.read.sqrt() * (torch.randn_like(signal) * spread + rows + columns)
    noise = torch.where(c.smear_adjacent, smeared(noise, c.smear, 1), smeared(noise, c.smear))
    mosaic = signal + noise
    step = c.step.clamp(min=1e-9)
    mosaic = torch.where(c.step > 0, (mosaic / step).round() * step, mosaic)
    return torch.where(c.linear, mosaic.maximum(c.floor).clamp(max=1), mosaic)


def _edges(sides: Tensor, patch: int) -> Mirror:
    """Ends the picture inside the patches that have a side."""
    dice = Dice(len(sides), sides.device)
    places = torch.arange(patch, device=dice.device)

    def fold(side: Tensor, along: Tensor) -> Fold:
        depth = dice.uniform(1, EDGE_DEPTH * patch).long()
        return Fold.of(along, depth * (side < 0), patch - 1 - depth * (side > 0))

    return Mirror(fold(sides[:, :1], places[:, None]), fold(sides[:, 1:], places))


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

    def _scene(self, c: Conditions) -> Tensor:
        picture = imaging.mix(c.recolour, self._patches(len(c.shot))).clamp(min=0)
        camera = imaging.mix(c.to_camera, imaging.to_linear(picture)).clamp(min=0)
        return torch.where(c.linear, camera, picture.clamp(max=1))

    def batch(self) -> Batch:
        c = self.table.pick()
        scene = self._scene(c)
        masks = sensors.masks_of(c.tile, scene)
        dy, dx = lens.Fringes(*c.fringes.unbind(1)).over(scene)
        told_dy, told_dx = lens.Fringes(*c.measured_fringes.unbind(1)).over(scene)
        sites = Sites(masks, sensors.sample(told_dy, masks), sensors.sample(told_dx, masks), c.grey)

        aligned = imaging.blur(scene, c.blur, c.untold_y, c.untold_x)
        aligned = sites.shown(torch.where(c.blur > lens.SHARP, aligned, scene))
        seen = lens.project(scene, c.blur, (c.untold_y, c.untold_x), (dy, dx))
        seen = torch.where((c.fringes != 0).any(1), seen, aligned)
        mosaic = _record(seen, masks, c)
        seen, target = seen.clamp(max=1), aligned.clamp(max=1)

        error = c.misjudged.square()
        read = c.read + c.step.square() / 12 + c.imagined
        analysis = Analysis(c.linear, c.gains, c.shot * error, read * error, c.told)
        wide = slice(self.table.wide_rows)
        first = Analysis(*(getattr(analysis, field.name)[wide] for field in fields(analysis)))
        noise = mosaic[wide] - sensors.sample(seen[wide], masks[wide])
        left = grain(noise, masks[wide], seen[wide], target[wide], (dy[wide], dx[wide]), first)
        kept = torch.zeros_like(target)
        kept[wide] = left * (first.told == 0)
        target[wide] = smoothed(target[wide], first)

        # Nothing beyond an edge is compared, so the target need not be mirrored.
        mirror = _edges(c.edges, self.patch)
        mosaic, kept = mirror.picture(mosaic), sites.shown(kept)
        return Batch(
            mosaic, analysis, target, kept, c.to_display, mirror.sites(sites), mirror.inside
        )
