# SPDX-License-Identifier: GPL-3.0-or-later
"""Sequences without flicker, pipes, and other locales."""

import io
import json
import shutil
import signal
import subprocess

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from PIL import Image
from support.dng import RATIONAL, write_dng
from support.dumps import lay_out
from support.scene import make_scene

DUMP = ("--size", "192x128", "--bits", "16")
FIXED = ("pattern", "black", "white", "wb")
FRAME_SIZE = 192 * 128 * 3


@pytest.fixture(scope="module")
def frames(sensor):
    """Each would be judged differently on its own."""
    tints = [(0.1, 0.1, 0.1), (1, 1, 0.4), (0.3, 1.5, 1.2), (1.2, 1.2, 1.2)]
    return [sensor.capture(make_scene(seed=i) * tint, i) for i, tint in enumerate(tints)]


@pytest.fixture
def dumps(tmp_path, frames):
    paths = [tmp_path / f"f{i}.raw" for i in range(len(frames))]
    for path, frame in zip(paths, frames, strict=True):
        path.write_bytes(lay_out(frame, 16))
    return paths


def distinct(records, keys):
    return len({json.dumps([record[key] for key in keys]) for record in records})


def test_a_batch_of_dumps_is_decided_once(command, tmp_path, dumps):
    assert distinct([command.info(path, *DUMP) for path in dumps], FIXED) == 4
    result = command(tmp_path, *DUMP, "--json", "-o", tmp_path / "out")
    assert len(result.records) == 4
    assert distinct(result.records, (*FIXED, "develop")) == 1
    assert {r["origin"]["pattern"] for r in result.records} == {"guessed"}
    assert result.stderr.count("is a guess; if red and blue") == 1
    assert result.stderr.count("white balance is a guess") == 1

    each = command(*dumps, *DUMP, "--wb", "auto", "--json", "-o", tmp_path / "out").records
    assert (distinct(each, FIXED), distinct(each, ["develop"])) == (1, 4)


@pytest.mark.parametrize("name", ["clip.raw", "-"])
def test_a_black_first_frame_decides_nothing(command, tmp_path, frames, name):
    clip = tmp_path / "clip.raw"
    clip.write_bytes(b"".join(lay_out(f, 16) for f in (frames[3] * 0, frames[3], frames[3])))
    records = command("info", name, *DUMP, stdin=clip.read_bytes(), cwd=tmp_path).records
    assert len(records) == 3
    assert distinct(records, (*FIXED, "shot", "read")) == 1
    assert records[0]["white"] == 4095


def test_dark_frames_at_a_pipes_start_decide_nothing(command, frames, sensor):
    dark, lit = (lay_out(f, 16) for f in (sensor.capture(make_scene() * 0), frames[3]))
    flags = ("info", "-", *DUMP, "--pattern", "RGGB")
    records = command(*flags, stdin=dark * 2 + lit).records + command(*flags, stdin=lit).records
    glowing = lay_out(sensor.capture(make_scene() * 0) + np.arange(192, dtype=np.uint16) // 16, 16)
    records += command(*flags, stdin=glowing + lit).records
    assert distinct(records, FIXED) == 1
    assert "show nothing" in command(*flags, stdin=dark * 17).stderr


def test_a_fits_from_a_raw_has_its_exposure(command, tmp_path, frames, sensor):
    exif = {33434: (RATIONAL, 2.5), 34855: (3, 800), 36867: (2, "2025:03:31 23:39:31")}
    command(write_dng(tmp_path / "a.dng", frames[3], sensor, exif=exif), "-o", tmp_path / "a.fits")
    header = fits.getheader(tmp_path / "a.fits")
    assert (header["EXPTIME"], header["ISOSPEED"]) == (2.5, 800)
    assert header["DATE-OBS"] == "2025-03-31T23:39:31"


def test_same_as_fixes_every_value(command, tmp_path, frames):
    paths = [tmp_path / f"f{i}.tif" for i in range(len(frames))]
    for path, frame in zip(paths, frames, strict=True):
        tifffile.imwrite(path, frame)
    keys = (*FIXED, "encoding", "matrix", "shot", "read", "develop")
    (model,) = command(paths[3], "--json", "-o", tmp_path / "model.png").records
    for reference in (paths[3], tmp_path / "model.png"):
        result = command(*paths, "--same-as", reference, "--json", "-o", tmp_path / reference.stem)
        assert distinct([model, *result.records], keys) == 1
        assert result.records[0]["origin"]["shot"] == "given"
    assert command.info(paths[0], "--same-as", paths[3], "--black", "7")["black"] == [7] * 4
    assert "gone.tif" in command.refuses(paths[0], "--same-as", tmp_path / "gone.tif")


def test_a_pipe_gives_what_files_give(command, tmp_path, dumps):
    flags = (*DUMP, "--same-as", dumps[3], "--depth", "8")
    command(*dumps, *flags, "-o", tmp_path / "out")
    stream = b"head" + b"pad".join(path.read_bytes() for path in dumps)
    (tmp_path / "same.raw").write_bytes(b"head" + dumps[3].read_bytes())
    layout = ("--offset", "4", "--frame-stride", "49155", "--same-as", tmp_path / "same.raw")
    result = command("-", *flags, *layout, "--json", "-q", stdin=stream)
    expected = [tifffile.imread(tmp_path / f"out/f{i}.tif").tobytes() for i in range(4)]
    assert result.output == b"".join(expected)
    assert [json.loads(line)["frame"] for line in result.stderr.splitlines()] == [1, 2, 3, 4]


def test_a_pipe_is_decided_once_and_may_fill_a_folder(command, tmp_path, dumps):
    stream = b"".join(path.read_bytes() for path in dumps[::-1])
    records = command("-", *DUMP, "--json", "-o", tmp_path / "out", stdin=stream).records
    assert distinct(records, (*FIXED, "shot", "develop")) == 1
    assert (tmp_path / "out/frame-0004.tif").is_file()


def open_pipe(command):
    return subprocess.Popen(
        command.interruptible("-", *DUMP, "--depth", "8", "-q"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=command.environment(),
    )


def send(process, path):
    process.stdin.write(path.read_bytes())
    process.stdin.flush()


def test_a_frame_does_not_wait_for_the_next_nor_ctrl_c_for_input(command, dumps):
    with open_pipe(command) as process:
        for path in dumps[2:]:
            send(process, path)
            assert len(process.stdout.read(FRAME_SIZE)) == FRAME_SIZE
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=20) == -signal.SIGINT


def test_a_closed_output_ends_the_run(command, dumps):
    with open_pipe(command) as process:
        process.stdout.close()
        send(process, dumps[3])
        assert process.wait(timeout=20) == 1
        assert b"standard output" in process.stderr.read()


def test_a_pipe_that_ends_inside_a_frame_fails(command, dumps):
    result = command(
        "-", *DUMP, "--depth=8", "-q", stdin=dumps[3].read_bytes() + bytes(9), status=1
    )
    assert len(result.output) == FRAME_SIZE
    assert "frame 2: it ends after 9 bytes" in result.stderr
    assert "49152" in result.stderr
    assert "empty" in command.refuses("-", *DUMP)


def test_a_whole_file_passes_through_pipes(command, tmp_path, mosaic_file):
    command(mosaic_file, "-o", tmp_path / "out.png")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    result = command("-", "--format=png", stdin=mosaic_file.read_bytes(), env={"TMPDIR": scratch})
    assert np.array_equal(Image.open(io.BytesIO(result.output)), Image.open(tmp_path / "out.png"))
    assert not any(scratch.iterdir())


@pytest.fixture(scope="module")
def german(speaking):
    env = speaking("de")
    assert subprocess.check_output(["locale", "decimal_point"], env=env).strip() == b","
    # glibc leaks its copy of LOCPATH.
    return env | {"LSAN_OPTIONS": "detect_leaks=0"}


@pytest.mark.parametrize("ending", ["tif", "dng", "fits"])
def test_a_german_locale_changes_nothing(command, tmp_path, dumps, german, ending):
    (tmp_path / "camera.json").write_text('{"black": 255.5, "noise": [0.00025, 1.5e-6]}')
    flags = [*DUMP, "--camera", "camera.json", "--wb", "2.25,1,1.5", "--strength", "62.5"]
    arguments = [dumps[3], "missing.raw", *flags, "--json", "--format", ending, "-o", "out"]

    def run(env):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        result = command(*arguments, cwd=tmp_path, env=env, status=1)
        info = command("info", dumps[3], *flags, cwd=tmp_path, env=env)
        return result.stdout, info.stdout, (tmp_path / f"out/f3.{ending}").read_bytes()

    english = run({})
    assert '"black": [255.5, ' in english[0]
    assert run(german) == english
