# SPDX-License-Identifier: GPL-3.0-or-later
"""Remakes the manual's pictures: PYTHONPATH=tests python3 tests/gimp/screenshots.py [BUILD]"""

import sys
import tempfile
from pathlib import Path

from PIL import Image
from support.desktop import HEIGHT, WIDTH, Desktop
from support.gimp import WINDOWED, Gimp, make_profile

REPO = Path(__file__).resolve().parents[2]
# The picture's name: the theme, where the navigator is clicked, and the keys that are pressed.
SHOTS = {
    "gimp-dialog.png": ("dark", (1000, 92), ["alt+v"]),
    "gimp-dialog-light.png": ("light", (940, 45), ["alt+v", "alt+2", "alt+d"]),
}


def main(build):
    for name, (theme, spot, keys) in SHOTS.items():
        with tempfile.TemporaryDirectory() as folder, Desktop(Path(folder)) as desktop:
            environment = make_profile(Path(folder), build, f"(theme-color-scheme {theme})")
            with Gimp(environment | desktop.variables, WINDOWED) as gimp:
                sample = REPO / "samples/still-life.png"
                gimp.start("develop(load(path), mode='INTERACTIVE')", path=sample)
                x, y, width, height = desktop.geometry(desktop.focus("^Neural Demosaic$"))
                desktop.settled(3)
                desktop.click(*spot)
                desktop.keys(*keys)
                desktop.xdotool("mousemove", WIDTH - 1, HEIGHT - 1)
                picture = Image.fromarray(desktop.settled(10)[y : y + height, x : x + width])
                picture.save(REPO / "docs/images" / name, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else REPO / "build").resolve())
