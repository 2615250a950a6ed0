# SPDX-License-Identifier: GPL-3.0-or-later
"""--dark and --flat."""

from dataclasses import dataclass

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from support.dumps import lay_out
from support.scene import psnr, sample

FULL = 20000


@dataclass
class Camera:
    dark: np.ndarray
    response: np.ndarray  # its mean is 1 in each colour

    def capture(self, light):
        return np.rint(sample(light) * FULL * self.response + self.dark).astype(np.uint16)

    def flat(self):
        return self.response * sample(np.ones((*self.dark.shape, 3)) * [9000, 20000, 14000])


@pytest.fixture
def camera():
    rng = np.random.default_rng(2)
    y, x = np.mgrid[-64:64, -96:96]
    dark = np.rint(500 + 3 * (x + 96) + 9000 * (rng.random(x.shape) < 0.002))
    response = (1 - 0.6 * (x**2 + y**2) / (96**2 + 64**2)) * rng.normal(1, 0.02, x.shape)
    response[np.hypot(x - 20, y) < 9] *= 0.8
    for place in (np.s_[i::2, j::2] for i in (0, 1) for j in (0, 1)):
        response[place] /= response[place].mean()
    return Camera(dark, response)


def write(path, data, **cards):
    fits.writeto(path, data, fits.Header({"BAYERPAT": "RGGB", **cards}), overwrite=True)
    return path


def calibrate(command, folder, light, *flags):
    command(write(folder / "light.fits", light), *flags, "-o", folder / "out.fits")
    return np.moveaxis(fits.getdata(folder / "out.fits", memmap=False), 0, 2) * (65535 / FULL)


@pytest.mark.parametrize("masters", ["counts", "floats", "floats from 0 to 1"])
def test_dark_and_flat_are_undone(command, tmp_path, camera, scene, masters):
    def master(data):
        unit = 65535 if masters == "floats from 0 to 1" else 1
        return (data / unit).astype(np.uint16 if masters == "counts" else np.float32)

    flags = ["--dark", write(tmp_path / "dark.fits", master(camera.dark))]
    flags += ["--flat", write(tmp_path / "flat.fits", master(camera.flat() + 480))]
    flags += ["--flat-dark", write(tmp_path / "bias.fits", master(camera.dark * 0 + 480))]
    result = calibrate(command, tmp_path, camera.capture(scene), *flags)
    history = str(fits.getheader(tmp_path / "out.fits")["HISTORY"])
    assert "dark.fits" in history
    assert "flat.fits" in history

    ideal = calibrate(command, tmp_path, np.rint(sample(scene) * FULL).astype(np.uint16))
    assert np.abs(result - ideal).max() < 3e-3


def test_a_dark_that_is_too_bright_gives_negative_values(command, tmp_path, camera, scene):
    flags = ["--dark", write(tmp_path / "dark.fits", camera.dark + FULL / 4 * camera.response)]
    flags += ["--flat", write(tmp_path / "flat.fits", camera.flat())]
    result = calibrate(command, tmp_path, camera.capture(scene), *flags)
    assert psnr(result, scene - 0.25, border=8) > 42


def test_the_told_noise_follows_the_flat(command, tmp_path):
    """A third of the light leaves three times the read noise, which must go too."""
    response = np.tile(np.where(np.arange(192) < 96, 1.5, 0.5), (128, 1))
    noise = np.random.default_rng(4).normal(0, 100, response.shape)
    light = np.rint(4000 * response + noise).astype(np.uint16)
    flags = ("--strength", "100", "--wb", "1,1,1", "--noise", f"0,{(100 / 65535) ** 2}")
    flat = write(tmp_path / "flat.fits", response)

    ours = calibrate(command, tmp_path, light, *flags, "--flat", flat)[16:-16, 112:-16] * FULL
    before = np.rint(light / response).astype(np.uint16)
    untold = calibrate(command, tmp_path, before, *flags)[16:-16, 112:-16] * FULL
    assert ours.mean() == pytest.approx(4000, rel=0.01)
    assert ours[..., 1].std() < min(50, untold[..., 1].std() / 2)


def test_dumps_are_calibrated_and_clipped_samples_stay_white(command, tmp_path, camera, scene):
    light = camera.capture(scene)
    light[40:60, 40:60] = 65535
    for name, data in {"light": light, "dark": camera.dark, "flat": camera.flat() + 500}.items():
        (tmp_path / f"{name}.raw").write_bytes(lay_out(np.rint(data).astype(np.uint16), 16))
    flags = "--size 192x128 --bits 16 --pattern RGGB --black 500 --white 65535 --dark dark.raw"
    flags += " --flat flat.raw --space camera --depth float -o out.tif"
    command("light.raw", *flags.split(), cwd=tmp_path)
    result = tifffile.imread(tmp_path / "out.tif")
    assert psnr(result[70:] * (65035 / FULL), scene[70:], border=4) > 42
    assert result[45:55, 45:55].min() > 0.8


def test_masters_that_do_not_fit_are_refused(command, tmp_path, camera, scene):
    light = write(tmp_path / "light.fits", camera.capture(scene), ROWORDER="TOP-DOWN")
    master = tmp_path / "master.fits"
    assert "master.fits" in command.refuses(light, "--dark", master)
    assert "192×64" in command.refuses(light, "--dark", write(master, camera.dark[:64]))
    assert "no light" in command.refuses(light, "--flat", write(master, camera.dark * 0))
    write(master, camera.flat())
    assert "input" in command.refuses(light, "--flat", master, "--overwrite", "-o", master)


@pytest.mark.parametrize("rows", [128, 123])
def test_masters_are_turned_to_the_lights_row_order(command, tmp_path, camera, scene, rows):
    tifffile.imwrite(tmp_path / "light.tif", camera.capture(scene)[:rows])
    slope = np.linspace(0, 1, rows)[:, None]
    masters = {"dark": camera.dark[:rows] * slope, "flat": camera.flat()[:rows] * (1 + slope)}
    masters["flat"][::2] *= 1 + slope[::2]
    results = []
    for order, step in (("TOP-DOWN", 1), ("BOTTOM-UP", -1)):
        flags = ["--pattern", "RGGB", "--white", "65535", "--wb", "1,1,1", "--noise", "0,0"]
        for name, data in masters.items():
            floats = (data[::step] / 65535).astype(np.float32)
            flags += [f"--{name}", write(tmp_path / f"{name}.fits", floats, ROWORDER=order)]
        command(tmp_path / "light.tif", *flags, "-o", tmp_path / f"{order}.fits")
        results.append(fits.getdata(tmp_path / f"{order}.fits"))
    assert np.abs(results[0] - results[1]).max() < 2e-3


def test_a_dark_from_0_to_1_fits_lights_of_floats(command, tmp_path, camera, scene):
    light = camera.capture(scene).astype(np.float32)
    counts, fractions = (
        calibrate(
            command, tmp_path, light, "--dark", write(tmp_path / "d.fits", camera.dark / unit)
        )
        for unit in (1, 65535)
    )
    assert np.abs(counts - fractions).max() < 1e-3 * counts.max()


def test_a_folder_of_darks_is_averaged(command, tmp_path, camera, scene):
    (tmp_path / "darks").mkdir()
    for i, shift in enumerate((-300, 100, 200)):
        write(tmp_path / f"darks/{i}.fits", (camera.dark + shift).astype(np.uint16))
    mean, master = (
        calibrate(command, tmp_path, camera.capture(scene), "--dark", dark)
        for dark in (tmp_path / "darks", write(tmp_path / "dark.fits", camera.dark))
    )
    assert np.abs(mean - master).max() < 1e-4
    repeated = [f"--dark={path}" for path in (tmp_path / "darks").iterdir()]
    assert (
        np.abs(calibrate(command, tmp_path, camera.capture(scene), *repeated) - master).max() < 1e-4
    )
    write(tmp_path / "darks/3.fits", camera.dark[:64])
    assert "3.fits" in command.refuses(tmp_path / "light.fits", "--dark", tmp_path / "darks")


def test_a_frame_of_a_master_is_watched_and_protected(command, tmp_path, camera, scene):
    (tmp_path / "darks").mkdir()
    darks = [write(tmp_path / f"darks/{i}.fits", camera.dark) for i in range(2)]
    flags = (write(tmp_path / "light.fits", camera.capture(scene)), "--dark", tmp_path / "darks")

    def status():
        return command(*flags, "--json").records[0]["status"]

    assert [status(), status()] == ["done", "skipped"]
    with fits.open(darks[1], mode="update") as file:
        file[0].data += 50
    assert [status(), status()] == ["done", "skipped"]
    assert "never overwritten" in command.refuses(*flags, "--overwrite", "-o", darks[1])


@pytest.mark.parametrize("cards", [{}, {"ROWORDER": "TOP-DOWN"}, {"ROWORDER": "BOTTOM-UP"}])
@pytest.mark.parametrize("step", [1, -1])
def test_hot_pixels_tell_the_row_order(command, tmp_path, camera, scene, cards, step):
    flags = ["--dark", write(tmp_path / "dark.fits", camera.dark[::step], **cards)]
    flags += ["--flat", write(tmp_path / "flat.fits", camera.flat()[::step], **cards)]
    result = calibrate(command, tmp_path, camera.capture(scene), *flags)
    assert psnr(result, scene, border=8) > 42


@pytest.mark.parametrize(
    ("light", "dark", "unit", "level"),
    [("u2", "u1", 257, 4), ("u2", "u1", 1, 200), ("u1", "u2", 1 / 257, 20), ("u1", "u2", 1, 20)],
)
def test_8_bits_meet_16(command, tmp_path, light, dark, unit, level):
    offset = np.full((64, 64), level * max(unit, 1))
    master = write(tmp_path / "dark.fits", np.rint(offset / unit).astype(dark))
    result = calibrate(command, tmp_path, (offset + 100).astype(light), "--dark", master)
    assert result.mean() * FULL / 65535 * np.iinfo(light).max == pytest.approx(100, rel=0.01)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--dark dark --flat flat --flat-dark dark", None),
        ("--dark flat --flat dark", "swapped"),
        ("--dark flat", "brighter"),
        ("--dark gain", "GAIN 0"),
        ("--dark short", "EXPTIME 30,"),
        ("--dark dark --dark short", "is averaged with"),
        ("--dark dark --dark flat", "different kinds"),
        ("--dark weak", "far weaker"),
        ("--dark dark --flat bytes", "8 bits"),
        ("--dark dark --flat flat", "--flat-dark"),
        ("--flat flat --flat-dark dark", "--dark or --black"),
    ],
)
def test_masters_that_cannot_be_right_get_a_note(command, tmp_path, camera, scene, flags, words):
    cards = {"GAIN": 100, "EXPTIME": 300}
    write(tmp_path / "light", camera.capture(scene), **cards)
    write(tmp_path / "flat", (camera.flat() * 2).astype(np.uint16))
    for name, own in {"dark": {}, "gain": {"GAIN": 0}, "short": {"EXPTIME": 30}}.items():
        write(tmp_path / name, camera.dark.astype(np.uint16), **cards | own)
    write(tmp_path / "weak", (camera.dark / 16).astype(np.uint16))
    write(tmp_path / "bytes", (camera.flat() / 257).astype(np.uint8))
    usual, notes = (
        command("info", "light", *more, cwd=tmp_path).records[0]["notes"]
        for more in ([], flags.split())
    )
    assert words in " ".join(notes) if words else set(notes) <= set(usual)
