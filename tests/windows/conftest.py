# SPDX-License-Identifier: GPL-3.0-or-later
"""The downloads for Windows, under Wine. ./check windows builds them into $ND_DIST first."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest
from support.dng import write_raw
from wine import Wine


def download(ending):
    (path,) = Path(os.environ["ND_DIST"]).glob(f"*-windows-x86_64{ending}")
    return path


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    wine = Wine(tmp_path_factory.mktemp("wine"))
    yield wine
    wine.close()
    shutil.rmtree(wine.prefix)


@pytest.fixture(scope="session")
def setup_exe():
    return download("-setup.exe")


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    """The zip, unpacked where cmd.exe would stumble."""
    folder = tmp_path_factory.mktemp("zip") / "Jürgen & 写真 %OS% (^!)"
    zipfile.ZipFile(download(".zip")).extractall(folder)
    return folder / "neural-demosaic"


@pytest.fixture(scope="session")
def exe(tree):
    return tree / "bin/neural-demosaic.exe"


@pytest.fixture(scope="session")
def hosts(repo):
    """The folder with gimp-console and Lua for Windows."""
    return repo / ".cache/windows/hosts/prefix/bin"


@pytest.fixture
def nef(scene, sensor, tmp_path):
    """A maker's own format, so that LibRaw has to read it."""
    path = tmp_path / "Köln 写真/ö & %OS%.nef"
    path.parent.mkdir()
    return write_raw(path, sensor.capture(scene), sensor, "NIKON CORPORATION", "NIKON D5000")


@pytest.fixture(scope="session")
def on_linux(command, tmp_path_factory):
    """Runs this system's command, without darktable's cameras, which Wine does not have."""
    data = tmp_path_factory.mktemp("data")
    (data / "darktable/rawspeed").mkdir(parents=True)
    (data / "darktable/rawspeed/cameras.xml").write_text("<Cameras/>")
    return lambda *words: command(*words, env={"XDG_DATA_HOME": str(data)})
