# SPDX-License-Identifier: GPL-3.0-or-later
"""The pictures and conditions of a run, on its device."""

from argparse import Namespace
from dataclasses import dataclass

import torch
from torch import Tensor

from train import conditions, drawings, photos
from train.network import Network
from train.simulate import Simulator

# Drawing and scoring take a CPU a thousand times as long.
DRAWINGS = {"cuda": 6144, "cpu": 384}
SCORED = {"cuda": 256, "cpu": 8}


@dataclass(frozen=True)
class Data:
    options: Namespace
    crops: Tensor
    held_out: Tensor

    @staticmethod
    def load(options: Namespace, device: torch.device) -> "Data":
        crops, held_out = photos.load_crops(options.folders, options.held_out)
        return Data(options, crops.to(device), held_out.to(device))

    def simulator(
        self, network: Network, mix: conditions.Mix = conditions.USUAL, *, held_out: bool = False
    ) -> Simulator:
        crops = self.held_out if held_out else self.crops
        options, device = self.options, crops.device
        torch.manual_seed(2 * options.seed + held_out)
        table = conditions.draw(
            options.batch,
            options.shot,
            device,
            mix,
            blind=network.is_classic,
            encoding=network.encoding,
        )
        drawn = drawings.draw(min(len(crops), DRAWINGS[device.type]), crops)
        return Simulator(crops, drawn, table, options.patch)

    def validation(self) -> dict[str, Tensor]:
        """Pictures that training never sees, from 0 to 1."""
        count = min(len(self.held_out), SCORED[self.held_out.device.type])
        crops = self.held_out[:: len(self.held_out) // count][:count]
        torch.manual_seed(2 * self.options.seed + 1)
        patterns = drawings.draw(count, crops, patterns_only=True).float()
        return {"photographs": crops / 255, "patterns": patterns}
