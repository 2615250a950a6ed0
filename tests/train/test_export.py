# SPDX-License-Identifier: GPL-3.0-or-later
"""Networks of one's own: exported from PyTorch, then run by the command on the CPU."""

import os
import re
from dataclasses import replace

import numpy as np
import pytest
import tifffile
import torch
from PIL import Image
from torch import nn

from train import TrainError, modelfile, transform
from train.__main__ import main
from train.export import export, from_module
from train.network import Layer, Network

SHOT, READ, GAINS = 1e-3, 1e-5, (2.0, 1.0, 1.5)
MARGIN = 64


class Branches(nn.Module):
    """Activations and additions that nothing can be fused into."""

    def __init__(self):
        super().__init__()
        self.first, self.prelu = nn.PReLU(), nn.PReLU(12)
        self.conv = nn.Conv2d(8, 12, 3, padding=1)

    def forward(self, x):
        x = self.conv(self.first(x + x))
        y = torch.relu(x) + self.prelu(x)
        return self.prelu(y + x) + y


def around(*layers):
    return nn.Sequential(nn.Conv2d(8, 24, 1), *layers, nn.Conv2d(24, 12, 1))


MODULES = {
    "dilated": lambda: around(nn.Conv2d(24, 24, 4, padding="same", dilation=3)),
    "grouped": lambda: nn.Sequential(nn.Conv2d(8, 12, 3, padding=1, groups=4), nn.PReLU(12)),
    "unequal": lambda: around(nn.ZeroPad2d((0, 2, 2, 0)), nn.Conv2d(24, 24, 3)),
    "strided": lambda: around(
        nn.ZeroPad2d((1, 2, 3, 1)),
        nn.Conv2d(24, 18, 5, stride=2),
        nn.ConvTranspose2d(18, 24, 4, stride=2, padding=1, groups=3),
    ),
    "output padding": lambda: around(
        nn.MaxPool2d(3, 2, 1), nn.ConvTranspose2d(24, 24, 3, 2, 2, 1, dilation=2), nn.ReLU()
    ),
    "gaps": lambda: around(nn.AvgPool2d(4), nn.ConvTranspose2d(24, 24, 2, 4, output_padding=2)),
    "pools": lambda: nn.Sequential(
        nn.AvgPool2d(3, 2, 1, count_include_pad=False),
        nn.MaxPool2d(5, 1, 2),
        nn.Conv2d(8, 48, 3, padding=1),
        nn.PixelShuffle(2),
    ),
    "branches": Branches,
}


@pytest.fixture(scope="module")
def mosaic(tmp_path_factory):
    path = tmp_path_factory.mktemp("mosaic") / "mosaic.tif"
    tifffile.imwrite(path, np.random.default_rng(1).uniform(0, 0.9, (46, 210)).astype(np.float32))
    return path


def develop(command, mosaic, model, *flags):
    output = model.with_suffix(".tif")
    sensor = ["--pattern=RGGB", "--encoding=linear", "--black=0", "--white=1", "--wb=2,1,1.5"]
    plain = ["--space=camera", "--depth=float", "--repair-hot-pixels=no", "--overwrite"]
    command(
        mosaic, "-o", output, "--model", model, f"--noise={SHOT},{READ}", *sensor, *plain, *flags
    )
    return tifffile.imread(output)


def restored(module, mosaic):
    """The module itself, and not its export, inside the transform."""
    network = from_module(module)
    network.trace = lambda x: [("output", module(x))]
    samples = torch.from_numpy(tifffile.imread(mosaic))[None, None]
    analysis = transform.Analysis.of(GAINS, SHOT, READ)
    return transform.restore_whole(network, samples, analysis, MARGIN)[0].permute(1, 2, 0).numpy()


@pytest.mark.parametrize("name", MODULES)
@pytest.mark.filterwarnings("ignore:Using padding='same'")
def test_the_command_computes_what_pytorch_does(command, mosaic, tmp_path, name):
    torch.manual_seed(2)
    module = MODULES[name]().half().float()
    model = tmp_path / "own.safetensors"
    export(module, model)
    assert modelfile.load(model).layers == from_module(module).layers

    expected = restored(module, mosaic)
    for flags in (["--device=cpu"], ["--device=cpu", "--tile=64", "--threads=3"]):
        assert develop(command, mosaic, model, *flags) == pytest.approx(expected, 1e-4, 1e-4)
    if os.environ.get("ND_NEED_GPU"):
        assert develop(command, mosaic, model) == pytest.approx(expected, 2e-2, 2e-2)


@pytest.mark.parametrize(
    ("module", "cause"),
    [
        (around(nn.GELU()), "no GELU"),
        (around(nn.Conv2d(24, 24, (1, 3), padding=(0, 1))), "the same both ways"),
        (around(nn.Conv2d(24, 24, 3, padding=1, padding_mode="reflect")), "zeros"),
        (around(nn.ZeroPad2d(1), nn.MaxPool2d(3, 1)), "only a Conv2d"),
        (around(nn.Conv2d(24, 24, 3)), "of the same size"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(module, cause):
    with pytest.raises(TrainError, match=cause):
        from_module(module)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"padding": (1, 1, 1, 0)}, "keeps the picture's size"),
        ({"padding": (-1, 3, 1, 1)}, "keeps the picture's size"),
        ({"padding": (1, 1, 1)}, "no valid “padding”"),
        ({"dilation": 17, "padding": 17}, "no valid “dilation”"),
        ({"groups": 2}, "does not fit its inputs"),
        ({"op": "max_pool", "kernel": 17, "padding": 8}, "no valid “kernel”"),
        ({"op": "average_pool", "count_padding": "no"}, "no valid “count_padding”"),
        ({"op": "pixel_shuffle", "stride": 2}, "finer than"),
        ({"stride": 5}, "no valid “stride”"),
    ],
)
def test_limits_are_checked(command, mosaic, tmp_path, fields, cause):
    layer = replace(Layer("only", "conv", ("input",), padding=1), **fields)
    model = tmp_path / "wrong.safetensors"
    modelfile.save(model, Network([layer], {"only.weight": torch.zeros(12, 8, 3, 3)}), "", "")
    assert cause in command.refuses(mosaic, "--model", model, "-o", tmp_path / "out.tif")


def test_the_manuals_example_trains_and_runs(command, repo, mosaic, tmp_path, monkeypatch):
    source = re.search(
        r"```python\n(.*?)```", (repo / "docs/reference/models.md").read_text(), re.DOTALL
    )[1]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    torch.manual_seed(3)
    exec(source, {"__name__": "example"})

    (tmp_path / "photos").mkdir()
    Image.radial_gradient("L").resize((384, 192)).save("photos/one.png")
    small = ["--device=cpu", "--batch=2", "--patch=32", "--steps=2"]
    assert main(["fit", "photos", "-o", "mine", "--start", "untrained.safetensors", *small]) == 0

    model = tmp_path / "mine/mine.safetensors"
    samples = torch.from_numpy(tifffile.imread(mosaic))[None, None]
    analysis = transform.Analysis.of(GAINS, SHOT, READ)
    expected = transform.restore_whole(modelfile.load(model), samples, analysis, MARGIN)
    actual = develop(command, mosaic, model, "--device=cpu")
    assert actual == pytest.approx(expected[0].permute(1, 2, 0).numpy(), 1e-4, 1e-4)
