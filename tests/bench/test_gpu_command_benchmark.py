# SPDX-License-Identifier: GPL-3.0-or-later
"""The benchmark of the command on a GPU, with the cpu engine in a card's place."""

import contextlib
import sys

import numpy as np
import pytest
import tifffile

from bench import gpu_command, raws


@pytest.mark.parametrize("tiled", [True, False])
def test_the_raws_hold_the_mosaic(command, repo, tmp_path, tiled):
    flags = [*raws.SENSOR.flags(), "--space", "camera", "--device", "cpu"]
    flags += ["--model", repo / "tests/fixtures/unet.safetensors"]
    tifffile.imwrite(tmp_path / "plain.tif", raws.mosaic(480, 800))
    command(tmp_path / "plain.tif", *flags, "-o", tmp_path / "a.tif")
    command(raws.write(tmp_path / "raw.dng", 480, 800, tiled), *flags, "-o", tmp_path / "b.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "a.tif"), tifffile.imread(tmp_path / "b.tif"))


@pytest.mark.parametrize(("loss", "status"), [(0, 0), (4096, 1)])
def test_every_row_runs_and_a_leak_fails(repo, build, tmp_path, monkeypatch, capsys, loss, status):
    class Card:
        used = 0

        def memory(self):
            self.used += loss
            return 10**10 - self.used, self.used

        def leaving(self, free):
            return contextlib.nullcontext()

    options = (
        f"--device cpu --size 240x400 --sizes 64x64 --files 2 --pictures 2 --folder {tmp_path}"
    )
    options += f" --build {build} --model {repo}/tests/fixtures/unet.safetensors"
    monkeypatch.setattr(gpu_command, "Card", lambda index: Card())
    monkeypatch.setattr(sys, "argv", ["bench", *options.split(), *["--rows", "leak"] * status])
    assert gpu_command.main() == status, capsys.readouterr().out
    assert ("memory grew" in capsys.readouterr().out) == bool(loss)
