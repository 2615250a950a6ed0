# SPDX-License-Identifier: GPL-3.0-or-later
"""scripts/bundle, on a build that holds only the library and a caller of it."""

import platform
import shutil
import subprocess
import sys

import pytest

CALLER = """
#include <stdio.h>
const char *nd_version (void);
int main (void) { return puts (nd_version ()) < 0; }
"""


def output(*argv, **options):
    return subprocess.check_output(argv, text=True, **options)


def test_the_programs_run_from_anywhere_on_their_own_libraries(repo, build, tmp_path):
    if not shutil.which("patchelf") or platform.machine() != "x86_64":
        pytest.skip("bundles need patchelf and x86-64")
    small, archives, moved = tmp_path / "build", tmp_path / "archives", tmp_path / "a folder"
    (small / "core").mkdir(parents=True)
    library = shutil.copy(build / "core/libneural-demosaic.so.0", small / "core")
    link = ("cc", "-xc", "-", "-xnone", library, f"-Wl,-rpath,{small}/core")
    output(*link, "-o", small / "caller", input=CALLER)
    version = output(small / "caller")

    output(repo / "scripts/bundle", small, archives)
    made = (archives / "libraries.tar.xz").stat().st_mtime_ns
    (small / "caller").touch()
    output(repo / "scripts/bundle", small, archives)
    assert (archives / "libraries.tar.xz").stat().st_mtime_ns == made

    shutil.rmtree(small)
    for archive in archives.glob("*.tar.xz"):
        output(sys.executable, "-m", "tarfile", "-e", archive, moved)
    assert output(moved / "caller") == version
    assert f"libglib-2.0.so.0 => {moved}/" in output("ldd", moved / "core/libneural-demosaic.so.0")
