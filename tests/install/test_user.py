# SPDX-License-Identifier: GPL-3.0-or-later
"""scripts/install, into a home folder of the test's own."""

import os
import shutil
import subprocess

import numpy as np
import pytest
import tifffile
from support.dng import write_dng

OWN_LUARC = 'require "tools/script_manager"'


class Home:
    def __init__(self, folder, repo, build):
        self.folder, self.installer = folder, repo / "scripts/install"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "GIMP"))}
        # ND_READY keeps the script from installing packages.
        self.env = inherited | {"HOME": str(folder), "ND_BUILD": str(build), "ND_READY": "1"}
        self.env |= {"PATH": f"{folder}/.local/bin:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
        self.luarc = folder / ".config/darktable/luarc"
        self.luarc.parent.mkdir(parents=True)
        self.luarc.write_text(OWN_LUARC)

    def run(self, *argv, status=0, **variables):
        env = self.env | variables
        done = subprocess.run(argv, env=env, cwd=self.folder, capture_output=True, timeout=600)
        assert done.returncode == status, done.stderr.decode()
        return done.stdout.decode()


@pytest.fixture(scope="module")
def home(repo, build, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("home") / "a user", repo, build)
    home.run(home.installer)
    return home


@pytest.fixture(scope="module")
def raw(home, scene, sensor):
    return write_dng(home.folder / "raw.dng", sensor.capture(scene), sensor).name


@pytest.fixture
def with_gimp(build):
    if not (build / "plugin/gimp").is_dir() or not shutil.which("gimp-console"):
        pytest.skip("GIMP 3 is absent, or the plug-in is not built")


def test_command_runs_from_the_path_with_its_own_library(home, raw, scene):
    home.run("neural-demosaic", raw, "--device", "cpu", "-o", "command.tif")
    assert tifffile.imread(home.folder / "command.tif").shape == scene.shape
    assert f"=> {home.folder}/.local/" in home.run("ldd", ".local/bin/neural-demosaic")


def test_command_finds_its_translations(home, speaking):
    assert "Beispiele:" in home.run("neural-demosaic", "--help", **speaking("de"))


def test_gimp_finds_the_plug_in(home, raw, with_gimp):
    script = f'(plug-in-neural-demosaic-files #:inputs \'("{raw}") #:output "gimp" #:device "cpu")'
    batch = ["--batch-interpreter=plug-in-script-fu-eval", "-b", script, "--quit"]
    home.run("gimp-console", "-n", "-i", "-d", "-f", *batch)
    home.run("neural-demosaic", raw, "--device", "cpu", "-o", "command.tif")
    (by_gimp,) = (home.folder / "gimp").iterdir()
    assert np.array_equal(tifffile.imread(by_gimp), tifffile.imread(home.folder / "command.tif"))


def test_gegl_finds_the_operation(home, with_gimp):
    assert "neural-demosaic" in home.run("gegl", "--list-all")


def test_installing_twice_and_uninstalling_leaves_only_the_users_own(repo, build, tmp_path):
    home = Home(tmp_path, repo, build)
    for version in ("3.0", "3.2"):
        (tmp_path / ".config/GIMP" / version).mkdir(parents=True)
    (tmp_path / ".local/bin").mkdir(parents=True)
    (tmp_path / ".local/bin/other").touch()

    home.run(home.installer)
    home.run(home.installer)
    own, ours = home.luarc.read_text().splitlines()
    assert own == OWN_LUARC
    assert os.path.isfile(ours.split("[[")[1].split("]]")[0])

    home.run(home.installer, "--uninstall")
    left = {path.name for path in tmp_path.rglob("*") if path.is_symlink() or not path.is_dir()}
    assert left == {"luarc", "other"}
    assert not list(tmp_path.rglob("*neural*"))
    assert home.luarc.read_text() == OWN_LUARC + "\n"
    home.run(home.installer, "--uninstall", status=1)
