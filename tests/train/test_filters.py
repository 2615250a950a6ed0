# SPDX-License-Identifier: GPL-3.0-or-later
"""Fringes, other colour filters and mirrored edges, as simulated and as the network sees them."""

from dataclasses import replace

import pytest
import torch

from train import (
    architectures,
    bayer,
    conditions,
    encoding,
    lens,
    modelfile,
    sensors,
    simulate,
    tensorfile,
    transform,
)
from train.convert import convert
from train.mirror import Mirror
from train.photos import CROP
from train.sensors import Sites
from train.transform import Analysis

LINEAR = Analysis.of((2.0, 1.0, 1.6), 1e-3, 1e-5)
FAMILIES = [("bayer",), ("xtrans",), ("quad", "mono")]


def draw(family):
    torch.manual_seed(0)
    form = encoding.for_sensors(family)
    return conditions.draw(32, (1e-6, 3e-2), torch.device("cpu"), encoding=form).batches


def waves_batch(table):
    """Slow grey waves, which a straight line follows for a few pixels."""
    places = torch.arange(CROP) / 14
    picture = (0.4 + 0.1 * places.sin() + 0.1 * places.cos()[:, None]).expand(1, 3, -1, -1)
    table = conditions.Table(table, conditions.USUAL)
    return simulate.Simulator((picture * 255).byte(), picture.half(), table, 64).batch()


def flawless(table, *more):
    names = ("shot", "read", "step", "greens", *more)
    return replace(table, **{name: 0 * getattr(table, name) for name in names})


@pytest.mark.parametrize("family", FAMILIES)
def test_each_sample_shows_the_target_where_the_network_is_told(family):
    table = flawless(draw(family), "edges")
    batch = waves_batch(replace(table, measured_fringes=table.fringes))
    sites, places = batch.sites, torch.arange(64)
    grid = torch.cat([places + sites.dx, places[:, None] + sites.dy], 1).permute(0, 2, 3, 1)
    moved = torch.nn.functional.grid_sample(batch.target, grid / 31.5 - 1, align_corners=True)
    told, blind = (
        (sensors.sample(picture, sites.masks) - batch.mosaic)[..., 10:-10, 10:-10].norm()
        for picture in (moved, batch.target)
    )
    assert told < 0.15 * blind


def test_fringes_reach_five_pixels_and_are_told_nearly_right():
    table = draw(("bayer",))
    reach = table.fringes[:, :, :2].norm(dim=2).amax(2).flatten()
    assert 0.2 < (reach > 0).float().mean() < 0.35
    assert 4.9 < reach.max() <= 5 and reach[reach > 0].quantile(0.8) < 2.5
    assert not table.measured_fringes[:, :, :, 1].any()
    assert (
        (table.measured_fringes - table.fringes).abs() <= 0.1 + 0.04 * table.fringes.abs()
    ).all()
    assert (table.smear > 0).float().mean() == pytest.approx(0.15, abs=0.01)


def test_a_sharp_picture_moves_by_whole_pixels_unchanged():
    picture, none = torch.rand(1, 3, 24, 24), torch.zeros(1, 3, 1, 1)
    moved = lens.project(picture, none + lens.SHARP, (none, none), (none + 2, none - 1))
    assert torch.allclose(moved[..., :-2, 1:], picture[..., 2:, :-1], atol=1e-4)


def test_a_quarter_is_monochrome_and_has_no_colour():
    table = draw(("quad", "mono"))
    grey = table.grey.flatten(1)
    assert grey.float().mean() == pytest.approx(0.25, abs=0.01)
    assert (table.tile[grey] == 1).all() and (table.gains[grey] == 1).all()
    assert not table.measured_fringes[grey].any()
    assert len(table.tile[~grey][:200].unique(dim=0)) == 4
    batch = waves_batch(table)
    target = (batch.target + batch.grain)[batch.sites.grey.flatten()]
    # Each channel is blurred on its own, with its own rounding.
    assert (target - target[:, 1:2]).abs().max() < 1e-6


def test_mirrored_samples_keep_their_colours_and_flip_their_shifts():
    mosaic, ones = torch.rand(1, 1, 5, 7), torch.ones(1, 3, 1, 1)
    mirror = Mirror.around(mosaic, 6, 6, 6, 1)
    sites = Sites.of("quad", mosaic, shifts=(ones, ones))
    mirrored = mirror.sites(sites)
    assert torch.equal(mirror.picture(mosaic), bayer.extend(mosaic, 6, 1))
    assert torch.equal(mirrored.masks, bayer.extend(sites.masks, 6, 1))
    assert mirrored.dy[0, 0, :, 0].tolist() == [1] * 3 + [-1] * 3 + [1] * 5 + [-1] * 3 + [1] * 3
    assert mirrored.dx[0, 0, 0].tolist() == [1] + [-1] * 5 + [1] * 7 + [-1] * 5 + [1]


def test_a_patch_mirrors_its_noise_at_an_edge():
    batch = waves_batch(draw(("xtrans",)))
    cut = (~batch.inside[:, 0, 0, 32]).nonzero().flatten()
    assert len(cut)
    for index in cut:
        edge = int(batch.inside[index, 0, :, 32].byte().argmax())
        for values, sign in ((batch.mosaic, 1), (batch.sites.dx, 1), (batch.sites.dy, -1)):
            rows = values[index, 0]
            assert torch.equal(rows[:edge].flip(0), sign * rows[edge + 1 : 2 * edge + 1])


def test_masked_channels_are_in_the_order_of_the_format():
    network = convert(architectures.build("8/1/"), encoding.for_sensors(("xtrans",)))
    mosaic, shift = torch.full((1, 1, 2, 2), 0.25), torch.tensor([1.0, 0, 2]).view(1, 3, 1, 1)
    sites = Sites.of("xtrans", mosaic, (0, 2), (shift, -shift))  # RG/BG
    x = transform.network_input(network, mosaic, Analysis.of(None, 0.0, 1 / 16), sites)
    colours = [[1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, 0]]
    assert x.view(6, 4).tolist() == [*colours, [2] * 4, [1, 0, 2, 0], [-1, 0, -2, 0]]


def test_conversions_start_from_what_the_first_layer_computed():
    torch.manual_seed(0)
    old, mosaic = architectures.build("8/1/"), torch.rand(1, 1, 12, 12)
    shifts = (torch.rand(1, 3, 1, 1), torch.rand(1, 3, 1, 1))
    sites = Sites.of("bayer", mosaic, shifts=shifts)
    shifted = convert(old, encoding.PACKED_2)
    heads = [
        next(network.trace(transform.network_input(network, mosaic, LINEAR, sites)))[1]
        for network in (old, shifted, convert(shifted, encoding.for_sensors(("xtrans",))))
    ]
    assert all(torch.allclose(head, heads[0], atol=1e-5) for head in heads)


@pytest.mark.parametrize(
    ("model", "sensor", "phase", "name"),
    [
        ("shifted", "bayer", (0, 0), "linear"),
        ("xtrans", "xtrans", (3, 4), "odd"),
        ("quad", "quad", (1, 3), "odd"),
    ],
)
def test_trainer_still_computes_the_engines_references(repo, model, sensor, phase, name):
    saved, _ = tensorfile.read(repo / f"tests/fixtures/{model}-whole.safetensors")
    network = modelfile.load(repo / f"tests/fixtures/{model}.safetensors")
    mosaic, shifts = (
        saved["mosaic"][None, None],
        (saved["dy"][None, ..., None], saved["dx"][None, :, None]),
    )
    sites = Sites.of(sensor, mosaic, phase, shifts)
    result = transform.restore_whole(network, mosaic, LINEAR, 32, sites, phase)
    assert torch.allclose(result[0], saved[name], atol=1e-4)
