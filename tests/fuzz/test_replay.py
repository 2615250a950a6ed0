# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs each fuzz target on its seeds, on seeded mutants of them, and on all that it ever found."""

import random
import subprocess
from pathlib import Path

import pytest
from fuzz import seeds

MUTANTS = 40  # of each seed


def mutate(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        data[rng.randrange(len(data))] = rng.choice([0, 1, 255, rng.randrange(256), *b'09-"'])
    return data[: rng.randint(1, len(data))] if rng.random() < 0.1 else data


@pytest.mark.parametrize("target", seeds.TARGETS)
def test_replay(build, command, tmp_path, target):
    rng = random.Random(1)
    seeds.write(target, tmp_path)
    for seed in sorted(tmp_path.iterdir()):
        for index in range(MUTANTS):
            Path(f"{seed}-{index}").write_bytes(mutate(seed.read_bytes(), rng))
    files = [*tmp_path.iterdir(), *Path(__file__).parent.glob(f"finds/{target}/*")]

    done = subprocess.run(
        [build / f"tests/fuzz/fuzz-{target}", *files],
        cwd=tmp_path,
        env=command.environment(),
        capture_output=True,
        timeout=600,
    )
    report = done.stderr.decode(errors="replace")
    assert done.returncode == 0, report[report.rfind("Running:") :]
    assert report.count("Running:") == len(files) > MUTANTS
