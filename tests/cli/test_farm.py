# SPDX-License-Identifier: GPL-3.0-or-later
"""One shoot, spread over processes of which some die."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import PureWindowsPath

import pytest
from support.scene import make_scene

COUNT = 8
NAMES = [f"{i}.tif" for i in range(COUNT)]


@pytest.fixture
def shoot(tmp_path, sensor):
    """Each frame has 24 tiles, so a faulty card dies in its second."""
    (tmp_path / "shoot").mkdir()
    for i, name in enumerate(NAMES):
        sensor.save(tmp_path / "shoot" / name, make_scene(256, 384) * (1 - i / 10), i)
    return tmp_path


@pytest.fixture
def flags(repo):
    model = repo / "tests/fixtures/unet.safetensors"
    return ["--model", str(model), "--tile=64", "--device=cuda", "--threads=1", "--json", "-q"]


@pytest.fixture
def card(build):
    return {"ND_MODULE_PATH": str(build / "tests/core")}


def done(output):
    records = [json.loads(line) for line in output.splitlines()]
    return sorted(PureWindowsPath(r["output"]).name for r in records if r["status"] == "done")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_manuals_recipe_with_a_killed_worker(command, repo, shoot, flags, card):
    if not shutil.which("parallel"):
        pytest.skip("GNU parallel is absent")
    (recipe,) = re.findall(
        r"```sh\n(parallel .*?)```", (repo / "docs/special/farms.md").read_text(), re.S
    )
    (shoot / "hosts").write_text(":\n:\n")
    wrapper = shoot / "neural-demosaic"
    wrapper.write_text(
        '#!/bin/sh\ncase "$*" in *$VICTIM) export FAULT=kill ;; esac\n'
        f'exec "{command.program}" "$@" {subprocess.list2cmdline(flags)}\n'
    )
    wrapper.chmod(0o755)

    def run(victim):
        env = card | {"PATH": f"{shoot}:{os.environ['PATH']}", "HOME": shoot, "VICTIM": victim}
        return subprocess.run(
            ["sh", "-c", recipe], cwd=shoot, env=command.environment(env), capture_output=True
        )

    first = run("2/4")
    assert first.returncode == 1, first.stderr
    whole = {path: path.stat().st_mtime_ns for path in (shoot / "out").glob("[0-9]*")}
    assert COUNT - 2 <= len(whole) < COUNT
    assert list((shoot / "out").glob(".*"))

    second = run("none")
    assert second.returncode == 0, second.stderr
    assert done(second.stdout) == sorted(set(NAMES) - {path.name for path in whole})
    assert whole == {path: path.stat().st_mtime_ns for path in whole}
    command("shoot", "-o", "alone", *flags, cwd=shoot, env=card)
    assert contents(shoot / "out") == contents(shoot / "alone")


def start(command, shoot, flags, env):
    argv = command.interruptible("shoot", "-o", "out", *flags)
    return subprocess.Popen(argv, cwd=shoot, stdout=subprocess.PIPE, env=command.environment(env))


def test_the_same_command_thrice_does_each_picture_once(command, shoot, flags, card):
    runs = [start(command, shoot, flags, card) for _ in range(3)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0] * 3
    assert [len(output.splitlines()) for output in outputs] == [COUNT] * 3
    assert done(b"".join(outputs)) == sorted(contents(shoot / "out")) == NAMES


def test_a_survivor_takes_over(command, shoot, flags, card):
    with start(command, shoot, flags, card | {"FAULT": "stop"}) as hung:
        try:
            os.waitpid(hung.pid, os.WUNTRACED)
            unfinished = list((shoot / "out").glob(".*"))
            assert unfinished

            # With one thread, a run holds at most two pictures.
            impatient = start(command, shoot, flags, card)
            for _ in range(COUNT - 2):
                impatient.stdout.readline()
            impatient.send_signal(signal.SIGINT)
            impatient.communicate(timeout=20)
            assert impatient.returncode == -signal.SIGINT

            survivor = start(command, shoot, flags, card)
            for _ in range(COUNT - 2):
                survivor.stdout.readline()
            assert survivor.poll() is None
            assert all(path.exists() for path in unfinished)
        finally:
            hung.kill()
    survivor.communicate(timeout=60)
    assert survivor.returncode == 0
    assert sorted(contents(shoot / "out")) == NAMES


def test_shards_agree_on_names(command, tmp_path, scene, sensor):
    for seed, folder in enumerate("abc"):
        (tmp_path / folder).mkdir()
        sensor.save(tmp_path / folder / "x.tif", scene, seed)

    def run(shard):
        return done(command(*"abc", "-o", "out", "--json", "--shard", shard, cwd=tmp_path).stdout)

    names = [run(f"{k}/4") for k in (4, 3, 2, 1)]
    assert names == [[], ["x-3.tif"], ["x-2.tif"], ["x.tif"]]
    assert run("1/1") == []
    assert len(command("info", *"abc", "--shard=1/2", cwd=tmp_path).records) == 2
    for wrong in ("0/4", "5/4", "3", "1/0", "a/b", ""):
        assert "K/N" in command.refuses("a", f"--shard={wrong}", cwd=tmp_path, status=2)
