# SPDX-License-Identifier: GPL-3.0-or-later
"""Detection on real sensors' numbers, with nothing said about them."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from support.scene import PATTERNS

# name: pattern, the range of black, the range of white
DUMPS = {
    "n900.png": ("GRBG", (0, 25), (950, 1023)),
    "outdoor_2592x1536.raw": ("GRBG", (11, 15), (255, 255)),
    "chart_1920x1080.raw": ("BGGR", (0, 0), (4090, 4095)),
}


def load(path):
    if path.suffix == ".png":
        return np.asarray(Image.open(path), np.uint16)
    width, height = map(int, path.stem.split("_")[1].split("x"))
    sample = f"<u{path.stat().st_size // (width * height)}"
    return np.fromfile(path, sample).reshape(height, width).astype(np.uint16)


@pytest.mark.parametrize("name", DUMPS)
@pytest.mark.parametrize("offset", range(4))
def test_dumps_at_every_offset(command, shared, tmp_path, name, offset):
    pattern, black, white = DUMPS[name]
    samples = load(shared / "data" / "dumps" / name)
    tifffile.imwrite(tmp_path / "cut.tif", samples[offset // 2 :, offset % 2 :])
    info = command.info(tmp_path / "cut.tif")

    truth = PATTERNS.index(pattern) ^ offset
    assert info["pattern"] in (PATTERNS[truth], PATTERNS[truth ^ 3])
    assert any("guess" in note and PATTERNS[truth] in note for note in info["notes"])
    assert black[0] <= info["black"][0] <= black[1]
    assert white[0] <= info["white"] <= white[1]
    assert info["encoding"] == "linear"


def test_sound_raws_are_not_doubted(command, shared):
    records = command("info", shared / "data" / "raws", status=None).records
    assert len(records) >= 6
    for record in records:
        assert not any("contradicts" in note or "black level" in note for note in record["notes"])
        assert 1e-3 < (record["shot"] * 0.18 + record["read"]) ** 0.5 < 2e-2
