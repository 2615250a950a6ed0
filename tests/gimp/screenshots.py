# SPDX-License-Identifier: GPL-3.0-or-later
"""Remakes the manual's pictures: PYTHONPATH=tests python3 tests/gimp/screenshots.py [BUILD]"""

import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from support.desktop import HEIGHT, WIDTH, Desktop
from support.gimp import WINDOWED, Gimp, make_profile, wait_for

REPO = Path(__file__).resolve().parents[2]
SAMPLE = REPO / "samples/still-life.png"


def take(desktop, window, name):
    desktop.xdotool("mousemove", WIDTH - 1, HEIGHT - 1)
    screen = desktop.settled(8)
    x, y, width, height = desktop.geometry(window)
    Image.fromarray(screen[y : y + height, x : x + width]).save(
        REPO / "docs/images" / name, optimize=True
    )


def show_dialog(gimp, desktop, spot, keys):
    gimp.start("develop(load(path), mode='INTERACTIVE')", path=SAMPLE)
    window = desktop.focus("^Neural Demosaic$")
    desktop.settled(3)
    desktop.click(*spot)
    desktop.keys(*keys)
    return window


def show_batch(gimp, desktop):
    (card := gimp.folder / "Card").mkdir()
    shutil.copy(SAMPLE, card)
    Image.open(REPO / "docs/images/gimp-dialog.png").save(card / "screenshot.png")
    gimp.start("call('plug-in-neural-demosaic-batch', run_mode=Gimp.RunMode.INTERACTIVE)")
    window = desktop.focus("^Develop Raw Files$")
    desktop.settled()
    desktop.fill("f", "~/Card")
    desktop.fill("t", "~/Pictures/Developed")
    desktop.keys("alt+d")
    wait_for((gimp.folder / "Pictures/Developed/still-life.jpg").exists, "the result")
    return window


# The dialog's steps are where the navigator is clicked, and the keys that are pressed.
SHOTS = {
    "gimp-dialog.png": ("dark", show_dialog, (912, 76), ["alt+v"]),
    "gimp-dialog-light.png": ("light", show_dialog, (860, 38), ["alt+v", "alt+2", "alt+d"]),
    "gimp-batch.png": ("dark", show_batch),
}


def main(build):
    for name, (theme, show, *steps) in SHOTS.items():
        with tempfile.TemporaryDirectory() as folder, Desktop(Path(folder)) as desktop:
            environment = make_profile(Path(folder), build, f"(theme-color-scheme {theme})")
            with Gimp(environment | desktop.variables | {"HOME": folder}, WINDOWED) as gimp:
                take(desktop, show(gimp, desktop, *steps), name)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else REPO / "build").resolve())
