# SPDX-License-Identifier: GPL-3.0-or-later
"""The dialog, worked with keys and mouse. The screen must come to show the command's pixels."""

import contextlib
import gettext
import shutil

import numpy as np
import pytest
from astropy.io import fits
from support.desktop import HEIGHT, WIDTH, locate
from support.dng import write_dng
from support.gimp import WINDOWED, Gimp, GimpError, wait_for

TITLE = "^Neural Demosaic$"
OPEN = "layer = develop(image, mode='INTERACTIVE')"


@pytest.fixture(scope="module")
def console(windowed):
    return windowed


@pytest.fixture
def dialog(gimp, desktop):
    """dialog(path) opens a file and the dialog on it, with no last values unless it is told."""

    def start(path, forget=True):
        if forget:
            gimp.forget_last_values()
        gimp("image = load(path); before = state(image)", path=path)
        gimp.start(OPEN)
        return desktop.focus(TITLE)

    yield start
    if gimp.busy:
        gimp.kill_plug_ins()
        with contextlib.suppress(GimpError):
            gimp.finish()


def accept(gimp, desktop):
    desktop.keys("alt+o")
    gimp.finish()
    return gimp("pixels(layer)")


def reset(desktop):
    desktop.keys("alt+r")
    desktop.settled()
    desktop.keys("Down", "space")


def cancel(gimp, desktop):
    desktop.keys("alt+c")
    with pytest.raises(GimpError, match="cancel"):
        gimp.finish()
    assert gimp("state(image) == before")


def test_ok_alone_gives_what_the_preview_showed(gimp, desktop, dialog, mosaic_file, by_command):
    window = dialog(mosaic_file)
    wanted = by_command(mosaic_file)
    desktop.shows(wanted)

    desktop.keys("alt+d", "alt+u", "alt+p")
    desktop.settled()
    width, height = desktop.geometry(window)[2:]
    assert width <= WIDTH - 100
    assert height <= HEIGHT - 60
    assert np.array_equal(accept(gimp, desktop), wanted)


def test_the_preview_shows_oblong_pixels(
    gimp, desktop, dialog, mosaic, sensor, by_command, tmp_path
):
    square = by_command(write_dng(tmp_path / "square.dng", mosaic, sensor))
    dialog(write_dng(tmp_path / "wide.dng", mosaic, sensor, DefaultScale=(2, 1)))
    desktop.shows(np.repeat(square, 2, axis=1))
    cancel(gimp, desktop)


def test_the_preview_follows_every_slider(gimp, desktop, dialog, mosaic_file, by_command):
    dialog(mosaic_file)
    flags = []
    for key, text, flag in [
        ("t", "40", "--strength=40"),
        ("g", "50", "--grain=50"),
        ("x", "0.5", "--exposure=0.5"),
        ("t", "150", "--strength=150"),
        ("m", "4000", "--wb=4000K,10"),
        ("i", "-20", "--wb=4000K,-20"),
    ]:
        desktop.fill(key, text)
        flags.append(flag)
        desktop.shows(wanted := by_command(mosaic_file, *flags), flag)
    assert np.array_equal(accept(gimp, desktop), wanted)

    dialog(mosaic_file, forget=False)
    desktop.shows(wanted, "the last values")
    reset(desktop)
    desktop.shows(by_command(mosaic_file), "the factory defaults")
    cancel(gimp, desktop)


def test_zoom_pan_navigator_and_split(gimp, desktop, dialog, repo, by_command):
    sample = repo / "samples/still-life.png"
    wanted = by_command(sample)
    width = desktop.geometry(dialog(sample))[2]
    x, y = desktop.shows(wanted[350:450, 550:650])

    desktop.drag(x, y, 91, -37)
    wait_for(lambda: desktop.shows(wanted[350:450, 550:650]) == (x + 91, y - 37), "the pan")

    desktop.click(width - 270, 16)
    assert desktop.shows(wanted[:300, :700]) == (12, 12)

    desktop.keys("alt+2")
    left, top = desktop.shows(wanted[60:160, 100:200].repeat(2, 0).repeat(2, 1))
    desktop.keys("alt+v")
    part = np.rint(wanted[60:160, 100:200].repeat(2, 0).repeat(2, 1) / 257)
    wait_for(lambda: not locate(part, desktop.screen()), "plain demosaicing")
    plain = desktop.settled()[top : top + 200, left : left + 200]
    assert np.abs(plain.mean((0, 1)) - part.mean((0, 1))).max() < 4
    desktop.shows(wanted[60:160, 240:340].repeat(2, 0).repeat(2, 1), "the other half")
    cancel(gimp, desktop)


def test_a_thumbnail_and_a_grey_spot(gimp, desktop, dialog, mosaic_file, by_command):
    dialog(mosaic_file)
    x, y = desktop.shows(by_command(mosaic_file))
    # The chosen thumbnail has a blue frame; its neighbours follow at that frame's width.
    rows, columns = np.nonzero((desktop.screen() == (0x35, 0x84, 0xE4)).all(axis=2))
    desktop.click(columns.max() + int(2.5 * np.ptp(columns)), int(rows.mean()))
    desktop.shows(swapped := by_command(mosaic_file, "--pattern", "BGGR"))

    spot = np.s_[79:91, 160:172]
    assert np.ptp(swapped[spot].mean((0, 1))) > 2000
    desktop.keys("alt+y")
    desktop.click(x + 166, y + 85)
    wait_for(lambda: np.ptp(desktop.screen()[y:, x:][spot].mean((0, 1))) < 2, "grey")
    assert np.ptp(accept(gimp, desktop)[spot].mean((0, 1))) < 500


def test_wrong_levels_hold_ok_back(gimp, desktop, dialog, mosaic_file, by_command):
    dialog(mosaic_file)
    desktop.unfold("d")
    desktop.type("300\t200")
    desktop.settled()
    desktop.keys("alt+o")
    desktop.settled()
    assert desktop.find(TITLE)

    desktop.keys("ctrl+a")
    desktop.type("4000")
    desktop.shows(wanted := by_command(mosaic_file, "--black", 300, "--white", 4000))
    assert np.array_equal(accept(gimp, desktop), wanted)


def test_last_values_yield_to_a_raws_own_data(
    gimp, desktop, dialog, mosaic_file, mosaic, sensor, by_command
):
    dialog(mosaic_file)
    desktop.fill("t", "30")
    desktop.unfold("d")
    desktop.type("400")
    desktop.shows(by_command(mosaic_file, "--strength", 30, "--black", 400))
    accept(gimp, desktop)

    raw = write_dng(mosaic_file.with_suffix(".dng"), mosaic, sensor)
    dialog(raw, forget=False)
    desktop.shows(wanted := by_command(raw, "--strength", 30))
    cancel(gimp, desktop)
    assert np.array_equal(gimp("pixels(develop(image, mode='WITH_LAST_VALS'))"), wanted)


def test_presets(gimp, desktop, dialog, mosaic_file, by_command):
    width = desktop.geometry(dialog(mosaic_file))[2]
    desktop.fill("x", "-1")
    desktop.shows(darker := by_command(mosaic_file, "--exposure=-1"))
    desktop.click(width - 68, 163)
    desktop.settled()
    desktop.type("dusk/dawn")
    desktop.keys("Return")
    wait_for(lambda: list(gimp.folder.glob("neural-demosaic/presets/*")), "the preset's file")
    desktop.settled()
    cancel(gimp, desktop)

    dialog(mosaic_file)
    desktop.shows(by_command(mosaic_file))
    desktop.keys("alt+e", "Down")
    desktop.shows(darker, "the preset")
    cancel(gimp, desktop)


def test_presets_of_each_version(gimp, desktop, dialog, mosaic_file, by_command, repo):
    folder = gimp.folder / "neural-demosaic/presets"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in ("first.preset1", "later.preset2"):
        shutil.copy(repo / "tests/trust/kept/dusk.preset1", folder / name)

    dialog(mosaic_file)
    desktop.shows(by_command(mosaic_file))
    desktop.keys("alt+e", "Down")
    desktop.shows(by_command(mosaic_file, "--exposure=-1"), "the kept preset")
    desktop.keys("Down")
    wait_for(lambda: "saved this preset" in gimp.log.read_text(errors="replace"), "the refusal")
    cancel(gimp, desktop)
    shutil.rmtree(folder)


def test_the_stretch_is_for_the_display_only(gimp, desktop, dialog, tmp_path, mosaic):
    faint = (mosaic // 16).astype(np.uint16) + np.uint16(300)
    faint[60:62, 90:92] = 60000
    fits.writeto(path := tmp_path / "sky.fits", faint, fits.Header({"BAYERPAT": "RGGB"}))
    dialog(path)
    stretched = desktop.settled(2)
    desktop.keys("alt+a")
    wait_for(lambda: np.median(desktop.screen()[240:300, 350:450]) < 30, "the frame as it is")
    assert 45 < np.median(stretched[240:300, 350:450]) < 90

    desktop.keys("alt+a")
    result = accept(gimp, desktop)
    assert np.abs(result - gimp("pixels(develop(image))")).max() < 1e-6


@pytest.mark.parametrize("language", ["de", "es", "fr", "zh_CN"])
def test_a_translated_dialog(profile, desktop, speaking, build, mosaic_file, by_command, language):
    """It fits the screen, answers to its own mnemonics, and takes a decimal comma."""
    words = gettext.translation("neural-demosaic", build / "po", [language])
    assert words.gettext("E_xposure") != "E_xposure"
    with Gimp(profile() | desktop.variables | speaking(language), WINDOWED) as gimp:
        gimp("procedure = Gimp.get_pdb().lookup_procedure('plug-in-neural-demosaic')")
        assert gimp("procedure.find_argument('exposure').nick") == words.gettext("Exposure")

        gimp.start(f"image = load(path); {OPEN}", path=mosaic_file)
        window = desktop.focus(f"^{words.gettext('Neural Demosaic')}$")
        desktop.shows(by_command(mosaic_file))
        assert desktop.geometry(window)[2] <= WIDTH
        desktop.fill(words.gettext("E_xposure").split("_")[1][0].lower(), "0,5")
        desktop.shows(by_command(mosaic_file, "--exposure", 0.5))
        assert gimp.complaints() == []


def test_the_users_models_are_listed(gimp, desktop, dialog, repo, mosaic_file, by_command):
    folder = gimp.folder / "data/neural-demosaic/models"
    folder.mkdir(parents=True)
    (folder / "mine.safetensors").symlink_to(repo / "tests/fixtures/unet.safetensors")
    (folder / "vanished.safetensors").symlink_to(folder / "nothing")
    dialog(mosaic_file)
    desktop.unfold("p")
    desktop.keys("Tab", "Tab", "space")
    desktop.settled()
    # The last row opens a file chooser.
    desktop.keys("End", "Up", "Return")
    desktop.shows(wanted := by_command(mosaic_file, "--model", folder / "mine.safetensors"))
    assert np.array_equal(accept(gimp, desktop), wanted)
