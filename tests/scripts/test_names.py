# SPDX-License-Identifier: GPL-3.0-or-later
"""A type's name means one thing in the whole tree, even where the compiler never sees both."""

import re
from collections import defaultdict
from pathlib import Path

TOP = Path(__file__).parents[2]
FOLDERS = "adapt base cli core cpu develop gpu include io net plugin ui"
DEFINITION = re.compile(r"^(?:\} |typedef struct \w+ )(Nd\w+);", re.MULTILINE)
DECLARATION = re.compile(r"^typedef struct \w+ (Nd\w+);", re.MULTILINE)


def test_no_header_defines_a_name_that_another_has():
    defined, declared = defaultdict(set), defaultdict(set)
    for folder in FOLDERS.split():
        for header in (TOP / folder).rglob("*.h"):
            text = header.read_text()
            for name in DEFINITION.findall(text):
                defined[name].add(header)
            for name in DECLARATION.findall(text):
                declared[name].add(header)
    assert "NdRecipe" in defined
    # An opaque type may be declared wherever it is needed.
    twice = {n: h for n, h in defined.items() if len(h) > 1 and h != declared[n]}
    assert not twice
