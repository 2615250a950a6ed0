# SPDX-License-Identifier: GPL-3.0-or-later
"""The module unpacks darktable's compressed values by itself, with no shell."""

import base64
import random
import subprocess
import zlib

import pytest

DICE = random.Random(0)
VALUES = {
    "short": b"\x01\x00\x00\x00lens",
    "zeros": bytes(70000),
    "noise": DICE.randbytes(3000),
    "far repeats": b"".join(DICE.choices([DICE.randbytes(n) for n in range(1, 300)], k=400)),
}


def decode(repo, stream):
    code = """io.popen, os.execute = nil, nil
        io.write(require("neural_demosaic.blob").decode(io.read "a"))"""
    return subprocess.run(
        ["lua5.4", "-e", code],
        input=b"gz02" + base64.b64encode(stream),
        cwd=repo / "plugin/darktable",
        capture_output=True,
        check=False,
    )


@pytest.mark.parametrize("level", [0, 1, 9])
@pytest.mark.parametrize("name", VALUES)
def test_what_zlib_packs_is_unpacked(repo, name, level):
    assert decode(repo, zlib.compress(VALUES[name], level)).stdout == VALUES[name]


def test_a_value_that_is_cut_off_is_refused(repo):
    assert b"damaged" in decode(repo, zlib.compress(VALUES["far repeats"])[:900]).stderr
