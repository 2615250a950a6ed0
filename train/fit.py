# SPDX-License-Identifier: GPL-3.0-or-later
"""A training run, from its options to the exported model."""

import math
import signal
import threading
import time
import zlib
from argparse import Namespace

import torch

from train import TrainError, architectures, checkpoints, devices, modelfile, photos, scores
from train.checkpoints import Position
from train.data import Data
from train.losses import LOSSES
from train.network import Network
from train.step import Step
from train.transform import alignment

WARM_UP_STEPS = 300
DECAYING_SHARE = 0.8
REPORT_SECONDS = 10
SAMPLES = 3
# A GPU is waited for only this often, so that the next steps are always queued.
STEPS_AT_ONCE = {"cuda": 25, "cpu": 1}


def schedule(step: int, progress: float) -> float:
    """The share of the full learning rate. Runs too short for the whole warm-up get less of it."""
    warmed = max((step + 1) / WARM_UP_STEPS, progress / (1 - DECAYING_SHARE))
    return max(0.0, min(1.0, warmed, (1 - progress) / DECAYING_SHARE))


def _say(text: str) -> None:
    if devices.rank() == 0:
        print(text, flush=True)


def _starting_point(options: Namespace) -> tuple[Network, Position]:
    if options.resume:
        return checkpoints.last(options.output)
    if checkpoints.find(options.output):
        raise TrainError(f"{options.output} holds a run: add --resume, or choose another folder")
    torch.manual_seed(options.seed)
    if options.start:
        return modelfile.load(options.start), Position()
    return architectures.build(options.architecture), Position()


class Run:
    def __init__(self, options: Namespace, device: torch.device) -> None:
        self.options, self.device = options, device
        network, self.position = _starting_point(options)
        self.network = network.to(device)
        if options.bf16 and device.type == "cpu":
            self.network.inner_dtype = torch.bfloat16
        teacher = modelfile.load(options.teacher).to(device) if options.teacher else None
        multiple = max(alignment(n) for n in (network, teacher) if n)
        if options.patch % multiple:
            raise TrainError(f"this network needs a --patch that is a multiple of {multiple}")
        self.data = Data.load(options, device)
        options.output.mkdir(parents=True, exist_ok=True)
        simulator = self.data.simulator(blind=network.is_classic)
        self.step = Step(self.network, simulator, LOSSES[options.loss], teacher)
        if options.resume:
            checkpoints.restore(options.output, self.step.optimiser)
        self.reported = Position(**vars(self.position))

    def progress(self) -> float:
        if self.options.steps:
            return float(self.position.step / self.options.steps)
        return float(self.position.seconds / self.options.seconds)

    def _advance(self) -> None:
        options, position = self.options, self.position
        last = position.step + STEPS_AT_ONCE[self.device.type]
        while position.step < min(last, options.steps or last, options.pause_at or last):
            # Seeding each step by its number is what makes resuming exact.
            label = f"{options.seed} {devices.rank()} {position.step}"
            devices.seed(self.device, zlib.crc32(label.encode()))
            self.step(options.rate * schedule(position.step, self.progress()))
            position.step += 1
        if not math.isfinite(self.step.optimiser.values.sum().item()):
            raise TrainError("the weights are no longer finite: try a lower --rate")

    def _report(self) -> None:
        now, progress = self.position, min(self.progress(), 1)
        steps, seconds = now.step - self.reported.step, now.seconds - self.reported.seconds
        pixels = steps * self.options.batch * self.options.patch**2 * devices.process_count()
        minutes, rest = divmod(round(now.seconds * (1 - progress) / progress), 60)
        _say(
            f"{progress:4.0%}  step {now.step}  loss {self.step.loss_sum.item() / steps:.4f}  "
            f"{pixels / seconds / 1e6:.3g} Mpixel/s  {minutes}:{rest:02} left"
        )
        self.step.loss_sum.zero_()
        self.reported = Position(**vars(now))

    def _save(self) -> None:
        if devices.rank() == 0:
            checkpoints.save(self.options.output, self.network, self.step.optimiser, self.position)

    def _save_samples(self) -> None:
        if devices.rank() == 0:
            pictures = torch.cat([p[:SAMPLES] for p in self.data.validation().values()])
            photos.write(
                self.options.output / "samples.png", scores.samples(self.network, pictures)
            )

    def train(self, interrupted: threading.Event) -> bool:
        """Whether it got to the end."""
        position, pause_at = self.position, self.options.pause_at or math.inf
        began = time.monotonic() - position.seconds
        saved_at, paused = position.seconds, position.step >= pause_at
        while self.progress() < 1 and not paused:
            self._advance()
            state = [time.monotonic() - began, interrupted.is_set() or position.step >= pause_at]
            position.seconds, stop = devices.largest(state, self.device)
            paused = bool(stop)
            ending = paused or self.progress() >= 1
            if ending or position.seconds - self.reported.seconds >= REPORT_SECONDS:
                self._report()
            if not ending and position.seconds - saved_at >= self.options.checkpoint_every:
                self._save()
                self._save_samples()
                saved_at = position.seconds
        self._save()
        return self.progress() >= 1

    def export(self) -> None:
        options = self.options
        name = options.name or options.output.resolve().name
        path = options.output / f"{name}{modelfile.suffix(self.network)}"
        description = f"Demosaics and denoises in {self.network.kmac_per_pixel():.0f} kMAC a pixel"
        modelfile.save(path, self.network, name, options.description or description)
        _say(f"wrote {path}")
        # Scores are those of the file, with its rounded weights.
        exported = modelfile.load(path).to(self.device)
        sets = self.data.validation()
        _say(scores.table({k: scores.score(exported, v.split(32)) for k, v in sets.items()}))
        self._save_samples()


def fit(options: Namespace) -> None:
    began = time.monotonic()
    device = devices.choose(options.device)
    devices.join(device)
    run = Run(options, device)
    _say(
        f"{run.network.kmac_per_pixel():.0f} kMAC a pixel on {device}; {len(run.data.crops)} crops "
        f"and {len(run.data.held_out)} held out, ready after {time.monotonic() - began:.1f} s"
    )
    if device.type == "cuda":
        torch.backends.cudnn.benchmark = True
        if not options.eager:
            run.step.capture()
            _say(f"captured the step as a CUDA graph after {time.monotonic() - began:.1f} s")
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())
    finished = run.train(interrupted)
    torch.backends.cudnn.benchmark = False
    if not finished:
        _say(f"paused at step {run.position.step}: add --resume to go on")
    elif devices.rank() == 0:
        run.export()
    devices.leave()
