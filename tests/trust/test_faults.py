# SPDX-License-Identifier: GPL-3.0-or-later
"""After any fault the earlier result is intact, and one line names the cause."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from support.command import Command
from support.dng import write_dng
from support.scene import make_scene

ENDINGS = ["tif", "png", "jpg", "dng", "fits"]


@pytest.fixture(scope="module")
def flags(tmp_path_factory, sensor, repo):
    """A mosaic of 48 tiles, and a network that takes no time."""
    path = sensor.save(tmp_path_factory.mktemp("faults") / "tall.tif", make_scene(1024, 192))
    return [path, *sensor.flags(), "--tile=64", "--model", repo / "tests/fixtures/unet.safetensors"]


class Earlier:
    """A folder with one result in it."""

    def __init__(self, command, flags, path):
        path.parent.mkdir()
        command(*flags, "--device=cpu", "--strength=10", "-o", path)
        self.path, self.content = path, path.read_bytes()

    def strays(self):
        assert self.path.read_bytes() == self.content
        return [path for path in self.path.parent.iterdir() if path != self.path]


@pytest.fixture
def earlier(request, command, flags, tmp_path):
    return Earlier(command, flags, tmp_path / "out" / f"a.{getattr(request, 'param', 'tif')}")


every_format = pytest.mark.parametrize("earlier", ENDINGS, indirect=True)


def card(build, fault):
    return {"ND_MODULE_PATH": str(build / "tests/core"), "FAULT": fault}


def succeeds(*argv):
    return subprocess.run(argv, capture_output=True).returncode == 0


@every_format
def test_a_full_disk(command, flags, earlier, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = f"mount -t tmpfs -o size={len(earlier.content) + 16384} none disk"
    if not succeeds("unshare", "-rm", "mount", "-t", "tmpfs", "none", disk):
        pytest.skip("cannot mount a small disk here")

    run = shlex.join(command.argv(*flags, "--device=cpu", "-o", disk / earlier.path.name))
    script = f"{mount} && mv out/* disk && {run}; status=$?; cp -a disk/. out; exit $status"
    assert "disk is full" in Command(Path("unshare")).refuses(
        "-rm", "sh", "-c", script, cwd=tmp_path
    )
    assert earlier.strays() == []


@every_format
def test_a_kill_in_mid_write(command, build, flags, earlier):
    arguments = [*flags, "--device=cuda", "-o", earlier.path]
    command(*arguments, env=card(build, "kill"), status=-signal.SIGKILL)
    (partial,) = earlier.strays()
    assert partial.name.startswith(".neural-demosaic-")
    # The JPEG encoder holds its first 64 KB back.
    assert partial.stat().st_size > 0 or earlier.path.suffix == ".jpg"

    command(*arguments, env=card(build, ""))
    assert earlier.path.read_bytes() != earlier.content
    assert not partial.exists()


@every_format
def test_a_named_card_fails_in_mid_picture(command, build, flags, earlier):
    line = command.refuses(*flags, "--device=cuda", "-o", earlier.path, env=card(build, "crash"))
    assert "fell off the bus" in line
    assert earlier.strays() == []


def test_the_cpu_finishes_what_a_card_began(command, build, flags, tmp_path):
    done = command(*flags, "-o", tmp_path / "a.tif", env=card(build, "crash"))
    command(*flags, "--device=cpu", "-o", tmp_path / "b.tif")
    assert "using the CPU: the card fell off the bus" in done.stderr
    np.testing.assert_allclose(*(tifffile.imread(tmp_path / f"{n}.tif") for n in "ab"), atol=1)


@pytest.mark.parametrize(
    "target", ["a.tif", "new.png", "folder/", "camera.json"], ids=lambda name: name.strip("/")
)
def test_a_read_only_folder(command, flags, earlier, target):
    # Root heeds permissions once it has given up the right to override them.
    humble = (
        ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"]
        if os.geteuid() == 0
        else ["env"]
    )
    folder = earlier.path.parent
    folder.chmod(0o555)
    if not succeeds(*humble, "test", "!", "-w", folder):
        pytest.skip("cannot make a folder read-only here")

    job = ["profile"] if target.endswith(".json") else []
    arguments = command.argv(*job, *flags, "--device=cpu", "-o", f"{folder}/{target}")
    line = Command(Path(humble[0])).refuses(*humble[1:], *arguments)
    assert "Permission denied" in line
    assert target.strip("/") in line
    assert earlier.strays() == []


@every_format
def test_memory_runs_out(command, build, sanitized, earlier, tmp_path, sensor, flags):
    """Each run is granted one more large allocation, until one gets through."""
    if sanitized:
        pytest.skip("a sanitizer has its own allocator")
    wide = np.tile(sensor.capture(make_scene()), (1, 24))
    path = write_dng(tmp_path / "wide.dng", wide, sensor, DefaultScale=(4, 1))
    arguments = [path, *flags[1:], "--tile=0", "--device=cpu", "--threads=1", "--overwrite"]
    for granted in range(100):
        scarce = {"LD_PRELOAD": str(build / "tests/trust/libscarce.so"), "GRANTED": str(granted)}
        done = command(*arguments, "-o", earlier.path, status=None, env=scarce)
        if done.status == 0:
            break
        (line,) = done.stderr.splitlines()
        assert (done.status, "memory" in line, earlier.strays()) == (1, True, []), line
    assert done.status == 0
    assert granted > 2
