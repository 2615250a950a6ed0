# SPDX-License-Identifier: GPL-3.0-or-later
"""From a card's folders to pictures for the web: --recursive, --crop and --resize."""

import io
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image
from support import lens
from support.dng import write_dng
from support.scene import Sensor

FAST = ("--model", "fast", "--device", "cpu")
GREY = Sensor("mono", black=0, white=65535, wb=(1, 1, 1), shot=0, read=1e-9)


@pytest.fixture
def raw(tmp_path, scene, sensor):
    return write_dng(tmp_path / "a.dng", sensor.capture(scene), sensor)


@pytest.fixture
def develop(command):
    def run(path, *flags):
        result = command(path, "-o", "-", "--format", "tif", *FAST, *flags)
        return tifffile.imread(io.BytesIO(result.output))

    return run


@pytest.fixture
def reduce(develop, tmp_path):
    """Takes grey light through an sRGB picture, and gives the light of its reduction."""

    def run(light, side, *flags):
        path = write_dng(tmp_path / "grey.dng", np.rint(light * 65535).astype(np.uint16), GREY)
        plain = ("--strength", 0, "--sharpen", 0, "--look", "none", "--repair-hot-pixels", "no")
        picture = develop(path, *plain, "--repair-patterns", "no", "--resize", side, *flags)
        value = picture / (1 if picture.dtype.kind == "f" else np.iinfo(picture.dtype).max)
        return np.where(value > 0.04045, ((value + 0.055) / 1.055) ** 2.4, value / 12.92)

    return run


def test_a_card_keeps_its_subfolders(command, tmp_path, raw):
    card = tmp_path / "DCIM"
    for name in ("100/a.dng", "101/a.dng", "101/deep/b.dng", ".trash/c.dng"):
        (card / name).parent.mkdir(parents=True, exist_ok=True)
        (card / name).write_bytes(raw.read_bytes())
    (card / "MISC").mkdir()
    (card / "100/clip.mov").write_text("a film")
    (card / "100/circle").symlink_to(card)
    assert "--recursive" in command.refuses(card)

    out = card / "out"
    for status in ("done", "skipped"):
        records = command("--recursive", card, "-o", out, "--json", *FAST).records
        names = ["100/a.tif", "101/a.tif", "101/deep/b.tif"]
        assert [(r["output"], r["status"]) for r in records] == [
            (str(out / name), status) for name in names
        ]
    assert sorted(path.name for path in out.iterdir()) == ["100", "101"]
    assert len(command("info", "--recursive", card).records) == 3
    assert "subfolders hold no" in command.refuses("--recursive", card / "MISC")


@pytest.mark.parametrize(
    ("tags", "depth"), [({"Orientation": 6}, 8), ({"DefaultScale": (1, 1.25)}, 16)]
)
def test_a_crop_is_that_part_of_the_whole(develop, tmp_path, scene, sensor, tags, depth):
    frame = {"DefaultCropOrigin": (5, 3), "DefaultCropSize": (180, 120)} | lens.named(lens.ZOOM)
    raw = write_dng(tmp_path / "a.dng", sensor.capture(scene), sensor, **frame, **tags)
    whole = develop(raw, "--depth", depth).astype(int)
    bent = develop(raw, "--depth", depth, "--distortion", "no")
    assert np.abs(whole - bent).max() > 2**depth / 20
    for crop, part in {
        "51x37+7+101": whole[101:138, 7:58],
        "999x20+50%+100%": whole[-20:],
    }.items():
        cropped = develop(raw, "--depth", depth, "--crop", crop)
        assert cropped.shape == part.shape
        # Floats round another way in another tile, which moves the odd value by one level.
        assert np.abs(cropped - part).max() <= 1
        assert np.mean(cropped != part) < 0.01


@pytest.mark.parametrize("depth", [8, 16, "float"])
def test_stripes_too_fine_become_their_mean_light(reduce, depth):
    y, x = np.mgrid[:128, :192]
    stripes = 0.4 + 0.19 * np.cos(2 * np.pi * x / 5.3) + 0.19 * np.cos(2 * np.pi * y / 4.7)
    light = reduce(stripes, 45, "--depth", depth)
    assert light.shape == (30, 45)
    assert light.mean() == pytest.approx(0.4, abs=0.003)
    assert np.abs(light - 0.4)[3:-3, 3:-3].max() < 0.01


def test_detail_that_fits_keeps_its_place_and_contrast(reduce):
    def waves(step):
        y, x = (np.mgrid[: 128 // step, : 192 // step] + 0.5) * step
        return 0.4 + 0.15 * np.sin(x / 4) + 0.15 * np.sin(y / 3)

    assert np.abs(reduce(waves(1), 48) - waves(4))[3:-3, 3:-3].max() < 0.01


def test_a_bright_edge_gets_no_dark_line(reduce):
    light = np.full((128, 192), 0.02)
    light[41:90, 61:130] = 0.8
    assert reduce(light, 50).min() > 0.015


@pytest.mark.parametrize("pattern", ["RGGB", "mono"])
def test_every_format_gets_the_same_small_picture(command, tmp_path, scene, sensor, pattern):
    sensor = replace(sensor, pattern=pattern)
    raw = write_dng(tmp_path / "a.dng", sensor.capture(scene), sensor)
    flags = (*FAST, "--depth", 8, "--crop", "80x120+9+3", "--resize", 60, "--quality", 100)
    bare = np.frombuffer(command(raw, "-o", "-", *flags).output, np.uint8).reshape(60, 40, -1)
    for name, error in (("a.png", 0), ("a.jpg", 1)):
        command(raw, "-o", tmp_path / name, *flags)
        picture = np.atleast_3d(np.asarray(Image.open(tmp_path / name), int))
        assert np.abs(picture - bare).mean() <= error


def test_another_crop_or_size_redoes_the_result(command, tmp_path, raw):
    for flags, status, shape in [
        (("--resize", 500), "done", (128, 192)),
        (("--resize", 1), "done", (1, 1)),
        (("--resize", 1), "skipped", (1, 1)),
        (("--crop", "9x8+0+0"), "done", (8, 9)),
        (("--crop", "9x8+1+0"), "done", (8, 9)),
    ]:
        (record,) = command(raw, "-o", tmp_path / "a.tif", "--json", *FAST, *flags).records
        assert (record["status"], tifffile.imread(record["output"]).shape[:2]) == (status, shape)


def test_what_cannot_be_done_is_refused_by_name(command, tmp_path, raw):
    for flag, value in (("--crop", "9x9+0+0"), ("--resize", 64)):
        for kind in ("dng", "fits"):
            line = command.refuses(raw, "--format", kind, flag, value, status=2)
            assert flag in line
            assert kind.upper() in line
    for crop in ("9x9", "0x9+0+0", "9x9-1+0", "9x9+101%+0", "9x99999999999+0+0", ""):
        assert "WxH+X+Y" in command.refuses(raw, "--crop", crop, status=2)
    assert "192×128" in command.refuses(raw, "--crop", "100x100+93+0", *FAST)
    assert list(tmp_path.iterdir()) == [raw]
