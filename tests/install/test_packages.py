# SPDX-License-Identifier: GPL-3.0-or-later
"""The Debian package: built from nothing, then used in a bare Debian 13 root."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from bare import APT, NO_DRIVER, need, output

pytestmark = pytest.mark.hosts


@pytest.fixture(scope="module")
def deb(package):
    need("dh")
    return package("deb")


def test_lintian_finds_no_error(deb):
    need("lintian")
    done = subprocess.run(["lintian", "--allow-root", "--fail-on", "error", deb], text=True)
    assert done.returncode == 0


def test_the_package_holds_everything_and_asks_for_no_cuda(deb, has_cuda):
    relations = output("dpkg-deb", "--field", deb, "Pre-Depends", "Depends", "Recommends")
    assert "libtiff" in relations
    assert not re.search("cuda|cudnn|nvidia|libraw", relations)

    names = {Path(line.split()[5]).name for line in output("dpkg-deb", "-c", deb).splitlines()}
    endings = [".lua", ".mo", ".1.gz", ".bash", ".h", ".pc"]
    assert names >= {"nd-gegl.so", *(f"neural-demosaic{ending}" for ending in endings)}
    assert ("libnd-cuda.so" in names) == has_cuda


def test_the_package_in_a_bare_root(deb, bare, raw, has_cuda, newest_libraw):
    root = bare("trixie")
    home, run = root.add_user("debian")
    shutil.copy(deb, root.folder / "tmp")
    root.install(f"/tmp/{deb.name}")
    try:
        raw.through_command(home, run)
        raw.with_a_lens(home, run)
        devices = run("neural-demosaic", "devices")
        assert bool(re.search(NO_DRIVER, devices)) == has_cuda
        assert f"LibRaw {newest_libraw}" in devices

        root.install("gimp")
        raw.through_gimp(home, run, editable=True)
    finally:
        root.administer(*APT, "purge", "--autoremove", "neural-demosaic")
    assert not list((root.folder / "usr").rglob("*neural-demosaic*"))
