# SPDX-License-Identifier: GPL-3.0-or-later
"""The simulated sensor and the targets that go with it."""

from dataclasses import replace

import pytest
import torch

from train import bayer, conditions, modelfile, simulate, tensorfile
from train.photos import CROP
from train.transform import Analysis, restore_whole

CPU = torch.device("cpu")
GAINS = (2.0, 1.0, 1.6)


@pytest.fixture(scope="module")
def table():
    torch.manual_seed(0)
    return conditions.draw(32, (1e-6, 3e-2), CPU).batches


def flat_batch(table, level):
    pictures = torch.full((1, 3, CROP, CROP), level)
    torch.manual_seed(0)
    crops = (pictures * 255).clamp(max=255).byte()
    return simulate.Simulator(
        crops, pictures.half(), conditions.Table(table, conditions.USUAL), 128
    ).batch()


def test_conditions_span_what_real_sensors_do(table):
    shot, gains = table.shot[table.linear], table.gains.flatten()
    assert shot.min() < 1.1e-6 and shot.max() > 2.9e-2
    assert gains.min() < 0.82 and gains.max() > 3.9
    assert 0.86 < table.misjudged.min() < 0.89 and 1.12 < table.misjudged.max() < 1.16
    assert 0.03 < (table.told == 0).float().mean() < 0.1


def test_noise_is_what_the_network_is_told(table):
    honest = {"misjudged": torch.ones_like(table.misjudged), "floor": table.floor - torch.inf}
    honest |= {name: 0 * getattr(table, name) for name in ("step", "greens", "imagined")}
    honest |= {name: 0 * getattr(table, name) for name in ("smear", "edges")}
    batch = flat_batch(replace(table, **honest), 0.4)
    clean = bayer.from_quads(bayer.sample(batch.target))
    told = (batch.analysis.shot * clean + batch.analysis.read).mean((1, 2, 3))
    found = (batch.mosaic - clean).square().mean((1, 2, 3))
    usable = (told > 1e-9) & (batch.mosaic.amax((1, 2, 3)) < 1)
    assert usable.sum() >= 16
    # Banding comes on top of the read noise.
    assert torch.all((found / told > 0.9) & (found / told < 1.25) | ~usable)


def test_sensor_and_target_clip_at_white(table):
    batch = flat_batch(table, 4.0)
    assert batch.mosaic[batch.analysis.linear.flatten()].max() == 1
    assert batch.target.max() == pytest.approx(1)


def test_grain_keeps_samples_and_means_and_has_no_direction():
    torch.manual_seed(0)
    picture = torch.tensor([0.05, 0.2, 0.1]).view(1, 3, 1, 1).expand(1, 3, 256, 256)
    offsets = torch.tensor([0.01, -0.02, 0.03]).view(1, 3, 1, 1).expand_as(picture)
    noise = 0.01 * torch.randn(1, 1, 256, 256) + bayer.from_quads(bayer.sample(offsets))
    masks, still = bayer.site_masks(noise), (torch.zeros(1, 1), torch.zeros(1, 1))
    grain = simulate.grain(noise, masks, picture, picture, still, Analysis.of(GAINS, 1e-3, 1e-5))
    assert torch.allclose(bayer.from_quads(bayer.sample(grain)), noise, atol=1e-6)
    assert torch.allclose(grain.mean((2, 3)), offsets.mean((2, 3)), atol=3e-4)
    assert grain.diff(dim=2).std() == pytest.approx(grain.diff(dim=3).std(), rel=0.02)


def test_only_strengths_above_100_smooth_the_target():
    torch.manual_seed(0)
    picture = 0.2 + 0.01 * torch.randn(1, 3, 64, 64)
    left = [simulate.smoothed(picture, Analysis.of(GAINS, 1e-3, 0.0, t)) for t in (1.0, 1.4, 2.0)]
    assert torch.equal(left[0], picture)
    assert picture.std() > 1.2 * left[1].std() > 1.5 * left[2].std()
    assert left[2].mean() == pytest.approx(picture.mean(), rel=1e-3)


@pytest.mark.parametrize("model", ["unet.safetensors", "classic.cnn"])
def test_trainer_still_computes_what_the_engines_are_tested_against(repo, model):
    path = repo / "tests/fixtures" / model
    saved, _ = tensorfile.read(path.with_name(f"{path.stem}-whole.safetensors"))
    analysis = Analysis.of(GAINS, 1e-3, 1e-5)
    result = restore_whole(modelfile.load(path), saved["mosaic"][None, None], analysis, 64)
    assert torch.allclose(result[0], saved["linear"], atol=1e-4)
