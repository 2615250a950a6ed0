# SPDX-License-Identifier: GPL-3.0-or-later
"""`neural-demosaic profile`, and finding its results again."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from scipy.ndimage import gaussian_filter
from support.dng import SHORT, write_dng
from support.scene import Sensor, make_scene

SHAPE = (256, 384)
SENSOR = Sensor(black=512, white=16383, shot=2e-4, read=1e-6)
ISO_TAG = 34855


@pytest.fixture(scope="module")
def smooth():
    ramp = 0.9 * np.linspace(0.03, 1, SHAPE[1]) ** 2
    return np.broadcast_to(ramp[:, None], (*SHAPE, 3))


@pytest.fixture(scope="module")
def rough(smooth):
    """Grain as fine as the pixels, which a single frame cannot tell from noise."""
    return smooth * (1 + 0.03 * np.random.default_rng(5).normal(size=(*SHAPE, 1)))


@pytest.fixture
def home(tmp_path):
    folders = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_DATA_DIRS")
    return {"env": {name: str(tmp_path / name) for name in folders}}


@pytest.fixture
def raws(tmp_path):
    """Writes a DNG of each scene, or of each ready mosaic."""
    written = []

    def write(scenes, iso=400, sensor=SENSOR, **tags):
        start = len(written)
        for scene in scenes:
            samples = sensor.capture(scene, len(written)) if scene.ndim == 3 else scene
            path = tmp_path / f"{len(written)}.dng"
            written.append(write_dng(path, samples, sensor, exif={ISO_TAG: (SHORT, iso)}, **tags))
        return written[start:]

    return write


@pytest.fixture
def measure(command, tmp_path, home):
    def run(*arguments, **options):
        command("profile", *arguments, "-o", tmp_path / "camera.json", **home, **options)
        return json.loads((tmp_path / "camera.json").read_text())

    return run


def at_iso(iso):
    return replace(SENSOR, shot=5e-7 * iso, read=2e-7 + 5e-12 * iso**2)


def test_burst_with_flicker_and_motion(measure, raws, rough):
    scenes = [rough * light for light in (1, 1.03, 0.98, 1)]
    for index, scene in enumerate(scenes):
        scene[:40] = np.roll(scene[:40], 3 * index, axis=1)
    (entry,) = measure(*raws(scenes))["isos"]
    assert (entry["iso"], entry["method"], entry["lit-frames"]) == (400, "burst", 4)
    assert entry["shot"] == pytest.approx(SENSOR.shot, rel=0.03)
    assert entry["read"] == pytest.approx(SENSOR.read, rel=0.1)


def test_ordinary_shots(measure, raws):
    scenes = [gaussian_filter(make_scene(*SHAPE, seed), (1, 1, 0)) for seed in range(3)]
    (entry,) = measure(*raws(scenes))["isos"]
    assert entry["method"] == "shots"
    assert entry["shot"] * 0.1 + entry["read"] == pytest.approx(2.1e-5, rel=0.1)


def test_one_file_twice_is_no_burst(measure, raws, smooth):
    samples = SENSOR.capture(smooth)
    (entry,) = measure(*raws([samples, samples]))["isos"]
    assert entry["method"] == "shots"
    assert entry["shot"] == pytest.approx(SENSOR.shot, rel=0.1)


def test_channels(measure, raws, smooth):
    frames = [SENSOR.capture(smooth, seed) for seed in range(4)]
    for frame in frames:
        frame[::2, ::2] = np.rint((frame[::2, ::2] - 512.0) * 1.2 + 512)
    channels = measure(*raws(frames))["isos"][0]["channels"]
    shots = [channels[colour]["shot"] / SENSOR.shot for colour in ("red", "green", "blue")]
    assert shots == pytest.approx([1.2, 1, 1], rel=0.05)


@pytest.mark.parametrize(
    "pattern", ["GRGGBG/GBGGRG/RGRBGB/GBGGRG/GRGGBG/BGBRGR", "RGGR/GBBG/GBBG/RGGR", "mono"]
)
def test_channels_under_other_filters(measure, tmp_path, smooth, pattern):
    rows = ["G"] if pattern == "mono" else pattern.split("/")
    y, x = np.indices(SHAPE) % len(rows)
    colours = np.array([["RGB".index(letter) for letter in row] for row in rows])[y, x]
    shots = SENSOR.shot * np.array([1.5, 1, 0.7])
    light = smooth[..., 0] * np.array([0.5, 1, 0.7])[colours]
    frames = [tmp_path / f"{seed}.tif" for seed in range(8)]
    for seed, path in enumerate(frames):
        level = np.random.default_rng(seed).normal(light, np.sqrt(shots[colours] * light + 1e-6))
        tifffile.imwrite(path, np.rint(512 + level * (16383 - 512)).astype(np.uint16))
    profile = measure(*frames, "--pattern", pattern, "--black", 512, "--white", 16383)
    assert profile["pattern"] == pattern
    for colour in np.unique(colours):
        channel = profile["isos"][0]["channels"][("red", "green", "blue")[colour]]
        assert channel["shot"] == pytest.approx(shots[colour], rel=0.08)


def test_flats_and_darks_of_an_unknown_sensor(command, measure, tmp_path):
    rng = np.random.default_rng(1)
    for seed, light in enumerate([0, 0, 0.1, 0.1, 0.7, 0.7]):
        samples = SENSOR.capture(np.full((*SHAPE, 3), light), seed) + rng.normal(0, 6, (256, 1))
        samples[[20, 101], [31, 200]] = 16383
        tifffile.imwrite(tmp_path / f"{seed}.tif", samples.round().astype(np.uint16))

    profile = measure(*sorted(tmp_path.glob("*.tif")))
    (entry,) = profile["isos"]
    assert (entry["dark-frames"], entry["lit-frames"]) == (2, 4)
    assert entry["black"] == pytest.approx([512] * 4, abs=1.5)
    assert entry["shot"] == pytest.approx(SENSOR.shot, rel=0.03)
    assert entry["read"] == pytest.approx(SENSOR.read, rel=0.05)
    assert entry["banding"]["rows"] == pytest.approx((6 / 15871) ** 2, rel=0.25)
    assert entry["banding"]["columns"] < entry["banding"]["rows"] / 20
    assert entry["hot-pixels"] == [[31, 20], [200, 101]]

    info = command.info(tmp_path / "4.tif", "--camera", tmp_path / "camera.json")
    assert (info["shot"], info["black"]) == (profile["shot"], profile["black"])


def test_darks_whose_noise_neighbours_share(measure, raws, smooth):
    def with_smear(scene, seed):
        smear = gaussian_filter(np.random.default_rng(seed + 9).normal(size=SHAPE), 1, mode="wrap")
        return np.uint16(SENSOR.capture(scene, seed) + 0.005 * 15871 * smear / smear.std() + 0.5)

    frames = [with_smear(scene, seed) for seed, scene in enumerate([smooth] * 2 + [0 * smooth] * 2)]
    (entry,) = measure(*raws(frames))["isos"]
    assert entry["dark-frames"] == 2
    # Only the part that differs between samples of one colour, two pixels apart, is measured.
    assert entry["read"] == pytest.approx(1e-6 + 0.005**2 * (1 - np.exp(-1)) ** 2, 0.1)
    assert entry["shot"] == pytest.approx(SENSOR.shot, 0.1)


def test_found_by_camera_and_iso(command, raws, home, smooth, rough):
    for iso in (1600, 100):  # the second run adds to the first
        command("profile", *raws([smooth] * 3, iso, at_iso(iso)), **home)

    def info(iso, sensor=None, **tags):
        return command("info", *raws([rough], iso, sensor or at_iso(iso), **tags), **home).records[
            0
        ]

    between = info(400)
    assert between["origin"]["shot"] == "read"
    assert between["shot"] == pytest.approx(at_iso(400).shot, rel=0.03)
    assert between["read"] == pytest.approx(at_iso(400).read, rel=0.15)
    assert info(3200)["origin"]["shot"] == "guessed"
    assert info(400, Model="Testing Two")["origin"]["shot"] == "guessed"
    assert "does not fit" in str(info(400, at_iso(3200))["notes"])


def test_named_with_camera_flag(command, measure, raws, smooth, tmp_path, home):
    files = raws([smooth] * 2, 100, at_iso(100)) + raws([smooth] * 2, 800, at_iso(800))
    entries = measure(*files)["isos"]
    info = command("info", files[-1], "--camera", tmp_path / "camera.json", **home).records[0]
    assert info["shot"] == entries[1]["shot"]

    plot = ElementTree.parse(tmp_path / "camera.svg")
    assert len(plot.findall("{*}polyline")) == 2
    assert len(plot.findall("{*}circle")) > 30


def test_a_new_profile_redoes_results(command, raws, smooth, home):
    files = raws([smooth[:64, :128]] * 2)
    develop = (files[0], "--json", "--device", "cpu")
    command(*develop, **home)
    assert command(*develop, **home).records[0]["status"] == "skipped"
    command("profile", *files, **home)
    assert command(*develop, **home).records[0]["status"] == "done"


def test_darktable_fills_in(measure, raws, smooth, tmp_path):
    curve = [{"iso": iso, "a": [9, a, 9]} for iso, a in ((100, 1e-6), (400, 3e-6), (1600, 9e-6))]
    curve.append({"iso": 800, "a": [1, 1, 1], "skip": True})
    maker = {"maker": "Testing", "models": [{"model": "One", "profiles": curve}]}
    files = raws([smooth] * 2)
    assert len(measure(*files, "--darktable")["isos"]) == 1

    folder = tmp_path / "XDG_DATA_DIRS" / "darktable"
    folder.mkdir(parents=True)
    (folder / "noiseprofiles.json").write_text(json.dumps({"noiseprofiles": [maker]}))
    entries = measure(*files, "--darktable")["isos"]
    assert [entry["method"] for entry in entries] == ["darktable", "burst", "darktable"]
    assert entries[2]["shot"] == pytest.approx(3 * entries[1]["shot"], rel=1e-4)


def test_refusals(command, measure, raws, smooth, tmp_path, home):
    (lit,), (dark,) = raws([smooth]), raws([smooth * 0])
    output = tmp_path / "mine.json"
    assert "light" in command.refuses("profile", dark, "-o", output, **home)
    assert ".json" in command.refuses("profile", lit, "-o", "x.tif", status=2, **home)
    output.write_text("precious")
    assert "--overwrite" in command.refuses("profile", lit, "-o", output, **home)
    assert output.read_text() == "precious"

    others = [*raws([smooth], Model="Other"), *raws([smooth[:128]]), tmp_path / "missing.dng"]
    assert measure(lit, *others, status=1)["isos"][0]["lit-frames"] == 1


@pytest.mark.parametrize("text", ["", "[[[", '{"isos": [1]}', '{"version": 2}'])
def test_damaged_profile_is_named_and_ignored(command, raws, smooth, tmp_path, home, text):
    folder = tmp_path / "XDG_DATA_HOME" / "neural-demosaic" / "profiles"
    folder.mkdir(parents=True)
    (folder / "bad.json").write_text(text)
    assert "bad.json is ignored" in command("info", *raws([smooth]), **home).stderr
