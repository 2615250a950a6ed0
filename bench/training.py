# SPDX-License-Identifier: GPL-3.0-or-later
"""Times a training step beside eager PyTorch's: python3 -m bench.training [ARCHITECTURE...]

Both have the batch on the card, fp16 with loss scaling, timed algorithms and Adam.
`torch-network` leaves out the transform and our loss, which PyTorch runs as many small kernels.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch

from bench import training_peer
from bench.trainer import Options, Trainer
from train import architectures, classic, modelfile
from train.network import Network
from train.simulate import Batch

RATE = 1e-4
WARM_UPS = 3
ROUNDS = 5
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def measure(step: Callable[[], object], wait: Callable[[], object], steps: int) -> float:
    """Milliseconds for a step, in the median round."""
    times = []
    for count in (WARM_UPS, *[steps] * ROUNDS):
        start = time.perf_counter()
        for _ in range(count):
            step()
        wait()
        times.append((time.perf_counter() - start) * 1000 / count)
    return statistics.median(times[1:])


def time_ours(network: Network, batch: Batch, options: Options, build: Path, steps: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model").with_suffix(modelfile.suffix(network))
        modelfile.save(path, network, "", "")
        with Trainer(build, path, options) as trainer:
            trainer.store(batch)
            return measure(
                lambda: trainer.step(range(options.batch), RATE), trainer.take_loss, steps
            )


def time_peer(network: Network, batch: Batch, options: Options, whole: bool, steps: int) -> float:
    weights = {name: weight.clone().to(DEVICE) for name, weight in network.weights.items()}
    for name, weight in weights.items():
        if weight.ndim == 4:
            weights[name] = weight.contiguous(memory_format=torch.channels_last)
    peer = training_peer.Peer(Network(network.layers, weights), options, RATE)
    batch = training_peer.select(batch, slice(None), DEVICE)
    side = options.width + 2 * classic.NETWORK_HALO if network.is_classic else options.width // 2
    x = torch.rand(options.batch, 3 if network.is_classic else 8, side, side, device=DEVICE)
    x = x.contiguous(memory_format=torch.channels_last)

    def network_loss() -> torch.Tensor:
        with torch.autocast("cuda", torch.float16, enabled=x.is_cuda):
            return peer.network(x).square().mean()

    def step() -> None:
        peer.descend(peer.loss(batch) if whole else network_loss())

    return measure(step, lambda: peer.weights[0].sum().item(), steps)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architectures", nargs="*", default=["fast", "best", "classic"])
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--patch", type=int, default=128)
    parser.add_argument("--steps", type=int, default=20, help=f"in each of {ROUNDS} rounds")
    given = parser.parse_args()
    sizes = {"batch": given.batch, "slots": given.batch}
    options = Options(width=given.patch, height=given.patch, tune=True, **sizes)

    torch.manual_seed(1)
    torch.backends.cudnn.benchmark = True
    batch = training_peer.make_examples(given.batch, given.patch, given.patch)
    card = torch.cuda.get_device_name() if DEVICE == "cuda" else "no GPU"
    print(f"{given.batch} patches of {given.patch}², {card}, PyTorch {torch.__version__}")
    print(f"{'ms a step':12}{'cudnn':>9}{'torch':>9}{'torch-network':>15}{'× torch':>9}")
    slower = False
    for name in given.architectures:
        network = architectures.build(name)
        ours = time_ours(network, batch, options, given.build, given.steps)
        whole, alone = (time_peer(network, batch, options, w, given.steps) for w in (True, False))
        print(f"{name:12}{ours:9.2f}{whole:9.2f}{alone:15.2f}{whole / ours:9.2f}", flush=True)
        slower |= ours > whole
    return int(slower)


if __name__ == "__main__":
    sys.exit(main())
