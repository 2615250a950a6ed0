# SPDX-License-Identifier: GPL-3.0-or-later
"""Many files at once: reruns, names, a full disk, Ctrl-C and memory."""

import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from support.scene import make_scene


@pytest.fixture
def shoot(tmp_path, scene, sensor):
    folder = tmp_path / "shoot"
    folder.mkdir()
    for seed, name in enumerate(["p9.tif", "p10.TIF", "p11.tif"]):
        sensor.save(folder / name, scene, seed)
    (folder / "p9.tif.xmp").write_text("<x/>")
    (folder / "._p9.tif").write_text("a Mac's resource fork")
    return folder


def statuses(command, *arguments, status=0):
    return [record["status"] for record in command(*arguments, "--json", status=status).records]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_folder_is_done_in_order_and_says_things_once(command, tmp_path, shoot):
    result = command(shoot, "--json", "-o", tmp_path / "new/out")
    assert [Path(r["output"]).name for r in result.records] == ["p9.tif", "p10.tif", "p11.tif"]
    lines = result.stderr.splitlines()
    assert "3 pictures will take about 442" in lines[0]
    assert lines[-1].endswith("3 done, 0 up to date, 0 failed")
    assert result.stderr.count("uncalibrated") == 1
    assert result.stderr.count("using the") <= 1
    assert command(shoot, "--quiet", "-o", tmp_path / "quiet").stderr == ""


def test_a_batch_equals_single_runs_on_any_engines(command, tmp_path, shoot):
    command(shoot, "--device", "cpu,cpu", "--threads", "8", "-o", tmp_path / "all")
    command(shoot / "p11.tif", "--device", "cpu", "--threads", "1", "-o", tmp_path / "one")
    assert (tmp_path / "all/p11.tif").read_bytes() == (tmp_path / "one/p11.tif").read_bytes()


def test_one_bad_file_does_not_stop_the_rest(command, tmp_path, shoot):
    (shoot / "p10.TIF").write_bytes(b"II*\0 cut off")
    assert statuses(command, shoot, "-o", tmp_path / "out", status=1) == ["done", "failed", "done"]
    assert names(tmp_path / "out") == ["p11.tif", "p9.tif"]


@pytest.mark.parametrize("ending", ["tif", "png", "jpg", "dng", "fits"])
def test_a_rerun_skips_what_matches(command, tmp_path, mosaic_file, ending):
    arguments = (mosaic_file, "--json", "--format", ending, "-o", tmp_path / "out")
    (first,) = command(*arguments).records
    written = Path(first["output"]).stat().st_mtime_ns
    (second,) = command(*arguments).records
    assert Path(first["output"]).stat().st_mtime_ns == written
    assert second == first | {"status": "skipped", "device": None, "notes": []}


def test_a_rerun_redoes_what_does_not_match(command, tmp_path, shoot, scene, sensor, repo):
    arguments = (shoot, "-o", tmp_path / "out")
    command(*arguments)
    sensor.save(shoot / "p9.tif", scene, seed=7)
    assert statuses(command, *arguments) == ["done", "skipped", "skipped"]
    assert statuses(command, *arguments, "--threads", "1") == ["skipped"] * 3
    assert statuses(command, *arguments, "--overwrite") == ["done"] * 3

    model = shutil.copy(repo / "tests/fixtures/unet.safetensors", tmp_path)
    changes = [("--strength", "50"), ("--model", model), ("--white", "4000"), ("--wb", "5000K")]
    flags = [shoot / "p9.tif", "-o", tmp_path / "out"]
    for change in changes:
        flags += change
        assert statuses(command, *flags) + statuses(command, *flags) == ["done", "skipped"]
    os.utime(model, (1, 1))
    assert statuses(command, *flags) == ["done"]


def test_results_beside_their_inputs_are_no_inputs(command, shoot):
    assert statuses(command, shoot) + statuses(command, shoot) == ["done"] * 3 + ["skipped"] * 3
    assert (shoot / "p10-nd.tif").is_file()


def test_a_foreign_file_needs_overwrite(command, tmp_path, mosaic_file):
    output = tmp_path / "precious.tif"
    shutil.copy(mosaic_file, output)
    assert "--overwrite" in command.refuses(mosaic_file, "-o", output)
    assert output.read_bytes() == mosaic_file.read_bytes()
    command(mosaic_file, "--overwrite", "-o", output)
    assert tifffile.imread(output).ndim == 3


def test_another_input_is_not_overwritten(command, tmp_path, mosaic_file):
    other = shutil.copy(mosaic_file, tmp_path / "mosaic-nd.tif")
    assert statuses(command, mosaic_file, other, "--overwrite", status=1) == ["failed", "done"]
    assert other.read_bytes() == mosaic_file.read_bytes()


def test_inputs_of_one_name_keep_their_own_results(command, tmp_path, scene, sensor):
    inputs = []
    for seed, card in enumerate("ab"):
        (tmp_path / card).mkdir()
        inputs.append(sensor.save(tmp_path / card / "img.tif", scene, seed))

    def outputs(*paths, folder="out"):
        records = command(*paths, "--json", "-o", tmp_path / folder).records
        return [(Path(r["output"]).name, r["status"]) for r in records]

    assert outputs(*inputs) == [("img.tif", "done"), ("img-2.tif", "done")]
    assert outputs(*inputs[::-1]) == [("img-2.tif", "skipped"), ("img.tif", "skipped")]
    assert outputs(inputs[0], folder="apart") == [("img.tif", "done")]
    assert outputs(inputs[1], folder="apart") == [("img-2.tif", "done")]
    (tmp_path / "b").rename(tmp_path / "moved")
    assert outputs(tmp_path / "moved") == [("img-2.tif", "skipped")]


def test_a_file_named_twice_is_done_once(command, tmp_path, mosaic_file):
    assert statuses(command, mosaic_file, mosaic_file, "-o", tmp_path / "o") == ["done", "skipped"]
    assert names(tmp_path / "o") == ["mosaic.tif"]


def test_a_full_disk_stops_the_run(command, tmp_path, mosaic_file):
    inputs = [shutil.copy(mosaic_file, tmp_path / f"{i}.tif") for i in range(8)]
    (tmp_path / "disk").mkdir()
    small_disk = ["unshare", "-rm", "sh", "-c"]
    mount = "mount -t tmpfs -o size=400k none disk"
    if not shutil.which("unshare") or subprocess.run([*small_disk, mount], cwd=tmp_path).returncode:
        pytest.skip("cannot mount a small disk here")

    run = shlex.join(command.argv(*inputs, "-o", "disk"))
    done = subprocess.run(
        [*small_disk, f"{mount}; {run}; status=$?; cp -a disk kept; exit $status"],
        cwd=tmp_path,
        env=command.environment(),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "but only" in done.stderr.splitlines()[0]
    assert done.stderr.count("disk is full") == 1
    assert "stopped" in done.stderr.splitlines()[-1]
    kept = list((tmp_path / "kept").iterdir())
    assert [tifffile.imread(path).shape for path in kept] in ([(128, 192, 3)] * n for n in (1, 2))


@pytest.fixture(scope="module")
def large_mosaic(tmp_path_factory, sensor):
    path = tmp_path_factory.mktemp("large") / "large.tif"
    tifffile.imwrite(path, np.tile(sensor.capture(make_scene()), (8, 5)))
    return path


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_no_partial_file(command, tmp_path, large_mosaic, number):
    inputs = [shutil.copy(large_mosaic, tmp_path / f"{i}.tif") for i in range(20)]
    folder = tmp_path / "out"
    folder.mkdir()
    with subprocess.Popen(
        command.interruptible(*inputs, "--device", "cpu", "-o", folder),
        env=command.environment(),
        stderr=subprocess.PIPE,
    ) as process:
        while not any(folder.iterdir()) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(number)
        assert b"stopped" in process.communicate(timeout=60)[1]
    assert process.returncode == -number
    for path in folder.iterdir():
        assert (path.suffix, tifffile.imread(path).shape) == (".tif", (1024, 960, 3))


def test_memory_does_not_grow_with_the_batch(command, tmp_path, large_mosaic, repo):
    def peak(count):
        inputs = [shutil.copy(large_mosaic, tmp_path / f"{i}.tif") for i in range(count)]
        flags = ["--model", repo / "tests/fixtures/unet.safetensors", "--device=cpu", "--threads=2"]
        argv = command.argv(*inputs, *flags, "--json", "-q", "-o", tmp_path / f"out{count}")
        with subprocess.Popen(argv, stdout=subprocess.PIPE, env=command.environment()) as process:
            # The kernel's own figure for a child would count the test's memory too.
            for _ in range(count - 1):
                process.stdout.readline()
            status = Path(f"/proc/{process.pid}/status").read_text()
            process.communicate()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    assert peak(20) - peak(4) < 8 * large_mosaic.stat().st_size
