# SPDX-License-Identifier: GPL-3.0-or-later
"""Each way in which a DNG may describe the same light gives the same picture."""

import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from support import ljpeg
from support.dng import gain_map, opcodes, write_dng, xyz_matrix
from support.scene import PATTERNS, make_scene, psnr

NOISE = ("--noise", "2e-4,2e-6")
MIXING = np.array([[0.7, 0.25, 0.05], [0.1, 0.75, 0.15], [0.05, 0.3, 0.65]])

STORAGE = {
    "big-endian": {"order": ">"},
    "packed": {"bits": 12},
    "newer": {"DNGVersion": (1, 9, 0, 0), "DNGBackwardVersion": (1, 4, 0, 0)},
    "tiled": {"tile": (48, 80)},
    "deflate": {"tile": (48, 80), "codec": "deflate"},
    "ljpeg-strip": {"codec": {"components": 1}, "bits": 12},
    "ljpeg-tiles": {"codec": {}, "tile": (48, 80), "order": ">"},
    "ljpeg-folded": {"codec": {"fold": 2, "components": 4, "predictor": 6}, "tile": (64, 128)},
    "ljpeg-restarts": {"codec": {"restart": 5, "predictor": 4}},
} | {f"predictor-{n}": {"codec": {"predictor": n}} for n in (2, 3, 5, 7)}


def test_storage(develop, dng):
    plain = develop(dng())
    unlike = [k for k, way in STORAGE.items() if not np.array_equal(develop(dng(**way)), plain)]
    assert unlike == []


def test_floats(develop, dng, numbers, monkeypatch):
    monkeypatch.setenv("ND_CPU", "fp32")  # bf16 would magnify the samples' last bit
    floats = dng((numbers.astype(np.float32) - 256) / 3839, bits=32, BlackLevel=0, WhiteLevel=None)
    np.testing.assert_allclose(develop(floats, *NOISE), develop(dng(), *NOISE), atol=1e-4)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("reach", [2, 4])
def test_predictors_over_several_pixels(develop, dng, numbers, reach, order):
    def predicted(samples, rows, predictor, **tags):
        rows = rows - np.pad(rows, [(0, 0), (reach, 0)])[:, :-reach]
        data = zlib.compress(rows.astype(rows.dtype.newbyteorder(order)).tobytes())
        stored = {"codec": data, "order": order, "Compression": 8, "Predictor": predictor}
        return develop(dng(samples, **stored, **tags), *NOISE)

    expected = develop(dng(), *NOISE)
    assert np.array_equal(predicted(numbers, numbers, 34892 + reach // 4), expected)
    floats = numbers.astype(">f4")
    planes = floats.view(np.uint8).reshape(*floats.shape, 4).swapaxes(1, 2).reshape(len(floats), -1)
    from_floats = predicted(floats, planes, 34894 + reach // 4, bits=32)
    np.testing.assert_allclose(from_floats, expected, atol=1e-4)


def test_a_bad_value_is_sought_before_linearisation(develop, dng):
    flat = np.full((32, 32), 500, np.uint16)
    marked = flat.copy()
    marked[10, 10] = 0
    tags = {"LinearizationTable": np.arange(1024) * 3 + 300}
    tags["OpcodeList1"] = opcodes((4, struct.pack(">2I", 0, 0)))
    flags = [*NOISE, "--repair-hot-pixels", "no"]
    assert np.array_equal(develop(dng(marked, **tags), *flags), develop(dng(flat, **tags), *flags))


def test_a_calibration_counts_only_with_its_own_profile(command, dng):
    def matrix(**tags):
        return command.info(dng(**tags))["matrix"]

    assert matrix(CameraCalibration1=MIXING) != matrix()
    assert matrix(CameraCalibration1=MIXING, CameraCalibrationSignature="other") == matrix()


def test_linearisation(develop, dng, numbers):
    table = np.rint(4095 * np.linspace(0, 1, 1024) ** 2).astype(np.uint16)
    codes = np.searchsorted(table, numbers).astype(np.uint16)
    companded = dng(codes, bits=10, LinearizationTable=table)
    assert np.array_equal(develop(companded), develop(dng(table[codes])))


def test_same_as_its_numbers_in_a_tiff(develop, dng, mosaic_file, sensor):
    matrix = ",".join(map(str, np.linalg.inv(MIXING).ravel()))
    from_tiff = develop(mosaic_file, *sensor.flags(), "--matrix", matrix, space="srgb")
    from_dng = develop(dng(ColorMatrix1=xyz_matrix(sensor.wb, MIXING)), *NOISE, space="srgb")
    np.testing.assert_allclose(from_dng, from_tiff, atol=2e-3)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize(("top", "left"), [(0, 0), (5, 8), (4, 7), (3, 9)])
def test_colours_with_any_pattern_and_active_area(develop, dng, scene, sensor, pattern, top, left):
    """Neither magenta, nor red for blue, nor a dark band, nor a row short."""
    sensor, scene = replace(sensor, pattern=pattern), scene[:63, :65]
    frame = np.pad(sensor.capture(scene), [(top, 6), (left, 6)], constant_values=sensor.black)
    picture = develop(dng(frame, sensor, ActiveArea=(top, left, top + 63, left + 65)))
    assert picture.shape == scene.shape
    assert psnr(picture, sensor.see(scene)) > 36
    for edge in (np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]):
        assert picture[edge].mean() == pytest.approx(sensor.see(scene)[edge].mean(), rel=0.05)


def test_black_by_site_row_and_column(develop, dng, numbers):
    rng = np.random.default_rng(2)
    block = rng.integers(-40, 40, (2, 4))
    rows, columns = rng.integers(-30, 30, 128), rng.integers(-30, 30, 192)
    uneven = (numbers + np.tile(block, (64, 48)) + rows[:, None] + columns).astype(np.uint16)
    path = dng(
        np.pad(uneven, [(1, 0), (3, 0)]),
        ActiveArea=(1, 3, 129, 195),
        BlackLevelRepeatDim=(2, 4),
        BlackLevel=256 + block,
        BlackLevelDeltaV=rows,
        BlackLevelDeltaH=columns,
    )
    # Each site's range differs by up to 1 %, as its black does.
    assert psnr(develop(path, *NOISE), develop(dng(), *NOISE)) > 52


UPRIGHT = {
    2: np.fliplr,
    3: lambda p: np.rot90(p, 2),
    4: np.flipud,
    5: lambda p: p.swapaxes(0, 1),
    6: lambda p: np.rot90(p, -1),
    7: lambda p: np.rot90(p, 2).swapaxes(0, 1),
    8: np.rot90,
}


def vignetted(scene, sensor):
    """The numbers under uneven, tinted light, and the opcodes that undo it."""
    height, width = scene.shape[:2]
    light = sensor.expose(scene)
    maps = []

    def gain(site, v, u):
        return 1 + (0.3 + 0.2 * site) * u + 0.4 * v

    for site in range(4):
        where = np.s_[site // 2 :: 2, site % 2 :: 2]
        y, x = np.mgrid[:height, :width] + 0.5
        light[where] /= gain(site, y / height, x / width)[where]
        maps.append(gain_map(site, (height, width), gain(site, *np.mgrid[0:1:4j, 0:1:6j])))
    return np.rint(256 + light * 3839).astype(np.uint16), opcodes(*maps)


@pytest.mark.parametrize("orientation", [1, *UPRIGHT])
def test_a_phones_dng_in_any_orientation(develop, dng, scene, sensor, orientation):
    scene = scene[:71, :100]
    samples, maps = vignetted(scene, sensor)
    blacks = np.array([[0, 60], [120, 180]], np.uint16)
    path = dng(
        samples + np.tile(blacks, (36, 50))[:71],
        BlackLevelRepeatDim=(2, 2),
        BlackLevel=256 + blacks,
        OpcodeList2=maps,
        Orientation=orientation,
        DefaultCropOrigin=(3, 8),
        DefaultCropSize=(90, 61),
    )
    truth = UPRIGHT.get(orientation, np.array)(sensor.see(scene)[8:69, 3:93])
    assert psnr(develop(path), truth) > 36


@pytest.mark.parametrize(("scale", "shape"), [((1.5, 1), (128, 288)), ((1, 2), (256, 192))])
def test_pixels_become_square(develop, dng, scale, shape):
    stretched, square = develop(dng(DefaultScale=scale)), develop(dng())
    assert stretched.shape[:2] == shape

    def coarse(picture):
        return picture.reshape(32, len(picture) // 32, 48, -1, 3).mean(axis=(1, 3))

    assert psnr(coarse(stretched), coarse(square)) > 50


def test_listed_bad_pixels_are_mended(develop, dng, numbers):
    broken = numbers.copy()
    broken[:, 50], broken[20:24, 90:94], broken[70:73, 30:33] = 3000, 3000, 0
    listed = struct.pack(">3I8I", 0, 0, 2, 0, 50, 128, 51, 20, 90, 24, 94)
    path = dng(broken, OpcodeList1=opcodes((5, listed), (4, bytes(8))))
    sound = develop(dng())
    assert psnr(develop(path), sound) > psnr(develop(dng(broken)), sound) + 15


@pytest.mark.parametrize(
    "body", [b"", b"\xff" * 76, gain_map(0, (128, 192), np.ones((9, 9)))[1][:99]]
)
def test_a_broken_gain_map_is_reported(command, dng, tmp_path, body):
    result = command(dng(OpcodeList2=opcodes((9, body))), "-o", tmp_path / "out.tif")
    assert "opcode 9" in result.stderr


def blown(scene, sensor):
    bright = scene.copy()
    bright[32:96, 64:128] = 4
    return sensor.capture(bright)


@pytest.mark.parametrize("stated", [4095, 3600, 4800])
def test_highlights_are_not_violet(develop, dng, scene, sensor, stated):
    """The sensor clips at 4095, whatever the file says."""
    picture = develop(dng(blown(scene, sensor), WhiteLevel=stated), space="linear-srgb")
    middle = picture[40:88, 72:120]
    assert middle.min() > 0.98
    assert (np.ptp(middle, axis=2) / middle.max(axis=2)).max() < 0.02


def test_a_bright_patch_is_not_taken_for_clipping(command, dng, scene, sensor):
    flat = scene.copy()
    flat[32:96, 64:128] = 0.9
    for quiet in (replace(sensor, shot=0, read=0), replace(sensor, shot=0, read=0, wb=(1, 1, 1))):
        assert command.info(dng(quiet.capture(flat), quiet))["white"] == 4095


def test_shadows_are_neither_lifted_nor_tinted(develop, dng, sensor):
    noisy = replace(sensor, read=1e-4)
    picture = develop(dng(noisy.capture(np.zeros((128, 192, 3)))), space="linear-srgb")
    # Clamping at black would leave 0.004 in green and twice that in red.
    assert np.abs(picture.mean(axis=(0, 1))).max() < 0.0015


def test_middle_strengths_keep_the_brightness_and_show_no_grid(develop, dng, sensor):
    path = dng(sensor.capture(np.full((256, 256, 3), 0.2)))
    for strength in (0, 50, 100):
        picture = develop(path, "--strength", strength, "--tile", 64)
        np.testing.assert_allclose(picture, develop(path, "--strength", strength), atol=2e-3)
        parts = picture.reshape(4, 64, 4, 64, 3).mean(axis=(1, 3))
        np.testing.assert_allclose(parts / sensor.see(0.2), 1, atol=0.015)


def test_the_far_corner_of_45_megapixels(develop, tmp_path, sensor):
    tile = sensor.capture(make_scene(256, 256))
    stored = {"tile": (256, 256), "codec": ljpeg.encode(tile), "Compression": 7}
    corner = {"DefaultCropOrigin": (7936 + 64, 5376 + 64), "DefaultCropSize": (128, 128)}
    path = write_dng(
        tmp_path / "big.dng", np.zeros((5632, 8192), np.uint16), sensor, **stored, **corner
    )
    assert psnr(develop(path), sensor.see(make_scene(256, 256))[64:192, 64:192]) > 36


def test_daylight_takes_the_daylight_matrix(develop, dng, sensor):
    daylight, tungsten = xyz_matrix(sensor.wb, MIXING), xyz_matrix((1.2, 1, 2.5))
    expected = develop(dng(ColorMatrix1=daylight), space="srgb")
    assert psnr(expected, develop(dng(), space="srgb")) < 35
    for tags in (
        {"ColorMatrix1": daylight, "CalibrationIlluminant1": None},
        {"ColorMatrix1": daylight, "ColorMatrix2": tungsten, "CalibrationIlluminant2": 17},
        {"ColorMatrix1": tungsten, "ColorMatrix2": daylight, "CalibrationIlluminant1": 0},
        {"ColorMatrix1": np.zeros(9), "ColorMatrix2": daylight},
    ):
        np.testing.assert_allclose(develop(dng(**tags), space="srgb"), expected, atol=2e-4)


def test_a_matrix_of_zeros_gives_way_to_the_cameras(develop, dng):
    d5000 = np.array([7309, -1403, -519, -8474, 16008, 2622, -2433, 2826, 8064]) / 1e4
    void = dng(ColorMatrix1=np.zeros(9), Make="NIKON CORPORATION", Model="NIKON D5000")
    assert psnr(develop(void, space="srgb"), develop(dng(ColorMatrix1=d5000), space="srgb")) > 80


def test_a_white_point_stands_for_the_neutral(command, dng, sensor):
    record = command.info(dng(AsShotNeutral=None, AsShotWhiteXY=(0.3127, 0.3290)))
    assert record["wb"] == pytest.approx(sensor.wb, rel=0.002)


@pytest.mark.parametrize("neutral", [None, (0, 0, 0)])
def test_a_missing_balance_is_estimated(command, dng, sensor, neutral):
    assert command.info(dng(AsShotNeutral=neutral))["wb"] == pytest.approx(sensor.wb, rel=0.15)


STRIPES = [0, 1, 2] * 3
LINEAR = {"Photometric": 34892, "SamplesPerPixel": 3}
REFUSED = {
    "not laid out as Bayer": {"CFARepeatPatternDim": (3, 3), "CFAPattern": STRIPES},
    "CMYG": {"CFAPlaneColor": (1, 4, 3, 5), "CFAPattern": (0, 1, 2, 3)},
    "unusual order": {"CFAPlaneColor": (2, 1, 0)},
    "Super CCD": {"CFALayout": 2},
    "already demosaiced": LINEAR,
    "Foveon": LINEAR | {"Make": "SIGMA", "Model": "sd Quattro"},
    "JPEG XL": {"Compression": 52546},
    "VC-5": {"Compression": 9},
    "interleaved": {"SubTileBlockSize": (2, 2)},
    "version 1.8": {"DNGVersion": (1, 8, 0, 0), "DNGBackwardVersion": (1, 8, 0, 0)},
    "version 2.0": {"DNGVersion": (2, 0, 0, 0)},
    "above the black": {"WhiteLevel": 256},
    "active area": {"ActiveArea": (500, 500, 600, 600)},
    "200000×128": {"ImageWidth": 200000},
    "cut off": {"ImageWidth": 30000, "ImageLength": 30000, "codec": {}},
    "does not decode": {"Compression": 7, "codec": b"\xff\xd8" + bytes(9000)},
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refused_by_name(command, dng, tmp_path, cause):
    assert cause in command.refuses(dng(**REFUSED[cause]), "-o", tmp_path / "out.tif")
    assert not (tmp_path / "out.tif").exists()


def test_mutated_files_never_crash(command, dng, tmp_path, scene, sensor):
    rng = np.random.default_rng(5)
    samples, maps = vignetted(scene[:32, :48], sensor)
    folder = tmp_path / "mutants"
    folder.mkdir()
    for name in ("packed", "deflate", "ljpeg-tiles", "ljpeg-restarts"):
        sound = np.fromfile(dng(samples, OpcodeList2=maps, **STORAGE[name]), np.uint8)
        for index in range(60):
            mutant = sound.copy()
            # The first places hit the JPEG's header, the others the directories at the end.
            mutant[[rng.integers(776, 850), *rng.integers(-1200, 0, 4)]] = rng.integers(0, 256, 5)
            mutant.tofile(folder / f"{name}-{index}.dng")
    result = command("info", *folder.iterdir(), status=1)
    assert all(".dng" in line for line in result.stderr.splitlines())
