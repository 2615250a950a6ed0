# SPDX-License-Identifier: GPL-3.0-or-later
"""Cuts many photographs down to a few lossless sheets of crops, to train on elsewhere."""

from pathlib import Path

import torch
from torch import Tensor

from train import TrainError, photos

SIDE = 4
LEAST_DETAIL = 1.5  # mean difference between neighbours, of 255


def _detail(crops: Tensor) -> Tensor:
    values = crops.float()
    return sum((values.diff(dim=axis).abs().mean((1, 2, 3)) for axis in (2, 3)), torch.zeros(1)) / 2


def choose(picture: Tensor, most: int, generator: torch.Generator) -> Tensor:
    """Crops at random, more likely the more detail they have: blur and sky teach little."""
    crops = photos.cut(picture)
    detail = _detail(crops)
    order = (detail.sqrt() * torch.rand(len(crops), generator=generator)).argsort(descending=True)
    return crops[order[detail[order] >= LEAST_DETAIL][:most]]


def check_empty(output: Path) -> None:
    if output.exists() and any(output.iterdir()):
        raise TrainError(f"{output} is not empty: choose a new folder")


def pack(chosen: list[tuple[str, Tensor]], output: Path) -> None:
    """Writes named crops as full sheets, and lists the names in SOURCES.tsv for the credits."""
    count = len(chosen) // SIDE**2
    if not count:
        raise TrainError(f"only {len(chosen)} crops have detail, and a sheet takes {SIDE**2}")
    output.mkdir(parents=True, exist_ok=True)
    lines = ["sheet\tcrop\tsource"]
    for number in range(count):
        part = chosen[number * SIDE**2 : (number + 1) * SIDE**2]
        name = f"{output.resolve().name}-{number:03}.webp"
        crops = torch.stack([crop for _, crop in part])
        photos.write(output / name, crops.view(SIDE, SIDE, *crops.shape[1:]))
        lines += [f"{name}\t{index}\t{source}" for index, (source, _) in enumerate(part)]
    (output / "SOURCES.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"wrote {count * SIDE**2} crops on {count} sheets to {output}")


def write(folders: list[Path], output: Path, most: int, reduction: float) -> None:
    check_empty(output)
    generator = torch.Generator().manual_seed(0)
    chosen = [
        (path.name, crop)
        for path in photos.find(folders)
        for crop in choose(photos.read(path, reduction), most, generator)
    ]
    pack(chosen, output)
