# SPDX-License-Identifier: GPL-3.0-or-later
"""The command line."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from train.losses import LOSSES
from train.photos import CROP
from train.sensors import CELLS


def _within(kind: type[float], low: float, high: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = kind(text)
        if not (math.isfinite(value) and low <= value <= high):
            bounds = f"from {low:g} to {high:g}" if high < math.inf else f"at least {low:g}"
            raise ArgumentTypeError(f"{text} is out of range: it must be {bounds}")
        return value

    return number


def _shot_range(text: str) -> tuple[float, float]:
    try:
        values = [float(part) for part in text.split(",")]
    except ValueError:
        values = []
    if len(values) not in (1, 2) or not 1e-7 <= values[0] <= values[-1] <= 0.1:
        raise ArgumentTypeError("give LOW,HIGH or one number, from 1e-7 to 0.1")
    return values[0], values[-1]


def _sensors(text: str) -> tuple[str, ...]:
    names = text.split(",")
    if not set(names) <= CELLS.keys():
        raise ArgumentTypeError(f"give some of {','.join(CELLS)}")
    return tuple(name for name in CELLS if name in names)


def _add_pictures(parser: ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="photographs, raws")


def _add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")


def _add_data(parser: ArgumentParser) -> None:
    _add_pictures(parser)
    _add_device(parser)
    add = parser.add_argument
    add("--held-out", type=_within(float, 0, 0.9), default=0.1, help="share not trained on (0.1)")
    add("--shot", type=_shot_range, default=(1e-6, 3e-2), help="range of shot noise (1e-6,3e-2)")
    add("--batch", type=_within(int, 1), default=64, help="patches a step and process (64)")
    add("--patch", type=_within(int, 16, CROP), default=128, help="their side in pixels (128)")
    add("--seed", type=_within(int, 0, 2**31), default=0)


def _add_fit(parser: ArgumentParser) -> None:
    _add_data(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, help="folder for the model and checkpoints")
    add("--name", help="the model's name (that of the output folder)")
    add("--description", help="stored in the model file")
    origin = parser.add_mutually_exclusive_group().add_argument
    origin("--architecture", default="fast", help="fast, best, classic or WIDTHS/DOWN/UP")
    origin("--start", type=Path, metavar="MODEL", help="begin with this model's weights")
    origin("--mend", type=Path, metavar="MODEL", help="improve this model on real sensors' faults")
    add(
        "--sensors",
        type=_sensors,
        help="bayer, xtrans or quad,mono (the --start model's, or bayer)",
    )
    add(
        "--no-fringes",
        action="store_true",
        help="make a Bayer model of version 1, for old releases",
    )
    add("--deepen", metavar="ARCHITECTURE", help="add the blocks that the --start model lacks")
    add("--teacher", type=Path, metavar="MODEL", help="also learn from this model's results")
    add("--student", type=Path, metavar="MODEL", help="also train this model, taught by the first")
    length = parser.add_mutually_exclusive_group().add_argument
    length("--seconds", type=_within(float, 0.1), default=600, help="time to train for (600)")
    length("--steps", type=_within(int, 1), help="steps to train for, which is repeatable")
    add("--rate", type=_within(float, 0, 1), default=0.01, help="peak learning rate (0.01)")
    add("--loss", choices=LOSSES, default="recipe")
    add("--checkpoint-every", type=_within(float, 0), default=600, metavar="SECONDS", help="(600)")
    add("--pause-at", type=_within(int, 1), metavar="STEP", help="stop there, as Ctrl-C would")
    add("--resume", action="store_true", help="go on from the output folder's last checkpoint")
    add("--bf16", action="store_true", help="faster on a CPU with AVX512-BF16 or AMX")
    add("--compile", action="store_true", help="faster steps on a GPU, after a slower start")
    add("--eager", action="store_true", help="do without a CUDA graph")


def parser() -> ArgumentParser:
    top = ArgumentParser("python3 -m train", description="Trains Neural Demosaic's networks.")
    command = top.add_subparsers(dest="command", required=True).add_parser

    _add_fit(command("fit", help="train a network and export it"))

    score = command("score", help="print a model's PSNR on folders of photographs")
    score.add_argument("model", type=Path)
    _add_pictures(score)
    _add_device(score)

    check = command("crosscheck", help="score a run's checkpoints under every loss")
    check.add_argument("run", type=Path, help="the run's output folder")
    _add_data(check)
    check.add_argument("--batches", type=_within(int, 1), default=8, help="to score on (8)")

    crops = command("crops", help="pack photographs into lossless sheets of crops")
    _add_pictures(crops)
    crops.add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    crops.add_argument("--most", type=_within(int, 1), default=8, help="crops a photograph (8)")
    crops.add_argument("--reduce", type=_within(float, 1), default=2, help="shrink first (2)")

    gather = command("gather", help="fetch a list's photographs and pack them as crops does")
    gather.add_argument("list", type=Path, help="such as weights/SOURCES.tsv")
    gather.add_argument("clones", type=Path, help="a folder that keeps the repositories")
    gather.add_argument("-o", "--output", type=Path, required=True, help="a new folder")

    fixtures = command("fixtures", help="write the reference outputs for the engines' tests")
    fixtures.add_argument("-o", "--output", type=Path, default=Path("tests/fixtures"))
    return top
