# SPDX-License-Identifier: GPL-3.0-or-later
"""Lets a GPU run chains of small kernels side by side, in a CUDA graph too."""

from collections.abc import Callable, Sequence

import torch


class Streams:
    def __init__(self, count: int, device: torch.device) -> None:
        on_gpu = device.type == "cuda"
        self.streams = [torch.cuda.Stream(device) for _ in range(count if on_gpu else 0)]

    def run(self, jobs: Sequence[Callable[[], None]]) -> None:
        """Jobs may read what came before, but not what another of them writes."""
        if not self.streams:
            for job in jobs:
                job()
            return
        main = torch.cuda.current_stream()
        for stream, job in zip(self.streams, jobs, strict=True):
            stream.wait_stream(main)
            with torch.cuda.stream(stream):
                job()
        for stream in self.streams:
            main.wait_stream(stream)
