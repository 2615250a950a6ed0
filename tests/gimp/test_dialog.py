# SPDX-License-Identifier: GPL-3.0-or-later
"""The dialog, worked with keys and mouse. The screen must come to show the command's pixels."""

import contextlib
import gettext
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from support import lens
from support.desktop import HEIGHT, WIDTH, locate
from support.dng import opcodes, write_dng
from support.gimp import WINDOWED, Gimp, GimpError, wait_for
from support.scene import XTRANS

TITLE = "^Neural Demosaic$"
OPEN = "layer = develop(image, mode='INTERACTIVE')"
FILE_OPEN = """
    image = call("gimp-file-load", run_mode=Gimp.RunMode.INTERACTIVE, file=file(path)).index(1)
    layer = image.get_layers()[0]"""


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
    for stored in [*gimp.folder.glob("*.ini"), *gimp.folder.glob("plug-in-settings/*.default")]:
        stored.unlink()


def again(gimp, desktop, code=OPEN, **names):
    gimp.start(code, **names)
    return desktop.focus(TITLE)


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

    desktop.keys("alt+d", "alt+n", "alt+u")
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
    for keys, text, flag in [
        (["alt+t"], "40", "--strength=40"),
        (["alt+x"], "0.5", "--exposure=0.5"),
        ([], "-50", "--highlights=-50"),
        ([], "40", "--shadows=40"),
        ([], "20", "--contrast=20"),
        ([], "-30", "--saturation=-30"),
        (["alt+t"], "150", "--strength=150"),
        (["alt+m"], "4000", "--wb=4000K,10"),
        (["alt+i"], "-20", "--wb=4000K,-20"),
        (["alt+d", "Tab"], "150", "--sharpen=150"),
        ([], "50", "--grain=50"),
        ([], "1.2", "--softness=1.2"),
    ]:
        for key in keys:
            desktop.keys(key)
            desktop.settled(0.3)
        desktop.keys("ctrl+a")
        desktop.type(f"{text}\t")
        flags.append(flag)
        desktop.shows(wanted := by_command(mosaic_file, *flags), flag)
    assert np.array_equal(accept(gimp, desktop), wanted)

    gimp("image = image.duplicate(); before = state(image)")
    gimp.forget_last_values()
    again(gimp, desktop)
    desktop.shows(wanted, "the layer's settings")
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

    desktop.click(width - 350, 16)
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
    desktop.unfold("n")
    desktop.type("300\t200")
    desktop.settled()
    desktop.keys("alt+o")
    desktop.settled()
    assert desktop.find(TITLE)

    desktop.keys("ctrl+a")
    desktop.type("4000")
    desktop.shows(wanted := by_command(mosaic_file, "--black", 300, "--white", 4000))
    assert np.array_equal(accept(gimp, desktop), wanted)


def test_only_repeat_carries_values_over_and_they_yield_to_a_raws_own_data(
    gimp, desktop, dialog, mosaic_file, mosaic, sensor, by_command
):
    dialog(mosaic_file)
    desktop.fill("t", "30")
    desktop.unfold("n")
    desktop.type("400")
    desktop.shows(by_command(mosaic_file, "--strength", 30, "--black", 400))
    accept(gimp, desktop)

    raw = write_dng(mosaic_file.with_suffix(".dng"), mosaic, sensor)
    dialog(raw, forget=False)
    desktop.shows(by_command(raw))
    cancel(gimp, desktop)
    wanted = by_command(raw, "--strength", 30)
    assert np.array_equal(gimp("pixels(develop(image, mode='WITH_LAST_VALS'))"), wanted)


def test_presets(gimp, desktop, dialog, mosaic_file, by_command):
    width = desktop.geometry(dialog(mosaic_file))[2]
    desktop.fill("x", "-1")
    desktop.shows(darker := by_command(mosaic_file, "--exposure=-1"))
    desktop.click(width - 68, 139)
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
    assert np.abs(result - gimp("pixels(develop(image, strength=0))")).max() < 1e-6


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
    desktop.unfold("u")
    desktop.keys("Tab", "Tab", "space")
    desktop.settled()
    # The last row opens a file chooser.
    desktop.keys("End", "Up", "Return")
    desktop.shows(wanted := by_command(mosaic_file, "--model", folder / "mine.safetensors"))
    assert np.array_equal(accept(gimp, desktop), wanted)


def test_file_open_asks_until_it_is_told_not_to(
    gimp, desktop, dialog, mosaic, sensor, by_command, tmp_path
):
    raw = write_dng(tmp_path / "a.dng", mosaic, sensor)
    again(gimp, desktop, FILE_OPEN, path=raw)
    desktop.shows(by_command(raw))
    desktop.keys("alt+c")
    with pytest.raises(GimpError, match="cancel"):
        gimp.finish()
    assert gimp("len(Gimp.get_images())") == 0

    again(gimp, desktop, FILE_OPEN)
    desktop.fill("x", "-1")
    desktop.shows(saved := by_command(raw, "--exposure=-1"))
    desktop.keys("alt+s")
    wait_for(lambda: list(gimp.folder.glob("plug-in-settings/*.default")), "the saved settings")
    desktop.fill("x", "1")
    desktop.keys("alt+h")
    desktop.shows(chosen := by_command(raw, "--exposure=1"))
    assert np.array_equal(accept(gimp, desktop), chosen)
    assert gimp("[layer.get_name() for layer in image.get_layers()]") == ["Developed", "Mosaic"]

    gimp(FILE_OPEN)
    assert np.array_equal(gimp("pixels(layer)"), saved)
    again(gimp, desktop)
    desktop.fill("t", "20")
    desktop.shows(weaker := by_command(raw, "--exposure=-1", "--strength=20"))
    assert np.array_equal(accept(gimp, desktop), weaker)
    assert gimp("len(image.get_layers())") == 2


def test_a_chosen_pattern_follows_a_crop(gimp, desktop, dialog, mosaic, by_command, tmp_path):
    tifffile.imwrite(path := tmp_path / "cropped.tif", mosaic[:, 1:])
    gimp(
        "image = new_image(mosaic); develop(image, pattern='BGGR', strength=50); None",
        mosaic=mosaic,
    )
    again(gimp, desktop, f"image.crop(191, 128, 1, 0); {OPEN}")
    desktop.shows(wanted := by_command(path, "--pattern=GBRG", "--strength=50"))
    assert np.array_equal(accept(gimp, desktop), wanted)


def test_lights_lens_histogram_and_clipping(
    gimp, desktop, dialog, mosaic, sensor, by_command, tmp_path
):
    flaws = opcodes(lens.vignette(0.6), lens.warp([1, -0.1, 0, 0, 0, 0]))
    raw = write_dng(tmp_path / "a.dng", mosaic, sensor, OpcodeList3=flaws)
    width = desktop.geometry(dialog(raw))[2]
    x, y = desktop.shows(by_command(raw))
    desktop.keys("alt+w", *["Down"] * 5)
    desktop.shows(by_command(raw, *(flags := ["--wb=2850K,0"])), "tungsten")

    desktop.keys("alt+d")
    desktop.settled()
    for fringes, others, key in (("no", "no", "Down"), ("auto", "yes", "End")):
        desktop.keys(
            "alt+i", "Home" if fringes == "auto" else "End", "Tab", "Home", key, "Tab", "Home", key
        )
        flags[1:] = f"--fringes={fringes}", f"--distortion={others}", f"--vignetting={others}"
        desktop.shows(by_command(raw, *flags), f"fringes {fringes}")

    def brightness():
        counts = (desktop.settled()[12:116, width - 184 : width - 12, 1] > 100).sum(0)
        return np.average(np.arange(counts.size), weights=counts)

    before = brightness()
    desktop.keys("alt+g")
    desktop.settled()
    desktop.fill("x", "3")
    desktop.shows(bright := by_command(raw, *flags, "--exposure=3"))
    assert brightness() > before + 30

    desktop.keys("alt+p")
    marked = (desktop.settled(2)[y : y + 128, x : x + 192] == (255, 0, 0)).all(axis=2)
    assert marked[bright.max(axis=2) > 65400].mean() == 1
    assert not marked[bright.max(axis=2) < 64900].any()
    assert np.array_equal(accept(gimp, desktop), bright)


def test_x_trans_and_monochrome(gimp, desktop, dialog, scene, sensor, by_command, tmp_path):
    path = replace(sensor, pattern=XTRANS).save(tmp_path / "x.tif", scene)
    width = desktop.geometry(dialog(path))[2]
    desktop.shows(found := by_command(path))
    either = [
        by_command(path, "--pattern", cell)
        for cell in (XTRANS, XTRANS.translate(str.maketrans("RB", "BR")))
    ]
    assert any(np.array_equal(found, picture) for picture in either)
    for picture, x in zip(either, (width - 270, width - 100), strict=True):
        desktop.click(x, 580)
        desktop.shows(picture, "a thumbnail's choice")

    desktop.keys("alt+k", "Tab", "End")
    grey = np.atleast_3d(by_command(path, "--pattern=mono"))[..., :1]
    desktop.shows(grey.repeat(3, axis=2), "monochrome")
    assert np.array_equal(accept(gimp, desktop), grey)
