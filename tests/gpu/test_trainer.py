# SPDX-License-Identifier: GPL-3.0-or-later
"""The trainer over many steps: against PyTorch in fp32, and what it promises about its state."""

import math
import random
from dataclasses import replace

import pytest

pytest.importorskip("torch")

import torch
from support import graphs

from bench import training_peer
from bench.library import LibraryError
from bench.trainer import PARTS, Options, State, Trainer
from train import architectures, modelfile, transform
from train.sensors import Sites

SMALL = Options(batch=2, width=32, height=32, slots=6)
SLOTS = (0, 2)


@pytest.fixture
def examples():
    torch.manual_seed(1)
    return training_peer.make_examples(SMALL.slots, SMALL.width, SMALL.height)


@pytest.fixture
def start(build, saved, examples):
    """Opens a trainer that has the examples."""

    def open_trainer(network=None, **changes):
        path = saved(network or graphs.build("add-0")[0])
        trainer = Trainer(build, path, replace(SMALL, **changes))
        trainer.store(examples)
        return trainer

    return open_trainer


def weights_of(network):
    return torch.cat([*training_peer.flatten(network, network.weights).values()])


@pytest.mark.parametrize("half", [False, True], ids=["fp32", "fp16"])
@pytest.mark.parametrize(
    ("name", "rate", "changes"),
    [
        ("shipped", 2e-5, {}),
        ("16,24/1,1/1", 3e-4, {"loss": "l1", "max_norm": 0.05, "tune": True}),
        ("classic", 2e-5, {"loss": "l2", "margin": 8}),
    ],
)
def test_100_steps_follow_pytorchs_loss(repo, start, examples, name, rate, changes, half):
    shipped = repo / "weights/fast.safetensors"
    network = modelfile.load(shipped) if name == "shipped" else architectures.build(name)
    first = weights_of(network)
    dice = random.Random(1)
    ours, theirs = [], []

    with start(network, half=half, **changes) as trainer:
        peer = training_peer.Peer(network, trainer.options, rate)
        assert torch.equal(trainer.read("weights"), first)
        # PyTorch's fp32 skips no step, so the scale must not need to come down.
        trainer.state = State(loss_scale=256)
        for _ in range(100):
            slots = dice.sample(range(SMALL.slots), SMALL.batch)
            trainer.step(slots, rate)
            ours.append(trainer.take_loss())
            loss = peer.loss(training_peer.select(examples, slots))
            peer.descend(loss)
            theirs.append(loss.item())
        change, state = trainer.read("weights") - first, trainer.state

    # As logarithms, which the recipe's losses already are.
    ours, theirs = (torch.tensor(v) if v[0] < 0 else torch.tensor(v).log() for v in (ours, theirs))
    gap, fall = (ours - theirs).abs().max(), theirs[:10].mean() - theirs[-10:].mean()
    agreement = torch.cosine_similarity(change.double(), weights_of(network) - first, 0)
    print(f"{name}, half {half}: the logarithm falls by {fall:.3f} and is off by {gap:.5f};")
    print(f"the changes of the weights have a cosine of {agreement:.5f}; {state.skipped} skipped")
    assert state.steps == 100
    assert fall > 0.2
    assert gap < 0.03
    assert agreement > 0.99


@pytest.mark.parametrize("name", ["16,24/1,1/1", "classic"])
def test_evaluating_gives_the_pictures_and_changes_nothing(start, examples, name):
    network = architectures.build(name)
    batch = training_peer.select(examples, [*SLOTS])
    expected = transform.restore(network, batch.mosaic, batch.analysis)
    squares = (batch.shown(expected) - batch.shown(batch.target)).square()

    with start(network, half=False, margin=8) as trainer:
        errors, results = trainer.evaluate(SLOTS)
        assert math.isnan(trainer.take_loss())
        assert torch.equal(trainer.read("weights"), weights_of(network))
    assert training_peer.inside(results - expected, 8).abs().max() < 1e-4
    assert torch.allclose(errors, training_peer.inside(squares, 8).mean((1, 2, 3)), 1e-3, 0)


@pytest.mark.parametrize("half", [False, True], ids=["fp32", "fp16"])
def test_the_network_is_told_the_shifts(repo, start, examples, half):
    network = modelfile.load(repo / "tests/fixtures/shifted.safetensors")
    batch = training_peer.select(examples, [*SLOTS])
    shifts = torch.tensor([[[0.5, 0, -1.5], [-2, 0, 0.25]], [[1, 0, 0.75], [0.3, 0, -1]]])
    dy, dx = shifts.view(2, 2, 3, 1, 1)
    batch = replace(batch, sites=Sites.of("bayer", batch.mosaic, shifts=(dy, dx)))
    expected = transform.restore(network, batch.mosaic, batch.analysis, batch.sites)

    with start(network, half=half) as trainer:
        trainer.store(batch)
        results = trainer.evaluate((0, 1))[1]
    assert (results - expected).abs().max() < (1e-2 if half else 1e-4)
    assert (results - transform.restore(network, batch.mosaic, batch.analysis)).abs().max() > 0.05


def test_a_checkpoint_resumes(start):
    with start(half=False) as first, start(half=False) as second:
        for _ in range(5):
            first.step(SLOTS, 1e-3)
        before = first.read("weights")
        for part in PARTS[:3]:
            second.write(part, first.read(part))
        second.state = first.state
        for trainer in (first, second):
            trainer.step(SLOTS, 1e-3)
        change, resumed = (trainer.read("weights") - before for trainer in (first, second))
        assert second.state.steps == 6
    assert (resumed - change).norm() < 1e-2 * change.norm()


def test_the_loss_scale_follows_the_gradients(start):
    with start() as trainer:
        before = trainer.read("weights")
        trainer.state = State(loss_scale=2**24)
        trainer.step(SLOTS, 1e-3)
        state = trainer.state
        assert (state.steps, state.skipped, state.loss_scale) == (0, 1, 2**23)
        assert torch.equal(trainer.read("weights"), before)

        trainer.state = State(streak=10**6, loss_scale=16)
        trainer.step(SLOTS, 1e-3)
        assert (trainer.state.steps, trainer.state.loss_scale) == (1, 32)
        assert 0 < (trainer.read("weights") - before).abs().max() < 1.01e-3


def test_queued_steps_see_the_examples_of_their_time(start, examples):
    losses = []
    for waits in (True, False):
        with start(slots=200) as trainer:
            for index in range(100):
                trainer.store(training_peer.select(examples, [index % SMALL.slots]))
                trainer.step((0, 0), 0)
                if waits:
                    trainer.evaluate(SLOTS)
            losses.append(trainer.take_loss())
    assert losses[0] == pytest.approx(losses[1], 1e-5)


def test_little_workspace_gives_the_same_gradient(start):
    gradients = []
    for limit in (SMALL.workspace_limit, 1 << 17):
        with start(workspace_limit=limit) as trainer:
            trainer.step(SLOTS, 0)
            gradients.append(trainer.read("gradient"))
    assert (gradients[0] - gradients[1]).norm() < 3e-2 * gradients[0].norm()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"width": 31}, "width"),
        ({"batch": 0}, "batch"),
        ({"margin": 16}, "margin"),
        ({"slots": 2**30}, "memory is full"),
        ({"card": 99}, "no card 99"),
    ],
)
def test_wrong_options_are_refused(start, changes, cause):
    with pytest.raises(LibraryError, match=cause):
        start(**changes)


@pytest.mark.parametrize("slot", [-1, 7, 8])
def test_a_slot_without_an_example_is_refused(start, slot):
    with start(slots=8) as trainer, pytest.raises(LibraryError, match=f"no example {slot}"):
        trainer.step((0, slot), 0)
