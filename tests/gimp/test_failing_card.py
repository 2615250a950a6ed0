# SPDX-License-Identifier: GPL-3.0-or-later
"""A card that fails, or a plug-in that dies, in mid-picture leaves the image as it was."""

import numpy as np
import pytest
from support.gimp import Gimp, GimpError


@pytest.fixture
def start(profile, build, repo, mosaic, given):
    """start(fault) gives a GIMP with such a card, and `image` of many tiles."""
    model = str(repo / "tests/fixtures/unet.safetensors")

    def run(fault):
        gimp = Gimp(profile() | {"ND_MODULE_PATH": str(build / "tests/core"), "FAULT": fault})
        code = "image = new_image(mosaic); before = state(image)"
        gimp(code, mosaic=np.tile(mosaic, (4, 2)), given=given | {"model": model, "tile": 64})
        return gimp

    return run


def test_a_failure(start):
    with start("crash") as gimp:
        with pytest.raises(GimpError, match="fell off the bus"):
            gimp("develop(image, device='cuda', **given)")
        assert gimp("state(image) == before")

        result = gimp("pixels(develop(image, **given))")
        assert gimp("returned.index(3)") == "cpu"
        by_cpu = gimp("pixels(develop(new_image(mosaic), device='cpu', **given))")
        np.testing.assert_allclose(result, by_cpu, atol=1)


def test_a_kill(start):
    with start("kill") as gimp:
        with pytest.raises(GimpError, match="no return values"):
            gimp("develop(image, device='cuda', **given)")
        assert gimp("state(image) == before")
