# SPDX-License-Identifier: GPL-3.0-or-later
"""The benchmark of `adapt`, tiny, with the tests' trainer in a card's place."""

import re
import sys

import numpy as np
import pytest
from PIL import Image
from support.scene import make_scene

from bench import adapt


def test_it_scores_both_models_and_fails_on_a_missed_target(
    repo, build, tmp_path, monkeypatch, capsys
):
    for seed in range(3):
        picture = make_scene(192, 192, seed) ** (1 / 2.2)
        Image.fromarray(np.uint8(255 * picture)).save(tmp_path / f"{seed}.png")
    options = [tmp_path, "--build", build, "--model", repo / "tests/fixtures/unet.safetensors"]
    options += ["--device=cpu", "--darks=2", "--dark-size=256"]
    options += ["--flags=--steps=200 --batch=2 --patch=32 --rate=0.001"]
    monkeypatch.setenv("ND_MODULE_PATH", str(build / "tests/adapt"))
    monkeypatch.setattr(sys, "argv", ["bench", *map(str, options)])

    monkeypatch.setattr(adapt, "LEAST_GAIN", 100)
    assert adapt.main() == 1
    said = capsys.readouterr().out
    assert float(re.search(r"--strength=100 .* (\S+)\n", said)[1]) > 1
    assert re.search(r"classic: \d+.* from an input of 2\d", said)


def test_the_cameras_noise_is_what_it_says(tmp_path):
    adapt.CORRELATED.record(np.zeros((512, 512)), tmp_path / "dark.tif", 0)
    noise = (np.asarray(Image.open(tmp_path / "dark.tif"), float) - adapt.BLACK) / (
        adapt.WHITE - adapt.BLACK
    )
    assert noise.std() == pytest.approx(0.01, 0.02)
    assert np.mean(noise[1:] * noise[:-1]) / noise.var() == pytest.approx(np.exp(-0.25), 0.02)
