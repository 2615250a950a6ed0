# SPDX-License-Identifier: GPL-3.0-or-later
"""python3 -m train, as its users run it, on a tiny network and a handful of crops."""

import csv
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from train import architectures, checkpoints, encoding, modelfile, photos, tensorfile
from train.__main__ import main

FIXTURES = Path(__file__).parents[1] / "fixtures"
SMALL = ["--device", "cpu", "--batch", "4", "--patch", "32"]
TINY = ["--architecture", "8,16/1,1/1"]


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    rng = np.random.default_rng(0)
    for name, size in (("a.png", (400, 200)), ("b.jpg", (400, 400)), ("small.png", (50, 50))):
        coarse = rng.integers(0, 256, (size[1] // 10, size[0] // 10, 3), np.uint8)
        Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC).save(folder / name)
    return folder


@pytest.fixture(autouse=True)
def keep_signal_handlers():
    saved = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    for number, handler in saved.items():
        signal.signal(number, handler)


def train(*arguments):
    return main([str(argument) for argument in arguments])


def fit(pictures, output, *arguments):
    return train("fit", pictures, "-o", output, *SMALL, *arguments)


def weights(folder):
    network, _ = checkpoints.last(folder)
    return torch.cat([weight.flatten() for weight in network.weights.values()])


@pytest.fixture(scope="module")
def run(pictures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "tiny"
    assert fit(pictures, folder, *TINY, "--steps", 6) == 0
    return folder


def test_run_exports_its_model_and_samples(run):
    exported, (exact, position) = modelfile.load(run / "tiny.safetensors"), checkpoints.last(run)
    assert position.step == 6
    assert exported.layers == exact.layers
    assert all(torch.equal(exported.weights[k], w.half().float()) for k, w in exact.weights.items())
    assert Image.open(run / "samples.png").height == 4 * photos.CROP


def test_resuming_is_exact_and_crosscheck_scores_each_checkpoint(pictures, run, tmp_path):
    assert fit(pictures, tmp_path, *TINY, "--steps", 6, "--pause-at", 2) == 0
    assert not torch.equal(weights(tmp_path), weights(run))
    assert fit(pictures, tmp_path, *TINY, "--steps", 6, "--resume") == 0
    assert torch.equal(weights(tmp_path), weights(run))

    assert train("crosscheck", tmp_path, pictures, *SMALL, "--batches", 2) == 0
    rows = list(csv.DictReader((tmp_path / "crosscheck.csv").read_text().splitlines()))
    assert [row.pop("step") for row in rows] == ["2", "6"]
    assert list(rows[0]) == ["recipe", "l1", "l2", "mix"]
    assert all(rows[0][name] != rows[1][name] for name in rows[0])
    assert Image.open(tmp_path / "crosscheck.png").width > 100


def test_warm_start_begins_at_the_model_and_a_teacher_changes_the_course(pictures, run, tmp_path):
    model = run / "tiny.safetensors"
    common = ["--start", model, "--steps", 2, "--rate", 0.001]
    assert fit(pictures, tmp_path / "alone", *common) == 0
    assert fit(pictures, tmp_path / "taught", *common, "--teacher", model) == 0
    assert 0 < (weights(tmp_path / "alone") - weights(run)).abs().max() < 0.002
    assert not torch.equal(weights(tmp_path / "alone"), weights(tmp_path / "taught"))


def test_deepening_starts_from_the_same_function_and_trains_the_new_blocks(pictures, run, tmp_path):
    model, deeper = run / "tiny.safetensors", "8,16/2,1/2"
    network, x = modelfile.load(model), torch.rand(1, 16, 16, 16)
    assert torch.equal(architectures.deepen(network, deeper)(x), network(x))
    assert fit(pictures, tmp_path, "--start", model, "--deepen", deeper, "--steps", 3) == 0
    trained = checkpoints.last(tmp_path)[0]
    assert trained.layers == architectures.build(deeper).layers
    assert trained.weights["enc0.1.conv2.weight"].any()


@pytest.mark.parametrize("other", ["8,16/0,1/1", "8,32/1,1/1", "8,16,16/1,1,1/1,1", "classic"])
def test_deepening_refuses_another_network(pictures, run, tmp_path, capsys, other):
    assert fit(pictures, tmp_path, "--start", run / "tiny.safetensors", "--deepen", other) == 1
    assert "not the same U-Net" in capsys.readouterr().err


def test_a_student_learns_beside_its_teacher_and_resumes_with_it(pictures, run, tmp_path):
    model = run / "tiny.safetensors"
    common = [*TINY, "--steps", 6, "--student", model]
    assert fit(pictures, tmp_path / "whole", *common) == 0
    assert torch.equal(weights(tmp_path / "whole"), weights(run))
    assert not torch.equal(weights(tmp_path / "whole/student"), weights(run))
    assert modelfile.load(tmp_path / "whole/student/tiny.safetensors").weights

    assert fit(pictures, tmp_path / "broken", *common, "--pause-at", 3) == 0
    assert fit(pictures, tmp_path / "broken", *common, "--resume") == 0
    assert torch.equal(weights(tmp_path / "broken/student"), weights(tmp_path / "whole/student"))


def test_mending_starts_at_the_model_and_takes_its_own_course(pictures, run, tmp_path):
    model, common = run / "tiny.safetensors", [*SMALL, "--steps", 2, "--rate", 1e-4]
    assert fit(pictures, tmp_path / "mended", *common, "--mend", model) == 0
    assert fit(pictures, tmp_path / "taught", *common, "--start", model, "--teacher", model) == 0
    assert 0 < (weights(tmp_path / "mended") - weights(run)).abs().max() < 2e-3
    assert not torch.equal(weights(tmp_path / "mended"), weights(tmp_path / "taught"))


def test_a_run_paused_with_version_1_of_the_state_goes_on(pictures, tmp_path):
    assert fit(pictures, tmp_path, *TINY, "--steps", 6, "--pause-at", 2) == 0
    paused, (state, metadata) = weights(tmp_path), tensorfile.read(tmp_path / checkpoints.STATE)
    old = {"momentum": state["momentum"], "variance": torch.ones(1440), "unfilled": torch.ones(2)}
    tensorfile.write(tmp_path / checkpoints.STATE, old, "F32", metadata | {"version": "1"})
    assert fit(pictures, tmp_path, *TINY, "--steps", 6, "--resume", "--rate", 0.001) == 0
    assert checkpoints.last(tmp_path)[1].step == 6
    assert 0 < (weights(tmp_path) - paused).abs().max() < 0.01


def test_a_version_1_model_stays_one_when_resumed_and_is_converted_when_started(pictures, tmp_path):
    old = tmp_path / "old"
    assert fit(pictures, old, *TINY, "--no-fringes", "--steps", 2, "--pause-at", 1) == 0
    assert fit(pictures, old, *TINY, "--steps", 2, "--resume") == 0
    assert modelfile.load(old / "old.safetensors").encoding == encoding.PACKED_1
    assert fit(pictures, tmp_path / "new", "--start", old / "old.safetensors", "--steps", 1) == 0
    assert modelfile.load(tmp_path / "new/new.safetensors").encoding == encoding.PACKED_2


def test_a_pair_moves_to_other_sensors_and_is_scored_on_each(pictures, run, tmp_path, capsys):
    pair = ["--start", run / "tiny.safetensors", "--student", FIXTURES / "xtrans.safetensors"]
    assert fit(pictures, tmp_path / "a", *pair, "--sensors", "mono,quad", "--steps", 1) == 0
    for model in ("a/a.safetensors", "a/student/xtrans.safetensors"):
        assert '"sensors": ["quad", "mono"]' in tensorfile.read(tmp_path / model)[1]["transform"]
    capsys.readouterr()
    assert train("score", tmp_path / "a/a.safetensors", pictures, "--device", "cpu") == 0
    head, *rows = (line.split() for line in capsys.readouterr().out.splitlines())
    assert {"fringe100", "smeared6400"} <= set(head)
    assert [row[1] for row in rows] == ["quad", "mono"]


def test_time_budget_ends_the_run(pictures, tmp_path, capsys):
    assert fit(pictures, tmp_path, *TINY, "--seconds", 0.2) == 0
    assert checkpoints.last(tmp_path)[1].seconds >= 0.2
    assert "0:00 left" in capsys.readouterr().out


def test_classic_network_is_written_as_cnn(pictures, tmp_path):
    options = ["--architecture", "classic", "--shot", 2.5e-3, "--loss", "mix", "--name", "6400"]
    assert fit(pictures, tmp_path, *options, "--steps", 2) == 0
    assert (tmp_path / "6400.cnn").stat().st_size == 492044
    slopes = modelfile.load(tmp_path / "6400.cnn").weights["prelu1.weight"]
    assert 0 < (slopes - 0.1).abs().max() < 0.01


def test_two_processes_share_their_gradients(pictures, run, repo, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    # Debian's PyTorch lacks libuv, without which torchrun's own meeting over TCP fails.
    meeting = ["--rdzv-backend", "c10d", "--rdzv-conf", "store_type=file"]
    environment = {"USE_LIBUV": "0", "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    arguments = ["-m", "train", "fit", pictures, "-o", tmp_path, *SMALL, *TINY, "--steps", "6"]
    done = subprocess.run(
        [*torchrun, *meeting, "--local-addr", "127.0.0.1", *arguments],
        cwd=repo,
        env={**os.environ, **environment, "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("wrote") == 1
    # The first process sees the lone run's batches, so any difference came from the second.
    assert (weights(tmp_path) - weights(run)).abs().max() > 1e-3


def test_sheets_hold_crops_without_loss(tmp_path):
    (tmp_path / "in").mkdir()
    picture = np.random.default_rng(0).integers(0, 256, (5 * 192, 4 * 192, 3), np.uint8)
    picture[:192] = 128
    Image.fromarray(picture).save(tmp_path / "in" / "noise.png")
    assert train("crops", tmp_path / "in", "-o", tmp_path / "out", "--reduce", 1, "--most", 99) == 0
    wanted = photos.cut(photos.read(tmp_path / "in" / "noise.png"))[4:]
    found = photos.cut(photos.read(tmp_path / "out" / "out-000.webp"))
    assert {c.numpy().tobytes() for c in found} == {c.numpy().tobytes() for c in wanted}


@pytest.mark.skipif(not shutil.which("dcraw_emu"), reason="needs libraw-bin")
def test_raws_become_quarter_size_colour(shared):
    picture = photos.read(shared / "data/raws/canon_s40_chart.crw")
    assert picture.shape == (3, 1720 // 4, 2312 // 4)
    assert (picture[0].float() - picture[2]).abs().max() > 100


def test_held_out_crops_are_not_trained_on(pictures):
    crops, held_out = photos.load_crops([pictures], 0.1)
    assert (len(crops), len(held_out)) == (2, 1)
    assert not any(torch.equal(crop, held_out[0]) for crop in crops)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--architecture", "8,16/1/1"], "unknown architecture"),
        (["--resume"], "no whole checkpoint"),
        (["--patch", "36"], "multiple of 16"),
        (["--device", "cuda:99"], "no CUDA device 99"),
        (["--start", __file__], "no model file"),
        (["--start", "missing.cnn"], "missing.cnn"),
        (["--deepen", "best"], "name it with --start"),
        (["--sensors", "xtrans", "--architecture", "classic"], "Bayer mosaics only"),
        (["--sensors", "xtrans", "--no-fringes"], "Bayer mosaics only"),
        (["--sensors", "bayer", "--start", FIXTURES / "quad.safetensors"], "cannot become"),
        (["--sensors", "xtrans", "--teacher", FIXTURES / "quad.safetensors"], "other sensors"),
        (["--mend", "a.cnn", "--teacher", "b.cnn"], "its own teacher"),
        (["--mend", FIXTURES / "classic.cnn"], "classic"),
        (["--student", FIXTURES / "classic.cnn"], "both be classic"),
    ],
)
def test_bad_options_get_one_line(pictures, tmp_path, capsys, arguments, cause):
    assert fit(pictures, tmp_path / "run", *arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "run").exists()


def test_a_finished_run_and_a_damaged_picture_are_refused(pictures, run, tmp_path, capsys):
    assert fit(pictures, run) == 1
    assert "add --resume" in capsys.readouterr().err
    (tmp_path / "cut.png").write_bytes((pictures / "a.png").read_bytes()[:500])
    assert fit(tmp_path, tmp_path / "run") == 1
    assert "cut.png is damaged" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "limit"), [("fast", 35), ("best", 200)])
def test_architectures_keep_to_their_budget(name, limit):
    assert 0.7 * limit < architectures.build(name).kmac_per_pixel() <= limit
