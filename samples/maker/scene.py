# SPDX-License-Identifier: GPL-3.0-or-later
"""Where everything stands."""

import numpy as np

from samples.maker import textures
from samples.maker.shapes import Array, Ball, Panel, Tube, vector
from samples.maker.textures import dimples, mottled
from samples.maker.tracer import Light, Scene, Texture, Thing

LAMP = vector(2.65, 1.95, 2.5)


def _resting(x: float, z: float, radius: float) -> Ball:
    return Ball(vector(x, radius, z), radius)


def _leaning(foot: Array, width: float, height: float, turn: float) -> Panel:
    across, back = vector(np.cos(turn), 0, np.sin(turn)), vector(-np.sin(turn), 0, np.cos(turn))
    return Panel(foot, across * width, (vector(0, 0.96, 0) + 0.28 * back) * height)


def _room() -> list[Thing]:
    def backdrop(shape: Panel, colour: Texture) -> Thing:
        return Thing(shape, colour, casts_shadow=False)

    wall = backdrop(Panel(vector(-8, 0, 4), vector(16, 0, 0), vector(0, 6, 0)), textures.wallpaper)
    wall.bumps = dimples(0.002, 0.04)
    view = backdrop(
        Panel(vector(-3.75, 0.75, 3.98), vector(3.5, 0, 0), vector(0, 2.6, 0)), textures.window
    )
    view.glows = True
    table = backdrop(Panel(vector(-7, 0, -4), vector(14, 0, 0), vector(0, 0, 8)), textures.wood)
    table.gloss, table.polish = 0.25, 30
    cloth = backdrop(
        Panel(vector(-2.9, 0.006, -2.0), vector(3.5, 0, 0.95), vector(-0.8, 0, 2.95)),
        textures.cloth,
    )
    cloth.bumps = textures.creases
    return [wall, view, table, cloth]


def _fruit() -> list[Thing]:
    orange = mottled((0.85, 0.2, 0.005), (0.9, 0.32, 0.015), 3, 3)
    apple = mottled((0.36, 0.004, 0.008), (0.62, 0.09, 0.025), 14, 1.3)
    lime = mottled((0.09, 0.25, 0.008), (0.3, 0.46, 0.025), 3, 3)
    grape = mottled((0.05, 0.006, 0.05), (0.16, 0.04, 0.14), 2, 2)
    grapes = [(0.1, -0.75), (0.36, -0.62), (0.13, -0.46), (0.62, -0.98)]
    return [
        Thing(_resting(-1.25, 0.55, 0.5), orange, 0.5, 40, bumps=dimples(0.035, 0.09)),
        Thing(_resting(-0.3, 0.75, 0.44), apple, 0.8, 110, bumps=dimples(0.5, 0.05)),
        Thing(_resting(-0.85, -0.4, 0.28), lime, 0.6, 50, bumps=dimples(0.055, 0.08)),
        *(Thing(_resting(x, z, 0.14), grape, 0.7, 70) for x, z in grapes),
        Thing(Ball(vector(0.2, 0.365, -0.61), 0.14), grape, 0.7, 70),
    ]


def _props() -> list[Thing]:
    brass = mottled((0.8, 0.52, 0.18), (0.9, 0.64, 0.26), 1, 60)
    steel = mottled((0.85,) * 3, (0.9,) * 3, 1, 1)
    under_lamp = LAMP * vector(1, 0, 1)
    return [
        Thing(Ball(LAMP, 0.5), textures.lamp_glass, glows=True, casts_shadow=False),
        Thing(Tube(under_lamp, 0.07, 1.5), brass, 1, 40, metal=True),
        Thing(Ball(under_lamp - vector(0, 0.3, 0), 0.62), brass, 1, 40, metal=True),
        Thing(Tube(vector(-2.4, 0, 1.0), 0.45, 1.1), textures.china, 0.9, 200),
        Thing(_resting(0.56, 0.4, 0.3), steel, 1, 300, metal=True),
        Thing(_leaning(vector(0.1, 0, 2.75), 2.0, 1.4, -0.1), textures.chart),
        Thing(_leaning(vector(1.0, 0, -0.35), 1.5, 0.9, -0.12), textures.label),
    ]


def still_life() -> Scene:
    return Scene(
        things=[*_room(), *_fruit(), *_props()],
        lights=[
            Light(LAMP, 0.5, vector(3.6, 2.6, 1.5)),
            Light(vector(-4.6, 5, -3.8), 1.3, vector(52, 51, 51)),
        ],
        ambient=vector(0.11, 0.115, 0.135),
        eye=vector(0, 2.8, -7),
        target=vector(0, 1.0, 1),
        half_width=0.385,
    )
