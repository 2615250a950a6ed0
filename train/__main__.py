# SPDX-License-Identifier: GPL-3.0-or-later
"""python3 -m train: runs one command, and turns its failure into one line."""

import os
import sys
from argparse import Namespace

from train import TrainError, devices, fixtures, modelfile, options, photos, scores, sheets
from train.crosscheck import crosscheck
from train.fit import fit
from train.gather import gather
from train.step import CaptureError


def _score(chosen: Namespace) -> None:
    device = devices.choose(chosen.device)
    network = modelfile.load(chosen.model).to(device)
    paths, rows = photos.find(chosen.folders), {}
    for sensor in network.encoding.sensors:
        pictures = (photos.read(path)[None].to(device) / 255 for path in paths)
        rows[f"{chosen.model.stem} {sensor}"] = scores.score(network, pictures, sensor)
    print(scores.table(rows))


def _run(chosen: Namespace) -> None:
    if chosen.command == "fit":
        fit(chosen)
    elif chosen.command == "score":
        _score(chosen)
    elif chosen.command == "crosscheck":
        crosscheck(chosen)
    elif chosen.command == "crops":
        sheets.write(chosen.folders, chosen.output, chosen.most, chosen.reduce)
    elif chosen.command == "gather":
        gather(chosen.list, chosen.clones, chosen.output)
    else:
        fixtures.write(chosen.output)


def main(arguments: list[str]) -> int:
    chosen = options.parser().parse_args(arguments)
    try:
        _run(chosen)
    except CaptureError as error:
        alone = devices.process_count() == 1
        advice = "starting again with --eager" if alone else "add --eager"
        print(f"train: no CUDA graph ({error}): {advice}", file=sys.stderr, flush=True)
        if alone:
            os.execv(sys.executable, [sys.executable, "-m", "train", *arguments, "--eager"])
        return 1
    except (TrainError, OSError) as error:
        print(f"train: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
