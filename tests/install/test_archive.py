# SPDX-License-Identifier: GPL-3.0-or-later
"""The archive for Linux: built from nothing, then used in bare roots of three Debians."""

import re

import pytest
from bare import NO_DRIVER, output

pytestmark = pytest.mark.hosts


@pytest.fixture(scope="module")
def archive(package):
    return package("archive")


def test_all_that_it_carries_has_a_licence_and_a_named_source(archive, tmp_path):
    output("tar", "-xf", archive, "-C", tmp_path)
    notes = tmp_path / "neural-demosaic/share/doc/neural-demosaic"
    licences = {path.name for path in (notes / "licences").iterdir()}
    assert licences >= {"libc6", "liblensfun-data-v1", "libraw", "common-licenses"}
    sources = {line.split("=")[0] for line in (notes / "debian-sources").read_text().split()}
    assert sources >= {"exiv2", "glib2.0", "glibc", "lensfun"}


@pytest.mark.parametrize("suite", ["bookworm", "trixie", "sid"])
def test_the_archive(suite, archive, bare, raw, has_cuda, newest_libraw):
    root = bare(suite)
    home, run = root.add_user("archive")
    (home / "a download").mkdir()
    output("tar", "-xf", archive, "-C", home / "a download")
    command = ".local/bin/neural-demosaic"

    run("a download/neural-demosaic/install")
    raw.through_command(home, run, command)
    raw.with_a_lens(home, run, command)
    # Graphics drivers need the system's glibc, so it serves wherever it is new enough.
    loaded = run("env", "LD_DEBUG=libs", command, "--version")
    libc = re.findall(r"calling init: (.*)/libc\.so\.6", loaded)[-1]
    assert ("neural-demosaic" in libc) == (suite == "bookworm")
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
