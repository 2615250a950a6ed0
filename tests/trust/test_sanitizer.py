# SPDX-License-Identifier: GPL-3.0-or-later
"""What ASan watches in a build that has it. tests/support/asan-globals.c gives the reason."""

import subprocess

import pytest


def imports(binary):
    listing = ["nm", "--dynamic", "--undefined-only", "--format=just-symbols", binary]
    return subprocess.check_output(listing, text=True).split()


def test_only_the_stand_in_modules_leave_their_globals_unregistered(build, command):
    if "__asan_init" not in imports(command.program):
        pytest.skip("this build has no ASan")
    for binary in (command.program, build / "core/libneural-demosaic.so"):
        assert "__asan_register_globals" in imports(binary)
    modules = list(build.glob("tests/**/*.so"))
    assert modules
    for module in modules:
        assert "__asan_report_load4" in imports(module)
        assert "__asan_register_globals" not in imports(module)
