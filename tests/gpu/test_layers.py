# SPDX-License-Identifier: GPL-3.0-or-later
"""Every kind of layer in the cudnn engine against PyTorch in fp32, on seeded random shapes."""

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from support import graphs

from bench import training_peer
from bench.library import Library
from bench.trainer import LOSSES, Options, Trainer
from train import transform
from train.network import Network

# Of the error's length against the tensor's. Rounding moves a few values across a ReLU's corner,
# and each of those changes a gradient wholly.
TOLERANCES = {
    "fp32": {"value": 1e-5, "gradient": 1e-3},
    "fp16": {"value": 2e-3, "gradient": 3e-2},
}


def distance(actual, expected):
    return float((actual - expected.detach()).norm() / expected.detach().norm())


class Follower(Network):
    """Compares each tensor with the trainer's, and goes on from that, so that no errors pile up."""

    def __init__(self, network, trainer):
        super().__init__(network.layers, network.weights)
        self.trainer, self.names = trainer, trainer.tensor_names()
        self.distances = []

    def _compare(self, kind, name, expected):
        actual = self.trainer.probe(self.names.index(name), expected.shape, kind == "gradient")
        self.distances.append((kind, name, distance(actual, expected)))
        return actual

    def trace(self, x):
        return super().trace(self._compare("value", "input", x).requires_grad_())

    def _apply(self, layer, inputs):
        value = super()._apply(layer, inputs)
        if layer.name not in self.names:
            return value

        def compare_gradient(gradient):
            self._compare("gradient", layer.name, gradient)

        value = self._compare("value", layer.name, value) + (value - value.detach())
        value.register_hook(compare_gradient)
        return value

    def compare_parameters(self):
        expected = training_peer.flatten(self, {k: w.grad for k, w in self.weights.items()})
        parts = self.trainer.read("gradient").split([len(part) for part in expected.values()])
        for (name, part), actual in zip(expected.items(), parts, strict=True):
            self.distances.append(("gradient", name, distance(actual, part)))


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("case", graphs.CASES)
def test_outputs_and_gradients_are_pytorchs(build, saved, case, precision):
    network, dice = graphs.build(case)
    options = Options(
        batch=dice.randint(1, 4),
        width=8 * dice.randint(4, 9),
        height=8 * dice.randint(4, 9),
        margin=dice.randint(0, 3),
        loss=dice.choice(LOSSES),
        half=precision == "fp16",
    )
    examples = training_peer.make_examples(4, options.width, options.height)
    slots = dice.sample(range(4), options.batch)

    with Trainer(build, saved(network), options) as trainer:
        trainer.store(examples)
        # The loss scale may have to come down, and no step may leave anything to the next.
        for _ in range(6):
            trainer.step(slots, 0)
        assert trainer.state.steps > 1

        follower = Follower(network, trainer)
        loss = training_peer.Peer(follower, options, 0).loss(training_peer.select(examples, slots))
        loss.backward()
        follower.compare_parameters()
        our_loss = trainer.take_loss()

    print(options, *network.layers, *follower.distances, sep="\n")
    limits = TOLERANCES[precision]
    assert [entry for entry in follower.distances if not entry[2] < limits[entry[0]]] == []
    assert our_loss == pytest.approx(loss.item(), 1e-4)


@pytest.mark.parametrize("case", graphs.CASES)
def test_the_engine_renders_what_pytorch_does(build, saved, case):
    network, dice = graphs.build(case)
    mosaic = torch.rand(1, 1, 2 * dice.randint(20, 40), 2 * dice.randint(20, 70))
    analysis = transform.Analysis.of((2, 1, 1.5), 1e-3, 1e-5)
    expected = transform.restore_whole(network, mosaic, analysis, 128)[0].permute(1, 2, 0)

    library = Library(build)
    sensor = {"black": 0, "white": 1, "wb": (2, 1, 1.5), "shot": 1e-3, "read": 1e-5}
    recipe = library.recipe(mosaic[0, 0].numpy(), **sensor, space="camera", depth=np.float32)
    engine = library.engine("cudnn", str(saved(network)), tile=64)
    pixels = np.zeros(expected.shape, np.float32)
    try:
        library.render(engine, recipe, pixels)
    finally:
        library.free_engine(engine)
    print(*network.layers, sep="\n")
    worst = float(np.abs(pixels - expected.numpy()).max() / expected.max())
    assert worst < 3e-3
