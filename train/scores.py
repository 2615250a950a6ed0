# SPDX-License-Identifier: GPL-3.0-or-later
"""Colour PSNR under the project's fixed test conditions, and pictures of what it measures."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from train import bayer, imaging
from train.conditions import CAMERA_TO_SRGB
from train.network import Network
from train.simulate import noisy
from train.transform import Analysis, restore_whole

GAINS = (2.0, 1.0, 1.6)
EXPOSURE = 0.5
BORDER = 8
MARGIN = 32
BEST_ERROR = 1e-6  # a flat crop can come out exact, and one infinity would spoil a mean


@dataclass(frozen=True)
class Case:
    linear: bool
    shot: float
    read: float
    told: float = 1.0


CASES = {
    "clean": Case(linear=False, shot=0.0, read=0.0),
    "gauss10": Case(linear=False, shot=0.0, read=(10 / 255) ** 2),
    "iso100": Case(linear=True, shot=6.667e-5, read=0.0),
    "iso6400": Case(linear=True, shot=2.5e-3, read=0.0),
    "iso25600": Case(linear=True, shot=1e-2, read=1e-4),
    "iso100@0": Case(linear=True, shot=6.667e-5, read=0.0, told=0.0),
}


def develop(network: Network, photos: Tensor, case: Case) -> Tensor:
    """Photographs from 0 to 1, as they look after the sensor and the network."""
    gains = GAINS if case.linear else None
    analysis = Analysis.of(gains, case.shot, case.read, case.told, photos.device)
    matrix = photos.new_tensor(CAMERA_TO_SRGB) * photos.new_tensor(GAINS) / EXPOSURE
    if case.linear:
        photos = imaging.mix(matrix.cpu().inverse().to(photos.device), imaging.to_linear(photos))
    mosaic = (photos * bayer.site_masks(photos)).sum(1, keepdim=True)
    mosaic = noisy(mosaic, analysis.shot) + case.read**0.5 * torch.randn_like(mosaic)
    result = restore_whole(network, mosaic, analysis, MARGIN)
    if case.linear:
        result = imaging.to_srgb(imaging.mix(matrix, result))
    return (result.clamp(0, 1) * 255).round() / 255


def psnr(result: Tensor, photos: Tensor) -> Tensor:
    error = (result - photos)[..., BORDER:-BORDER, BORDER:-BORDER]
    return -10 * error.square().mean((1, 2, 3)).clamp(min=BEST_ERROR).log10()


def score(network: Network, batches: Iterable[Tensor]) -> dict[str, float]:
    """The mean over all pictures, in dB, for each case."""
    torch.manual_seed(0)
    found: dict[str, list[Tensor]] = {name: [] for name in CASES}
    for photos in batches:
        for name, case in CASES.items():
            found[name].append(psnr(develop(network, photos, case), photos))
    return {name: torch.cat(values).mean().item() for name, values in found.items()}


def table(rows: dict[str, dict[str, float]]) -> str:
    width = max(len(label) for label in rows)
    lines = [" " * width + "".join(f"{name:>10}" for name in CASES)]
    for label, row in rows.items():
        lines.append(label.ljust(width) + "".join(f"{value:10.2f}" for value in row.values()))
    return "\n".join(lines)


def samples(network: Network, photos: Tensor) -> Tensor:
    """Rows of bytes: the truth, then clean, iso6400 at strength 0, and iso6400."""
    kept = Case(linear=True, shot=CASES["iso6400"].shot, read=0.0, told=0.0)
    results = [develop(network, photos, c) for c in (CASES["clean"], kept, CASES["iso6400"])]
    return (torch.stack([photos, *results]) * 255).round().byte()
