# SPDX-License-Identifier: GPL-3.0-or-later
"""The command's workers, all busy at once. ./check runs these under ThreadSanitizer too."""

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from support.dng import write_dng

CROWDED = ["--threads=8", "--device=cpu,cpu", "--tile=64"]


@pytest.fixture(scope="module")
def mosaics(scene, sensor):
    return [sensor.capture(scene, seed) for seed in range(6)]


@pytest.fixture
def flags(sensor, repo):
    return [*sensor.flags(), "--model", repo / "tests/fixtures/unet.safetensors"]


@pytest.fixture
def folder(tmp_path, mosaics, sensor):
    (folder := tmp_path / "in").mkdir()
    for index in range(2):
        write_dng(folder / f"a{index}.dng", mosaics[index], sensor, codec={}, tile=(32, 64))
        tifffile.imwrite(folder / f"b{index}.tif", mosaics[2 + index], compression="zlib")
        fits.writeto(folder / f"c{index}.fits", mosaics[4 + index])
    (folder / "b2.tif").write_bytes(b"II*\0 is cut off here")
    return folder


@pytest.mark.parametrize("ending", ["tif", "png", "jpg", "dng", "fits"])
def test_a_mixed_batch(command, tmp_path, folder, flags, ending):
    output = ["--format", ending, "-o", tmp_path / "out", "--json"]
    records = command(folder, *flags, *CROWDED, *output, status=1).records
    assert [record["status"] for record in records] == 4 * ["done"] + ["failed"] + 2 * ["done"]


def test_a_card_fails_under_a_batch(command, build, tmp_path, folder, flags):
    card = {"ND_MODULE_PATH": str(build / "tests/core"), "FAULT": "crash"}
    inputs = sorted(folder.glob("[ac]*"))
    done = command(*inputs, *flags, "--threads=4", "--tile=64", "-o", tmp_path / "out", env=card)
    assert "using the CPU" in done.stderr
    assert len(list((tmp_path / "out").iterdir())) == len(inputs)


def test_a_pipe_keeps_its_order(command, mosaics, flags):
    def frames(*engine):
        dump = ["-", "--size=192x128", "--bits=12", *flags, *engine]
        return np.frombuffer(command(*dump, stdin=np.array(mosaics).tobytes()).output, np.uint16)

    np.testing.assert_allclose(frames(*CROWDED), frames("--threads=1", "--device=cpu"), atol=1)
