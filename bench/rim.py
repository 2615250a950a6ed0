# SPDX-License-Identifier: GPL-3.0-or-later
"""What a picture's outer pixels lose, in dB: python3 -m bench.rim PHOTOGRAPHS MODEL...

Each photograph is developed whole, and cut down on all sides to every phase of the cell. The same
pixels are scored in both: those that become the outer two.
"""

import argparse
from pathlib import Path

import torch
from torch import Tensor

from train import devices, modelfile, photos, sensors
from train.losses import RIM
from train.network import Network
from train.scores import BEST_ERROR, MARGIN
from train.transform import Analysis, restore_whole

CUTS = range(24, 24 + sensors.PERIOD)
NOISES = {"clean": 0.0, "gauss10": 10 / 255}


def _rim_psnr(error: Tensor) -> Tensor:
    rim = torch.ones_like(error, dtype=torch.bool)
    rim[..., RIM:-RIM, RIM:-RIM] = False
    return -10 * error[rim].square().mean().clamp(min=BEST_ERROR).log10()


def _psnrs(network: Network, sensor: str, photo: Tensor, sigma: float) -> Tensor:
    """Within the whole, and at the edge."""
    told = Analysis.of(None, 0, sigma**2, device=photo.device)
    mosaic = sensors.sample(photo, sensors.Sites.of(sensor, photo).masks)
    mosaic = mosaic + sigma * torch.randn_like(mosaic)

    def error(cut: int) -> Tensor:
        part, truth = (p[..., cut : -cut or None, cut : -cut or None] for p in (mosaic, photo))
        sites = sensors.Sites.of(sensor, part, (cut, cut))
        return restore_whole(network, part, told, MARGIN, sites, (cut, cut)).clamp(0, 1) - truth

    whole = error(0)
    pairs = [(whole[..., cut:-cut, cut:-cut], error(cut)) for cut in CUTS]
    return torch.tensor([[_rim_psnr(e) for e in pair] for pair in pairs]).mean(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    options = parser.parse_args()
    device = devices.choose("auto")
    pictures = [photos.read(p)[None].to(device) / 255 for p in photos.find([options.photographs])]
    for path in options.models:
        network = modelfile.load(path).to(device)
        sensor = network.encoding.sensors[0]
        for name, sigma in NOISES.items():
            torch.manual_seed(0)
            within, edge = torch.stack([_psnrs(network, sensor, p, sigma) for p in pictures]).mean(
                0
            )
            print(f"{path.stem:12} {name:8} {within:.2f} - {within - edge:.2f} = {edge:.2f}")


if __name__ == "__main__":
    main()
