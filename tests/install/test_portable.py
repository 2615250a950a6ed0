# SPDX-License-Identifier: GPL-3.0-or-later
"""A port to another system should have to replace one file."""

import re

POSIX = re.compile(
    r"#include <(sys/.*|arpa/.*|unistd|fcntl|dlfcn|pthread|sched|poll|dirent|strings|termios"
    r"|glib-unix|gio/gunix.*)\.h>"
)
PRODUCT = ["adapt", "base", "cli", "core", "cpu", "gpu", "io", "net", "plugin", "ui"]


def test_one_file_includes_posix_headers(repo):
    sources = [path for folder in PRODUCT for path in (repo / folder).rglob("*.[ch]")]
    assert [path for path in sources if POSIX.search(path.read_text())] == [repo / "base/posix.c"]
