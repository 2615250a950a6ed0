# SPDX-License-Identifier: GPL-3.0-or-later
"""One training step: simulate, restore, compare, update. On a GPU it replays as a CUDA graph."""

from collections.abc import Callable

import torch
from torch import distributed

from train.losses import Loss
from train.network import Network
from train.optimiser import Optimiser
from train.simulate import Simulator
from train.transform import restore

LOSS_SCALE = 256  # keeps fp16 gradients above underflow; the optimiser normalises it away
TEACHER_SHARE = 0.5
REHEARSALS = 3


class CaptureError(Exception):
    """A failed capture leaves CUDA's random generator unusable for the rest of the process."""


class Step:
    def __init__(
        self, network: Network, simulator: Simulator, loss: Loss, teacher: Network | None
    ) -> None:
        self.network, self.simulator, self.loss, self.teacher = network, simulator, loss, teacher
        self.optimiser = Optimiser(network)
        self.loss_sum = self.optimiser.values.new_zeros(())
        # Processes exchange gradients between two graphs; one process needs only one.
        self.stages: list[Callable[[], None]] = [self._whole]
        if distributed.is_initialized():
            self.stages = [self._differentiate, self.optimiser.step]

    def _differentiate(self) -> None:
        batch = self.simulator.batch()
        target = batch.target
        if self.teacher:
            taught = restore(self.teacher, batch.mosaic, batch.analysis) - batch.grain
            target = target.lerp(taught, TEACHER_SHARE)
        result = restore(self.network, batch.mosaic, batch.analysis)
        loss = self.loss(result - batch.grain, target, batch)
        self.optimiser.differentiate(loss * LOSS_SCALE)
        self.loss_sum.add_(loss.detach())

    def _whole(self) -> None:
        self._differentiate()
        self.optimiser.step()

    def __call__(self, rate: float) -> None:
        self.optimiser.rate.fill_(rate)
        self.stages[0]()
        if len(self.stages) > 1:
            distributed.all_reduce(self.optimiser.gradient)
            self.stages[1]()

    def rehearse(self) -> None:
        """Lets cuDNN choose algorithms, which a capture forbids, and leaves no trace."""
        state = [self.optimiser.values, self.loss_sum, *self.optimiser.state.values()]
        saved = [tensor.clone() for tensor in state]
        for _ in range(REHEARSALS):
            self._whole()
        for tensor, before in zip(state, saved, strict=True):
            tensor.copy_(before)

    def capture(self) -> None:
        stream = torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            self.rehearse()
        torch.cuda.synchronize()
        replays: list[Callable[[], None]] = []
        for stage in self.stages:
            graph = torch.cuda.CUDAGraph()
            try:
                with torch.cuda.graph(graph, stream=stream):
                    stage()
            except RuntimeError as error:
                raise CaptureError(str(error.__context__ or error).splitlines()[0]) from error
            replays.append(graph.replay)
        self.stages = replays
