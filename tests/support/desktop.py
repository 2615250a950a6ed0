# SPDX-License-Identifier: GPL-3.0-or-later
"""A private X server, with a hand on its mouse and keyboard and an eye on its screen."""

import os
import subprocess
import time

import numpy as np

from support.gimp import PATIENCE, wait_for

WIDTH, HEIGHT = 1366, 768


def locate(picture, screen):
    """Where the screen shows the middle of an 8-bit picture, as (x, y) of its corner, or None."""
    picture = picture.astype(np.int16)
    row, column = picture.shape[0] // 2, picture.shape[1] // 2
    near = np.ones((HEIGHT, WIDTH - 24), bool)
    for step in range(0, 24, 3):
        part = screen[:, step : step + WIDTH - 24].astype(np.int16)
        near &= np.abs(part - picture[row, column + step]).max(axis=2) <= 1
    for y, x in np.argwhere(near)[:2000] - (row, column):
        shown = screen[max(y, 0) : y + picture.shape[0], max(x, 0) : x + picture.shape[1]]
        if shown.shape == picture.shape and np.abs(shown - picture).max() <= 1:
            return int(x), int(y)
    return None


class Desktop:
    def __init__(self, folder):
        self.frame = folder / "Xvfb_screen0"
        size = f"{WIDTH}x{HEIGHT}x24"
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", size, "-fbdir", folder, "-noreset"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.variables = {"DISPLAY": f":{int(self.server.stdout.readline())}", "GDK_BACKEND": "x11"}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.server.terminate()
        self.server.communicate()

    def xdotool(self, *words):
        argv = ["xdotool", *map(str, words)]
        return subprocess.run(argv, env=os.environ | self.variables, capture_output=True).stdout

    def find(self, title):
        return self.xdotool("search", "--onlyvisible", "--name", title).decode().split()

    def focus(self, title):
        """Waits for a window, and gives it the keyboard, as no window manager is there to."""
        window = wait_for(lambda: self.find(title), f"a window called {title}")[-1]
        self.xdotool("windowfocus", "--sync", window)
        return window

    def geometry(self, window):
        lines = self.xdotool("getwindowgeometry", "--shell", window).decode().split()
        values = dict(line.split("=") for line in lines)
        return [int(values[name]) for name in ("X", "Y", "WIDTH", "HEIGHT")]

    def keys(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--", text)

    def fill(self, mnemonic, text):
        """Replaces what a field holds, and leaves it."""
        self.keys(f"alt+{mnemonic}", "ctrl+a", "BackSpace")
        self.type(text)
        self.keys("Tab")

    def unfold(self, mnemonic):
        """Opens a fold and goes to its first control, once that has been laid out."""
        self.settled()
        self.keys(f"alt+{mnemonic}")
        self.settled()
        self.keys("Tab")

    def click(self, x, y):
        self.xdotool("mousemove", x, y, "click", 1)

    def drag(self, x, y, right, down):
        self.xdotool("mousemove", x, y, "mousedown", 1)
        self.xdotool("mousemove", x + right // 2, y + down // 2, "mousemove", x + right, y + down)
        self.xdotool("sleep", 0.2, "mouseup", 1)

    def screen(self):
        """Rows, columns, and red, green and blue. The pointer is drawn in."""
        data = np.fromfile(self.frame, np.uint8)[-WIDTH * HEIGHT * 4 :]
        return data.reshape(HEIGHT, WIDTH, 4)[..., 2::-1]

    def shows(self, picture, what="a picture"):
        """Waits until a 16-bit picture is on the screen, and returns its corner."""
        self.xdotool("mousemove", 0, HEIGHT - 1)
        wanted = np.rint(picture / 257)
        return wait_for(lambda: locate(wanted, self.screen()), what, PATIENCE // 3)

    def settled(self, seconds=1.0):
        """The screen, once it has stopped changing."""

        def still():
            before = self.screen()
            time.sleep(seconds)
            return np.array_equal(before, self.screen())

        wait_for(still, "the screen to settle")
        return self.screen()
