# SPDX-License-Identifier: GPL-3.0-or-later
"""Folders of photographs and raws as square crops of full-colour ground truth."""

import io
import shutil
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from train import TrainError

CROP = 192
LOSSLESS = {".png", ".webp", ".tif", ".tiff", ".ppm"}
JPEG = {".jpg", ".jpeg"}
RAW = {".arw", ".cr2", ".cr3", ".crw", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2", ".srw"}


def find(folders: list[Path]) -> list[Path]:
    """The pictures under the folders, in an order that is mixed but depends on names alone."""
    paths = []
    for folder in folders:
        found = [p for p in folder.rglob("*") if p.suffix.lower() in LOSSLESS | JPEG | RAW]
        if not found:
            raise TrainError(f"{folder} is no folder of PNG, WebP, TIFF, JPEG or raw files")
        paths += found
    return sorted(paths, key=lambda path: (zlib.crc32(path.name.encode()), path))


def _open_raw(path: Path) -> Image.Image:
    """One pixel from each quad, so that no demosaicing gets into the ground truth."""
    if not shutil.which("dcraw_emu"):
        raise TrainError(f"{path} needs LibRaw's dcraw_emu: install libraw-bin")
    command = ["dcraw_emu", "-h", "-w", "-g", "2.4", "12.92", "-Z", "-", str(path.resolve())]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode or not done.stdout:
        raise TrainError(f"LibRaw cannot read {path}: move it out of the folder")
    return Image.open(io.BytesIO(done.stdout))


def read(path: Path, reduction: float = 1.0) -> Tensor:
    """8-bit sRGB, 3 x H x W.

    JPEGs are at least halved, to undo their blocks and their half-size colour. So are half-size
    raws, whose red and blue were recorded half a pixel apart.
    """
    suffix = path.suffix.lower()
    try:
        with _open_raw(path) if suffix in RAW else Image.open(path) as opened:
            image = opened.convert("RGB")
    except (OSError, ValueError) as error:
        raise TrainError(f"{path} is damaged or no picture: move it out of the folder") from error
    reduction = max(reduction, 1 if suffix in LOSSLESS else 2)
    if reduction > 1:
        width, height = (max(1, round(side / reduction)) for side in image.size)
        image = image.resize((width, height), Image.Resampling.LANCZOS)
    return torch.from_numpy(np.array(image)).permute(2, 0, 1)


def write(path: Path, rows: Tensor) -> None:
    """Saves rows x columns x 3 x H x W bytes as one lossless picture."""
    sheet = rows.permute(0, 3, 1, 4, 2).flatten(2, 3).flatten(0, 1)
    Image.fromarray(sheet.cpu().numpy()).save(path, lossless=True, quality=25, method=2)


def cut(picture: Tensor) -> Tensor:
    """The middle of a picture as a grid of crops, N x 3 x CROP x CROP."""
    height, width = picture.shape[1:]
    if min(height, width) < CROP:
        return picture.new_empty(0, 3, CROP, CROP)
    middle = picture[:, height % CROP // 2 :, width % CROP // 2 :]
    grid = middle.unfold(1, CROP, CROP).unfold(2, CROP, CROP)
    return grid.permute(1, 2, 0, 3, 4).flatten(0, 1)


def load_crops(folders: list[Path], held_out: float) -> tuple[Tensor, Tensor]:
    """Crops to train on and crops held out, as bytes. One file at most gives to both."""
    with ThreadPoolExecutor() as pool:
        crops = torch.cat([cut(picture) for picture in pool.map(read, find(folders))])
    count = max(1, round(held_out * len(crops)))
    if count >= len(crops):
        raise TrainError(f"too few crops of {CROP} x {CROP} pixels: add more or larger pictures")
    return crops[count:], crops[:count]
