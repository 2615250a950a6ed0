# SPDX-License-Identifier: GPL-3.0-or-later
"""The examples that `adapt` gives the trainer: their ground truth, and their noise."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.ndimage import shift, uniform_filter1d
from support.dng import SHORT, write_dng
from support.scene import Sensor

SIDE, BATCH = 64, 8
HELD_OUT, ANCHORS = 8 * BATCH, 32 * BATCH
SHOT = np.dtype(
    [
        ("slot", "f4"),
        *((name, "f4", 4) for name in ("black", "scale", "gain")),
        *((name, "f4") for name in ("ceiling", "shot", "read", "lift", "in", "out", "sigma")),
        ("srgb", "i4"),
        ("to_display", "f4", (3, 3)),
        ("shifts", "f4", (2, 2)),
        ("mosaic", "f4", (SIDE, SIDE)),
        ("target", "f4", (SIDE, SIDE, 3)),
    ]
)
ISO_TAG = 34855
COLOUR = np.array([0.2, 0.1, 0.05])


@pytest.fixture
def shots(adapt, tmp_path):
    """The held-out examples, and those for training."""

    def run(*more):
        path = tmp_path / "shots"
        flags = [f"--patch={SIDE}", f"--batch={BATCH}", "--steps=8", "--overwrite"]
        # So few steps need not improve the model.
        said = adapt(*more, *flags, env={"SHOTS": str(path)}, status=None).stderr
        assert said.startswith("neural-demosaic: pictures: ")
        stored = np.fromfile(path, SHOT)
        told_nothing = stored["sigma"] == 0
        assert set(stored["slot"][told_nothing]) == set(range(HELD_OUT, HELD_OUT + ANCHORS))
        return stored[stored["slot"] < HELD_OUT], stored[stored["slot"] >= HELD_OUT + ANCHORS]

    return run


def light(shots):
    site = (np.indices((SIDE, SIDE)) % 2).sum(0)
    return np.take_along_axis(shots["target"], site[None, ..., None], 3)[..., 0]


def noise(shots):
    return shots["mosaic"] - light(shots)


def seen(shots):
    """The truth as linear sRGB."""
    return np.einsum("nij,nyxj->nyxi", shots["to_display"], shots["target"])


@pytest.mark.parametrize("shot", [1e-4, 2e-2])
def test_noise_is_the_profiles(shots, photos, write_profile, shot):
    write_profile({"shot": shot, "read": 1e-5})
    held_out, training = shots(photos)
    dim = light(held_out) < 0.4
    scaled = (noise(held_out) / np.sqrt(shot * light(held_out) + 1e-5))[dim]
    assert scaled.mean() == pytest.approx(0, abs=0.01)
    assert scaled.var() == pytest.approx(1, 0.02)
    assert held_out["shot"] == pytest.approx(shot)
    assert held_out["lift"] == pytest.approx(held_out["gain"].max(1) * (4 * 1e-5**0.5 + shot))
    assert 0.5 < training["shot"].min() / shot < training["shot"].max() / shot < 2


def test_a_model_that_takes_shifts_is_shown_fringes(shots, photos, write_profile, repo):
    write_profile({"shot": 0, "read": 1e-10})
    assert not shots(photos)[0]["shifts"].any()
    held_out = shots(photos, "--model", repo / "tests/fixtures/shifted.safetensors")[0]
    fringed = held_out["shifts"].any((1, 2))
    assert 0.25 < fringed.mean() < 0.75
    assert np.abs(noise(held_out[~fringed])).max() < 1e-4

    misses = []
    for shot in held_out[fringed & (held_out["target"].max((1, 2, 3)) < 1)]:
        for odd in (0, 1):
            sites = np.s_[8 + odd : -8 : 2, 8 + odd : -8 : 2]
            aligned = shot["target"][..., 2 * odd]
            guesses = np.stack([shift(aligned, -shot["shifts"][odd])[sites], aligned[sites]])
            misses.append(np.abs(guesses - shot["mosaic"][sites]).mean((1, 2)))
    as_told, unshifted = np.mean(misses, 0)
    assert as_told < 0.2 * unshifted


def test_a_model_for_another_sensor_is_refused(adapt, photos, repo):
    model = repo / "tests/fixtures/xtrans.safetensors"
    assert "only models for Bayer" in adapt(photos, "--model", model, status=2).stderr


def test_banding_comes_on_top_of_the_read_noise(shots, photos, write_profile):
    write_profile({"shot": 0, "banding": {"rows": 3e-5, "columns": 1e-5}})
    held_out = shots(photos)[0]
    errors = noise(held_out[held_out["target"].max((1, 2, 3)) < 0.9])
    assert errors.var() == pytest.approx(1.4e-4, 0.05)
    assert np.mean(errors[:, :, 1:] * errors[:, :, :-1]) == pytest.approx(3e-5, 0.15)
    assert np.mean(errors[:, 1:] * errors[:, :-1]) == pytest.approx(1e-5, 0.15)


def dark_frame(seed=0):
    """Its noise is smeared along the rows, and twice as strong on red. It is GBRG."""
    smeared = uniform_filter1d(np.random.default_rng(seed).normal(size=(400, 400)), 4) * 2
    smeared[1::2, ::2] *= 2
    frame = 530 + 0.005 * (4095 - 512) * smeared
    frame[100:300:20, 100:300:20] = 4000
    return np.rint(frame).astype(np.uint16)


def test_dark_frames_give_their_own_noise_without_hot_pixels(
    shots, photos, write_profile, tmp_path
):
    write_profile({"iso": 100, "shot": 1e-9, "read": 4e-5}, {"iso": 800})
    sensor = Sensor("GBRG", black=512)
    (tmp_path / "darks").mkdir()
    for iso in (100, 800):
        write_dng(
            tmp_path / f"darks/{iso}.dng", dark_frame(iso), sensor, exif={ISO_TAG: (SHORT, iso)}
        )

    held_out = shots(photos, "--darks", tmp_path / "darks", "--iso=100")[0]
    errors = noise(held_out[held_out["target"].max((1, 2, 3)) < 0.9])
    assert errors.mean() == pytest.approx(0, abs=3e-4)
    assert np.abs(errors).max() < 0.06
    assert errors[:, ::2, ::2].std() == pytest.approx(0.01, 0.06)
    assert errors[:, 1::2].std() == pytest.approx(0.005, 0.06)
    assert np.mean(errors[:, 1::2, 1:] * errors[:, 1::2, :-1]) == pytest.approx(
        0.75 * 0.005**2, 0.1
    )


def test_frames_that_are_no_use_as_darks_are_refused(adapt, photos, write_profile, scene, tmp_path):
    frames = {
        "has light in it": Sensor(black=512).capture(np.tile(scene, (2, 2, 1))),
        "cut off at black": np.maximum(dark_frame(), 530),
    }
    for cause, frame in frames.items():
        tifffile.imwrite(tmp_path / "dark.tif", frame)
        said = adapt(photos, "--darks", tmp_path / "dark.tif", status=1).stderr
        assert cause in said
        assert "none of the dark frames" in said
    write_profile({"iso": 100}, {"iso": 800})
    assert "records no ISO" in adapt(photos, "--darks", tmp_path / "dark.tif", status=1).stderr


def save(path, colour):
    encoded = 1.055 * colour ** (1 / 2.4) - 0.055
    if path.suffix == ".dng":
        sensor = replace(Sensor("GRBG"), shot=1e-6, read=0)
        write_dng(path, sensor.capture(np.broadcast_to(colour, (770, 780, 3))), sensor)
    elif path.suffix == ".tif":
        tifffile.imwrite(path, np.full((200, 200, 3), 65535 * encoded, np.uint16))
    elif path.suffix == ".tiff":
        tifffile.imwrite(path, np.full((200, 200, 3), colour, np.float32), photometric="rgb")
    else:
        Image.new("RGB", (400, 400), tuple(round(255 * v) for v in encoded)).save(path, quality=98)


@pytest.mark.parametrize("ending", ["png", "jpg", "tif", "tiff", "dng"])
def test_truth_is_the_pictures_light_and_files_are_held_out_whole(shots, tmp_path, ending):
    folder = tmp_path / "pictures"
    folder.mkdir()
    save(folder / f"a.{ending}", COLOUR)
    save(folder / f"b.{ending}", COLOUR[::-1])
    held_out, training = shots(folder)
    assert np.abs(seen(held_out) - COLOUR).max() < 0.008
    assert np.abs(seen(training) - COLOUR[::-1]).max() < 0.008
    assert held_out["target"].mean((1, 2, 3)).std() > 0.01


def test_a_jpeg_that_is_cut_off_is_refused(adapt, photos, tmp_path):
    path = tmp_path / "cut.jpg"
    Image.open(photos / "0.png").resize((400, 400)).save(path)
    path.write_bytes(path.read_bytes()[:3000])
    assert "cut.jpg: the file is damaged" in adapt(photos, path, status=1).stderr
