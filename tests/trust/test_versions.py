# SPDX-License-Identifier: GPL-3.0-or-later
"""Each stored format's old files still mean the same, and a newer one is refused by name."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from support.dng import write_dng

KEPT = Path(__file__).with_name("kept")
FRAME, CAMERA, MODEL = KEPT / "frame.raw", KEPT / "camera-1.json", KEPT / "model-1.safetensors"
RESULT, PROFILE = KEPT / "result-1.tif", KEPT / "profile-1.json"
LAYOUT = ["--size=32x16", "--bits=12"]


@pytest.fixture
def shot(tmp_path, scene, sensor):
    """From the profile's camera, at its ISO."""
    return write_dng(tmp_path / "shot.dng", sensor.capture(scene), sensor, exif={34855: (3, 400)})


def newer(kept, mark, folder):
    content = kept.read_bytes()
    assert mark in content
    (path := folder / kept.name).write_bytes(content.replace(mark, mark.replace(b"1", b"9"), 1))
    return path


@pytest.mark.parametrize("values", [["--camera", CAMERA], ["--same-as", RESULT, *LAYOUT]])
def test_model_camera_file_and_result(command, tmp_path, values):
    output = ["--space=camera", "--depth=float", "-o", tmp_path / "out.tif"]
    command(FRAME, *values, "--model", MODEL, "--device=cpu", *output)
    np.testing.assert_allclose(tifffile.imread(output[-1]), tifffile.imread(RESULT), atol=1e-5)


def test_profile(command, shot):
    (entry,) = json.loads(PROFILE.read_text())["isos"]
    record = command.info(shot, "--camera", PROFILE)
    assert (record["shot"], record["read"]) == (entry["shot"], entry["read"])


@pytest.mark.parametrize(
    ("flag", "kept", "mark"),
    [
        ("--model", MODEL, b'"version":"1"'),
        ("--model", MODEL, rb"\"version\":1"),
        ("--camera", CAMERA, b'"version": 1'),
        ("--camera", PROFILE, b'"version": 1'),
        ("--same-as", RESULT, b"stamp=1"),
    ],
)
def test_a_newer_file_is_refused(command, tmp_path, shot, flag, kept, mark):
    line = command.refuses(shot, flag, newer(kept, mark, tmp_path), "--device=cpu")
    assert kept.name in line
    assert "Update Neural Demosaic" in line


def test_a_newer_profile_is_not_replaced(command, tmp_path, shot):
    path = newer(PROFILE, b'"version": 1', tmp_path)
    before = path.read_bytes()
    assert "Update Neural Demosaic" in command.refuses("profile", shot, "-o", path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_saved_on_windows(command, tmp_path, shot, encoding):
    (path := tmp_path / "saved.json").write_text(PROFILE.read_text(), encoding, newline="\r\n")
    assert command.info(shot, "--camera", path) == command.info(shot, "--camera", PROFILE)
