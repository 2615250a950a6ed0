# SPDX-License-Identifier: GPL-3.0-or-later
"""FITS in and out, checked with astropy and Siril."""

import re
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from scipy.ndimage import gaussian_filter
from support.scene import make_scene, psnr, sample

from bench import stars

RGGB = {"BAYERPAT": "RGGB"}


def save(path, data, cards=RGGB):
    fits.writeto(path, data, fits.Header(cards), overwrite=True)
    return path


def develop(command, path, *flags):
    """The result's pixels, as rows of RGB, and its header."""
    command(path, *flags, "-o", path.with_name("out.fits"))
    with fits.open(path.with_name("out.fits"), memmap=False) as result:
        result.verify("exception")
        return np.moveaxis(result[0].data, 0, 2).astype(np.float64), result[0].header


@pytest.fixture
def truth(scene, sensor):
    return sensor.see(scene).astype(np.float64)


@pytest.fixture
def counts(truth):
    return np.rint(sample(truth) * 65535).astype(np.uint16)


def test_the_defaults_suit_stacking(command, tmp_path, counts):
    counts[50, 51] = 60000
    result = command(save(tmp_path / "light.FIT", counts), "--json", "-o", tmp_path / "out")
    (record,) = result.records
    assert record["develop"].items() >= {"strength": 0, "repair-hot-pixels": False}.items()
    assert record["notes"] == []
    data = fits.getdata(tmp_path / "out/light.fits")
    assert (data.shape, data.dtype) == ((3, 128, 192), np.dtype(">f4"))
    assert data[1, 50, 51] > 0.6

    repaired, _ = develop(command, tmp_path / "light.FIT", "--repair-hot-pixels", "yes")
    assert repaired[50, 51, 1] < 0.5


def test_the_header_is_kept_without_the_bayer_keywords(command, tmp_path, counts):
    kept = {"OBJECT": "Barnard's Loop", "EXPTIME": 120.5, "ROWORDER": "TOP-DOWN", "CRPIX1": 96.5}
    kept |= {"NOTES": "long " * 30 + "end", "HIERARCH ESO DET GAIN": 1.25}
    gone = {"BAYERPAT": "RGGB", "XBAYROFF": 0, "YBAYROFF": 0, "COLORTYP": "RGGB", "DATAMAX": 9}
    header = fits.Header(kept | gone)
    header.add_history("Captured last night")
    fits.writeto(tmp_path / "in.fits", counts, header, checksum=True)

    _, result = develop(command, tmp_path / "in.fits")
    assert {key: result[key] for key in kept} == kept
    assert not any(key in result for key in (*gone, "BZERO", "CHECKSUM"))
    history = "\n".join(result["HISTORY"])
    assert history.startswith("Captured last night\nDemosaiced by Neural Demosaic")
    assert "strength 0" in history
    assert "(sample - 0) / 65535" in history


@pytest.mark.parametrize(
    ("gain", "offset", "dtype"),
    [
        (1, 0, "f4"),
        (60000, 500, "f4"),
        (3e9, 0, "f8"),
        (1e-15, 0, "f4"),
        (1000, -400, "f4"),
        (10, -500, "f4"),
        (1e6, -2e5, "i4"),
    ],
)
def test_floats_keep_their_numbers(command, tmp_path, truth, gain, offset, dtype):
    path = save(tmp_path / "in.fits", (sample(truth) * gain + offset).astype(dtype))
    result = (develop(command, path)[0] - offset) / gain
    assert psnr(result, truth, border=8) > 44
    assert result.mean(axis=(0, 1)) == pytest.approx(truth.mean(axis=(0, 1)), rel=2e-3)


def test_noise_about_zero_stays_negative(command, tmp_path):
    sky = np.random.default_rng(1).normal(0, 10, (128, 192)).astype(np.float32)
    result, _ = develop(command, save(tmp_path / "in.fits", sky))
    assert (result < 0).mean() == pytest.approx(0.5, abs=0.02)
    assert abs(result.mean() - sky.mean()) < 0.1


def test_scaled_signed_and_blank_integers(command, tmp_path, truth):
    unit = fits.PrimaryHDU(sample(truth) * 900 - 50, fits.Header(RGGB))
    unit.scale("int16", bscale=0.02, bzero=300)
    unit.header["BLANK"] = unit.data[60, 60] = -32768
    unit.writeto(tmp_path / "in.fits")
    assert psnr((develop(command, tmp_path / "in.fits")[0] + 50) / 900, truth, border=8) > 44

    for dtype, top in [("u1", 255), ("i2", 32767), ("u2", 65535)]:
        path = save(tmp_path / "in.fits", np.rint(sample(truth) * top).astype(dtype))
        assert psnr(develop(command, path)[0], truth, border=8) > 44


def test_given_levels_set_the_scale(command, tmp_path, truth):
    path = save(tmp_path / "in.fits", (sample(truth) * 4000 + 95).astype(np.float32))
    assert psnr(develop(command, path, "--black=95", "--white=4095")[0], truth, border=8) > 44


@pytest.mark.parametrize("height", [64, 63])
@pytest.mark.parametrize("order", [None, "TOP-DOWN", "BOTTOM-UP"])
@pytest.mark.parametrize(("x", "y"), [(0, 0), (1, 0), (2, 3)])
def test_pattern_offsets_and_row_order(command, tmp_path, truth, height, order, x, y):
    crop = np.s_[y : y + height, x : x + 80]
    stored = np.s_[::-1] if order == "BOTTOM-UP" else np.s_[:]
    cards = {"BAYERPAT": "gbrg ", "XBAYROFF": x, "YBAYROFF": y}
    cards |= {"ROWORDER": order} if order else {}
    path = save(tmp_path / "in.fits", sample(truth, "GBRG")[crop][stored].astype("f4"), cards)

    result, header = develop(command, path)
    assert header.get("ROWORDER") == order
    assert psnr(result, truth[crop][stored], border=4) > 42
    command(path, "--space", "camera", "--depth", "float", "-o", tmp_path / "upright.tif")
    assert psnr(tifffile.imread(tmp_path / "upright.tif"), truth[crop], border=4) > 42


def test_a_contradicted_pattern_is_said(command, tmp_path, scene, sensor):
    path = save(tmp_path / "in.fits", replace(sensor, pattern="GBRG").capture(scene))
    assert "contradicts" in command(path).stderr
    assert "contradicts" not in command(path, "--pattern", "GBRG").stderr


def test_frames_without_a_pattern_share_one(command, tmp_path, scene, sensor):
    for i, tint in enumerate([(2.4, 1, 0.3), (0.3, 1, 2), (0.3, 1, 2)]):
        save(tmp_path / f"{i}.fits", sensor.capture(scene * tint), {})
    assert len({record["pattern"] for record in command("info", tmp_path).records}) == 1


def test_extensions_compression_and_a_short_last_block(command, tmp_path, counts):
    expected, _ = develop(command, save(tmp_path / "plain.fits", counts))
    primary = fits.PrimaryHDU(header=fits.Header({"OBJECT": "M 31", **RGGB}))
    fits.HDUList([primary, fits.ImageHDU(counts)]).writeto(tmp_path / "extension.fits")
    fits.HDUList([primary, fits.CompImageHDU(counts)]).writeto(tmp_path / "packed.fits.fz")
    for name in ("extension.fits", "packed.fits.fz"):
        result, header = develop(command, tmp_path / name)
        assert np.array_equal(result, expected)
        assert header["OBJECT"] == "M 31"
        assert not any(key.startswith(("Z", "TFORM", "XTENSION")) for key in header)

    (tmp_path / "short").write_bytes((tmp_path / "plain.fits").read_bytes()[: 2880 + counts.nbytes])
    assert np.array_equal(develop(command, tmp_path / "short")[0], expected)


@pytest.mark.parametrize("shape", [(2, 2), (3, 5), (9, 2)])
def test_a_tiny_flat_frame_stays_flat(command, tmp_path, shape):
    result, _ = develop(command, save(tmp_path / "in.fits", np.full(shape, 0.25, np.float32)))
    assert result == pytest.approx(np.full((*shape, 3), 0.25), rel=0.02)


@pytest.mark.parametrize(
    ("shape", "cards", "edit", "words"),
    [
        ((3, 8, 8), {}, None, "already demosaiced"),
        ((5, 3, 8, 8), RGGB, None, "already demosaiced"),
        ((8,), RGGB, None, "no image"),
        ((12, 12), {"BAYERPAT": "GGRGGB" * 6}, None, "no model knows the colour filter GGRGGB"),
        ((12, 12), {"BAYERPAT": "CMYG"}, None, "CMYG"),
        ((64, 64), RGGB, lambda b: b[:9000], "cut off"),
        ((64, 64), RGGB, lambda b: b[:500], "cut off"),
        ((64, 64), RGGB, lambda b: b.replace(b"   64", b"30000"), "cut off"),
        ((64, 64), RGGB, lambda b: b.replace(b"     64", b"9999999"), "at most"),
    ],
)
def test_what_is_no_mosaic_is_named(command, tmp_path, shape, cards, edit, words):
    path = save(tmp_path / "in.fits", np.ones(shape, np.uint16), cards)
    if edit:
        path.write_bytes(edit(path.read_bytes()))
    assert words in command.refuses(path)


def test_a_result_that_was_worked_on_is_not_replaced(command, tmp_path, counts):
    develop(command, save(tmp_path / "in.fits", counts))
    with fits.open(tmp_path / "out.fits", "update") as result:
        result[0].header.append(("HISTORY", "Gradient removed"), end=True)
    assert "--overwrite" in command.refuses(tmp_path / "in.fits", "-o", tmp_path / "out.fits")


def test_any_mosaic_becomes_fits(command, mosaic_file, scene, sensor):
    result, header = develop(command, mosaic_file, *sensor.flags())
    assert psnr(result, sensor.see(scene), border=8) > 40
    assert header["ROWORDER"] == "TOP-DOWN"


def test_each_colour_keeps_its_flux_and_width(command, tmp_path):
    """Four frames, one at each place in the pattern, stand for a dithered night."""
    point = np.zeros((48, 48))
    point[24, 24] = 1
    light = 0.01 + gaussian_filter(point, 1.3)[..., None] * [4, 0.4, 0.2]
    frames = []
    for shift in [(0, 0), (0, 1), (1, 0), (1, 1)]:
        path = save(tmp_path / "in.fits", sample(np.roll(light, shift, (0, 1))).astype("f4"))
        frames.append(np.roll(develop(command, path)[0], np.negative(shift), (0, 1)))
    star = np.mean(frames, axis=0)[14:35, 14:35] - 0.01
    assert star.sum(axis=(0, 1)) == pytest.approx([4, 0.4, 0.2], rel=0.02)
    y, x = np.mgrid[-10:11, -10:11]
    assert stars.fit_fwhm(star[..., 0], y, x) == pytest.approx(1.3 * stars.FWHM_PER_SIGMA, rel=0.05)

    alone, header = develop(command, path, "--keep-flux", "no")
    assert "flux" not in str(header["HISTORY"])
    assert not np.array_equal(np.roll(alone, (-1, -1), (0, 1)), frames[-1])


def test_bands_leave_no_seam_in_the_flux_correction(command, tmp_path, sensor):
    path = save(tmp_path / "in.fits", sensor.capture(make_scene(300, 64)))
    whole, _ = develop(command, path, "--device", "cpu")
    tiled, _ = develop(command, path, "--device", "cpu", "--tile", "64", "--overwrite")
    assert np.abs(tiled - whole).max() < 1e-5


@pytest.mark.skipif(not stars.has_siril(), reason="Siril is not installed")
def test_siril_registers_and_stacks_the_results(command, tmp_path, repo):
    rng = np.random.default_rng(3)
    points = np.zeros((3, 256, 256))
    points[:, *rng.integers(24, 232, (2, 45))] = rng.uniform(3e4, 3e5, 45) * [[0.7], [1], [0.5]]
    light = gaussian_filter(points, (0, 1.5, 1.5))
    for i, shift in enumerate([(0, 0), (3, -5), (-6, 2), (7, 7)]):
        stars.expose(np.roll(light, shift, (1, 2)) + 200, tmp_path / f"light_{i + 1:05}.fits", rng)
    command(tmp_path, "-o", tmp_path / "colour")

    manual = (repo / "docs/special/astronomy.md").read_text()
    stars.run_siril(tmp_path, re.search(r"```\n(cd colour.*?)```", manual, re.S)[1])
    stack, header = fits.getdata(tmp_path / "stack.fit", header=True)
    assert header["STACKCNT"] == 4
    inside = np.s_[:, 12:-12, 12:-12]
    result = (stack * 65535 - 200 - stars.OFFSET)[inside]
    assert result.sum(axis=(1, 2)) == pytest.approx(light[inside].sum(axis=(1, 2)), rel=0.03)
    assert np.corrcoef(result.ravel(), light[inside].ravel())[0, 1] > 0.99
