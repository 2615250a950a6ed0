# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's links lead somewhere, and the README leads to every page."""

import re
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
MANUAL = sorted((TOP / "docs").rglob("*.md"))
PAGES = [*MANUAL, *TOP.glob("*.md"), *TOP.glob("weights/*.md"), *TOP.glob("samples/*.md")]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    found = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))
def test_links_lead_somewhere(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_names_every_page():
    assert MANUAL
    assert set(MANUAL) - {target for target, _ in links(TOP / "README.md")} == set()
