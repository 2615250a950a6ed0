# SPDX-License-Identifier: GPL-3.0-or-later
"""The chart's measures, on edges whose values are known."""

import numpy as np
import pytest

from bench import edges

SIZE = (256, 512)


@pytest.mark.parametrize("sigma", [0.5, 1.2])
def test_a_gaussian_edge_has_its_mtf50_and_nothing_else(sigma):
    found = edges.measure(edges.board(*SIZE, sigma, 0)[4:-4, 4:-4])
    assert found.mtf50 == pytest.approx(np.sqrt(np.log(2) / 2) / np.pi / sigma, rel=0.02)
    assert max(found.overshoot, found.fringe, found.lightness_noise, found.colour_noise) < 0.01


def test_a_halo_a_fringe_and_noise_have_their_size():
    sharp = edges.board(*SIZE, 0.5, 0)
    halo = sharp + 0.5 * (sharp - edges.board(*SIZE, 2, 0))
    found = edges.measure(halo)
    # The highest pixel of a row through the middle of a square, as corners overshoot further.
    peak = (halo[SIZE[0] // 2 + 32, 192:320].max() - edges.BRIGHT) / (edges.BRIGHT - edges.DARK)
    assert found.overshoot == pytest.approx(100 * peak, abs=1)

    sharp[..., 0] = np.roll(sharp[..., 0], 2, 1)
    assert edges.measure(sharp).fringe == pytest.approx(2, abs=0.03)

    noise = np.random.default_rng(1).normal(0, 1e-3, (*SIZE, 1))
    found = edges.measure(edges.board(*SIZE, 0.5, 0) + noise)
    assert found.lightness_noise == pytest.approx(116 / 3 * edges.DARK ** (-2 / 3) * 1e-3, rel=0.03)
    assert found.colour_noise < 0.01
