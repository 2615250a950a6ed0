#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Fills in the manual page or the bash completion from the command's --help.

Usage: from_help.py COMMAND TEMPLATE OUTPUT
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

OPTION = re.compile(r"^  (?:(-\w), )?(--[\w-]+)(?:=(\S+))? +(\S.*)$", re.MULTILINE)
PATTERNS = {"RGGB", "BGGR", "GRBG", "GBRG"}


class Option(NamedTuple):
    letter: str
    name: str
    value: str
    text: str

    @property
    def spellings(self) -> list[str]:
        return [self.letter, self.name] if self.letter else [self.name]


def roff(text: str) -> str:
    return text.replace("\\", r"\e").replace("-", r"\-").replace("×", r"\(mu")


def manual_entry(option: Option) -> str:
    names = ", ".join(rf"\fB{roff(name)}\fR" for name in option.spellings)
    value = rf" \fI{roff(option.value)}\fR" if option.value else ""
    return f".TP\n{names}{value}\n\\&{roff(option.text)}."


def completion_case(option: Option) -> str:
    """In a value's description, capitals stand for something and other words for themselves."""
    forms = option.value.split("|")
    words = [form for form in forms if re.fullmatch(r"[a-z0-9-]+", form) or form in PATTERNS]
    files = "true" if re.search("FILE|FOLDER|PATH", option.value) else "false"
    return f"    {' | '.join(option.spellings)}) words='{' '.join(words)}' files={files} ;;"


def main(command: str, template: str, output: str) -> None:
    def ask(flag: str) -> str:
        english = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
        return subprocess.check_output([command, flag], env=english, encoding="utf-8")

    options = [Option(*found) for found in OPTION.findall(ask("--help"))]
    if not options:
        sys.exit(f"{command} --help lists no options")
    parts = {
        "@VERSION@": ask("--version").split()[1],
        "@ENTRIES@": "\n".join(map(manual_entry, options)),
        "@NAMES@": " ".join(option.name for option in options),
        "    # @CASES@": "\n".join(completion_case(option) for option in options if option.value),
    }
    text = Path(template).read_text(encoding="utf-8")
    for place, part in parts.items():
        text = text.replace(place, part)
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
