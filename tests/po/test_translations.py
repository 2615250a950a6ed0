# SPDX-License-Identifier: GPL-3.0-or-later
"""The built command speaks each language, in its own messages and in the library's."""

import pytest


@pytest.mark.parametrize(
    ("language", "in_help", "from_library"),
    [
        ("de", "Die Version ausgeben", "der Weißwert (100) muss über dem Schwarzwert (200) liegen"),
        ("fr", "Afficher la version", "le niveau du blanc (100) doit dépasser celui du noir (200)"),
        ("es", "Mostrar la versión", "el nivel de blanco (100) debe superar el de negro (200)"),
        ("zh_CN", "显示版本", "白电平（100）必须高于黑电平（200）"),
        ("nl", "Print the version", "the white level (100) must be above the black level (200)"),
    ],
)
def test_command_speaks(command, speaking, mosaic_file, language, in_help, from_library):
    env = speaking(language)
    assert in_help in command("--help", env=env).stdout
    levels = ["--black", "200", "--white", "100"]
    assert from_library in command.refuses(mosaic_file, *levels, status=None, env=env)


def test_each_catalogue_says_that_it_is_machine_translated(repo):
    for language in (repo / "po/LINGUAS").read_text().split():
        assert "Machine-translated" in (repo / f"po/{language}.po").read_text().split("msgid")[0]
