# SPDX-License-Identifier: GPL-3.0-or-later
"""The plug-in and the operation in a gimp-console for Windows, and the darktable module in Lua."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from wine import MINGW, assert_same_pixels, windows_path

pytestmark = pytest.mark.windows

HERE = Path(__file__).parent


@pytest.fixture
def gimp_console(wine, hosts, setup_exe, repo):
    """With what the installer has put into its folders, and with batch.c."""
    batch = wine.roaming / "GIMP/3.0/plug-ins/batch"
    batch.mkdir(parents=True)
    folders = [repo / f".cache/windows/{name}/lib/pkgconfig" for name in ("imports", "prefix")]
    env = os.environ | {"PKG_CONFIG_LIBDIR": ":".join(map(str, folders))}
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "gimp-3.0"], env=env)
    compiler = [f"{MINGW}-gcc", "-mwindows", HERE / "batch.c", "-o", batch / "batch.exe"]
    subprocess.run([*compiler, *flags.split()], check=True)
    wine(setup_exe, "/S")
    yield hosts / "gimp-console-3.0.exe"
    shutil.rmtree(wine.roaming / "GIMP")


def test_gimp_opens_and_filters_a_raw(wine, gimp_console, on_linux, nef, tmp_path):
    def developed(*flags):
        on_linux(nef, *flags, "--overwrite", "-o", tmp_path / "linux.tif")
        return tifffile.imread(tmp_path / "linux.tif")

    batch = ["--batch-interpreter=nd-batch-eval", "-b", windows_path(nef), "--quit"]
    # As GIMP's own installation does for its plug-ins.
    env = {"WINEPATH": windows_path(gimp_console.parent)}
    done = wine(gimp_console, "-n", "-d", "-f", *batch, cwd=tmp_path, env=env)
    assert b"(neural-demosaic" not in done.stderr, done.stderr

    plain, weaker = developed(), developed("--strength=40")
    for name, wanted in (("opened", plain), ("filtered", weaker), ("editable", weaker)):
        pixels = np.fromfile(tmp_path / f"{name}.pixels", "u2").reshape(wanted.shape)
        assert_same_pixels(pixels, wanted)
    assert b"neural-demosaic:develop" in (tmp_path / "editable.xcf").read_bytes()
    assert_same_pixels(tifffile.imread(tmp_path / f"results/{nef.stem}.tif"), plain)


def test_the_darktable_module_develops_a_raw_and_then_its_result(wine, hosts, tree, nef, tmp_path):
    # darktable itself opens its scripts by names in the system's old code page.
    home = shutil.copytree(tree, tmp_path / "a & b %OS% (^!)")
    script = home / "share/neural-demosaic/darktable/neural-demosaic.lua"
    (tmp_path / "Jürgen's cache").mkdir()
    given = [script, tmp_path / "Jürgen's cache", nef.parent]
    lines = "\n".join([*map(windows_path, given), nef.name])
    done = wine(hosts / "lua.exe", HERE / "darktable.lua", stdin=lines.encode())

    result = nef.with_name(f"{nef.stem}-nd.dng")
    assert done.stdout.decode().splitlines() == [result.name] * 2
    assert set(nef.parent.iterdir()) == {nef, result, result.with_suffix(".dng.xmp")}
    assert b"strength=40" in result.read_bytes()
    assert not list((tmp_path / "Jürgen's cache").iterdir())
