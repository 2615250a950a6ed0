# SPDX-License-Identifier: GPL-3.0-or-later
"""A training run, from its options to the exported model."""

import math
import signal
import threading
import time
import zlib
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

import torch

from train import (
    TrainError,
    architectures,
    checkpoints,
    devices,
    encoding,
    modelfile,
    photos,
    scores,
)
from train.checkpoints import Position
from train.conditions import MENDING, USUAL
from train.convert import convert
from train.data import Data
from train.encoding import Encoding
from train.losses import LOSSES
from train.network import Network
from train.optimiser import turns_after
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


@dataclass(frozen=True)
class Pupil:
    name: str
    folder: Path
    network: Network


def _encoding(options: Namespace, start: Network, teacher: Network | None) -> Encoding:
    """The newest for the run's sensors, but a pupil is given what its teacher is."""
    sensors = options.sensors or (teacher or start).encoding.sensors
    if teacher:
        if sensors != teacher.encoding.sensors:
            raise TrainError("the teacher is a model for other sensors: leave out --sensors")
        if options.no_fringes and teacher.encoding.has_shifts:
            raise TrainError("the teacher is told of fringes: leave out --no-fringes")
        return encoding.PACKED_1 if start.is_classic else teacher.encoding
    if options.no_fringes or start.is_classic:
        if sensors != encoding.PACKED_1.sensors:
            raise TrainError("--no-fringes and the classic network are for Bayer mosaics only")
        return encoding.PACKED_1
    return encoding.for_sensors(sensors)


def _starting_point(
    options: Namespace, teacher: Network | None, device: torch.device
) -> tuple[list[Pupil], Position]:
    """The run's own network, then its student if it has one."""
    names = {options.output: options.name or options.output.resolve().name}
    if options.student:
        names[options.output / "student"] = options.student.stem
    position = Position()
    if options.resume:
        position = checkpoints.last(options.output)[1]
        networks = [checkpoints.last(folder)[0] for folder in names]
    elif checkpoints.find(options.output):
        raise TrainError(f"{options.output} holds a run: add --resume, or choose another folder")
    else:
        torch.manual_seed(options.seed)
        start, architecture = options.start or options.mend, options.architecture
        networks = [modelfile.load(start) if start else architectures.build(architecture)]
        if options.deepen:
            networks = [architectures.deepen(networks[0], options.deepen)]
        networks += [modelfile.load(options.student)] if options.student else []
        if len({network.is_classic for network in networks}) > 1:
            raise TrainError("a network and its --student must both be classic, or neither")
        chosen = _encoding(options, networks[0], teacher)
        networks = [convert(network, chosen) for network in networks]
    places = zip(names.items(), networks, strict=True)
    return [Pupil(name, folder, n.to(device)) for (folder, name), n in places], position


def _check(networks: list[Network], teacher: Network | None, patch: int) -> None:
    multiple = max(alignment(network) for network in (*networks, teacher) if network)
    if patch % multiple:
        raise TrainError(f"this network needs a --patch that is a multiple of {multiple}")


class Run:
    def __init__(self, options: Namespace, device: torch.device) -> None:
        self.options, self.device = options, device
        if options.mend and options.teacher:
            raise TrainError("a model to --mend is its own teacher: leave out --teacher")
        if options.deepen and not options.start:
            raise TrainError("--deepen adds blocks to a trained model: name it with --start")
        source = options.mend or options.teacher
        teacher = modelfile.load(source).to(device) if source else None
        self.pupils, self.position = _starting_point(options, teacher, device)
        networks = [pupil.network for pupil in self.pupils]
        _check(networks, teacher, options.patch)
        if options.mend and networks[0].is_classic:
            raise TrainError("the classic network is not trained on sensors' faults: use --start")
        self.data = Data.load(options, device)
        for pupil in self.pupils:
            pupil.folder.mkdir(parents=True, exist_ok=True)
            if options.bf16 and device.type == "cpu":
                pupil.network.inner_dtype = torch.bfloat16
        simulator = self.data.simulator(networks[0], MENDING if options.mend else USUAL)
        self.step = Step(networks, simulator, LOSSES[options.loss], teacher)
        if options.resume:
            for pupil, optimiser in zip(self.pupils, self.step.optimisers, strict=True):
                checkpoints.restore(pupil.folder, optimiser)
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
            if turns_after(position.step):
                # Every process must turn its axes alike, or their weights would drift apart.
                devices.seed(self.device, position.step)
                for optimiser in self.step.optimisers:
                    optimiser.turn()
        if not all(math.isfinite(o.values.sum().item()) for o in self.step.optimisers):
            raise TrainError("the weights are no longer finite: try a lower --rate")

    def _report(self) -> None:
        now, progress = self.position, min(self.progress(), 1)
        steps, seconds = now.step - self.reported.step, now.seconds - self.reported.seconds
        pixels = steps * self.options.batch * self.options.patch**2 * devices.process_count()
        minutes, rest = divmod(round(now.seconds * (1 - progress) / progress), 60)
        losses = " ".join(f"{total / steps:.4f}" for total in self.step.loss_sums.tolist())
        _say(
            f"{progress:4.0%}  step {now.step}  loss {losses}  "
            f"{pixels / seconds / 1e6:.3g} Mpixel/s  {minutes}:{rest:02} left"
        )
        self.step.loss_sums.zero_()
        self.reported = Position(**vars(now))

    def _save(self) -> None:
        if devices.rank() == 0:
            for pupil, optimiser in zip(self.pupils, self.step.optimisers, strict=True):
                checkpoints.save(pupil.folder, pupil.network, optimiser, self.position)

    def _save_samples(self) -> None:
        if devices.rank() == 0:
            pictures = torch.cat([p[:SAMPLES] for p in self.data.validation().values()])
            for pupil in self.pupils:
                photos.write(pupil.folder / "samples.png", scores.samples(pupil.network, pictures))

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
        sets = self.data.validation()
        for pupil in self.pupils:
            network = pupil.network
            path = pupil.folder / f"{pupil.name}{modelfile.suffix(network)}"
            usual = f"Demosaics and denoises in {network.kmac_per_pixel():.0f} kMAC a pixel"
            modelfile.save(path, network, pupil.name, self.options.description or usual)
            _say(f"wrote {path}")
            # Scores are those of the file, with its rounded weights.
            exported = modelfile.load(path).to(self.device)
            rows = {
                f"{sensor} {kind}": scores.score(exported, pictures.split(32), sensor)
                for sensor in exported.encoding.sensors
                for kind, pictures in sets.items()
            }
            _say(scores.table(rows))
        self._save_samples()


def fit(options: Namespace) -> None:
    began = time.monotonic()
    device = devices.choose(options.device)
    devices.join(device)
    run = Run(options, device)
    sizes = " and ".join(f"{pupil.network.kmac_per_pixel():.0f}" for pupil in run.pupils)
    _say(
        f"{sizes} kMAC a pixel on {device}; {len(run.data.crops)} crops "
        f"and {len(run.data.held_out)} held out, ready after {time.monotonic() - began:.1f} s"
    )
    if device.type == "cuda":
        torch.backends.cudnn.benchmark = True
        torch.set_float32_matmul_precision("high")
        if options.compile:
            run.step.compile()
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
