# SPDX-License-Identifier: GPL-3.0-or-later
"""A slanted chequerboard behind a simulated lens, and what its edges and squares measure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.signal.windows import tukey
from scipy.special import erf

from bench import raws

Array = NDArray[np.float64]

SQUARE = 64
SLANT = np.radians(5)
DARK, BRIGHT = 0.06, 0.4
REACH, BINS = 12, 4  # pixels on each side of an edge, and bins in a pixel
MARGIN = 24
FRINGE_SHARES = (1, 0, -0.7)


@dataclass(frozen=True)
class Measures:
    mtf50: float  # cycles a pixel, near the centre
    side_mtf50: float
    overshoot: float  # per cent of the step, on the worse side
    fringe: float  # pixels between the edges of red and blue, at the side
    lightness_noise: float  # CIELAB, in the dark squares
    colour_noise: float


def _places(shape: tuple[int, ...]) -> tuple[Array, Array, Array, Array]:
    """From the centre, which a developer's cropped border leaves: x and y, then along the board."""
    y, x = np.indices(shape[:2], np.float64)
    y, x = y - (shape[0] - 1) / 2, x - (shape[1] - 1) / 2
    return x, y, x * np.cos(SLANT) + y * np.sin(SLANT), y * np.cos(SLANT) - x * np.sin(SLANT)


def _to_edge(along: Array) -> Array:
    """The distance to the nearest edge, with a sign that alternates from square to square."""
    return np.asarray(SQUARE / 2 - np.abs((along + SQUARE / 2) % (2 * SQUARE) - SQUARE))


def board(height: int, width: int, sigma: float, fringe: float) -> Array:
    """Linear light. Red lies `fringe` pixels further out than green in a corner."""
    _, _, u, v = _places((height, width))
    planes = []
    for share in FRINGE_SHARES:
        scale = 1 + share * fringe / np.hypot(height / 2, width / 2)
        across, down = (erf(_to_edge(along / scale) / sigma / 2**0.5) for along in (u, v))
        planes.append(DARK + (BRIGHT - DARK) * (1 + across * down) / 2)
    return np.dstack(planes)


def _profile(light: Array, distance: Array) -> Array:
    """The edge by bin and colour, from 0 to 1."""
    bins = ((distance + REACH) * BINS).astype(int)
    means = np.stack([np.bincount(bins, plane) / np.bincount(bins) for plane in light.T], 1)
    low, high = means[: 2 * BINS].mean(0), means[-2 * BINS :].mean(0)
    return np.asarray((means - low) / (high - low))


def _mtf50(edge: Array) -> float:
    line = np.diff(edge)
    frequencies = np.fft.rfftfreq(4096, 1 / BINS)
    # The bins blur the edge once, and their difference once more.
    mtf = np.abs(np.fft.rfft(line * tukey(len(line)), 4096)) / np.sinc(frequencies / BINS) ** 2
    return float(frequencies[np.argmax(mtf < mtf[0] / 2)])


def measure(light: Array) -> Measures:
    x, y, u, v = _places(light.shape)
    inside = (np.abs(x) < x.max() - MARGIN) & (np.abs(y) < y.max() - MARGIN)
    distance = (u + SQUARE / 2) % SQUARE - SQUARE / 2
    across, down = _to_edge(u), _to_edge(v)
    # Edges that rise to the right all have their fringes on the same side.
    rising = inside & (np.abs(distance) < REACH) & (np.abs(down) > REACH)
    rising &= across * down * distance > 0
    centre, side = (
        _profile(light[zone], distance[zone])
        for zone in (rising & (np.hypot(x, y) < x.max() / 3), rising & (x > x.max() * 2 / 3))
    )
    luminance = raws.dng.SRGB_TO_XYZ[1]
    edge = centre @ luminance
    flat = inside & (np.minimum(np.abs(across), np.abs(down)) > REACH) & (across * down < 0)
    variances = raws.colour.to_lab(light[flat][None])[0].var(0)
    return Measures(
        mtf50=_mtf50(edge),
        side_mtf50=_mtf50(side @ luminance),
        overshoot=100 * max(edge.max() - 1, -edge.min()),
        fringe=np.abs(side[:, 0] - side[:, 2]).sum() / BINS,
        lightness_noise=variances[0] ** 0.5,
        colour_noise=variances[1:].sum() ** 0.5,
    )
