# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs that write into one folder at the same time."""

import json
import subprocess
from pathlib import Path

import tifffile
from support.dng import write_dng
from support.dumps import lay_out


def test_no_result_replaces_another(command, tmp_path, scene, sensor):
    runs = []
    for seed, card in enumerate("abc"):
        (tmp_path / card).mkdir()
        for i in range(3):
            tifffile.imwrite(tmp_path / card / f"{i}.tif", sensor.capture(scene, 3 * seed + i))
    for card in "abc":
        argv = command.argv(tmp_path / card, "-o", tmp_path / "out", "--json", "-q")
        runs.append(subprocess.Popen(argv, stdout=subprocess.PIPE, env=command.environment()))
    records = [json.loads(line) for run in runs for line in run.communicate()[0].splitlines()]
    assert [record["status"] for record in records] == ["done"] * 9
    assert sorted(Path(r["output"]) for r in records) == sorted((tmp_path / "out").iterdir())

    again = command(tmp_path / "b", "-o", tmp_path / "out", "--json").records
    assert [(r["status"], r["output"]) for r in again] == [
        ("skipped", r["output"]) for r in records[3:6]
    ]


def test_a_second_card_in_the_same_reader(command, tmp_path, scene, sensor):
    def develop(seed, day):
        exif = {36867: (2, f"2025:03:{day} 12:00:00")}
        write_dng(tmp_path / "IMG.dng", sensor.capture(scene, seed), sensor, exif=exif)
        (record,) = command(tmp_path / "IMG.dng", "-o", tmp_path / "out", "--json").records
        return Path(record["output"]).name

    assert [develop(1, 10), develop(2, 11), develop(2, 11)] == ["IMG.tif", *["IMG-2.tif"] * 2]
    # The same photograph, edited, is no other one.
    assert develop(3, 10) == "IMG.tif"


def test_two_pipes_lose_no_frame(command, tmp_path, scene, sensor):
    flags = ("-", "--size=192x128", "--bits=16", "-o", tmp_path / "out", "--json", "-q")
    frames = [lay_out(sensor.capture(scene, seed), 16) for seed in range(4)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command.argv(*flags), **pipes, env=command.environment()) as slow:
        slow.stdin.write(frames[0])
        slow.stdin.flush()
        slow.stdout.readline()
        # A run that starts later cannot tell that from the result of a run that has ended.
        (tmp_path / "out/frame-0001.tif").rename(tmp_path / "first.tif")
        command(*flags, stdin=frames[1] + frames[2])
        last = json.loads(slow.communicate(frames[3])[0])
    assert Path(last["output"]).name == "frame-2-0002.tif"

    command(*flags, stdin=frames[1] + frames[2])
    assert len(list((tmp_path / "out").iterdir())) == 3
