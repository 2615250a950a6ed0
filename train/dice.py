# SPDX-License-Identifier: GPL-3.0-or-later
"""Random numbers, one for each picture of a batch, shaped to broadcast over it."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Dice:
    count: int
    device: torch.device

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return low + (high - low) * torch.rand(self.count, channels, 1, 1, device=self.device)

    def log_uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return self.uniform(math.log(low), math.log(high), channels).exp()

    def chance(self, probability: float) -> Tensor:
        return self.uniform(0, 1) < probability

    def either(self, probability: float, first: Tensor | float, second: Tensor | float) -> Tensor:
        return torch.where(self.chance(probability), first, second)

    def index(self, limit: int) -> Tensor:
        return torch.randint(limit, (self.count,), device=self.device)
