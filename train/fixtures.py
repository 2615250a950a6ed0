# SPDX-License-Identifier: GPL-3.0-or-later
"""Seeded random networks and PyTorch's results for them, which the C engines are tested against."""

from pathlib import Path

import torch
from torch import Tensor

from train import architectures, encoding, modelfile, tensorfile
from train.encoding import Encoding
from train.lens import Fringes
from train.network import Network
from train.sensors import Sites
from train.transform import Analysis, restore_whole

GAINS = (2.0, 1.0, 1.6)
MARGIN = 96
# Padding reaches 17 quads into the last layer, which leaves 6 x 10 untouched.
UNET_INPUT = (1, 8, 40, 44)


def _mosaic(height: int, width: int) -> Tensor:
    """A noisy ramp that starts below black and ends clipped."""
    ramp = torch.linspace(-0.05, 0.6, height)[:, None] + torch.linspace(0, 0.55, width)
    return (ramp + 0.05 * torch.randn(1, 1, height, width)).clamp(max=1)


def _write_unet(folder: Path) -> None:
    network = architectures.build("16,32,32/1,0,1/0,1")
    for name, weight in network.weights.items():
        # Fresh networks start close to the identity, which would hide faults in deep layers.
        weight.mul_(5 if "conv2" in name or "tail" in name else 1.5)
    path = folder / "unet.safetensors"
    modelfile.save(path, network, "fixture", "Random weights, for tests")
    network = modelfile.load(path)

    x = (torch.rand(UNET_INPUT) * 4).half().float()
    layers = {"input": x[0]} | {name: value[0] for name, value in network.trace(x)}
    tensorfile.write(folder / "unet-layers.safetensors", layers, "F32")

    mosaic = _mosaic(45, 59)
    cases = {
        "linear": Analysis.of(GAINS, 1e-3, 1e-5),
        "linear-kept": Analysis.of(GAINS, 1e-3, 1e-5, told=0.0),
        "srgb": Analysis.of(None, 0.0, 1e-3),
    }
    whole = {name: restore_whole(network, mosaic, case, MARGIN)[0] for name, case in cases.items()}
    tensorfile.write(folder / "unet-whole.safetensors", {"mosaic": mosaic[0, 0]} | whole, "F32")


def _write_classic(folder: Path) -> None:
    network = architectures.classic()
    for weight in network.weights.values():
        weight.add_(0.1 * torch.randn(weight.shape) if weight.ndim == 1 else weight)
    modelfile.save(folder / "classic.cnn", network, "fixture", "")

    x = torch.rand(1, 3, 27, 35) - 0.5
    values = dict(network.trace(x))
    layers = {"input": x, "layer1": values["prelu1"], "layer2": values["prelu2"]}
    layers = {name: value[0] for name, value in (layers | {"layer3": values["conv3"]}).items()}
    tensorfile.write(folder / "classic-layers.safetensors", layers, "F32")

    mosaic = _mosaic(37, 43)
    result = restore_whole(network, mosaic, Analysis.of(GAINS, 1e-3, 1e-5), 16)
    whole = {"mosaic": mosaic[0, 0], "linear": result[0]}
    tensorfile.write(folder / "classic-whole.safetensors", whole, "F32")


def _tiny_unet(path: Path, form: Encoding) -> Network:
    network = architectures.build("16,32/1,0/0")
    network.encoding = form
    network.weights["head.weight"] = 0.04 * torch.randn(16, 4 * len(form.planes), 3, 3)
    for name in ("enc0.0.conv2.weight", "tail.weight"):
        network.weights[name] *= 5
    modelfile.save(path, network, "fixture", "Random weights, for tests")
    return modelfile.load(path)


def _write_shifted(folder: Path) -> None:
    mosaic = _mosaic(27, 35)
    red_and_blue = torch.tensor([[0.5, 0, -0.75], [-1, 0, 0.25], [0.0625, 0, -0.03125]])
    shifts = Fringes(*red_and_blue.view(3, 1, 3, 1, 1)).over(mosaic)
    linear, srgb = Analysis.of(GAINS, 1e-3, 1e-5), Analysis.of(None, 0.0, 1e-3)
    grey = Analysis.of((1.0, 1.0, 1.0), 1e-3, 1e-5)
    models = {
        "shifted": {"linear": ("bayer", (0, 0), linear), "srgb": ("bayer", (0, 0), srgb)},
        "xtrans": {"linear": ("xtrans", (0, 0), linear), "odd": ("xtrans", (3, 4), linear)},
        "quad": {"odd": ("quad", (1, 3), linear), "mono": ("mono", (0, 0), grey)},
    }
    for model, cases in models.items():
        form = encoding.for_sensors(tuple(dict.fromkeys(case[0] for case in cases.values())))
        network = _tiny_unet(folder / f"{model}.safetensors", form)
        whole = {"mosaic": mosaic[0, 0], "dy": shifts[0][0, :, :, 0], "dx": shifts[1][0, :, 0]}
        for name, (sensor, phase, analysis) in cases.items():
            sites = Sites.of(sensor, mosaic, phase, shifts)
            result = restore_whole(network, mosaic, analysis, MARGIN, sites, phase)[0]
            whole[name] = result[1:2] if sensor == "mono" else result
        if model == "shifted":
            whole["unshifted"] = restore_whole(network, mosaic, linear, MARGIN)[0]
        tensorfile.write(folder / f"{model}-whole.safetensors", whole, "F32")


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(1)
    _write_unet(folder)
    _write_classic(folder)
    _write_shifted(folder)
