# SPDX-License-Identifier: GPL-3.0-or-later
"""The shipped models on what real sensors do. Every scene is synthetic and seeded."""

import os

import numpy as np
import pytest
from scipy import ndimage
from support.develop import MODELS, Developer, flat, spots
from support.scene import QUAD, XTRANS, Sensor, colours, psnr, sample

ISO6400 = Sensor(shot=2.5e-3, read=1e-5)
DARK = Sensor(shot=1e-4, read=1e-5)
INSIDE = np.s_[16:-16, 16:-16]
FILTERS = {"bayer": "RGGB", "xtrans": XTRANS, "quad": QUAD, "mono": "mono"}


# The model card lists these limits.
SHORT = {
    "test_above_100_smooths_even_sharp_blocks[fast-xtrans]": "strength 150 takes 1 %",
}


@pytest.fixture(autouse=True)
def known_limit(request):
    if reason := SHORT.get(request.node.name):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))


@pytest.fixture(autouse=True)
def in_fp32(monkeypatch):
    """Some limits lie within a per cent of what the weights do. tests/cpu bounds what bf16 adds."""
    monkeypatch.setenv("ND_CPU", os.environ.get("ND_CPU", "fp32"))


@pytest.fixture(params=FILTERS)
def pattern(request):
    return FILTERS[request.param]


@pytest.fixture(params=MODELS)
def develop(request, command, tmp_path, pattern):
    return Developer(command, tmp_path, request.param, pattern)


@pytest.fixture
def iso6400(develop):
    return develop.fit(ISO6400)


@pytest.fixture
def dark(develop):
    return develop.fit(DARK)


@pytest.fixture
def sensor(develop):
    return develop.fit(Sensor(shot=2e-4, read=1e-6))


def only(*names):
    return pytest.mark.parametrize("pattern", names, indirect=True)


in_colour = only("bayer", "xtrans", "quad")


def sigma(sensor, level):
    return np.sqrt(sensor.shot * level + sensor.read)


def noise_left(result):
    return result[INSIDE].std((0, 1)).mean()


def plane_means(mosaic, pattern, where=...):
    sites = colours(mosaic.shape, pattern)[where]
    wanted = (1, 1, 1) if pattern == "mono" else (0, 1, 2)
    return np.array([mosaic[where][sites == colour].mean() for colour in wanted])


class TestNoise:
    @pytest.mark.parametrize(
        ("shot", "read"), [(1e-6, 0), (1e-6, 1e-4), (1e-4, 1e-8), (2e-3, 1e-4), (3e-2, 0)]
    )
    def test_any_mix_of_shot_and_read_is_removed(self, develop, shot, read):
        sensor, scene = develop.fit(Sensor(shot=shot, read=read)), flat([0.3, 0.25, 0.2])
        result = develop(sensor.expose(scene), sensor)
        assert noise_left(result) < 0.25 * sigma(sensor, sensor.see(scene).mean()) + 2e-4

    @pytest.mark.parametrize("wb", [(1, 1, 1), (0.8, 1, 4), (4, 1, 0.8), (4, 1, 4)])
    @in_colour
    def test_any_gains_work(self, develop, scene, wb):
        sensor = develop.fit(Sensor(wb=wb, shot=1e-3, read=1e-6))
        scene = 0.9 * scene
        mosaic, truth = sensor.expose(scene), sensor.see(scene)
        # The larger cells leave wider gaps between their red and blue samples.
        least = 10 if sensor.pattern == "RGGB" else 9
        before = psnr(mosaic, sample(truth, sensor.pattern))
        assert psnr(develop(mosaic, sensor), truth, 8) > before + least

    def test_heavy_tails_leave_no_specks(self, develop):
        scene = flat([0.02] * 3)
        noise = np.random.default_rng(0).standard_t(6, scene.shape[:2]) / np.sqrt(6 / 4)
        sensor = develop.fit(Sensor(shot=1e-5, read=1e-5))
        result = develop(
            sample(sensor.see(scene), sensor.pattern) + noise * sigma(sensor, 0.02), sensor
        )
        error = np.abs(result - sensor.see(scene))[INSIDE]
        assert np.quantile(error, 0.999) < 0.6 * sigma(sensor, 0.02)

    @pytest.mark.parametrize("axis", [0, 1])
    def test_banding_is_removed(self, develop, dark, axis):
        scene = flat([0.01] * 3)
        bands = np.random.default_rng(1).normal(0, 0.25 * dark.read**0.5, len(scene))
        result = develop(dark.expose(scene) + np.expand_dims(bands, axis), dark)
        assert result[INSIDE][..., 1].mean(axis).std() < 0.4 * bands.std()

    def test_coarse_numbers_leave_no_steps(self, develop):
        scene = flat([1.0] * 3) * np.linspace(0.05, 0.1, 160, dtype=np.float32)[:, None]
        sensor, step = develop.fit(Sensor(shot=2e-5, read=1e-6)), 1 / 255
        mosaic = np.round(sensor.expose(scene) / step) * step
        result = develop(
            mosaic, develop.fit(Sensor(shot=sensor.shot, read=sensor.read + step**2 / 12))
        )
        assert (result - sensor.see(scene))[INSIDE].std() < 0.1 * step

    @only("bayer")
    def test_unequal_greens_draw_no_maze(self, develop):
        sensor = develop.fit(Sensor(shot=1e-4, read=1e-7))
        mosaic = sensor.expose(flat([0.4] * 3))
        mosaic[0::2, 1::2] *= 1.01
        mosaic[1::2, 0::2] *= 0.99
        green = develop(mosaic, sensor)[INSIDE][..., 1]
        assert abs(green[0::2, 1::2].mean() / green[1::2, 0::2].mean() - 1) < 0.004
        assert green.std() < 0.004 * 0.4

    def test_shadows_clamped_at_black_are_not_lifted(self, develop, dark):
        scene = flat([0.001] * 3)
        mosaic = np.maximum(dark.expose(scene), 0)
        truth = dark.see(scene)[0, 0]
        lifted = plane_means(mosaic, dark.pattern) - truth
        assert np.all(np.abs(develop(mosaic, dark)[INSIDE].mean((0, 1)) - truth) < 0.5 * lifted)

    def test_hot_and_dead_pixels_vanish(self, develop):
        sensor, scene = develop.fit(Sensor()), flat([0.2] * 3)
        mosaic = sensor.expose(scene)
        mosaic[40, 40] = mosaic[61, 80] = mosaic[101, 51] = 1
        mosaic[120, 121] = 0
        assert np.abs(develop(mosaic, sensor) - sensor.see(scene))[INSIDE].max() < 0.01


@in_colour
class TestColour:
    """Waves of colour give nearly the mosaic of the finest grey stripes."""

    @pytest.mark.parametrize("hue", [(1, -1, 1), (1, 0, -1), (1, -0.5, 0), (0, -0.5, 1)])
    @pytest.mark.parametrize("slant", [0, 0.4])
    def test_broad_waves_of_colour_stay_smooth(self, develop, sensor, hue, slant):
        y, x = np.mgrid[:160, :160]
        wave = np.sin((x + slant * y) * 2 * np.pi / 32)[..., None]
        scene = (0.3 * (1 + 0.2 * wave * hue)).astype(np.float32)
        error = develop(sensor.expose(scene), sensor) - sensor.see(scene)
        assert error[INSIDE].std() < sigma(sensor, 0.3)

    def test_fine_stripes_of_any_colour_stay_stripes(self, develop, sensor):
        rng, (y, x) = np.random.default_rng(0), np.mgrid[:96, :96]
        scores = []
        for _ in range(30):
            angle, period, hue = rng.uniform(0, np.pi), rng.uniform(6, 20), rng.uniform(-1, 1, 3)
            wave = np.sin((x * np.cos(angle) + y * np.sin(angle)) * 2 * np.pi / period)
            scene = (0.3 * (1 + 0.4 * wave[..., None] * hue)).astype(np.float32)
            result = develop(sensor.expose(scene), sensor)
            scores.append(psnr(result, sensor.see(scene), 16))
        assert np.percentile(scores, 10) > 38

    def test_the_finest_grey_stripes_stay_grey(self, develop, sensor):
        wave = np.sin(np.arange(160, dtype=np.float32) * 2 * np.pi * 0.42)
        scene = flat([0.3] * 3) * (1 + 0.5 * wave[:, None])
        result = develop(sensor.expose(scene), sensor) * sensor.wb
        assert np.ptp(result[INSIDE], axis=2).mean() < 0.015


class TestStrength:
    @pytest.mark.parametrize("strength", [0, 50, 100, 200])
    @pytest.mark.parametrize(
        ("noise", "colour"),
        [
            (Sensor(shot=6.667e-5, read=0), (0.18, 0.18, 0.18)),
            (ISO6400, (0.18, 0.18, 0.18)),
            (ISO6400, (0.7, 0.2, 0.05)),
            (Sensor(shot=1e-2, read=1e-4), (0.05, 0.1, 0.3)),
            (DARK, (0.002, 0.002, 0.002)),
            (DARK, (0, 0, 0)),
        ],
    )
    def test_flat_patch_keeps_its_mean(self, develop, noise, colour, strength):
        sensor = develop.fit(noise)
        mosaic, truth = sensor.expose(flat(colour)), sensor.see(flat(colour))[0, 0]
        found = develop(mosaic, sensor, "--strength", strength)[INSIDE].mean((0, 1))
        allowed = np.maximum(0.005 * truth, 0.1 * sigma(sensor, truth))
        assert np.all(np.abs(found - plane_means(mosaic, sensor.pattern, INSIDE)) < allowed)

    def test_noise_falls_in_even_steps(self, develop, iso6400):
        mosaic = iso6400.expose(flat([0.18] * 3))
        left = [noise_left(develop(mosaic, iso6400, "--strength", s)) for s in range(0, 101, 25)]
        assert left[0] > 0.7 * sigma(iso6400, 0.12)
        assert -np.diff(left) / left[0] == pytest.approx([0.24] * 4, abs=0.04)

    @pytest.mark.parametrize("blur", [0.7, 1.2])
    def test_above_100_smooths_more(self, develop, iso6400, blur):
        texture = ndimage.gaussian_filter(np.random.default_rng(2).normal(size=(160, 160)), blur)
        mosaic = iso6400.expose(flat([0.18] * 3) + 0.03 * texture[..., None] / texture.std())
        left = [noise_left(develop(mosaic, iso6400, "--strength", s)) for s in (100, 150, 200)]
        assert left[0] > 1.1 * left[1] > 1.21 * left[2]
        assert left[0] > 1.25 * left[2]

    def test_above_100_smooths_even_sharp_blocks(self, develop, iso6400):
        texture = np.random.default_rng(2).normal(0, 0.03, (80, 80, 1)).repeat(2, 0).repeat(2, 1)
        mosaic = iso6400.expose(flat([0.18] * 3) + texture)
        left = [noise_left(develop(mosaic, iso6400, "--strength", s)) for s in (100, 150, 200)]
        assert left[0] > 1.05 * left[1] > 1.25 * left[2]

    def test_grain_at_0_is_even_and_no_maze(self, develop, iso6400):
        result = develop(iso6400.expose(flat([0.18] * 3, 256)), iso6400, "--strength", 0)
        green = result[INSIDE][..., 1] - result[INSIDE][..., 1].mean()
        by_site = [green[y::2, x::2].std() for y in (0, 1) for x in (0, 1)]
        assert max(by_site) < 1.5 * min(by_site)
        # A maze is made of short strokes, which make neighbours along an axis alike.
        for neighbours in (green[1:] * green[:-1], green[:, 1:] * green[:, :-1]):
            assert abs(neighbours.mean()) < 0.15 * green.var()

    def test_grain_puts_back_grey_noise(self, develop, iso6400):
        mosaic = iso6400.expose(flat([0.18] * 3))
        added = (develop(mosaic, iso6400, "--grain", 50) - develop(mosaic, iso6400)) * iso6400.wb
        assert 0.3 < added.std() / sigma(iso6400, 0.18) < 0.8
        assert added.std(2).mean() < 0.02 * added.std()

    @pytest.mark.parametrize("peak", [0.005, 0.1])
    def test_stars_keep_flux_and_width_in_a_stack_at_0(self, develop, peak):
        # The 144 stars of one frame stand for 144 frames of one star.
        # Quad Bayer counts red and blue every 4 pixels, so only a dithered stack has their flux.
        pitch = 25 if develop.pattern == QUAD else 24
        side = 12 * pitch
        centres = [(y, x) for y in range(12, side, pitch) for x in range(12, side, pitch)]
        stars = spots(centres, lambda r: peak * np.exp(-0.5 * (r / 1.5) ** 2), side)
        sensor = develop.fit(Sensor(shot=1e-4, read=4e-6))
        # The same noise without the stars takes the sky and most of the chance out of the sums.
        with_stars, sky = (
            develop(sensor.expose(0.01 + light), sensor, "--strength", 0, "--keep-flux", "yes")
            for light in (stars, 0 * stars)
        )
        stack = ((with_stars - sky) * sensor.wb).reshape(12, pitch, 12, pitch, 3).mean((0, 2))
        truth = stars[:pitch, :pitch]
        assert stack.sum((0, 1)) == pytest.approx(truth.sum((0, 1)), rel=0.05)
        # Flux over peak is the square of a width, and unlike a moment it ignores the far wings.
        widths = [np.sqrt(star.sum() / star[12, 12].sum()) for star in (stack, truth)]
        assert widths[0] == pytest.approx(widths[1], rel=0.05)


class TestHighlights:
    def shown(self, develop, sensor, scene):
        return develop(sensor.expose(scene), sensor, space="linear-srgb")

    def test_a_blown_glow_is_neutral_smooth_and_has_no_dark_ring(self, develop, sensor):
        scene = spots([(80, 80)], lambda r: 0.1 + 6 * np.exp(-0.5 * (r / 22) ** 2), 160)
        result = self.shown(develop, sensor, scene)
        blown = scene[..., 1] > 1
        assert (np.ptp(result, axis=2) / result.mean(2))[blown].max() < 0.08
        assert np.all(result[blown] > 0.97)
        core = result[68:92, 68:92]
        assert core.std() < 0.01 * core.mean()

    @in_colour
    def test_detail_is_rebuilt_from_the_channels_that_did_not_clip(self, develop, sensor):
        stripes = 1.3 + 0.2 * np.sin(np.arange(160, dtype=np.float32) / 2)
        scene = flat([1.0] * 3) * stripes[:, None]
        assert np.abs(self.shown(develop, sensor, scene) - scene)[INSIDE].mean() < 0.03

    @pytest.mark.parametrize("centre", [(32, 32), (32.5, 33), (33.3, 32.8)])
    @pytest.mark.parametrize(
        "profile",
        [lambda r: 20 * np.exp(-0.5 * (r / 1.5) ** 2), lambda r: 10 * np.clip(7 - r, 0, 1)],
        ids=["star", "lamp"],
    )
    def test_clipped_lights_on_black_stay_round(self, develop, sensor, profile, centre):
        result = np.minimum(self.shown(develop, sensor, spots([centre], profile, 64)).mean(2), 1)
        y, x = np.mgrid[:64, :64] - np.array(centre)[:, None, None]
        offsets, distance = np.stack([y.ravel(), x.ravel()]), np.hypot(y, x)
        weights = np.clip(result * (distance < 12), 0, 1).ravel()
        short, long = np.sqrt(np.linalg.eigvalsh(np.cov(offsets, aweights=weights)))
        assert long < 1.06 * short
        assert np.abs(offsets @ weights / weights.sum()).max() < 0.25
        assert np.abs(result[distance > 10]).max() < 0.01
        assert result.min() > -0.02

    def test_the_harshest_mosaic_stays_far_from_overflow(self, develop):
        mosaic = np.random.default_rng(3).integers(0, 2, (96, 96)).astype(np.float32)
        result = develop(
            mosaic, develop.fit(Sensor(wb=(4, 1, 4), shot=3e-2, read=1e-2)), "--strength", 200
        )
        assert np.abs(result).max() < 10
