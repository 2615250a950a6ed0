# SPDX-License-Identifier: GPL-3.0-or-later
"""The operation as a non-destructive filter in real GIMP."""

import shutil

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose
from support.gimp import Gimp, make_profile

HELPERS = """
def append(layer, properties):
    effect = Gimp.DrawableFilter.new(layer, "neural-demosaic:develop", "")
    for name, value in properties.items():
        effect.get_config().set_property(name, value)
    layer.append_filter(effect)
    return effect

def change(layer, name, value):
    (effect,) = layer.get_filters()
    effect.get_config().set_property(name, value)
    effect.update()

def visible(image):
    return pixels(Gimp.Layer.new_from_visible(image, image, "seen"))[..., :3]
"""


@pytest.fixture(scope="module")
def console(build, data_home, tmp_path_factory):
    if not shutil.which("gimp-console"):
        pytest.skip("GIMP 3 is absent")
    environment = make_profile(tmp_path_factory.mktemp("gimp"), build)
    environment |= {"XDG_DATA_HOME": str(data_home), "G_MESSAGES_DEBUG": "neural-demosaic"}
    with Gimp(environment) as running:
        running(HELPERS)
        yield running


@pytest.fixture
def gimp(console):
    yield console
    console("for old in Gimp.get_images(): old.delete()")
    assert "neural-demosaic-WARNING" not in console.log.read_text()


@pytest.fixture
def filtered(gimp, numbers, properties):
    """Leaves `image` and its `layer`, with the filter on it."""
    gimp(
        "image = new_image(rgb); (layer,) = image.get_layers(); append(layer, given); None",
        rgb=np.dstack([numbers] * 3),
        given=properties,
    )


def assert_shows(picture, wanted):
    assert_allclose(picture / 65535, wanted.clip(0, 1), atol=1e-4)


def test_survives_an_xcf_and_can_be_changed_then(gimp, filtered, numbers, reference, tmp_path):
    assert_shows(gimp("visible(image)"), reference())
    gimp("save(image, path); image.delete(); image = load(path)", path=str(tmp_path / "a.xcf"))
    assert_shows(gimp("visible(image)"), reference())

    gimp("(layer,) = image.get_layers(); change(layer, 'strength', 40.0)")
    assert_shows(gimp("visible(image)"), reference("--strength", "40"))
    assert np.array_equal(gimp("pixels(layer)")[..., 1], numbers)


def test_sliders_and_merging_do_not_run_the_network_again(gimp, filtered, reference):
    gimp("change(layer, 'strength', 70.0); visible(image); None")
    runs = gimp.log.read_text().count("The network ran")
    assert runs > 0

    gimp("change(layer, 'strength', 40.0); layer.merge_filters()")
    assert_shows(gimp("pixels(layer)")[..., :3], reference("--strength", "40"))
    assert gimp.log.read_text().count("The network ran") == runs


def test_a_filter_of_the_first_release_keeps_its_look(gimp, repo, command, tmp_path):
    """The file has that release's editable layer, at strength 70 and with the standard look."""
    seen = gimp("image = load(path); visible(image)", path=repo / "tests/gegl/filter-1.xcf")
    tifffile.imwrite(path := tmp_path / "m.tif", gimp("pixels(image.get_layers()[1])[..., 0]"))
    flags = ["--pattern=RGGB", "--black=256", "--white=4095", "--encoding=linear", "--wb=2,1,1.6"]
    flags += ["--noise=2e-4,2e-6", "--strength=70", "--look=standard", "--depth=float"]
    command(path, *flags, "--model=fast", "-o", tmp_path / "out.tif")
    assert_shows(seen, tifffile.imread(tmp_path / "out.tif"))


def test_follows_a_change_of_the_mosaic_across_blocks(gimp, filtered):
    before = gimp("visible(image)")
    paint = """
        image.select_rectangle(Gimp.ChannelOps.REPLACE, 500, 200, 12, 20)
        layer.edit_fill(Gimp.FillType.WHITE)
        Gimp.Selection.none(image)
        visible(image)
    """
    after = gimp(paint)
    assert not np.array_equal(after[200:220, 512:516], before[200:220, 512:516])
    assert np.array_equal(after, gimp("visible(image.duplicate())"))
