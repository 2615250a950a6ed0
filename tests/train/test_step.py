# SPDX-License-Identifier: GPL-3.0-or-later
"""The training step: that it learns, and that a CUDA graph could capture it."""

from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from train import architectures, conditions, whitening
from train.convert import convert
from train.encoding import PACKED_1, PACKED_2, for_sensors
from train.losses import LOSSES, within_margin
from train.optimiser import turns_after
from train.photos import CROP
from train.simulate import Batch, Simulator
from train.step import Step
from train.transform import Analysis

TINY = "8,16/1,1/1"


def make_step(
    device,
    architecture=TINY,
    loss="recipe",
    teacher=None,
    count=1,
    mix=conditions.USUAL,
    form=PACKED_1,
):
    torch.manual_seed(0)
    coarse = torch.rand(4, 3, CROP // 8, CROP // 8)
    pictures = torch.nn.functional.interpolate(coarse, scale_factor=8, mode="bilinear").to(device)
    table = conditions.draw(8, (1e-6, 3e-2), device, mix, encoding=form)
    simulator = Simulator((pictures * 255).byte(), pictures.half(), table, 32)
    teacher = teacher and convert(architectures.build(teacher), form).to(device)
    networks = [convert(architectures.build(architecture), form).to(device) for _ in range(count)]
    return Step(networks, simulator, LOSSES[loss], teacher)


class HostTensors(TorchDispatchMode):
    """Notes each operation that touches the host's memory."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        tensors = [t for t in tree_leaves((args, kwargs, result)) if isinstance(t, torch.Tensor)]
        if any(t.device.type == "cpu" for t in tensors):
            self.found.append(func)
        return result


@pytest.mark.parametrize(
    ("architecture", "loss", "teacher", "form"),
    [
        (TINY, "recipe", TINY, PACKED_2),
        (TINY, "recipe", TINY, for_sensors(("quad", "mono"))),
        ("classic", "mix", None, PACKED_1),
    ],
)
def test_step_never_touches_the_host(architecture, loss, teacher, form):
    # Tensors on the meta device have no values, so reading one raises.
    step = make_step(torch.device("meta"), architecture, loss, teacher, count=2, form=form)
    with HostTensors() as host:
        step(0.01)
    assert host.found == []


@pytest.mark.parametrize("loss", LOSSES)
def test_each_loss_falls(loss):
    step = make_step(torch.device("cpu"), loss=loss)

    def measure():
        torch.manual_seed(1)
        step.loss_sums.zero_()
        for _ in range(4):
            step(0.0)
        return step.loss_sums.item()

    before = measure()
    for index in range(40):
        step(0.02 * (1 - index / 40))
    assert measure() < before - 0.05 * abs(before)


def test_bf16_stays_close_to_full_precision():
    torch.manual_seed(0)
    network, x = architectures.build(TINY), 4 * torch.rand(1, 8, 16, 16)
    exact = network(x)
    network.inner_dtype = torch.bfloat16
    assert 0 < (network(x) - exact).abs().max() < 0.01 * exact.abs().max()


def test_rehearsal_leaves_no_trace():
    step = make_step(torch.device("cpu"), count=2)
    step(0.01)
    state = [t for o in step.optimisers for t in (o.values, *o.state.values())]
    before = [tensor.clone() for tensor in state]
    step.rehearse()
    assert all(torch.equal(a, b) for a, b in zip(state, before, strict=True))


@pytest.mark.parametrize("shape", [(2, 16, 72), (2, 72, 16)])
def test_orthogonalising_evens_out_singular_values(shape):
    torch.manual_seed(0)
    matrices = torch.randn(shape) * torch.logspace(-1, 0, shape[2])
    values = torch.linalg.svdvals(whitening.orthogonalise(matrices, torch.float32))
    assert 0.6 < values.min() < values.max() < 1.25


def test_whitening_finds_the_axes_and_moves_less_along_the_steep_one():
    torch.manual_seed(0)
    steep = torch.ones(24) / 24**0.5
    whitener = whitening.Whitener((1, 8, 24), torch.device("cpu"))
    moves = []
    for steps in range(1, 200):
        gradient = torch.randn(1, 8, 24) + 100 * torch.randn(1, 8, 1) * steep
        gradient[:, 0] = 0  # a dead channel
        moves.append(whitener.direction(gradient, gradient, torch.float32))
        if turns_after(steps):
            whitener.outputs.turn()
            whitener.inputs.turn()
    for axes in (whitener.outputs.axes[0], whitener.inputs.axes[0]):
        assert torch.allclose(axes.T @ axes, torch.eye(len(axes)), atol=1e-3)
    assert (whitener.inputs.axes[0, :, 0] @ steep).abs() > 0.999
    late = torch.cat(moves[-20:])
    assert late[-1].norm() == pytest.approx(8**0.5, rel=1e-3)
    assert (late @ steep).std() < 0.6 * late.std()


def test_a_teacher_steers_but_the_truth_gives_the_loss_its_value():
    batch = make_step(torch.device("cpu")).simulator.batch()
    result = (batch.target + 0.01 * torch.randn_like(batch.target)).requires_grad_()
    alone, agreed = (LOSSES["recipe"](result, t, batch) for t in (batch.target, result.detach()))
    assert agreed.item() == alone.item()
    pulls = [torch.autograd.grad(loss, result)[0].std((2, 3)).mean() for loss in (alone, agreed)]
    assert pulls[1] < 1e-3 * pulls[0]


def test_neither_the_rim_of_a_patch_nor_its_mirrored_part_counts():
    step = make_step(torch.device("cpu"), form=for_sensors(("xtrans",)))
    batch = step.simulator.batch()
    result = (batch.target + 0.01).requires_grad_()
    pulls = torch.autograd.grad(step.compare(batch, result, None), result)[0].abs().sum(1, True)
    counted = torch.nn.functional.pad(batch.inside[..., 4:-4, 4:-4], [4] * 4)
    assert not batch.inside.all()
    assert torch.equal(pulls > 0, counted)


def test_the_two_pixels_beside_an_edge_pull_ten_times_as_hard():
    truth = torch.zeros(1, 3, 32, 32)
    inside = (torch.arange(32) >= 10).expand(1, 1, 32, 32)
    batch = Batch(truth[:, :1], Analysis.of(None, 0, 0), truth, truth, torch.eye(3)[None])
    result = (truth + 0.01).requires_grad_()
    loss = within_margin(LOSSES["l2"], result, truth, replace(batch, inside=inside))
    pulls = torch.autograd.grad(loss, result)[0][0, 0, 16]
    assert (pulls[9:14] / pulls[20]).tolist() == pytest.approx([0, 10, 10, 1, 1])
    assert loss.item() == pytest.approx(1e-4 * 18 / 24)


def test_mending_keeps_to_the_teacher_but_for_wide_rows():
    step = make_step(torch.device("cpu"), loss="l2", mix=conditions.MENDING)
    batch = step.simulator.batch()
    taught = batch.target + 0.01
    result = taught.clone().requires_grad_()
    pulls = torch.autograd.grad(step.compare(batch, result, taught), result)[0].abs().sum((1, 2, 3))
    assert (pulls > 0).tolist() == [True] * 4 + [False] * 4


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_graph_replays_what_eager_computes():
    results = []
    for captured in (False, True):
        step = make_step(torch.device("cuda"), count=2)
        if captured:
            step.capture()
        losses = []
        for seed in range(3):
            torch.cuda.manual_seed(seed)
            step.loss_sums.zero_()
            step(0.001)
            losses += step.loss_sums.tolist()
        results.append(losses)
    assert results[1] == pytest.approx(results[0], abs=0.02)
