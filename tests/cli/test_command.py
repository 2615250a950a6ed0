# SPDX-License-Identifier: GPL-3.0-or-later
"""One file through the command: flags, help, and bad input."""

import contextlib
import json
import os
import pty
import re
import resource
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image
from support.scene import PATTERNS, psnr

CAMERA = ("--space", "camera", "--depth", "float")


@pytest.mark.parametrize("pattern", PATTERNS)
def test_camera_space_is_close_to_the_scene(command, tmp_path, scene, sensor, pattern):
    sensor = replace(sensor, pattern=pattern)
    mosaic = sensor.save(tmp_path / "in.tif", scene)
    command(mosaic, *sensor.flags(), *CAMERA, "-o", tmp_path / "out.tif")
    assert psnr(tifffile.imread(tmp_path / "out.tif"), sensor.see(scene), border=8) > 44


def test_exposure_and_balance_reach_the_picture(command, tmp_path, mosaic_file, sensor):
    def mean(*flags):
        command(mosaic_file, *sensor.flags(), "--space", "linear-srgb", "--depth", "float", *flags)
        return tifffile.imread(tmp_path / "mosaic-nd.tif").mean(axis=(0, 1))

    plain = mean()
    assert mean("--exposure", "-1") == pytest.approx(plain / 2, rel=1e-3)
    assert mean("--wb", "1,1,1.6") == pytest.approx(plain * [0.5, 1, 1], rel=0.01)
    warm, cold = mean("--wb", "8000K"), mean("--wb", "4000K,10")
    assert warm[0] / warm[2] > 1.5 * cold[0] / cold[2]


@pytest.mark.parametrize(("ending", "kind"), [("png", "PNG"), ("JPG", "JPEG"), ("tiff", "TIFF")])
def test_a_name_decides_the_format(command, tmp_path, mosaic_file, ending, kind):
    output = tmp_path / f"out.{ending}"
    command(mosaic_file, "--format", "dng", "--depth", "8", "-o", output)
    with Image.open(output) as picture:
        assert (picture.format, picture.size) == (kind, (192, 128))


def test_a_result_does_not_claim_the_shape_of_its_mosaic(command, tmp_path, mosaic_file):
    command(mosaic_file, "-o", tmp_path / "out.tif")
    with tifffile.TiffFile(tmp_path / "out.tif") as result:
        assert "shape" not in result.pages[0].description


def test_flags_and_json_speak_of_the_stored_mosaic(command, tmp_path, scene, sensor):
    turned = tmp_path / "turned.tif"
    tifffile.imwrite(turned, sensor.capture(scene), extratags=[(274, "H", 1, 6, True)])
    flags = [*sensor.flags(), "--black", "255,256,257,258", *CAMERA]
    (record,) = command(turned, *flags, "--json", "-o", tmp_path / "out.tif").records
    assert (record["pattern"], record["black"]) == ("RGGB", [255, 256, 257, 258])
    assert psnr(tifffile.imread(tmp_path / "out.tif"), np.rot90(sensor.see(scene), -1), 8) > 42


def test_json_marks_each_value(command, tmp_path, scene, sensor):
    path = tmp_path / 'a "b"\né.pgm'
    path.write_bytes(b"P5 192 128 4095\n" + sensor.capture(scene).astype(">u2").tobytes())
    output = tmp_path / "out.png"
    (record,) = command(path, "--black", "256", "--json", "--device", "cpu", "-o", output).records
    assert (record["input"], record["output"]) == (str(path), str(output))
    assert (record["status"], record["model"], record["device"]) == ("done", "fast", "cpu")
    assert (record["black"], record["white"]) == ([256] * 4, 4095)
    origin = record["origin"]
    assert (origin["black"], origin["white"], origin["shot"]) == ("given", "read", "guessed")
    assert any("uncalibrated" in note for note in record["notes"])


def test_info_has_a_line_for_each_readable_file(command, tmp_path, mosaic_file):
    result = command("info", mosaic_file, tmp_path / "missing.tif", mosaic_file, status=1)
    assert [(r["width"], r["height"]) for r in result.records] == [(192, 128)] * 2
    assert {"pattern", "black", "white", "wb", "shot", "read"} <= result.records[0].keys()
    assert "missing.tif" in result.stderr
    assert list(tmp_path.iterdir()) == [mosaic_file]


def test_the_look_is_for_raws_on_a_display(command, tmp_path, shared):
    raw = shared / "data/raws/kodak_dc120.kdc"
    for flags, look in [((), "standard"), (("--space", "linear-srgb"), "none")]:
        (record,) = command(raw, *flags, "--json", "-o", tmp_path).records
        assert (record["status"], record["develop"]["look"]) == ("done", look)


def test_devices_and_version(command):
    assert re.search(r"LibRaw \d.*\n  cpu .*Will use: ", command("devices").stdout, re.S)
    assert re.fullmatch(r"neural-demosaic \d+\.\d+\.\d+\n", command("--version").stdout)


def test_the_manual_names_every_flag(command, repo):
    manual = "".join(page.read_text() for page in (repo / "docs").rglob("*.md"))
    flags = set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", command("--help").stdout, re.M))
    assert len(flags) > 30
    assert {flag for flag in flags if not re.search(rf"{flag}(?![a-z-])", manual)} == set()


def test_a_terminal_shows_progress(command, tmp_path, mosaic_file):
    ours, theirs = pty.openpty()
    argv = command.argv(mosaic_file, "-o", tmp_path / "out.tif")
    subprocess.run(argv, stderr=theirs, env=command.environment({"TERM": "xterm"}), check=True)
    os.close(theirs)
    shown = ""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while part := terminal.read(4096):
            shown += part.decode()
    assert re.search(r"\rmosaic.tif  \[[#.]{20}\] +\d+ %", shown)
    assert "wrote" in shown


def test_a_nan_is_a_dead_pixel(command, tmp_path, scene, sensor):
    mosaic = sensor.expose(scene)
    mosaic[40, 41] = np.nan
    tifffile.imwrite(tmp_path / "in.tif", mosaic)
    command(tmp_path / "in.tif", "--pattern", "RGGB", *CAMERA, "-o", tmp_path / "out.tif")
    assert psnr(tifffile.imread(tmp_path / "out.tif"), sensor.see(scene), border=8) > 42


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--nonsense", "--nonsense"),
        ("--pattern RGBG", "RGGB"),
        ("--black 1,2", "--black"),
        ("--black 500 --white 500", "white level"),
        ("--strength 201", "strength"),
        ("--strength nan", "--strength"),
        ("--exposure 0,5", "point"),
        ("--wb 0,1,1", "white balance"),
        ("--wb 100K", "2000K"),
        ("--matrix 1,2,3", "--matrix"),
        ("--camera Obscura", "Obscura"),
        ("--camera missing.json", "missing.json"),
        ("--device tpu", "tpu"),
        ("--threads -1", "--threads"),
        ("--format bmp", "--format"),
        ("--keep-flux maybe", "--keep-flux"),
        ("--stride 12", "--size"),
        ("--size 4x4", "--bits"),
        ("--flat-dark bias.tif", "--flat"),
        ("-o out.bmp", "out.bmp"),
        ("-o out.png --depth float", "float"),
        ("-o out.fits --depth 16", "floats"),
        ("other.tif -o out.tif", "folder"),
    ],
)
def test_wrong_usage(command, tmp_path, mosaic_file, flags, words):
    assert words in command.refuses(mosaic_file, *flags.split(), status=2, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == [mosaic_file]


def test_no_input_is_wrong_usage(command):
    assert "--help" in command.refuses(status=2)


@pytest.mark.parametrize("kind", ["missing", "empty", "text", "cut", "colour", "folder"])
def test_bad_input_gets_one_line(command, tmp_path, mosaic_file, scene, kind):
    path = tmp_path / "bad.tif"
    content = {"empty": b"", "text": b"hello\n" * 99, "cut": mosaic_file.read_bytes()[:20000]}
    if kind in content:
        path.write_bytes(content[kind])
    elif kind == "colour":
        tifffile.imwrite(path, (scene * 255).astype(np.uint8))
    elif kind == "folder":
        path.mkdir()
    assert command.refuses(path, "-o", f"{tmp_path}/out/").startswith(f"{path}: ")
    assert not (tmp_path / "out").exists()


def test_a_failure_is_in_the_json(command, tmp_path):
    result = command(tmp_path / "missing.nef", "--json", status=1)
    record = json.loads(result.stdout)
    assert (record["status"], record["output"]) == ("failed", None)
    assert record["error"] in result.stderr


def test_a_damaged_model_is_named_once(command, tmp_path, mosaic_file, scene, sensor):
    model = tmp_path / "broken.safetensors"
    model.write_bytes(b"\x10" + bytes(99))
    other = sensor.save(tmp_path / "other.tif", scene)
    assert model.name in command.refuses(mosaic_file, other, "--model", model, "-o", tmp_path / "o")
    assert not (tmp_path / "o").exists()


def test_an_unwritable_output_is_named(command, tmp_path, mosaic_file):
    assert "nowhere" in command.refuses(mosaic_file, "-o", tmp_path / "nowhere/out.tif")
    assert "folder" in command.refuses(mosaic_file, "-o", f"{mosaic_file}/sub/")


@pytest.mark.parametrize("ending", ["tif", "fits"])
def test_a_failed_write_leaves_the_earlier_result(command, tmp_path, mosaic_file, ending):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))

    output = tmp_path / f"out.{ending}"
    command(mosaic_file, "-o", output)
    before = output.read_bytes()
    assert "too large" in command.refuses(mosaic_file, "--grain=9", "-o", output, preexec_fn=limit)
    assert output.read_bytes() == before
    assert set(tmp_path.iterdir()) == {mosaic_file, output}


@pytest.mark.parametrize("way", ["itself", "folder", "symbolic link", "hard link"])
def test_no_input_is_overwritten(command, tmp_path, mosaic_file, way):
    before = mosaic_file.read_bytes()
    output = {"itself": mosaic_file, "folder": tmp_path}.get(way, tmp_path / "link.tif")
    if "link" in way:
        (os.link if way == "hard link" else os.symlink)(mosaic_file, output)
    assert "input" in command.refuses(mosaic_file, "--overwrite", "-o", output)
    assert mosaic_file.read_bytes() == before
