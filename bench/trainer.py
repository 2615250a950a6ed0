# SPDX-License-Identifier: GPL-3.0-or-later
"""The cudnn module's trainer through ctypes. See net/trainer.h."""

import ctypes
import itertools
from collections.abc import Sequence
from ctypes import POINTER, Structure, byref, c_char_p, c_float, c_int, c_size_t, c_void_p
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from bench.library import call
from train import bayer, transform
from train.simulate import Batch

LOSSES = ("recipe", "l2", "l1")
PARTS = ("weights", "mean", "variance", "gradient")
TABLE = (
    *("version", "open", "close", "store", "step", "take_loss", "evaluate", "count"),
    *("read", "write", "get_state", "set_state", "probe"),
)


@dataclass(frozen=True)
class Options:
    card: int = 0
    batch: int = 32
    width: int = 128
    height: int = 128
    margin: int = 0
    slots: int = 64
    loss: str = "recipe"
    half: bool = True
    tune: bool = False
    beta1: float = 0.9
    beta2: float = 0.99
    epsilon: float = 1e-8
    max_norm: float = 0
    workspace_limit: int = 512 << 20


class _Options(Structure):
    _fields_ = (("whole", c_int * 9), ("real", c_float * 4), ("workspace_limit", c_size_t))


class _Example(Structure):
    _fields_ = (
        ("pack", c_float * 19),
        ("srgb", c_int),
        ("to_display", c_float * 9),
        ("shifts", c_float * 4),
    )


class State(Structure):
    _fields_ = (("steps", c_int), ("skipped", c_int), ("streak", c_int), ("loss_scale", c_float))


def _address(tensor: Tensor) -> c_void_p:
    return c_void_p(tensor.data_ptr())


def _example(batch: Batch, index: int) -> _Example:
    a = batch.analysis
    linear = bool(a.linear[index])
    gains = bayer.per_site(a.gains)[index].flatten().tolist()
    noise = (float(a.shot[index]), float(a.read[index]), float(a.lift()[index]) * linear)
    sigma_scale = transform.SIGMA_SCALE * float(a.told[index])
    scales = (transform.INPUT_SCALE, transform.OUTPUT_SCALE, sigma_scale)
    pack = (*[0] * 4, *[1] * 4, *gains, 1 if linear else 2, *noise, *scales)
    planes = (batch.sites.dy[index], batch.sites.dx[index]) if batch.sites else ()
    # The trainer takes one shift for all of a patch's red, and one for its blue.
    shifts = tuple(float(plane[0, odd, odd]) for odd in (0, 1) for plane in planes)
    return _Example(pack, not linear, tuple(batch.to_display[index].flatten().tolist()), shifts)


class Trainer:
    """Pictures and tensors are N x C x H x W floats on the CPU. Use it in a `with`."""

    def __init__(self, build: Path, model: Path, options: Options) -> None:
        self.options = options
        self._bridge = ctypes.CDLL(str(build.resolve() / "bench/libmodel-bridge.so"))
        entry = ctypes.CDLL(str(build.resolve() / "gpu/libnd-cudnn.so")).nd_trainer_v1
        entry.restype = POINTER(c_void_p * len(TABLE))
        self._table = dict(zip(TABLE, entry().contents, strict=True))
        self._model = c_void_p(call(self._bridge.bridge_load, c_void_p, bytes(model)))

        values = [LOSSES.index(v) if isinstance(v, str) else v for v in astuple(options)]
        packed = _Options(tuple(values[:9]), tuple(values[9:13]), values[13])
        self._self = c_void_p(call(self._function("open"), c_void_p, self._model, byref(packed)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._function("close")(self._self)
        self._bridge.bridge_free(self._model)

    def _function(self, name: str) -> Any:
        return ctypes.CFUNCTYPE(c_size_t)(self._table[name])

    def _call(self, name: str, *arguments: Any) -> None:
        call(self._function(name), c_int, self._self, *arguments)

    def tensor_names(self) -> list[str]:
        """What the model file calls each tensor. Those that are fused away are missing."""
        name = self._bridge.bridge_layer_name
        name.restype = c_char_p
        names = itertools.takewhile(bool, (name(self._model, i) for i in itertools.count()))
        return ["input", *(name.decode() for name in names)]

    def store(self, batch: Batch, first: int = 0) -> None:
        for index, (mosaic, target) in enumerate(zip(batch.mosaic, batch.target, strict=True)):
            pixels = (mosaic.contiguous(), target.permute(1, 2, 0).contiguous())
            example = _example(batch, index)
            self._call("store", first + index, byref(example), *map(_address, pixels))

    def _slots(self, slots: Sequence[int]) -> Any:
        return (c_int * self.options.batch)(*slots)

    def step(self, slots: Sequence[int], rate: float) -> None:
        self._call("step", self._slots(slots), c_float(rate))

    def take_loss(self) -> float:
        loss = c_float()
        self._call("take_loss", byref(loss))
        return loss.value

    def evaluate(self, slots: Sequence[int]) -> tuple[Tensor, Tensor]:
        """Each example's squared error, and the results."""
        o = self.options
        errors, results = torch.empty(o.batch), torch.empty(o.batch, o.height, o.width, 3)
        self._call("evaluate", self._slots(slots), _address(errors), _address(results))
        return errors, results.permute(0, 3, 1, 2)

    def read(self, part: str) -> Tensor:
        values = torch.empty(self._function("count")(self._self))
        self._call("read", PARTS.index(part), _address(values))
        return values

    def write(self, part: str, values: Tensor) -> None:
        self._call("write", PARTS.index(part), _address(values))

    @property
    def state(self) -> State:
        state = State()
        self._call("get_state", byref(state))
        return state

    @state.setter
    def state(self, state: State) -> None:
        self._call("set_state", byref(state))

    def probe(self, tensor: int, shape: torch.Size, gradient: bool) -> Tensor:
        values = torch.empty(shape[0], *shape[2:], shape[1])
        self._call("probe", tensor, gradient, _address(values))
        return values.permute(0, 3, 1, 2)
