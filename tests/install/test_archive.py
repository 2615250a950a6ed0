# SPDX-License-Identifier: GPL-3.0-or-later
"""The archive for Linux: built from nothing, then used in bare roots of three Debians."""

import re

import pytest
from bare import NO_DRIVER, output

pytestmark = pytest.mark.hosts


@pytest.fixture(scope="module")
def archive(package):
    return package("archive")


@pytest.mark.parametrize("suite", ["bookworm", "trixie", "sid"])
def test_the_archive(suite, archive, bare, raw, has_cuda, newest_libraw):
    root = bare(suite)
    home, run = root.add_user("archive")
    (home / "a download").mkdir()
    output("tar", "-xf", archive, "-C", home / "a download")
    command = ".local/bin/neural-demosaic"

    run("a download/neural-demosaic/install")
    raw.through_command(home, run, command)
    devices = run(command, "devices")
    assert bool(re.search(NO_DRIVER, devices)) == has_cuda
    assert f"LibRaw {newest_libraw}" in devices

    if suite != "bookworm":
        root.install("gimp")
        run(".local/opt/neural-demosaic/install")
        raw.through_gimp(home, run)
        raw.through_gimp(home, run, editable=True)
        raw.through_command(home, run, command)

    run(".local/opt/neural-demosaic/install", "--uninstall")
    assert not [path for top in (".local", ".config") for path in (home / top).rglob("*neural*")]
