# SPDX-License-Identifier: GPL-3.0-or-later
"""Carries what a network has learnt over to another encoding of its input."""

from dataclasses import replace

import torch
from torch import Tensor

from train import TrainError
from train.encoding import Encoding
from train.network import Network

# A packed network's output corrects another base than a masked one's, so it starts small.
MASKED_OUTPUT_SHARE = 0.1


def _first_weight(weight: Tensor, old: Encoding, new: Encoding) -> Tensor:
    known = dict(zip(old.planes, weight.split(4, 1), strict=True))
    if not old.is_masked:
        known |= dict.fromkeys(("red", "green", "blue"), known["u"])
    unseen = torch.zeros_like(known["sigma"])
    return torch.cat([known.get(plane, unseen) for plane in new.planes], 1)


def convert(network: Network, new: Encoding) -> Network:
    """The new channels start with no effect."""
    old, weights = network.encoding, dict(network.weights)
    if old.planes == new.planes:
        return replace(network, encoding=new)
    if network.is_classic:
        raise TrainError("the classic network takes Bayer mosaics only")
    if old.is_masked:
        raise TrainError(f"a model for {','.join(old.sensors)} cannot become a Bayer model")
    for layer in network.layers:
        if "input" in layer.inputs:
            if layer.op != "conv" or layer.groups != 1:
                raise TrainError(f"{layer.name} cannot take more channels: add --no-fringes")
            name = f"{layer.name}.weight"
            weights[name] = _first_weight(weights[name], old, new)
    last = f"{network.layers[-1].name}.weight"
    if new.is_masked and last in weights:
        weights[last] = weights[last] * MASKED_OUTPUT_SHARE
    return replace(network, weights=weights, encoding=new)
