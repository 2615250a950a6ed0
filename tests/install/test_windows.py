# SPDX-License-Identifier: GPL-3.0-or-later
"""The downloads for Windows, under Wine. ./check windows builds them into $ND_DIST first."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tifffile
from bare import output
from support.gimp import wait_for
from wine import MINGW, Wine, imports, windows_path

pytestmark = pytest.mark.windows

# What libgimp and libgimpui import, in GIMP 3.0 and 3.2 alike.
GIMPS_OWN = (
    *("libgimp", "libgegl-0.4-0", "libbabl-0.1-0", "libjson-glib-1.0-0", "libintl-8"),
    *("libglib-2.0-0", "libgobject-2.0-0", "libgio-2.0-0", "libgmodule-2.0-0"),
    *("libgtk-3-0", "libgdk-3-0", "libgdk_pixbuf-2.0-0", "libcairo-2", "libpango"),
)
SYSTEMS_OWN = ("api-ms-win-crt-", "kernel32.", "ws2_32.")
FAST = ["--device=cpu", "--model=fast"]


def download(ending):
    (path,) = Path(os.environ["ND_DIST"]).glob(f"*-windows-x86_64{ending}")
    return path


@pytest.fixture(scope="module")
def wine(repo):
    wine = Wine(repo / ".cache/windows/wine")
    yield wine
    wine.close()


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip") / "Jürgen & 写真"
    zipfile.ZipFile(download(".zip")).extractall(folder)
    return folder / "neural-demosaic"


@pytest.fixture(scope="module")
def exe(tree):
    return tree / "bin/neural-demosaic.exe"


def same_pixels(first, second):
    """The C libraries round pow () and exp () differently."""
    difference = np.abs(tifffile.imread(first).astype(int) - tifffile.imread(second))
    return difference.max() <= 2


@pytest.mark.parametrize("name", ["neural-demosaic.exe", "nd-gegl.dll"])
def test_what_runs_in_gimp_imports_only_what_libgimp_needs(tree, name):
    (binary,) = tree.glob(f"g*/neural-demosaic/{name}")
    found = imports(binary)
    assert "libgegl-0.4-0.dll" in found
    assert not [dll for dll in found if not dll.startswith(GIMPS_OWN + SYSTEMS_OWN)]
    assert list(binary.parent.iterdir()) == [binary]


def test_the_plug_in_opens_no_console(tree):
    headers = output(f"{MINGW}-objdump", "-p", tree / "gimp/neural-demosaic/neural-demosaic.exe")
    assert "(Windows GUI)" in headers


def test_a_raw_gives_the_pixels_that_it_gives_on_linux(wine, exe, raw, tmp_path):
    wine(exe, windows_path(raw.path), "--device=cpu", "-o", windows_path(tmp_path / "out.tif"))
    assert same_pixels(tmp_path / "out.tif", raw.path.with_name("expected.tif"))


def test_every_engine_loads(wine, exe):
    said = wine(exe, "devices").stdout.decode()
    assert "cpu" in said
    assert "cannot be loaded" not in said and "another release" not in said


def test_wildcards_and_long_names_outside_ascii(wine, exe, mosaic_file, sensor, tmp_path):
    folder = tmp_path.joinpath(*["Ünïcödé 写真 " + "x" * 60] * 4)
    folder.mkdir(parents=True)
    for name in ("é.TIF", "b.tif", "c.tiff"):
        shutil.copy(mosaic_file, folder / name)
    pattern = windows_path(folder.parent) + "\\*\\*.tif"
    lines = wine(exe, pattern, *sensor.flags(), *FAST, "--format=png", "--json").stdout.splitlines()
    assert [json.loads(line)["input"].split("\\")[-1] for line in lines] == ["b.tif", "é.TIF"]
    assert {path.name for path in folder.glob("*.png")} == {"b-nd.png", "é-nd.png"}


def test_pipes_are_binary(wine, exe, command):
    frame = (np.arange(64 * 64) % 32).astype("u1").tobytes()
    flags = ["-", "--size=64x64", "--bits=8", "--pattern=RGGB", "--wb=1,1,1", *FAST, "-o", "-"]
    ours = np.frombuffer(wine(exe, *flags, stdin=frame).stdout, "u1")
    wanted = np.frombuffer(command(*flags, stdin=frame).output, "u1")
    assert len(ours) == len(wanted) and np.mean(ours == wanted) > 0.95


def test_an_input_is_not_overwritten_under_another_spelling(wine, exe, mosaic_file):
    before = mosaic_file.read_bytes()
    flags = [*FAST, "--overwrite", "-o", ".\\MOSAIC.TIF"]
    done = wine(exe, "mosaic.tif", *flags, cwd=mosaic_file.parent, status=None)
    assert b"input" in done.stderr and done.returncode != 0
    assert mosaic_file.read_bytes() == before


def test_a_result_that_is_open_is_named_and_kept(wine, exe, mosaic_file, sensor, tmp_path):
    (tmp_path / "out.tif").write_text("open")
    flags = " ".join(map(str, [*sensor.flags(), *FAST]))
    (tmp_path / "hold.cmd").write_text("%* <out.tif\r\n")
    shutil.copytree(exe.parent, tmp_path / "bin")
    line = f"bin\\neural-demosaic.exe mosaic.tif {flags} --overwrite -o out.tif"
    done = wine("cmd", "/c", "hold.cmd", *line.split(), cwd=tmp_path, status=1)
    assert b"another program has it open" in done.stderr
    assert (tmp_path / "out.tif").read_text() == "open"
    assert not list(tmp_path.glob(".neural*"))


def test_installing_twice_and_uninstalling(wine):
    home, luarc = wine.local / "Programs/Neural Demosaic", wine.local / "darktable/luarc"
    own = f"-- 写真 {'x' * 3000}\nrequire 'mine'\n".encode()
    luarc.parent.mkdir(exist_ok=True)
    luarc.write_bytes(own)
    profiles = [wine.roaming / "GIMP" / version for version in ("3.0", "3.2")]
    for profile in profiles:
        profile.mkdir(parents=True, exist_ok=True)

    for _ in range(2):
        wine(download("-setup.exe"), "/S")
    for profile in profiles:
        assert (profile / "plug-ins/neural-demosaic/neural-demosaic.exe").is_file()
    assert (wine.local / "gegl-0.4/plug-ins/neural-demosaic/nd-gegl.dll").is_file()
    (added,) = luarc.read_bytes().removeprefix(own).decode().splitlines()
    assert (wine.local / added.split('"')[3].lstrip("/")).is_file()
    assert b"neural-demosaic" in wine(home / "bin/neural-demosaic.exe", "--version").stdout

    wine(home / "uninstall.exe", "/S")
    wait_for(lambda: luarc.read_bytes() == own, "the uninstaller")
    assert not home.exists()
    assert not [*wine.roaming.rglob("*neural*"), *wine.local.glob("gegl*/**/*neural*")]
