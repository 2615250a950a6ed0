# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual page and the bash completion."""

import re
import subprocess

import pytest


@pytest.fixture(scope="module")
def options(command):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", command("--help").stdout, re.MULTILINE))


@pytest.fixture
def complete(installed, tmp_path):
    script = installed / "share/bash-completion/completions/neural-demosaic.bash"
    (tmp_path / "dune sea.nef").touch()
    program = """source "$0"; COMP_WORDS=(neural-demosaic "$@"); COMP_CWORD=$#
        _neural_demosaic neural-demosaic "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\n' "${COMPREPLY[@]}" """

    def offered(*words):
        lines = subprocess.check_output(["bash", "-c", program, script, *words], cwd=tmp_path)
        return set(filter(None, lines.decode().splitlines()))

    return offered


def test_manual_page_has_every_option(installed, options):
    page = (installed / "share/man/man1/neural-demosaic.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"\\fB(--[\w-]+)\\fR", page)) == options
    assert "@" not in page


def test_completion_has_every_option(complete, options):
    assert complete("--") == options


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["d"], {"devices", "dune sea.nef"}),
        (["info", "d"], {"dune sea.nef"}),
        (["--pattern", "G"], {"GRBG", "GBRG"}),
        (["--depth", "="], {"16", "8", "float"}),
        (["--device", "=", "cu"], {"cuda", "cudnn"}),
        (["-o", ""], {"dune sea.nef"}),
        (["--strength", ""], set()),
    ],
)
def test_completion_of_values(complete, words, offered):
    assert complete(*words) == offered
