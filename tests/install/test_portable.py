# SPDX-License-Identifier: GPL-3.0-or-later
"""A port to another system should have to replace one file."""

import re
import subprocess
from pathlib import Path

import pytest
from bare import need, output

SYSTEM = re.compile(
    r"#include <(sys/.*|arpa/.*|unistd|fcntl|dlfcn|pthread|sched|poll|dirent|strings|termios"
    r"|glib-unix|gio/gunix.*|windows|io)\.h>"
)
SYSTEMS_NAME = re.compile(r'"/(dev|etc|opt|proc|sys|tmp|usr|var)\b|\.(so[.\d]*|dll)"|__linux')
MINGW = "x86_64-w64-mingw32ucrt"
PRODUCT = ["adapt", "base", "cli", "core", "cpu", "develop", "gpu", "io", "net", "plugin", "ui"]


@pytest.mark.parametrize("pattern", [SYSTEM, SYSTEMS_NAME], ids=["headers", "names"])
def test_only_the_platform_files_know_the_system(repo, pattern):
    sources = [path for folder in PRODUCT for path in (repo / folder).rglob("*.[ch]")]
    found = {path for path in sources if pattern.search(path.read_text())}
    assert found == {repo / "base/posix.c", repo / "base/windows.c"}


def test_the_windows_file_compiles_and_has_every_function(repo, tmp_path):
    """With this system's GLib, whose configuration is told that a long has 32 bits."""
    need(f"{MINGW}-gcc")
    flags = output("pkg-config", "--cflags-only-I", "glib-2.0").split()
    (config,) = (path for flag in flags for path in Path(flag[2:]).glob("glibconfig.h"))
    text = re.sub(r"(typedef (un)?signed long)\b", r"\1 long", config.read_text())
    text = text.replace("G_OS_UNIX", "G_OS_WIN32\n#define G_PLATFORM_WIN32")
    (tmp_path / "glibconfig.h").write_text(text)
    (tmp_path / "glib").mkdir()
    (tmp_path / "glib/gwin32.h").write_text("char **g_win32_get_command_line (void);")
    compiler = [f"{MINGW}-gcc", "-c", "-Wall", "-Werror", f"-I{tmp_path}", f"-I{repo}", *flags]
    subprocess.run([*compiler, repo / "base/windows.c"], cwd=tmp_path, check=True)

    defined = re.findall(r" T (\w+)", output(f"{MINGW}-nm", tmp_path / "windows.o"))
    declared = re.findall(r"(nd_platform_\w+) \(", (repo / "base/platform.h").read_text())
    assert set(defined) == set(declared)
