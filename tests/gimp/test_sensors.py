# SPDX-License-Identifier: GPL-3.0-or-later
"""X-Trans, Quad Bayer and monochrome, as layers and in the editable filter."""

from dataclasses import replace

import numpy as np
import pytest
from support.dng import write_dng
from support.scene import make_scene, psnr

XTRANS = "GBGGRG/RGRBGB/GBGGRG/GRGGBG/BGBRGR/GRGGBG"
QUAD = "RGGR/GBBG/GBBG/RGGR"
SEEN = "pixels(Gimp.Layer.new_from_visible(image, image, 'seen'))"


@pytest.mark.parametrize("pattern", [XTRANS, QUAD])
def test_a_large_cell_keeps_its_phase(gimp, sensor, given, by_command, tmp_path, pattern):
    """The picture is wider than one of the editable filter's blocks."""
    camera = replace(sensor, pattern=pattern)
    path = camera.save(tmp_path / "a.tif", make_scene(64, 600))
    wanted = by_command(path, *camera.flags())
    gimp("image = load(path)", path=path, given=given | {"pattern": pattern})
    assert np.array_equal(gimp("pixels(develop(image, **given))"), wanted)

    gimp("develop(image, editable=True, replace=True, **given); None")
    assert psnr(gimp(SEEN)[..., :3] / 65535, wanted / 65535) > 80

    gimp("develop(image, replace=True, **given); del given['pattern']")
    gimp("image.crop(301, 60, 7, 1); image.rotate(Gimp.RotationType.DEGREES270)")
    now, then = gimp("old = image.get_layers()[0]; pixels(develop(image, **given)), pixels(old)")
    assert psnr(now / 65535, then / 65535, border=8) > 38


@pytest.mark.parametrize("editable", [False, True])
def test_a_monochrome_result_is_grey(gimp, mosaic_file, given, by_command, editable):
    given = given | {"pattern": "mono"}
    wanted = by_command(mosaic_file, *(f"--{name}={value}" for name, value in given.items()))
    gimp(
        "image = load(path); develop(image, **given); None",
        path=mosaic_file,
        given=given | {"editable": editable},
    )
    assert gimp("image.get_base_type() == Gimp.ImageBaseType.GRAY")
    assert psnr(gimp(SEEN)[..., 0] / 65535, np.atleast_3d(wanted)[..., 0] / 65535) > 80


@pytest.mark.parametrize("pattern", [XTRANS, QUAD, "mono"])
def test_a_raw_opens_and_remembers_its_cell(gimp, sensor, scene, by_command, tmp_path, pattern):
    camera = replace(sensor, pattern=pattern)
    path = write_dng(tmp_path / "a.dng", camera.capture(scene), camera, Orientation=6)
    wanted = np.atleast_3d(by_command(path))
    code = "save(load(path), xcf); image = load(xcf); pixels(image.get_layers()[0])"
    assert np.array_equal(gimp(code, path=path, xcf=tmp_path / "a.xcf"), wanted)
    assert np.array_equal(gimp("pixels(develop(image))"), wanted)
