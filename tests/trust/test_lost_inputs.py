# SPDX-License-Identifier: GPL-3.0-or-later
"""An input that shrinks or vanishes fails its own picture, and no other."""

import itertools

import pytest
import tifffile
from astropy.io import fits
from PIL import Image
from support.dng import write_dng
from support.dumps import lay_out


def save(path, mosaic, sensor):
    height, width = mosaic.shape
    if path.suffix == ".tif":
        tifffile.imwrite(path, mosaic)
    elif path.suffix == ".png":
        Image.fromarray(mosaic).save(path)
    elif path.suffix == ".pgm":
        path.write_bytes(b"P5 %d %d 4095\n" % (width, height) + mosaic.astype(">u2").tobytes())
    elif path.suffix == ".fits":
        fits.writeto(path, mosaic, overwrite=True)
    elif path.suffix == ".dng":
        write_dng(path, mosaic, sensor)
    else:
        path.write_bytes(lay_out(mosaic, 16))
    return path


@pytest.mark.parametrize(
    ("ending", "share"),
    [("tif", 0), ("png", 0.5), ("pgm", 0.999), ("fits", 0.5), ("dng", 0.5), ("raw", 0.5)],
)
def test_a_cut_at_any_moment(command, build, sanitized, tmp_path, scene, sensor, ending, share):
    if sanitized:
        pytest.skip("a sanitizer has its own mmap ()")
    sound = save(tmp_path / f"sound.{ending}", sensor.capture(scene, 1), sensor)
    flags = [*sensor.flags(), "--format=tif", "--device=cpu", "--json"]
    flags += ["--size=192x128", "--bits=16"] if ending == "raw" else []

    for turn in itertools.count(1):
        victim = save(tmp_path / f"victim.{ending}", sensor.capture(scene), sensor)
        left = int(victim.stat().st_size * share)
        env = {"LD_PRELOAD": build / "tests/trust/libshrink.so", "VICTIM": victim}
        env |= {"TURN": str(turn), "LEFT": str(left)}
        out = tmp_path / str(turn)
        done = command(victim, sound, *flags, "-o", out, env=env, status=None)
        if victim.stat().st_size > left:
            break
        assert (done.status, [r["status"] for r in done.records]) == (1, ["failed", "done"])
        assert [path.name for path in out.iterdir()] == ["sound.tif"]
    assert (done.status, turn > 2) == (0, True)
