# SPDX-License-Identifier: GPL-3.0-or-later
"""Scores every checkpoint of a run under every loss, on held-out pictures."""

import csv
from argparse import Namespace
from pathlib import Path

import torch

from train import TrainError, checkpoints, devices, modelfile
from train.data import Data
from train.losses import LOSSES, within_margin
from train.network import Network
from train.simulate import Batch
from train.transform import restore


def _measure(network: Network, batches: list[Batch]) -> dict[str, float]:
    totals = dict.fromkeys(LOSSES, 0.0)
    for batch in batches:
        result = restore(network, batch.mosaic, batch.analysis, batch.sites) - batch.grain
        for name, loss in LOSSES.items():
            totals[name] += within_margin(loss, result, batch.target, batch).item() / len(batches)
    return totals


def _plot(path: Path, rows: dict[int, dict[str, float]]) -> None:
    try:
        from matplotlib.figure import Figure  # only this command needs it
    except ImportError as error:
        raise TrainError("the plot needs matplotlib: install python3-matplotlib") from error
    figure = Figure((10, 7), layout="constrained")
    for index, name in enumerate(LOSSES, 1):
        axes = figure.add_subplot(2, 2, index, title=name, xlabel="step", ylabel="held-out loss")
        axes.plot(list(rows), [row[name] for row in rows.values()], marker="o")
    figure.savefig(path)


def crosscheck(options: Namespace) -> None:
    paths = checkpoints.find(options.run)
    if not paths:
        raise TrainError(f"{options.run} holds no checkpoints: name the output folder of a run")
    device = devices.choose(options.device)
    first = modelfile.load(paths[min(paths)])
    simulator = Data.load(options, device).simulator(first, held_out=True)
    torch.manual_seed(options.seed)
    batches = [simulator.batch() for _ in range(options.batches)]
    rows = {step: _measure(modelfile.load(p).to(device), batches) for step, p in paths.items()}

    table = options.run / "crosscheck.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["step", *LOSSES])
        writer.writeheader()
        writer.writerows({"step": step, **row} for step, row in rows.items())
    _plot(table.with_suffix(".png"), rows)
    print(f"wrote {table} and {table.with_suffix('.png')}")
