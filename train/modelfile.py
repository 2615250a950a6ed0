# SPDX-License-Identifier: GPL-3.0-or-later
"""Model files as the library loads them: .safetensors for U-Nets, .cnn for the classic network."""

import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from train import TrainError, architectures, encoding, tensorfile
from train.network import Layer, Network

FORMAT = {"format": "neural-demosaic", "version": "1"}


def _describe(layer: Layer) -> dict[str, object]:
    """Its fields, without those that have their defaults."""
    return {
        f.name: getattr(layer, f.name) for f in fields(layer) if getattr(layer, f.name) != f.default
    }


def _mirrored(weight: Tensor) -> Tensor:
    """A .cnn file holds true convolutions, where PyTorch correlates."""
    return weight.flip(2, 3) if weight.ndim == 4 else weight


def suffix(network: Network) -> str:
    return ".cnn" if network.is_classic else ".safetensors"


def save(path: Path, network: Network, name: str, description: str, dtype: str = "F16") -> None:
    if network.is_classic:
        values = torch.cat([_mirrored(w.detach()).flatten() for w in network.weights.values()])
        tensorfile.replace_file(path, values.cpu().numpy().astype("<f4").tobytes())
        return
    metadata = {
        **FORMAT,
        "name": name,
        "description": description,
        "transform": json.dumps(network.encoding.description()),
        "graph": json.dumps([_describe(layer) for layer in network.layers]),
    }
    tensorfile.write(path, network.weights, dtype, metadata)


def _load_classic(path: Path) -> Network:
    network = architectures.classic()
    values = torch.from_numpy(np.fromfile(path, "<f4"))
    sizes = [weight.numel() for weight in network.weights.values()]
    if len(values) != sum(sizes):
        raise ValueError("wrong size")
    for (name, weight), part in zip(network.weights.items(), values.split(sizes), strict=True):
        network.weights[name] = _mirrored(part.view(weight.shape))
    return network


def _load_unet(path: Path) -> Network:
    weights, metadata = tensorfile.read(path)
    if not FORMAT.items() <= metadata.items():
        raise ValueError("unknown format")
    form = encoding.described_by(json.loads(metadata["transform"]))
    graph = json.loads(metadata["graph"])
    for entry in graph:
        entry.update({key: tuple(value) for key, value in entry.items() if isinstance(value, list)})
    return Network([Layer(**entry) for entry in graph], weights, encoding=form)


def load(path: Path) -> Network:
    try:
        return _load_classic(path) if path.suffix == ".cnn" else _load_unet(path)
    except (ValueError, KeyError, TypeError) as error:
        raise TrainError(f"{path} is damaged or no model file of this version") from error
