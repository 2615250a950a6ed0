# SPDX-License-Identifier: GPL-3.0-or-later
"""`neural-demosaic adapt`: what it hands over, what it refuses, and stopping and resuming."""

import json
import re
import signal
import subprocess

import numpy as np
import pytest
import tifffile
import torch
from support.scene import Sensor, psnr
from torch import nn

from train import modelfile, tensorfile
from train.export import export

SENSOR = Sensor(black=512, shot=2e-3, read=1e-4)
on_a_card_too = pytest.mark.parametrize("trainer", ["stand-in", "card"], indirect=True)


@pytest.fixture
def score(command, scene, tmp_path):
    """A model's PSNR through the command, on a scene that training has not seen."""

    def measure(model):
        mosaic, output = SENSOR.save(tmp_path / "mosaic.tif", scene), tmp_path / "out.tif"
        plain = ["--space=camera", "--depth=float", "--device=cpu", "--overwrite"]
        command(mosaic, *SENSOR.flags(), *plain, "--model", model, "-o", output)
        return psnr(tifffile.imread(output), SENSOR.see(scene), 8)

    return measure


@on_a_card_too
def test_the_result_is_better_and_is_listed(adapt, photos, score, repo, tmp_path):
    result = adapt(photos, "--steps=300", "--json")
    (record,), model = result.records, tmp_path / "mine.safetensors"
    assert record["steps"] == 300
    assert record["after"] > record["before"] + 1
    said = re.search(r"rose from (\S+) to (\S+) dB", result.stderr).groups()
    assert [float(n) for n in said] == pytest.approx([record["before"], record["after"]], abs=0.01)
    assert len(re.findall(r"\d+ %, step \d+: held-out score", result.stderr)) == 10
    assert score(model) > score(repo / "tests/fixtures/unet.safetensors") + 1
    assert (tmp_path / "data/neural-demosaic/models/mine.safetensors").samefile(model)
    assert not list(tmp_path.glob("*.checkpoint*"))


def test_it_trains_for_the_given_time(command, trainer, arguments, photos):
    (record,) = command(*arguments(photos, "--seconds=1", "--json"), env=trainer).records
    assert record["seconds"] >= 1


def test_the_classic_network_trains_from_scratch(adapt, photos, score, tmp_path):
    model = tmp_path / "mine.cnn"
    adapt(photos, "--model=classic", "-o", model, "--steps=200")
    assert model.stat().st_size == 492044
    assert score(model) > 18


def test_a_network_of_ones_own_keeps_its_layers(adapt, photos, tmp_path):
    torch.manual_seed(1)
    module = nn.Sequential(
        nn.PReLU(8),
        nn.AvgPool2d(3, 2, 1, count_include_pad=False),
        nn.ZeroPad2d((1, 3, 4, 0)),
        nn.Conv2d(8, 12, 3, dilation=2, groups=2),
        nn.MaxPool2d(2),
        nn.ConvTranspose2d(12, 24, 3, 2, 1, 1, groups=3),
        nn.ReLU(),
        nn.PixelShuffle(2),
        nn.Conv2d(6, 12, 3, padding=1),
    )
    export(module, tmp_path / "own.safetensors")
    adapt(photos, "--model", tmp_path / "own.safetensors")

    x = torch.rand(1, 8, 16, 16)
    networks = (modelfile.load(tmp_path / f"{name}.safetensors") for name in ("own", "mine"))
    before, after = ([value for _, value in network.trace(x)] for network in networks)
    assert all(torch.equal(a, b) for a, b in zip(before[:-1], after[:-1], strict=True))
    assert not torch.equal(before[-1], after[-1])


@pytest.mark.parametrize(
    ("fault", "cause"), [("uphill", "no model is written"), ("nan", "overflowed")]
)
def test_a_worse_model_is_not_handed_over(adapt, photos, tmp_path, fault, cause):
    (tmp_path / "mine.safetensors").write_text("earlier")
    assert cause in adapt(photos, "--overwrite", env={"FAULT": fault}, status=1).stderr
    assert (tmp_path / "mine.safetensors").read_text() == "earlier"
    assert not (tmp_path / "data").exists()


@on_a_card_too
def test_a_rate_that_ruins_the_model_is_refused(adapt, photos, tmp_path):
    said = adapt(photos, "--model=fast", "--rate=0.5", "--steps=4", status=1).stderr
    assert re.search("no model is written|overflowed", said)
    assert not (tmp_path / "mine.safetensors").exists()


def test_a_small_card_gets_a_smaller_batch(adapt, photos):
    assert "a batch of only 2" in adapt(photos, "--batch=16", env={"FAULT": "small"}).stderr


@pytest.fixture
def stop(command, trainer, arguments, photos, tmp_path):
    """Interrupts an endless run, and returns its checkpoint's tensors and position."""

    def run(*more):
        argv = command.interruptible(*arguments(photos, "--seconds=1000000", *more))
        with subprocess.Popen(argv, env=command.environment(trainer), stderr=subprocess.PIPE) as p:
            assert any(b"before training" in line for line in p.stderr)
            p.send_signal(signal.SIGINT)
            assert b"--resume" in p.stderr.read()
        assert p.returncode == -signal.SIGINT
        tensors, metadata = tensorfile.read(tmp_path / "mine.safetensors.checkpoint")
        return tensors, json.loads(metadata["position"])

    return run


@on_a_card_too
def test_a_stopped_run_resumes(adapt, stop, photos, tmp_path, request):
    tensors, first = stop()
    assert tensors["variance"].max() > 0
    assert "--resume" in adapt(photos, status=1).stderr
    assert "another model" in adapt(photos, "--resume", "--model=fast", status=1).stderr

    tensors, second = stop("--resume")
    assert all(second[key] > first[key] for key in ("steps", "seconds", "examples"))
    assert second["updates"] + second["skipped"] == second["steps"]
    # Only a card's fp16 can overflow and skip a step.
    if request.node.callspec.params["trainer"] == "stand-in":
        assert second["updates"] == second["steps"]

    # With no steps left, the result is the checkpoint's weights.
    adapt(photos, "--resume", "--steps=1")
    written = modelfile.load(tmp_path / "mine.safetensors").weights.values()
    values = torch.cat([w.flatten() for w in written]).sort().values
    assert torch.equal(values, tensors["weights"].half().float().sort().values)


def test_a_damaged_checkpoint_is_refused(adapt, stop, photos, tmp_path):
    stop()
    checkpoint = tmp_path / "mine.safetensors.checkpoint"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    assert "no whole checkpoint" in adapt(photos, "--resume", status=1).stderr
    adapt(photos, "--overwrite")


def test_without_a_gpu_it_says_so_before_reading_anything(command, arguments, tmp_path):
    for env, flags in (({"ND_MODULE_PATH": str(tmp_path)}, []), ({}, ["--device=cpu"])):
        line = command.refuses(*arguments(tmp_path / "missing", *flags), env=env)
        assert "needs an NVIDIA GPU and cuDNN 9" in line


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["-o", "mine.tif"], 2, "NAME.safetensors"),
        (["-o", "mine.cnn"], 2, "only the classic network"),
        (["-o", "no/folder.safetensors"], 1, "cannot write"),
        (["-o", "taken.safetensors"], 1, "it exists"),
        (["--profile", "taken.safetensors"], 1, "not valid JSON"),
        (["--resume"], 1, "no such checkpoint"),
        (["--iso=800"], 1, "no ISO 800"),
        (["--patch=36"], 2, "a multiple of 8"),
        (["--rate=0"], 2, "--rate takes"),
        (["--seconds=soon"], 2, "--seconds takes"),
        (["--darks=-"], 2, "not pipes"),
    ],
)
def test_refusals(command, trainer, arguments, photos, tmp_path, flags, status, cause):
    (tmp_path / "taken.safetensors").touch()
    line = command.refuses(*arguments(photos, *flags), env=trainer, cwd=tmp_path, status=status)
    assert cause in line


def test_a_classic_network_needs_one_iso(adapt, photos, write_profile):
    write_profile({"iso": 100}, {"iso": 800})
    assert "--iso" in adapt(photos, "--model=classic", status=2).stderr
    adapt(photos, "--model=classic", "--iso=800")


def test_unusable_pictures_are_named_and_the_rest_are_used(adapt, photos, tmp_path):
    (tmp_path / "cut.png").write_bytes((photos / "0.png").read_bytes()[:500])
    tifffile.imwrite(
        tmp_path / "small.tif", np.random.default_rng(0).integers(0, 255, (40, 50, 3), "u1")
    )
    bad = [tmp_path / "cut.png", tmp_path / "small.tif"]
    assert "at least two" in adapt(photos / "0.png", *bad, status=1).stderr

    said = adapt(photos, *bad, status=1).stderr
    assert "cut.png: " in said
    assert "small.tif: it gives only 50×40 pixels" in said
    assert (tmp_path / "mine.safetensors").exists()
