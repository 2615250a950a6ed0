# SPDX-License-Identifier: GPL-3.0-or-later
"""Procedural pictures of what photographs are thin in: patterns, print, stars and flat colour.

They are sRGB-encoded. Stars and lamps go far above 1, so that a simulated sensor clips them.
"""

import functools
import math
import random
import string

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor
from torch.nn import functional

from train import imaging
from train.dice import Dice
from train.photos import CROP

OVERSAMPLING = 2
SHAPES = 12
STARS = 48
LAMPS = 3
PAGE = 768
CHUNK = {"cuda": 128, "cpu": 4}  # a GPU wants few kernels, a CPU small tensors


@functools.cache
def _page() -> Tensor:
    """Lines of random words, as coverage by ink."""
    words = random.Random(0)
    letters = string.ascii_lowercase * 3 + string.ascii_uppercase + string.digits + ".,-" + " " * 22
    page = Image.new("L", (PAGE, PAGE))
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(20)
    for line, top in enumerate(range(0, PAGE, 24)):
        text = "".join(words.choices(letters, k=90))
        pen.text((0, top), text, 255, font, stroke_width=int(line % 5 == 0))
    return torch.from_numpy(np.array(page))[None, None] / 255


def _axes(dice: Dice, oversampling: int = OVERSAMPLING) -> tuple[Tensor, Tensor]:
    """Pixel coordinates about a random point, often nearly upright as man-made things are."""
    places = (torch.arange(CROP * oversampling, device=dice.device) + 0.5) / oversampling
    x, y = places - dice.uniform(0, CROP), places[:, None] - dice.uniform(0, CROP)
    tilt = dice.uniform(-0.1, 0.1) * dice.uniform(0, 1) * dice.chance(0.8)
    angle = dice.either(0.4, tilt, dice.uniform(0, math.pi))
    return x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()


def _colour(dice: Dice) -> Tensor:
    vivid = dice.uniform(-0.15, 1.1, 3).clamp(0, 1)
    saturation = dice.uniform(-0.2, 1.25).clamp(0, 1).square()
    return torch.lerp(dice.uniform(0.02, 1), vivid, saturation)


def _grating(dice: Dice) -> Tensor:
    """Stripes, fences, weaves, chirps and zone plates, from 0 to 1."""
    u, v = _axes(dice)
    period = dice.log_uniform(2.05, 20)
    chirped = u * (1 - dice.chance(0.4) * dice.uniform(0, 1e-3) * (u + CROP))
    phase = dice.either(0.12, (u * u + v * v) / (2 * CROP) * period.sqrt(), chirped)
    wave = (phase * (2 * math.pi / period)).sin()
    cross = (v * (2 * math.pi / period / dice.uniform(1, 2.5))).sin()
    wave = dice.either(0.25, dice.either(0.5, wave * cross, wave.minimum(cross)), wave)
    hardness = dice.uniform(0.3, 1) * period
    return torch.sigmoid((wave + dice.uniform(-0.6, 0.6)) * hardness)


def _paint(dice: Dice, texture: Tensor) -> Tensor:
    """A colour, maybe patterned, maybe textured by a photograph."""
    first = _colour(dice)
    second = dice.either(0.75, first * dice.uniform(0.05, 0.9), _colour(dice))
    paint = torch.lerp(first, second, _grating(dice) * dice.chance(0.45))
    strength = dice.uniform(-0.6, 1).clamp(min=0)
    return paint * (1 + strength * texture[dice.index(dice.count)])


def _shapes(dice: Dice, photos: Tensor) -> Tensor:
    texture = functional.interpolate(photos, scale_factor=OVERSAMPLING, mode="bicubic")
    texture = 1.5 * (texture - texture.mean((2, 3), keepdim=True))
    canvas = _paint(dice, texture)
    crowding = dice.uniform(0.1, 1)
    for _ in range(SHAPES):
        u, v = _axes(dice)
        length = dice.log_uniform(8, 130)
        width = dice.either(0.25, dice.log_uniform(0.3, 3), length * dice.uniform(0.2, 1))
        ellipse = (torch.hypot(u / length, v / width) - 1) * width
        distance = dice.either(0.4, ellipse, (u.abs() - length).maximum(v.abs() - width))
        cover = (0.5 - distance / dice.log_uniform(0.5, 2)).clamp(0, 1)
        canvas = canvas.lerp(_paint(dice, texture), cover * (dice.uniform(0, 1) < crowding))
    reduced = functional.interpolate(canvas, (CROP, CROP), mode="bicubic", antialias=True)
    return torch.clamp(reduced, 0, 1)


def _print(dice: Dice, photos: Tensor) -> Tensor:
    grid = torch.cat(_axes(dice), 1) * (dice.log_uniform(0.6, 3.3) * 2 / PAGE)
    grid = (grid + dice.uniform(-1, 1, 2)).permute(0, 2, 3, 1)
    page = _page().to(dice.device).expand(dice.count, -1, -1, -1)
    cover = functional.grid_sample(page, grid, "bilinear", "reflection", align_corners=False)
    cover = functional.avg_pool2d(cover, OVERSAMPLING)
    paper = dice.either(0.5, dice.uniform(0.6, 1) - dice.uniform(0, 0.06, 3), _colour(dice))
    ink = dice.either(0.5, dice.uniform(0, 0.25), _colour(dice))
    return paper.lerp(photos, dice.uniform(-0.5, 1).clamp(min=0).square()).lerp(ink, cover)


def _moire(dice: Dice, _photos: Tensor) -> Tensor:
    """Curved stripes about as fine as the pixels, on a sensor with no anti-aliasing filter."""
    u, v = _axes(dice)
    bend = dice.uniform(-1.2e-3, 1.2e-3)
    across = dice.either(0.5, bend, dice.uniform(-1.2e-3, 1.2e-3))
    cycles = dice.uniform(0.25, 0.62) * u + bend * u * u + across * v * v
    wave = (0.5 + dice.log_uniform(0.5, 1) * (2 * math.pi * cycles).sin()).clamp(0, 1)
    bright = imaging.to_linear(_colour(dice))
    light = torch.lerp(bright * dice.log_uniform(0.02, 0.7), bright, wave)
    return imaging.to_srgb(functional.avg_pool2d(light, OVERSAMPLING))


def _ripples(dice: Dice, _photos: Tensor) -> Tensor:
    """Soft waves of colour, or of light that clips. Their mosaics are much like those of moiré."""
    u, v = _axes(dice, 1)
    bent = u + dice.uniform(-3e-3, 3e-3) * dice.chance(0.5) * v * v
    wave = (bent * (2 * math.pi / dice.log_uniform(6, 80))).sin()
    hue = dice.uniform(-1, 1, 3)
    hue = hue - dice.chance(0.6) * (hue.sum(1, keepdim=True) + hue[:, 1:2]) / 4
    bright = dice.chance(0.4)
    base = imaging.to_linear(_colour(dice))
    base = torch.where(bright, dice.log_uniform(1, 3.5) * dice.uniform(0.85, 1.15, 3), base)
    depth = dice.uniform(0.05, 0.5) * torch.where(bright, 1, hue)
    return imaging.to_srgb(base * (1 + depth * wave))


def _night(dice: Dice, photos: Tensor) -> Tensor:
    sky = dice.log_uniform(3e-4, 0.1) * dice.uniform(0.5, 1, 3) * dice.chance(0.75)
    light = sky * (1 + 4 * dice.chance(0.4) * imaging.to_linear(photos))
    places = torch.arange(CROP, device=dice.device)
    x, y = (places - dice.uniform(0, CROP, STARS) for _ in range(2))
    peaks = dice.log_uniform(0.1, 30, STARS) * dice.log_uniform(0.02, 1, STARS)
    peaks = peaks * (dice.uniform(0, 1, STARS) < dice.uniform(0.05, 1))
    warmth = dice.uniform(-0.5, 0.5, STARS)
    colours = torch.cat([warmth.exp(), torch.ones_like(warmth), (-warmth).exp()], 2)
    vivid = torch.rand_like(colours).square() * 2
    colours = peaks * torch.where(dice.uniform(0, 1, STARS) < 0.2, vivid, colours)
    seeing = dice.log_uniform(0.6, 2.5)
    for sigma, share in ((seeing, 1.0), (3 * seeing, 0.02 * dice.uniform(0, 1))):
        across, down = ((-0.5 * (d / sigma).square()).exp() for d in (x, y))
        light = light + share * torch.einsum("nscy,nsx->ncyx", colours * down, across[:, :, 0])
    for _ in range(LAMPS):
        beyond = torch.hypot(*_axes(dice, 1)) - dice.log_uniform(1.5, 20)
        glow = (-beyond / dice.log_uniform(0.25, 2)).sigmoid()
        colour = imaging.to_linear(_colour(dice).sqrt()) * dice.log_uniform(1, 40)
        light = light + glow * colour * dice.chance(0.35)
    return imaging.to_srgb(light)


def _flat(dice: Dice, _photos: Tensor) -> Tensor:
    colour = _colour(dice) * dice.either(0.4, dice.uniform(-0.05, 0.3).clamp(min=0), 1.0)
    ramp = _axes(dice, 1)[0] / CROP * dice.uniform(-0.3, 0.3, 3) * dice.chance(0.4)
    return (colour * (1 + ramp)).clamp(0, 1)


def _grit(dice: Dice, _photos: Tensor) -> Tensor:
    """Fine random texture, such as sand or asphalt, which a strength above 100 must smooth."""
    noise = torch.randn(dice.count, 1, CROP, CROP, device=dice.device)
    texture = imaging.blur(noise, dice.log_uniform(0.45, 1.8))
    depth = dice.log_uniform(0.04, 0.35) / texture.std((2, 3), keepdim=True)
    return imaging.to_srgb(imaging.to_linear(_colour(dice)) * (depth * texture).exp()).clamp(max=1)


PATTERNS = ((_shapes, 0.52), (_print, 0.11))
SIMPLE = ((_ripples, 0.1), (_night, 0.13), (_flat, 0.09), (_grit, 0.1))
SHARES = (*PATTERNS, (_moire, 0.05), *SIMPLE)
# They come last.
SIMPLE_SHARE = sum(share for _, share in SIMPLE) / sum(share for _, share in SHARES)


def draw(count: int, crops: Tensor, *, patterns_only: bool = False) -> Tensor:
    """About count pictures, in fp16 on the device of the crops, which lend them texture."""
    pictures, chunk = [], CHUNK[crops.device.type]
    for kind, share in PATTERNS if patterns_only else SHARES:
        total = math.ceil(count * share)
        for start in range(0, total, chunk):
            dice = Dice(min(chunk, total - start), crops.device)
            pictures.append(kind(dice, crops[dice.index(len(crops))] / 255).half())
    return torch.cat(pictures)
