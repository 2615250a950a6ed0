# SPDX-License-Identifier: GPL-3.0-or-later
"""X-Trans, Quad Bayer and monochrome sensors, from every kind of file to every format."""

import io
import struct
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from PIL import Image, ImageCms
from support.dng import LinearDng, opcodes, write_raw
from support.makers import write_raf
from support.scene import QUAD, XTRANS, Sensor, cell, colours, make_scene, psnr, sample, shifted

SCENE = make_scene(72, 96)
GREY = Sensor("mono", wb=(1, 1, 1))
FUJI = Sensor(XTRANS, black=1022, white=16383)


@pytest.mark.parametrize("pattern", [shifted(XTRANS, 1, 2), shifted(QUAD, 3, 0)])
def test_a_dngs_cell_counts_from_its_active_area(develop, dng, sensor, pattern):
    sensor = replace(sensor, pattern=pattern)
    frame = np.pad(sensor.capture(SCENE), [(5, 2), (3, 2)], constant_values=sensor.black)
    path = dng(frame, sensor, ActiveArea=(5, 3, 77, 99), Orientation=6, codec={"components": 1})
    assert psnr(develop(path), np.rot90(sensor.see(SCENE), -1)) > 36


def test_a_cell_that_a_dng_repeats_is_still_itself(command, dng):
    path = dng(CFARepeatPatternDim=(8, 2), CFAPattern=np.tile(cell("RGGB"), (4, 1)))
    assert command.info(path)["pattern"] == "RGGB"


def test_a_listed_bad_pixel_is_mended_from_its_own_colour(develop, dng):
    sound = replace(FUJI, shot=0, read=0).capture(np.full((36, 36, 3), (0.1, 0.6, 0.2)))
    broken = sound.copy()
    broken[12, 14] = 0
    tags = {"OpcodeList1": opcodes((4, struct.pack(">2I", 0, 0)))}
    flags = ["--repair-hot-pixels", "no"]
    assert np.array_equal(*(develop(dng(s, FUJI, **tags), *flags) for s in (sound, broken)))


@pytest.mark.parametrize("margins", [(18, 18), (13, 16), (21, 8)])
def test_a_raf_has_the_cameras_crop_and_its_cell_under_any_margins(develop, tmp_path, margins):
    top, left = margins
    sensor = replace(FUJI, pattern=shifted(XTRANS, 5, 0))
    scene = make_scene(96 + 2 * top, 144 + 2 * left)
    path = write_raf(tmp_path / "a.raf", sensor.capture(scene), sensor, (top, left, 96, 144))
    assert psnr(develop(path), sensor.see(scene)[top:-top, left:-left]) > 36


def test_a_rafs_black_levels_go_by_place_in_the_cell(develop, tmp_path):
    samples = FUJI.capture(make_scene(108, 132))
    steps = np.random.default_rng(1).integers(-200, 200, (6, 6))
    crop, flags = (14, 16, 80, 100), ["--noise", "2e-4,2e-6"]
    even = write_raf(tmp_path / "a.raf", samples, FUJI, crop)
    uneven = samples + np.tile(steps, (18, 22))
    uneven = write_raf(tmp_path / "b.raf", uneven, FUJI, crop, blacks=FUJI.black + steps)
    assert psnr(develop(uneven, *flags), develop(even, *flags)) > 56


@pytest.mark.parametrize(("model", "pattern"), [("X-T2", XTRANS), ("GFX 50S", "RGGB")])
def test_what_a_raf_records(command, tmp_path, model, pattern):
    sensor = replace(FUJI, pattern=pattern)
    samples = sensor.capture(make_scene(108, 132))
    path = write_raf(tmp_path / "a.raf", samples, sensor, (18, 18, 72, 96), model=model, bias=-1.72)
    record = command.info(path)
    assert (record["pattern"], record["black"], record["baseline"]) == (pattern, [1022] * 4, 1.72)
    assert record["wb"] == pytest.approx(sensor.wb, abs=0.01)
    assert (record["origin"]["matrix"], record["iso"], record["notes"]) == ("read", 400, [])

    path.write_bytes(path.read_bytes()[:-9000])
    assert "cut off" in command.refuses("info", path)


@pytest.mark.parametrize(
    "tags",
    [
        {},
        {"codec": {"components": 1}},
        {"Photometric": 1},
        {"Photometric": 32803, "CFARepeatPatternDim": (2, 2), "CFAPattern": (0, 0, 0, 0)},
    ],
)
def test_a_monochrome_dng(command, dng, tags):
    record = command.info(dng(GREY.capture(SCENE), GREY, **tags))
    assert (record["pattern"], record["black"], record["notes"]) == ("mono", [256] * 4, [])


@pytest.mark.parametrize("camera", [("Kodak", "DCS760M"), ("RICOH", "GR IV Monochrome")])
def test_a_monochrome_raw(command, tmp_path, sensor, camera):
    path = write_raw(tmp_path / "a.raw", GREY.capture(SCENE), sensor, *camera)
    assert command.info(path)["pattern"] == "mono"


def test_a_monochrome_result_is_one_grey_plane(command, dng, tmp_path):
    source = dng(GREY.capture(SCENE), GREY)

    def write(ending, *flags):
        path = tmp_path / f"{len(flags)}.{ending}"
        command(source, "-o", path, *flags)
        return path

    truth = SCENE[..., 1]
    assert psnr(fits.getdata(write("fits")), truth) > 40
    grey = LinearDng(write("dng"))
    assert psnr(grey.pixels(), truth[..., None]) > 40
    assert grey.raw["PhotometricInterpretation"] == 34892
    assert not {"ColorMatrix1", "AsShotNeutral"} & set(grey.main)

    expected = tifffile.imread(write("tif"))
    assert expected.shape == truth.shape
    assert command(source, "-o", "-").output == expected.tobytes()
    for path, top, least in (
        (tmp_path / "0.tif", 65535, 99),
        (write("png"), 65535, 99),
        (write("png", "--depth", 8), 255, 50),
        (write("jpg"), 255, 42),
    ):
        with Image.open(path) as picture:
            assert psnr(np.asarray(picture) / top, expected / 65535) > least
            profile = ImageCms.ImageCmsProfile(io.BytesIO(picture.info["icc_profile"]))
            assert profile.profile.xcolor_space == "GRAY"


@pytest.mark.parametrize("pattern", [shifted(XTRANS, 2, 1), shifted(QUAD, 1, 1), "mono"])
def test_bare_mosaics_take_a_pattern(develop, tmp_path, sensor, pattern):
    sensor = GREY if pattern == "mono" else replace(sensor, pattern=pattern)
    samples = sensor.capture(SCENE)
    tifffile.imwrite(tmp_path / "a.tif", samples)
    fits.writeto(tmp_path / "a.fits", samples, fits.Header({"ROWORDER": "TOP-DOWN"}))
    samples.tofile(tmp_path / "a.raw")

    truth = sensor.see(SCENE)[..., 1] if pattern == "mono" else sensor.see(SCENE)
    for name, *flags in (["a.tif"], ["a.fits"], ["a.raw", "--size", "96x72", "--bits", 12]):
        assert psnr(develop(tmp_path / name, *sensor.flags(), *flags), truth) > 36


@pytest.mark.parametrize("pattern", [shifted(XTRANS, 4, 3), shifted(QUAD, 2, 1)])
def test_a_picture_with_one_colour_at_each_pixel_tells_its_cell(command, tmp_path, pattern):
    channels = colours(SCENE.shape, pattern)
    sparse = SCENE * (channels[..., None] == np.arange(3))
    tifffile.imwrite(tmp_path / "a.tif", sparse, photometric="rgb")
    record = command.info(tmp_path / "a.tif")
    assert (record["pattern"], record["origin"]["pattern"]) == (pattern, "read")


@pytest.mark.parametrize("pattern", [XTRANS, QUAD])
def test_a_linear_dng_from_any_cell(command, dng, sensor, tmp_path, pattern):
    sensor = replace(sensor, pattern=pattern)
    command(dng(sensor.capture(SCENE), sensor), "-o", tmp_path / "out.dng")
    assert psnr(LinearDng(tmp_path / "out.dng").pixels(), sensor.see(SCENE)) > 36


@pytest.mark.parametrize("depth", [16, "float"])
@pytest.mark.parametrize("pattern", ["GBRG", shifted(XTRANS, 1, 4), shifted(QUAD, 1, 0)])
def test_a_mosaic_dng_is_the_mosaic_without_its_noise(command, dng, tmp_path, pattern, depth):
    sensor = Sensor(pattern, shot=2e-3, read=2e-5)
    scene = make_scene(40, 301)
    scene[8:32, 250:290] = 4
    samples = sensor.capture(scene)
    source = dng(samples, sensor)
    command(source, "--dng", "mosaic", "--depth", depth)

    result = source.with_name(f"{source.stem}-nd.dng")
    stored = "RGGB" if len(cell(pattern)) == 4 else pattern
    record = command.info(result)
    assert record["pattern"] == stored
    assert record["wb"] == pytest.approx(sensor.wb, rel=1e-4)

    mosaic = LinearDng(result).pixels()[..., 0]
    before = psnr(sensor.expose(scene)[:, :240], sample(sensor.see(scene), pattern)[:, :240])
    assert psnr(mosaic[:, :240], sample(sensor.see(scene), stored)[:, :240]) > before + 4
    assert mosaic[12:28, 254:286].min() >= 1


def test_a_mosaic_dng_is_about_as_small_as_its_source(command, dng, sensor, tmp_path):
    source = dng(sensor.capture(make_scene(256, 256)), codec={}, bits=12)
    command(source, "-o", tmp_path / "out.dng", "--dng", "mosaic")
    assert sum(LinearDng(tmp_path / "out.dng").raw["TileByteCounts"]) < 1.2 * source.stat().st_size


def test_a_mosaic_is_no_tiff(command, dng, tmp_path):
    assert "DNG" in command.refuses(dng(), "-o", tmp_path / "a.tif", "--dng", "mosaic", status=2)
