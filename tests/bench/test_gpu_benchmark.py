# SPDX-License-Identifier: GPL-3.0-or-later
"""The GPU benchmark's own work, with the cpu engine in a card's place."""

import sys

import pytest

pytest.importorskip("torch")

from bench import gpu, gpu_peer


@pytest.fixture
def bench(repo, build, monkeypatch, capsys):
    """Returns the exit status, and the words of each line by its first."""

    def run(model, rows):
        options = ["--size", "176x144", "--torch-tile", "64", "--repeats", "1", "--rows", rows]
        path = repo / "tests/fixtures" / model
        monkeypatch.setattr(sys, "argv", ["gpu", str(path), "--build", str(build), *options])
        status = gpu.main()
        lines = [line.split() for line in capsys.readouterr().out.splitlines()]
        return status, {words[0]: words[1:] for words in lines}

    return run


@pytest.mark.parametrize("model", ["unet.safetensors", "classic.cnn"])
def test_the_peer_makes_the_same_picture(bench, model):
    status, table = bench(model, "torch,torch-tiled,cpu")
    assert status == 0
    assert min(float(table[row][-1]) for row in ("torch-tiled", "cpu")) > gpu.LEAST_PSNR


def test_another_picture_fails(bench, monkeypatch):
    monkeypatch.setattr(gpu_peer, "_mix", lambda camera, mix: camera.permute(1, 2, 0))
    status, table = bench("unet.safetensors", "torch,cpu")
    assert (status, table["cpu"][0]) == (1, "DISAGREES")


def test_a_broken_row_leaves_the_others(bench):
    status, table = bench("unet.safetensors", "cudnn:99,torch-device")
    assert (status, table["cudnn:99"][0]) == (1, "FAILED:")
    assert float(table["torch-device"][0]) > 0
