# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns a list of photographs in public repositories into sheets of crops, a folder to each set."""

import csv
import os
import re
import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from train import TrainError, photos, sheets

HOST = "https://github.com/"
SOURCE = re.compile(r"(\w[\w-]*/\w[\w.-]*)@([0-9a-f]+:.+)")
SET = re.compile(r"\w+(/\w+)*")
# At their full size, photographs are soft and show their camera's demosaicing.
LONG_SIDE = 1400
MOST_REDUCTION = 4


@dataclass(frozen=True)
class Photograph:
    repository: str
    file: str  # as COMMIT:PATH
    crops: int
    set: str

    @property
    def source(self) -> str:
        return f"{self.repository}@{self.file}"


def _read_list(path: Path) -> list[Photograph]:
    listed = []
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        for row in rows:
            source, crops = SOURCE.fullmatch(row.get("source", "")), row.get("crops", "")
            if not (source and crops.isdecimal() and SET.fullmatch(row.get("set", ""))):
                raise TrainError(
                    f"line {rows.line_num} of {path} needs a source as OWNER/NAME@COMMIT:PATH, "
                    "a number of crops and the name of a set"
                )
            listed.append(Photograph(source[1], source[2], int(crops), row["set"]))
    if not listed:
        raise TrainError(f"{path} lists no photographs")
    return listed


def _git(*arguments: str | Path) -> bytes:
    # GitHub asks for a password when a repository is gone.
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    done = subprocess.run(["git", *arguments], capture_output=True, check=False, env=environment)
    if done.returncode:
        raise TrainError(" ".join(done.stderr.decode(errors="replace").split()))
    return done.stdout


def _leave_out(name: str, error: Exception) -> None:
    print(f"train: left out {name}: {error}", file=sys.stderr, flush=True)


def _provide(repository: str, clones: Path) -> bool:
    try:
        if not (clones / repository).exists():
            _git("clone", "--quiet", "--bare", "--", HOST + repository, clones / repository)
    except TrainError as error:
        _leave_out(repository, error)
        return False
    return True


def _crops(photograph: Photograph, clones: Path) -> list[Tensor]:
    """They depend on the photograph alone, so a lost file does not change those of the others."""
    with tempfile.NamedTemporaryFile(suffix=Path(photograph.file).suffix) as file:
        path = Path(file.name)
        try:
            clone = clones / photograph.repository
            path.write_bytes(_git("-C", clone, "cat-file", "blob", photograph.file))
            with Image.open(path) as opened:
                reduction = min(max(opened.size) / LONG_SIDE, MOST_REDUCTION)
            picture = photos.read(path, reduction)
        except (TrainError, OSError) as error:
            _leave_out(photograph.source, error)
            return []
    generator = torch.Generator().manual_seed(zlib.crc32(photograph.source.encode()))
    return list(sheets.choose(picture, photograph.crops, generator))


def gather(listing: Path, clones: Path, output: Path) -> None:
    listed = _read_list(listing)
    sheets.check_empty(output)
    at_hand = {name for name in sorted({p.repository for p in listed}) if _provide(name, clones)}
    for name in sorted({photograph.set for photograph in listed}):
        members = [p for p in listed if p.set == name and p.repository in at_hand]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            found = zip(members, pool.map(lambda p: _crops(p, clones), members), strict=True)
            chosen = [(photograph.source, crop) for photograph, crops in found for crop in crops]
        sheets.pack(chosen, output / name)
