# SPDX-License-Identifier: GPL-3.0-or-later
"""A run's folder: full-precision models along the way, and the optimiser's state for the last."""

from dataclasses import dataclass
from pathlib import Path

from train import TrainError, modelfile, tensorfile
from train.network import Network
from train.optimiser import Optimiser

STATE = "optimiser.safetensors"
VERSION = "2"


@dataclass
class Position:
    step: int = 0
    seconds: float = 0.0


def find(folder: Path) -> dict[int, Path]:
    """The checkpoints by step, in order."""
    paths = (p for p in folder.glob("step-*") if p.suffix in (".safetensors", ".cnn"))
    steps = {path.stem.removeprefix("step-"): path for path in paths}
    return dict(sorted((int(step), path) for step, path in steps.items() if step.isdigit()))


def save(folder: Path, network: Network, optimiser: Optimiser, position: Position) -> None:
    path = folder / f"step-{position.step:07}{modelfile.suffix(network)}"
    modelfile.save(path, network, path.stem, "A checkpoint", "F32")
    metadata = {"version": VERSION, "model": path.name}
    metadata |= {"step": str(position.step), "seconds": repr(position.seconds)}
    tensorfile.write(folder / STATE, optimiser.state, "F32", metadata)


def last(folder: Path) -> tuple[Network, Position]:
    try:
        metadata = tensorfile.read(folder / STATE)[1]
        if metadata["version"] not in ("1", VERSION):
            raise ValueError("unknown version")
        position = Position(int(metadata["step"]), float(metadata["seconds"]))
        return modelfile.load(folder / metadata["model"]), position
    except (FileNotFoundError, ValueError, KeyError) as error:
        raise TrainError(f"{folder} holds no whole checkpoint: start without --resume") from error


def restore(folder: Path, optimiser: Optimiser) -> None:
    """Version 1 shares only its momentum with today's state. The whitening then starts afresh."""
    for name, tensor in tensorfile.read(folder / STATE)[0].items():
        if name in optimiser.state:
            optimiser.state[name].copy_(tensor)
