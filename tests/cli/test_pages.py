# SPDX-License-Identifier: GPL-3.0-or-later
"""Files that hold more than one picture, or one that is not read."""

import gzip

import numpy as np
import pytest
import tifffile
from PIL import Image


@pytest.fixture
def mosaic(scene, sensor):
    return sensor.capture(scene)


@pytest.mark.parametrize("kind", ["plain", "imagej", "one directory", "ome", "pgm", "text", "png"])
def test_further_pictures_in_a_pipe_are_named(command, tmp_path, mosaic, kind):
    def notes(count):
        path, frames = tmp_path / "in", [mosaic + i for i in range(count)]
        if kind == "pgm":
            path.write_bytes(
                b"".join(b"P5 192 128 4095\n" + f.byteswap().tobytes() for f in frames)
            )
        elif kind == "text":
            path.write_text(
                "".join(f"P2 192 128 4095 {' '.join(map(str, f.flat))}\n" for f in frames)
            )
        elif kind == "png":
            first, *rest = (Image.fromarray((f // 16).astype("u1")) for f in frames)
            first.save(path, "PNG", save_all=True, append_images=rest)
        else:
            short = kind == "one directory"
            style = {"imagej": short or kind == "imagej", "ome": kind == "ome", "truncate": short}
            tifffile.imwrite(path, np.stack(frames), photometric="minisblack", **style)
        record = command("info", "-", "--pattern", "RGGB", stdin=path.read_bytes()).records[0]
        return " ".join(record["notes"])

    assert "5 pictures" in notes(5)
    assert "pictures" not in notes(1)


@pytest.mark.parametrize("kind", ["plain", "imagej", "ome", "pgm"])
def test_each_picture_of_a_stack_is_developed(command, tmp_path, scene, sensor, kind):
    frames = np.stack([sensor.capture(scene * gain) for gain in (0.2, 0.4, 0.6)])
    path = tmp_path / "in"
    if kind == "pgm":
        path.write_bytes(b"".join(b"P5 192 128 4095\n" + f.byteswap().tobytes() for f in frames))
    else:
        style = {"imagej": kind == "imagej", "ome": kind == "ome"}
        tifffile.imwrite(path, frames, photometric="minisblack", **style)
    result = command(path, "--black", "256", "--space", "camera", "-o", tmp_path / "out.tif")
    assert "Only the first" not in result.stderr
    means = np.array([tifffile.imread(tmp_path / f"out-000{n}.tif").mean() for n in (1, 2, 3)])
    assert means / means[0] == pytest.approx([1, 2, 3], rel=0.03)


def test_pages_of_several_sizes_are_named(command, tmp_path, mosaic):
    with tifffile.TiffWriter(tmp_path / "in.tif") as tiff:
        tiff.write(mosaic)
        tiff.write(mosaic[:32])
    assert "2 pictures" in " ".join(command.info(tmp_path / "in.tif")["notes"])


@pytest.mark.parametrize("marked", [0, 1])
def test_a_tiffs_preview_is_passed_over(command, tmp_path, scene, mosaic, marked):
    with tifffile.TiffWriter(tmp_path / "in.tif") as tiff:
        tiff.write((scene[::4, ::4].clip(0, 1) * 255).astype("u1"), subfiletype=marked)
        tiff.write(mosaic)
    record = command.info(tmp_path / "in.tif")
    assert (record["width"], record["height"]) == (192, 128)
    assert "pictures" not in " ".join(record["notes"])


@pytest.mark.parametrize("pattern", ["RGGB", "BGGR"])
def test_a_tiffs_pattern_is_used(command, tmp_path, mosaic, pattern):
    tags = [(33421, "H", 2, (2, 2)), (33422, "B", 4, ["RGB".index(c) for c in pattern])]
    tifffile.imwrite(tmp_path / "in.tif", mosaic, photometric=32803, extratags=tags)
    record = command.info(tmp_path / "in.tif")
    assert (record["pattern"], record["origin"]["pattern"]) == (pattern, "read")


@pytest.mark.parametrize(
    ("content", "name"), [(b"XISF0100" + bytes(99), "XISF"), (gzip.compress(b"S", mtime=0), "gzip")]
)
def test_other_containers_are_named(command, tmp_path, content, name):
    (tmp_path / "in").write_bytes(content)
    assert name in command.refuses(tmp_path / "in")
