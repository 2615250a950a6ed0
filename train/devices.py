# SPDX-License-Identifier: GPL-3.0-or-later
"""Choosing a device, and joining the other processes that torchrun started."""

import os

import torch
from torch import distributed

from train import TrainError


def choose(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = name.partition(":")
    if name == "cpu":
        return torch.device("cpu")
    if kind != "cuda" or (number and not number.isdigit()):
        raise TrainError(f"unknown device {name}: use auto, cpu, cuda or cuda:N")
    index = int(number or os.environ.get("LOCAL_RANK", "0"))
    if index >= torch.cuda.device_count():
        raise TrainError(f"PyTorch finds no CUDA device {index}: try --device cpu")
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def join(device: torch.device) -> None:
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")


def leave() -> None:
    if distributed.is_initialized():
        # Gloo can deadlock when its group is destroyed straight after an all-reduce.
        distributed.barrier()
        distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def process_count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def largest(values: list[float], device: torch.device) -> list[float]:
    """The maximum over all processes, so that they all decide alike."""
    if not distributed.is_initialized():
        return values
    shared = torch.tensor(values, dtype=torch.float64, device=device)
    distributed.all_reduce(shared, distributed.ReduceOp.MAX)
    return [float(value) for value in shared]


def seed(device: torch.device, value: int) -> None:
    """Cheap enough for every step. A CUDA graph reads the seed anew each time it is replayed."""
    if device.type == "cuda":
        torch.cuda.manual_seed(value)
    else:
        torch.default_generator.manual_seed(value)
