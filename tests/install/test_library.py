# SPDX-License-Identifier: GPL-3.0-or-later
"""The installed library, as a programmer meets it."""

import os
import re
import shlex
import subprocess

import pytest


def output(*argv, **options):
    return subprocess.check_output(argv, text=True, **options)


@pytest.fixture(scope="module")
def library(installed):
    return next(installed.rglob("libneural-demosaic.so"))


def test_manuals_program_builds_and_runs(repo, library, tmp_path):
    source = re.search(
        r"```c\n(.*?)```", (repo / "docs/reference/library.md").read_text(), re.DOTALL
    )[1]
    (tmp_path / "example.c").write_text(source)
    # pkg-config cannot cope with a quotation mark in its own path.
    (tmp_path / "prefix").symlink_to(library.parent)
    env = os.environ | {
        "PKG_CONFIG_PATH": str(tmp_path / "prefix/pkgconfig"),
        "LD_LIBRARY_PATH": str(library.parent),
    }
    flags = shlex.split(output("pkg-config", "--cflags", "--libs", "neural-demosaic", env=env))
    output("cc", "-Wall", "-Werror", "example.c", *flags, cwd=tmp_path)
    assert output(tmp_path / "a.out", env=env, stderr=subprocess.STDOUT) == ""


def test_it_exports_what_the_header_declares_and_no_more(installed, library):
    header = (installed / "include/neural-demosaic.h").read_text()
    declared = set(re.findall(r"^ND_API [^(]*?(\w+)\s*\(", header, re.MULTILINE))
    exported = set(output("nm", "-D", "--defined-only", "--format=just-symbols", library).split())
    assert exported == declared
    assert all(name.startswith("nd_") for name in exported)


def test_it_has_a_soname_and_needs_no_cuda(library):
    dynamic = output("readelf", "--dynamic", library)
    assert "[libneural-demosaic.so.0]" in dynamic
    assert not re.search(r"\[lib(cuda|cudnn)", dynamic)
