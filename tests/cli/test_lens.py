# SPDX-License-Identifier: GPL-3.0-or-later
"""Fringes, distortion and vignetting, from each source of lens data to each kind of result."""

import struct

import numpy as np
import pytest
import tifffile
from support import lens
from support.dng import LinearDng, opcodes, write_dng
from support.scene import Sensor, make_scene, psnr, sample

SHAPE = (192, 288)
Y, X, CORNER = lens.radii(*SHAPE)
R = np.hypot(Y, X)
QUIET = Sensor(black=0, white=65535, wb=(1, 1, 1), shot=0, read=1e-9)
# Red and blue tell where a pixel came from, and green what gain it got.
PLACES = np.stack([0.3 + 0.25 * X, 0.3 + 0 * X, 0.3 + 0.25 * Y], -1)
INSIDE = np.s_[8:-8, 8:-8]
# Keeping the flux takes the network's own slight errors of colour out of a ramp.
BOTH = ("--distortion", "yes", "--vignetting", "yes", "--strength", 0, "--keep-flux", "yes")


@pytest.fixture
def develop(command, tmp_path):
    def run(raw, *flags):
        result = tmp_path / "result.tif"
        plain = ("--space", "camera", "--depth", "float", "--model", "fast", "--device", "cpu")
        (record,) = command(raw, "-o", result, "--overwrite", "--json", *plain, *flags).records
        return tifffile.imread(result), record

    return run


@pytest.fixture
def ramp(tmp_path):
    return lambda **tags: write_dng(tmp_path / "a.dng", QUIET.capture(PLACES), QUIET, **tags)


def origins(picture):
    """The y and x that each pixel of PLACES came from, and the gain there."""
    gain = picture[..., 1] / 0.3
    return (picture[..., 2] / gain - 0.3) * 4, (picture[..., 0] / gain - 0.3) * 4, gain


def assert_radial(picture, scale, gain=None):
    """`scale` takes the straight and the mosaic's radius; the frame may have been zoomed."""
    y, x, found = origins(picture)
    seen = np.hypot(y, x)
    zooms = np.arange(0.8, 1.2, 0.0005)
    errors = [np.std((seen - z * R * scale(z * R, seen))[INSIDE][::4, ::4]) for z in zooms]
    assert min(errors) * CORNER < 0.15
    # The middle of the top edge is the mosaic's.
    assert y[8, SHAPE[1] // 2] == pytest.approx(Y[8, 0], abs=1 / CORNER)
    assert np.abs(found / (gain(seen) if gain else 1) - 1)[INSIDE].max() < 0.015


def barrel(r):
    return 1 - 0.08 * r * r


def dimming(r):
    return 1 + 0.8 * r * r


def excess(r):
    return 0 * r + 1 / 1024


@pytest.mark.parametrize("orientation", [1, 6, 7])
def test_opcodes_are_applied_as_the_dng_says_and_turn_with_it(develop, ramp, orientation):
    shading = np.ones((2, 2, 3))
    shading[:, 1] = 1.3
    terms = [1, -0.08, 0, 0, 0.004, -0.008]
    ops = (
        lens.colour_gain_map(SHAPE, shading),
        lens.vignette(0.5),
        lens.warp(terms, centre=(0.45, 0.55)),
    )
    picture, record = develop(ramp(OpcodeList3=opcodes(*ops), Orientation=orientation), *BOTH)
    stored = {1: picture, 6: np.rot90(picture), 7: picture[::-1, ::-1].swapaxes(0, 1)}[orientation]
    y, x, gain = origins(stored)

    centre = np.array([0.05 * SHAPE[0], -0.05 * SHAPE[1]]) / CORNER
    v, u = (Y - centre[0]) / 1.1, (X - centre[1]) / 1.1
    square = u * u + v * v
    wanted_x = u * barrel(square**0.5) + terms[4] * 2 * u * v + terms[5] * (square + 2 * u * u)
    wanted_y = v * barrel(square**0.5) + terms[5] * 2 * u * v + terms[4] * (square + 2 * v * v)
    assert np.abs(x - centre[1] - 1.1 * wanted_x)[INSIDE].max() * CORNER < 0.25
    assert np.abs(y - centre[0] - 1.1 * wanted_y)[INSIDE].max() * CORNER < 0.25
    wanted = (1 + 0.5 * (x * x + y * y)) * (1.15 + 0.3 * x * CORNER / SHAPE[1])
    assert np.abs(gain / wanted - 1)[INSIDE].max() < 0.01
    assert record["develop"]["lens-data"] == "DNG opcodes"


def test_a_drones_gain_map_has_a_gain_for_each_colour(develop, ramp):
    gains = np.broadcast_to([1.5, 1.0, 0.9], (2, 2, 3))
    raw = ramp(OpcodeList3=opcodes(lens.colour_gain_map(SHAPE, gains)))
    assert np.abs(develop(raw, *BOTH)[0] / PLACES - gains[0, 0])[INSIDE].max() < 0.01
    picture, record = develop(raw)
    assert np.abs(picture / PLACES - 1)[INSIDE].max() < 0.01
    assert record["develop"]["lens-data"] is None


@pytest.mark.parametrize(
    ("name", "tags", "scale", "gain"),
    [
        ("Sony", lens.sony(barrel, excess, dimming), lambda r, _: barrel(r), dimming),
        ("Fujifilm", lens.fujifilm(barrel, excess, dimming), lambda _, r: barrel(r), dimming),
        (
            "Olympus",
            lens.olympus([-0.08, 0, 0, 1], [2**-10, *[0] * 5]),
            lambda r, _: barrel(r),
            None,
        ),
    ],
)
def test_the_makers_data(develop, ramp, name, tags, scale, gain):
    picture, record = develop(ramp(**tags), *BOTH, "--fringes", "auto")
    assert_radial(picture, scale, gain)
    assert record["develop"]["lens-data"] == name
    assert record["develop"]["fringes"] == pytest.approx([CORNER / 1024, 0], abs=0.01)
    assert any("too few edges" in note for note in record["notes"])


def test_panasonics_data(develop, tmp_path):
    raw = lens.write_panasonic(tmp_path / "a.rw2", QUIET.capture(PLACES), 0.1)
    picture, record = develop(raw, *BOTH, *QUIET.flags())
    assert record["develop"]["lens-data"] == "Panasonic"
    assert_radial(picture, lambda _, r: 1 / (1 + 0.1 * r * r))


@pytest.mark.parametrize(
    ("ops", "words"),
    [
        ([(1, bytes(9))], "opcode 1"),
        ([(2, bytes(52))], "opcode 2"),
        ([lens.warp([1, -0.9, 0, 0, 0, 0])], "fold"),
        ([lens.vignette(-3)], "no lens has"),
    ],
)
def test_bad_data_is_left_out_with_a_note(develop, ramp, ops, words):
    picture, record = develop(ramp(OpcodeList3=opcodes(*ops)), *BOTH)
    assert np.abs(picture / PLACES - 1)[INSIDE].max() < 0.01
    assert any(words in note for note in record["notes"])


def test_lensfun_knows_a_lens_by_its_name(develop, ramp):
    picture, record = develop(
        ramp(**lens.named("AF-S DX VR Zoom-Nikkor 18-55mm f/3.5-5.6G")), *BOTH
    )
    y, x, gain = origins(picture)
    assert record["develop"]["lens-data"] == f"Lensfun: {lens.ZOOM}"
    # A kit zoom's wide end is a barrel with dark corners.
    assert 0.93 < np.hypot(y, x)[8, 8] / R[8, 8] < 0.99
    assert 1.3 < gain[8, 8] < 3


@pytest.mark.parametrize(
    "tags",
    [lens.named("18-55mm f/3.5-5.6"), lens.named("Nikkor 18-55mm"), lens.named(lens.ZOOM, 90)],
)
def test_a_doubtful_lens_is_not_corrected(develop, ramp, tags):
    _, record = develop(ramp(**tags), *BOTH)
    assert (record["develop"]["distortion"], record["develop"]["lens-data"]) == (False, None)
    assert any("distortion" in note for note in record["notes"])


def test_the_user_names_the_lens(command, develop, ramp):
    raw = ramp(**lens.named("Manual"), OpcodeList3=opcodes(lens.vignette(0.5)))
    assert develop(raw, *BOTH, "--lens", lens.ZOOM.lower())[1]["develop"]["lens"] == lens.ZOOM
    assert "Nikkor" in command.refuses("info", raw, "--lens", "18-55", status=None)
    assert "no lens" in command.refuses("info", raw, "--lens", "Pinhole 3000", status=None)


@pytest.fixture(scope="module")
def fringed(sensor):
    scene = make_scene(*SHAPE)
    return scene, sensor.capture(lens.with_fringes(scene, 2, -1.5, offset=0.8))


def test_a_sequence_keeps_one_measurement(develop, fringed, sensor, tmp_path):
    scene, samples = fringed
    first = write_dng(tmp_path / "first.dng", samples, sensor, Orientation=6)
    picture, record = develop(first, "--fringes", "auto")
    truth = np.rot90(sensor.see(scene), -1)
    assert record["develop"]["fringes"] == pytest.approx([2, -1.5], abs=0.15)
    assert psnr(picture, truth, 8) > psnr(develop(first)[0], truth, 8) + 6

    develop(first, "--fringes", "auto")
    stored = (tmp_path / "result.tif").rename(tmp_path / "stored.tif")
    blank = write_dng(tmp_path / "blank.dng", sensor.capture(PLACES), sensor)
    for reference in (first, stored):
        flags = ("--fringes", "auto", "--same-as", reference)
        assert develop(blank, *flags)[1]["develop"]["fringes"] == pytest.approx([2, -1.5], abs=0.15)
        assert psnr(develop(first, *flags)[0], picture) > 55


def test_a_dng_asks_for_no_second_correction(command, fringed, sensor, repo, tmp_path):
    scene, samples = fringed
    planes = [[scale, -0.08, 0, 0, 0, 0] for scale in (1.01, 1, 0.99)]
    asked = opcodes(lens.vignette(0.5), lens.warp(*planes))
    tags = lens.sony(barrel, excess, dimming) | lens.olympus([-0.08, 0, 0, 1], [0.123, *[0] * 5])
    raw = write_dng(tmp_path / "a.dng", samples, sensor, OpcodeList3=asked, **tags)

    def convert(model, kind="linear"):
        flags = ("--overwrite", "--json", "--model", model, *BOTH[:4])
        (record,) = command(raw, "-o", tmp_path / "b.dng", "--dng", kind, *flags).records
        return LinearDng(tmp_path / "b.dng"), " ".join(record["notes"])

    result, notes = convert("fast")
    assert psnr(result.pixels(), sensor.see(scene), 8) > 46
    assert result.raw[51022] == opcodes(lens.vignette(0.5), lens.warp(*[planes[1]] * 3))
    assert list(result.raw[0x7035]) == [32, *[0] * 32]
    assert list(result.raw[0x7037]) == list(tags["DistortionCorrParams"])
    assert struct.pack("<f", 0.123) not in result.data
    assert struct.pack("<f", -0.08) in result.data
    assert "raw developer" in notes

    mosaic, _ = convert("fast", "mosaic")
    assert psnr(mosaic.pixels()[..., 0], sample(sensor.see(scene), sensor.pattern), 8) > 46
    assert mosaic.raw[51022] == result.raw[51022]

    result, notes = convert(repo / "tests/fixtures/unet.safetensors")
    assert result.raw[51022] == asked
    assert struct.pack("<f", 0.123) in result.data
    assert "cannot correct colour fringes" in notes


def test_only_a_photograph_is_corrected_unasked(develop, ramp):
    raw = ramp(**lens.sony(barrel, excess, dimming))
    for flags, wanted in ((("--space", "srgb"), True), ((), False)):
        done = develop(raw, *flags)[1]["develop"]
        assert (done["fringes"] != "no", done["distortion"], done["vignetting"]) == (wanted,) * 3


def test_a_lifted_corner_has_not_clipped(develop, sensor, tmp_path):
    scene = np.empty((*SHAPE, 3))
    scene[:96], scene[96:] = (0.6, 0.7, 1.1), 3
    raw = tmp_path / "sky.dng"
    write_dng(raw, sensor.capture(scene), sensor, OpcodeList3=opcodes(lens.vignette(1)))
    picture, _ = develop(raw, "--space", "linear-srgb")
    sky, lamp = picture[8:24, 8:24].mean((0, 1)), picture[-24:-8, 8:24].mean((0, 1))
    assert sky[1] > 1.1
    assert sky / sky[1] == pytest.approx(scene[0, 0] / 0.7, rel=0.02)
    assert lamp / lamp[1] == pytest.approx(1, rel=0.02)
