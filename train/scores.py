# SPDX-License-Identifier: GPL-3.0-or-later
"""Colour PSNR under the project's fixed test conditions, and pictures of what it measures."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from train import imaging, lens, sensors
from train.conditions import CAMERA_TO_SRGB
from train.network import Network
from train.sensors import Sites
from train.simulate import noisy, smeared
from train.transform import Analysis, restore_whole

GAINS = (2.0, 1.0, 1.6)
EXPOSURE = 0.5
FRINGE_SHARES = (1.0, 0.0, -0.7)
LUMA = (0.299, 0.587, 0.114)
BORDER = 8
MARGIN = 32
BEST_ERROR = 1e-6  # a flat crop can come out exact, and one infinity would spoil a mean


@dataclass(frozen=True)
class Case:
    linear: bool
    shot: float
    read: float
    told: float = 1.0
    blur: float = 0.0
    fringe: float = 0.0  # how many pixels further out than green red lies, in a corner
    smear: float = 0.0


CASES = {
    "clean": Case(linear=False, shot=0.0, read=0.0),
    "gauss10": Case(linear=False, shot=0.0, read=(10 / 255) ** 2),
    "iso100": Case(linear=True, shot=6.667e-5, read=0.0),
    "iso6400": Case(linear=True, shot=2.5e-3, read=0.0),
    "iso25600": Case(linear=True, shot=1e-2, read=1e-4),
    "iso100@0": Case(linear=True, shot=6.667e-5, read=0.0, told=0.0),
    "fringe100": Case(linear=True, shot=6.667e-5, read=0.0, blur=0.6, fringe=2.0),
    "fringe6400": Case(linear=True, shot=2.5e-3, read=0.0, blur=0.6, fringe=2.0),
    "smeared6400": Case(linear=True, shot=2.5e-3, read=0.0, smear=0.2),
}


def _bytes(picture: Tensor) -> Tensor:
    return (picture.clamp(0, 1) * 255).round() / 255


def _shifts(scene: Tensor, fringe: float) -> tuple[Tensor, Tensor]:
    corner = math.hypot(*scene.shape[2:]) / 2
    growth = scene.new_tensor(FRINGE_SHARES).view(1, 3, 1, 1) * fringe / corner
    return lens.Fringes(0 * growth, 0 * growth, 1 / (1 + growth) - 1).over(scene)


def develop(network: Network, photos: Tensor, case: Case, sensor: str) -> tuple[Tensor, Tensor]:
    """Photographs from 0 to 1 after the sensor and the network, and as they should look."""
    gains, matrix = GAINS, photos.new_tensor(CAMERA_TO_SRGB)
    if sensor == "mono":
        gains, matrix = (1.0, 1.0, 1.0), torch.eye(3, device=photos.device)
        photos = _bytes(imaging.mix(photos.new_tensor(LUMA).expand(3, 3), photos))
    matrix = matrix * photos.new_tensor(gains) / EXPOSURE
    told = Analysis.of(
        gains if case.linear else None, case.shot, case.read, case.told, photos.device
    )

    def shown(camera: Tensor) -> Tensor:
        return _bytes(imaging.to_srgb(imaging.mix(matrix, camera)) if case.linear else camera)

    scene = photos
    if case.linear:
        scene = imaging.mix(matrix.cpu().inverse().to(photos.device), imaging.to_linear(photos))
    dy, dx = _shifts(scene, case.fringe)
    if case.blur:
        photos = shown(imaging.blur(scene, case.blur))
        scene = imaging.blur(scene, case.blur, dy, dx.mT)
    sites = Sites.of(sensor, scene, shifts=(dy, dx))
    signal = sensors.sample(scene, sites.masks)
    mosaic = noisy(signal, told.shot) + case.read**0.5 * torch.randn_like(signal)
    if case.smear:
        mosaic = signal + smeared(mosaic - signal, case.smear)
    return shown(restore_whole(network, mosaic, told, MARGIN, sites)), photos


def psnr(result: Tensor, photos: Tensor) -> Tensor:
    error = (result - photos)[..., BORDER:-BORDER, BORDER:-BORDER]
    return -10 * error.square().mean((1, 2, 3)).clamp(min=BEST_ERROR).log10()


def score(network: Network, batches: Iterable[Tensor], sensor: str) -> dict[str, float]:
    """The mean over all pictures, in dB, for each case."""
    torch.manual_seed(0)
    found: dict[str, list[Tensor]] = {name: [] for name in CASES}
    for photos in batches:
        for name, case in CASES.items():
            found[name].append(psnr(*develop(network, photos, case, sensor)))
    return {name: torch.cat(values).mean().item() for name, values in found.items()}


def table(rows: dict[str, dict[str, float]]) -> str:
    width = max(len(label) for label in rows)
    lines = [" " * width + "".join(f"{name:>12}" for name in CASES)]
    for label, row in rows.items():
        lines.append(label.ljust(width) + "".join(f"{value:12.2f}" for value in row.values()))
    return "\n".join(lines)


def samples(network: Network, photos: Tensor) -> Tensor:
    """Rows of bytes: the truth, then clean, iso6400 at strength 0, and iso6400."""
    kept = Case(linear=True, shot=CASES["iso6400"].shot, read=0.0, told=0.0)
    cases, sensor = (CASES["clean"], kept, CASES["iso6400"]), network.encoding.sensors[0]
    results = [develop(network, photos, case, sensor)[0] for case in cases]
    return (torch.stack([photos, *results]) * 255).round().byte()
