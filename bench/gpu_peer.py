# SPDX-License-Identifier: GPL-3.0-or-later
"""The GPU benchmark's peer: PyTorch doing the library's work on the same weights."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from train import architectures, classic, transform
from train.network import Network

BLACK, WHITE = 512, 16383
GAINS = (2.0, 1.0, 1.5)
MATRIX = (1.6, -0.5, -0.1, -0.2, 1.5, -0.3, 0.0, -0.5, 1.5)
SHOT, READ = 7e-4, 1e-6

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
HALF = torch.float16 if DEVICE.type == "cuda" else torch.float32
CLASSIC_TILE = 512

Pixels = NDArray[np.uint16]
Job = Callable[[], object]


def make_mosaic(width: int, height: int) -> Pixels:
    """Coloured waves and a chequerboard under sensor noise: zeros would run too fast."""
    torch.manual_seed(1)
    y = torch.arange(height, device=DEVICE)[:, None]
    x = torch.arange(width, device=DEVICE)
    colour = y % 2 + x % 2
    light = 0.25 + 0.1 * torch.sin(x / 37 + y / 53 + colour) + 0.15 * ((x // 45 + y // 31) % 2)
    value = light / torch.tensor(GAINS, device=DEVICE)[colour]
    value += torch.randn_like(value) * (SHOT * value + READ).sqrt()
    return np.asarray((BLACK + value * (WHITE - BLACK)).cpu(), np.uint16)


def halo(network: Network) -> int:
    """Mosaic pixels at the edge of a result that zero padding has touched."""
    if network.is_classic:
        return classic.NETWORK_HALO + classic.GUESS_HALO
    reach, scale = {"input": 0}, {"input": 2}
    for layer in network.layers:
        before = scale[layer.inputs[0]]
        up = layer.op == "deconv"
        scale[layer.name] = before // layer.stride if up else before * layer.stride
        reach[layer.name] = max(reach[name] for name in layer.inputs)
        reach[layer.name] += -reach[layer.name] % before if up else max(layer.sides) * before
    pixels = reach[network.layers[-1].name]
    return pixels + -pixels % transform.alignment(network)


def prepare(network: Network) -> Network:
    """The weights on the device in fp16 and channels-last, so that no call converts them."""
    weights = {}
    for name, weight in network.weights.items():
        layout = torch.channels_last if weight.ndim == 4 else torch.contiguous_format
        weights[name] = weight.to(DEVICE, HALF, memory_format=layout)
    return replace(network, weights=weights)


def _spans(size: int, tile: int, margin: int) -> Iterator[tuple[slice, slice, slice]]:
    """Windows of one length, the part of each that is kept, and where that part belongs."""
    length = min(tile + 2 * margin, size)
    for start in range(0, size, tile):
        first = min(max(start - margin, 0), size - length)
        end = min(start + tile, size)
        yield slice(first, first + length), slice(start - first, end - first), slice(start, end)


def host_job(network: Network, mosaic: Pixels, pixels: Pixels, tile: int, compiled: bool) -> Job:
    """From pageable memory to pageable memory. With tile 0 the picture goes through whole."""
    analysis = transform.Analysis.of(GAINS, SHOT, READ, device=DEVICE)
    mix = (torch.tensor(MATRIX).view(3, 3) * torch.tensor(GAINS)).to(DEVICE)

    def develop(samples: Tensor) -> Tensor:
        x = (samples.float() - BLACK) / (WHITE - BLACK)
        camera = transform.restore(network, x[None, None], analysis)[0]
        rgb = (camera.permute(1, 2, 0)[:, :, None] * mix).sum(3) if compiled else _mix(camera, mix)
        rgb = rgb.clamp_(0, 1)
        rgb = torch.where(rgb > 0.0031308, 1.055 * rgb ** (1 / 2.4) - 0.055, 12.92 * rgb)
        return (rgb * 65535 + 0.5).to(torch.uint16, memory_format=torch.contiguous_format)

    function = torch.compile(develop, dynamic=False) if compiled else develop
    source, target = torch.from_numpy(mosaic), torch.from_numpy(pixels)
    margin = halo(network)

    def job() -> None:
        samples = source.to(DEVICE)
        if not tile:
            target.copy_(function(samples))
            return
        result = torch.empty_like(target, device=DEVICE)
        for rows, kept_rows, y in _spans(len(mosaic), tile, margin):
            for columns, kept_columns, x in _spans(mosaic.shape[1], tile, margin):
                result[y, x] = function(samples[rows, columns])[kept_rows, kept_columns]
        target.copy_(result)

    return job


def _mix(camera: Tensor, mix: Tensor) -> Tensor:
    """One pass over the picture in eager mode, where only the compiler can fuse a sum."""
    return functional.linear(camera.flatten(1).T, mix).view(*camera.shape[1:], 3)


def device_job(network: Network, width: int, height: int, compiled: bool) -> Job:
    """The network alone on the whole picture, with no halo, packing or finishing."""
    channels = network.weights[f"{network.layers[0].name}.weight"].shape[1]
    cell = 1 if network.is_classic else 2
    shape = (1, channels, height // cell, width // cell)
    x = torch.rand(shape, device=DEVICE).to(HALF, memory_format=torch.channels_last)
    function = torch.compile(network.__call__, dynamic=False) if compiled else network
    return lambda: function(x)


def classic_job(width: int, height: int) -> Job:
    """The classic network as its author ran it: cuDNN in fp32 on tiles of 512 pixels."""
    network = architectures.classic().to(DEVICE)
    side = min(CLASSIC_TILE, max(width, height))
    step = side - 2 * classic.NETWORK_HALO
    x = torch.rand((1, 3, side, side), device=DEVICE) - 0.5

    def job() -> None:
        with torch.backends.cudnn.flags(enabled=True, benchmark=True, allow_tf32=False):
            for _ in range(round(width * height / step**2)):
                network(x)

    return job
