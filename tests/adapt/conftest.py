# SPDX-License-Identifier: GPL-3.0-or-later
"""A camera, photographs and a small network for `adapt`. trainer-module.c stands in for the GPU."""

import json

import numpy as np
import pytest
from PIL import Image
from support.scene import make_scene


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for seed in range(3):
        picture = make_scene(192, 192, seed + 10) ** (1 / 2.2)
        Image.fromarray(np.uint8(255 * picture)).save(folder / f"{seed}.png")
    return folder


@pytest.fixture
def write_profile(tmp_path):
    def write(*entries):
        path = tmp_path / "camera.json"
        levels = {"iso": 0, "shot": 2e-3, "read": 1e-4, "black": [512] * 4, "white": 4095}
        path.write_text(json.dumps({"version": 1, "isos": [levels | e for e in entries or [{}]]}))
        return path

    return write


@pytest.fixture
def trainer(request, build, tmp_path):
    """An environment with its own data folder, and the stand-in unless the test asks for "card"."""
    modules = build / "tests/adapt"
    if getattr(request, "param", None) == "card":
        request.getfixturevalue("card")
        modules = build / "gpu"
    return {"ND_MODULE_PATH": str(modules), "XDG_DATA_HOME": str(tmp_path / "data")}


@pytest.fixture
def arguments(repo, tmp_path, write_profile):
    """arguments(*more) is a short run. Later flags override earlier ones."""
    profile, model = write_profile(), repo / "tests/fixtures/unet.safetensors"
    files = ["--profile", profile, "--model", model, "-o", tmp_path / "mine.safetensors"]
    return lambda *more: ["adapt", *files, "--batch=2", "--patch=32", "--rate=0.003", *more]


@pytest.fixture
def adapt(command, trainer, arguments):
    def run(*more, env=None, **options):
        return command(*arguments("--steps=40", *more), env=trainer | (env or {}), **options)

    return run
