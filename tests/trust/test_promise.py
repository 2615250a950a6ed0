# SPDX-License-Identifier: GPL-3.0-or-later
"""A program or script that was written for the first release keeps working."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

KEPT = Path(__file__).with_name("kept")
HEADER = (KEPT / "header-1.txt").read_text()


def output(*argv):
    return subprocess.check_output(argv, text=True, stderr=subprocess.STDOUT)


@pytest.fixture
def run(build, sanitized, tmp_path):
    """Builds a program against a header, and runs it on today's library."""
    if sanitized:
        pytest.skip("a sanitized library needs its runtime")

    def build_and_run(header, source):
        (tmp_path / "neural-demosaic.h").write_text(header)
        (tmp_path / "main.c").write_text(source)
        gio = shlex.split(output("pkg-config", "--cflags", "--libs", "gio-2.0"))
        link = [f"-L{build}/core", f"-Wl,-rpath,{build}/core", "-lneural-demosaic", *gio]
        output("cc", f"-I{tmp_path}", tmp_path / "main.c", "-o", tmp_path / "main", *link)
        return output(tmp_path / "main")

    return build_and_run


def test_the_first_manuals_program_runs_with_its_header(run):
    assert run(HEADER, (KEPT / "example-1.txt").read_text()) == ""


def test_every_constant_field_and_function_is_where_it_was(run, repo):
    code = re.sub(r"/\*.*?\*/", "", HEADER, flags=re.S)
    numbers = re.findall(r"^(?:  |#define )(ND_(?!API|ERROR\b)\w+)", code, re.M)
    for body, name in re.findall(r"typedef struct\n\{(.*?)\} (\w+);", code, re.S):
        members = re.findall(r"(\w+)(?:\[\d+\])?[,;]", re.sub(r".*\(.*", "", body))
        numbers += [f"offsetof ({name}, {m})" for m in members if m != "reserved"]
        numbers += [f"sizeof ({name})"] * (name not in ("NdColourimetry", "NdDeviceInfo"))
    functions = re.findall(r"^ND_API [^(]*?(\w+)\s*\(", code, re.M)
    assert len(numbers) > 100
    assert len(functions) > 40

    lines = [f'g_print ("{number} %f\\n", (double) {number});' for number in numbers]
    source = f"""#include <neural-demosaic.h>
        void *used[] = {{ {", ".join(functions)} }};
        int main (void) {{ {" ".join(lines)} }}"""
    assert run((repo / "include/neural-demosaic.h").read_text(), source) == run(HEADER, source)


def test_the_first_flags_take_the_same_words(command):
    def words(flag):
        return set(re.findall(r"[=|]([a-z0-9-]+|[RGB]{4})(?=\||$)", flag))

    shown = re.findall(r"^  (?:-\w, )?(--[\w-]+(?:=\S+)?)", command("--help").stdout, re.M)
    today = {flag.split("=")[0]: flag for flag in shown}
    for flag in (KEPT / "flags-1.txt").read_text().split():
        now = today[flag.split("=")[0]]
        assert ("=" in flag) == ("=" in now)
        assert words(flag) <= words(now)
