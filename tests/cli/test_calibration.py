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
    write(master, camera.flat(), ROWORDER="BOTTOM-UP")
    assert "ROWORDER" in command.refuses(light, "--flat", master)
    assert "input" in command.refuses(light, "--flat", master, "--overwrite", "-o", master)
