# SPDX-License-Identifier: GPL-3.0-or-later
"""What the zip and the installer hold, and where they put it."""

import re

import pytest
from support.gimp import wait_for
from wine import headers

pytestmark = pytest.mark.windows

# What libgimp and libgimpui import, in GIMP 3.0 and 3.2 alike.
GIMPS_OWN = (
    *("libgimp", "libgegl-0.4-0", "libbabl-0.1-0", "libjson-glib-1.0-0", "libintl-8"),
    *("libglib-2.0-0", "libgobject-2.0-0", "libgio-2.0-0", "libgmodule-2.0-0"),
    *("libgtk-3-0", "libgdk-3-0", "libgdk_pixbuf-2.0-0", "libcairo-2", "libpango"),
)
SYSTEMS_OWN = ("api-ms-win-crt-", "kernel32.", "ws2_32.")


def imports(binary):
    """The DLLs in its import table, in lower case."""
    return set(re.findall(r"dll name: (\S+)", headers(binary).lower()))


@pytest.mark.parametrize("name", ["neural-demosaic.exe", "nd-gegl.dll"])
def test_what_runs_in_gimp_imports_only_what_libgimp_needs(tree, name):
    (binary,) = tree.glob(f"g*/neural-demosaic/{name}")
    found = imports(binary)
    assert "libgegl-0.4-0.dll" in found
    assert not [dll for dll in found if not dll.startswith(GIMPS_OWN + SYSTEMS_OWN)]
    assert list(binary.parent.iterdir()) == [binary]


@pytest.mark.parametrize("name", ["cuda", "vulkan"])
def test_the_engines_import_no_more_as_they_run_in_gimp_too(tree, name):
    found = imports(tree / f"bin/neural-demosaic/libnd-{name}.dll")
    assert "libglib-2.0-0.dll" in found
    assert not [dll for dll in found if not dll.startswith(GIMPS_OWN + SYSTEMS_OWN)]


def test_the_plug_in_opens_no_console(tree):
    assert "(Windows GUI)" in headers(tree / "gimp/neural-demosaic/neural-demosaic.exe")


def test_the_kernels_are_the_bytes_that_they_are_on_linux(tree, build):
    engine = (tree / "bin/neural-demosaic/libnd-cuda.dll").read_bytes()
    for name in ("ends", "portable"):
        assert (build / f"gpu/{name}.fatbin").read_bytes() in engine, name


def test_each_library_that_is_carried_has_its_licence(tree, repo):
    sources = (repo / ".cache/windows/sources.txt").read_text().splitlines()
    folders = [path for path in (tree / "share/doc/licences").iterdir() if path.is_dir()]
    assert len(folders) == len(sources)
    assert not [folder.name for folder in folders if not any(folder.iterdir())]


def test_installing_twice_and_uninstalling(wine, setup_exe):
    home, luarc = wine.local / "Programs/Neural Demosaic", wine.local / "darktable/luarc"
    own = f"-- 写真 {'x' * 3000}\nrequire 'mine'\n".encode()
    luarc.parent.mkdir(exist_ok=True)
    luarc.write_bytes(own)
    profiles = [wine.roaming / "GIMP" / version for version in ("3.0", "3.2")]
    for profile in profiles:
        profile.mkdir(parents=True, exist_ok=True)

    for _ in range(2):
        wine(setup_exe, "/S")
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
