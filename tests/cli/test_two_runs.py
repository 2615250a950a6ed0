# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs that write into one folder at the same time."""

import json
import subprocess
from pathlib import Path

import tifffile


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
