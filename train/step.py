# SPDX-License-Identifier: GPL-3.0-or-later
"""One training step: simulate, restore, compare, update. On a GPU it replays as a CUDA graph."""

import functools
from collections.abc import Callable

import torch
from torch import Tensor, distributed

from train import transform
from train.losses import Loss, within_margin
from train.network import Network
from train.optimiser import Optimiser
from train.simulate import Batch, Simulator
from train.streams import Streams

LOSS_SCALE = 256  # keeps fp16 gradients above underflow; the optimiser normalises it away
TEACHER_SHARE = 0.8
REHEARSALS = 3


class CaptureError(Exception):
    """A failed capture leaves CUDA's random generator unusable for the rest of the process."""


class Step:
    """Trains all the networks on one batch. The first learns from the teacher, the rest from it."""

    def __init__(
        self, networks: list[Network], simulator: Simulator, loss: Loss, teacher: Network | None
    ) -> None:
        self.networks, self.simulator, self.loss, self.teacher = networks, simulator, loss, teacher
        self.optimisers = [Optimiser(network) for network in networks]
        self.loss_sums = self.optimisers[0].values.new_zeros(len(networks))
        self.streams = Streams(len(networks), self.loss_sums.device)
        self.prepare, self.finish, self.compare = self._prepare, self._finish, self._compare
        # Processes exchange gradients between two graphs; one process needs only one.
        self.stages: list[Callable[[], None]] = [self._whole]
        if distributed.is_initialized():
            self.stages = [self._differentiate, self._update]

    def _prepare(self) -> tuple[Batch, Tensor]:
        batch = self.simulator.batch()
        x = transform.network_input(self.networks[0], batch.mosaic, batch.analysis, batch.sites)
        return batch, x

    def _finish(self, batch: Batch, x: Tensor, output: Tensor) -> Tensor:
        return (
            transform.finish(self.networks[0], x, output, batch.analysis, batch.sites) - batch.grain
        )

    def _compare(self, batch: Batch, result: Tensor, taught: Tensor | None) -> Tensor:
        aim, hold = batch.target, self.simulator.table.mix.hold
        if taught is not None and hold:
            # Unlike the truth, the teacher holds the plain rows without adding noise.
            wide = self.simulator.table.wide_rows
            aim = torch.cat([aim[:wide], result.detach().lerp(taught, hold)[wide:]])
        elif taught is not None:
            aim = aim.lerp(taught, TEACHER_SHARE)
        return within_margin(self.loss, result, aim, batch)

    def _differentiate(self) -> None:
        batch, x = self.prepare()
        results: dict[int, Tensor] = {}
        taught = None
        if self.teacher:
            taught = transform.restore(self.teacher, batch.mosaic, batch.analysis, batch.sites)
            taught = taught - batch.grain

        def forward(index: int) -> None:
            results[index] = self.finish(batch, x, transform.run(self.networks[index], x))

        def backward(index: int) -> None:
            loss = self.compare(batch, results[index], results[0].detach() if index else taught)
            self.optimisers[index].differentiate(loss * LOSS_SCALE)
            self.loss_sums[index].add_(loss.detach())

        for job in (forward, backward):
            self.streams.run([functools.partial(job, i) for i in range(len(self.networks))])

    def _update(self) -> None:
        self.streams.run([optimiser.step for optimiser in self.optimisers])

    def _whole(self) -> None:
        self._differentiate()
        self._update()

    def __call__(self, rate: float) -> None:
        for optimiser in self.optimisers:
            optimiser.rate.fill_(rate)
        self.stages[0]()
        if len(self.stages) > 1:
            for optimiser in self.optimisers:
                distributed.all_reduce(optimiser.gradient)
            self.stages[1]()

    def compile(self) -> None:
        """Fuses the many small operations before and after the networks."""
        # PyTorch 2.11 fails an assertion when it fuses the loss's two kinds of mean.
        unwanted = {"triton.mix_order_reduction"} & set(torch._inductor.list_options())
        options: dict[str, str | int | bool] = dict.fromkeys(unwanted, False)
        fused = torch.compile(dynamic=False, options=options)
        self.prepare, self.finish = fused(self._prepare), fused(self._finish)
        self.compare = fused(self._compare)

    def rehearse(self) -> None:
        """Lets cuDNN choose algorithms, which a capture forbids, and leaves no trace."""
        state = [t for o in self.optimisers for t in (o.values, *o.state.values())]
        state.append(self.loss_sums)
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
