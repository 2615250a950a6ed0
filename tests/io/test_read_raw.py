# SPDX-License-Identifier: GPL-3.0-or-later
"""Makers' own formats, through LibRaw, and bodies that it does not know."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from support.dng import LinearDng, write_raw, xyz_matrix
from support.makers import write_cr3, write_rw2
from support.scene import make_scene, psnr

NIKON = "NIKON CORPORATION"
MIXING = np.array([[0.6, 0.3, 0.1], [0.1, 0.7, 0.2], [0.05, 0.3, 0.65]])
CAMERAS = """<Cameras>
<Camera make="NIKON CORPORATION" model="NIKON Z 99" mode="14bit-compressed">
<ID make="Nikon" model="Z 99">Nikon Z 99</ID>
<Crop x="33" y="16" width="-8" height="-4"/>
<Sensor black="1000" white="60000"/>
<ColorMatrices><ColorMatrix planes="3">{}</ColorMatrix></ColorMatrices>
</Camera></Cameras>"""


@pytest.fixture
def no_darktable(tmp_path):
    """An empty list of cameras, which hides an installed one."""
    path = tmp_path / "data/darktable/rawspeed/cameras.xml"
    path.parent.mkdir(parents=True)
    path.write_text("<Cameras/>")
    return {"XDG_DATA_HOME": str(tmp_path / "data")}


@pytest.fixture
def new_body(tmp_path, sensor):
    """A raw with a masked border that nothing in it declares, and the light that it saw."""
    sensor = replace(sensor, black=1024, white=60000, pattern="GRBG", read=2e-7)
    scene = make_scene(192, 256)
    frame = replace(sensor, pattern="RGGB").capture(np.pad(scene, [(16, 4), (33, 8), (0, 0)]))
    rggb = replace(sensor, pattern="RGGB")
    return write_raw(tmp_path / "new.nef", frame, rggb, NIKON, "NIKON Z 99"), sensor.see(scene)


def test_a_listed_body_gets_no_warning(command, tmp_path, numbers, sensor, no_darktable):
    path = write_raw(tmp_path / "old.nef", numbers, sensor, NIKON, "NIKON D5000")
    result = command(path, "-o", tmp_path / "out.tif", env=no_darktable)
    assert "LibRaw" not in result.stderr
    assert "uncalibrated" not in result.stderr


def test_a_new_body_loses_its_bars_and_gets_its_black(command, new_body, no_darktable, tmp_path):
    path, _ = new_body
    assert "not on the list" in command(path, "-o", tmp_path / "out.tif", env=no_darktable).stderr
    (record,) = command("info", path, env=no_darktable).records
    assert (record["width"], record["height"], record["pattern"]) == (256, 192, "GRBG")
    assert np.mean(record["black"]) == pytest.approx(1024, abs=4)


def test_darktables_list_fills_in(develop, new_body, no_darktable, tmp_path, sensor):
    path, truth = new_body
    rows = np.rint(xyz_matrix(sensor.wb, MIXING) * 1e4).astype(int)
    text = "".join(f"<ColorMatrixRow>{a} {b} {c}</ColorMatrixRow>" for a, b, c in rows)
    (tmp_path / "data/darktable/rawspeed/cameras.xml").write_text(CAMERAS.format(text))

    expected = (truth * sensor.wb) @ np.linalg.inv(MIXING).T
    picture = develop(path, "--wb", "2,1,1.6", space="linear-srgb", env=no_darktable)
    assert psnr(picture, expected) > 30
    assert picture.mean(axis=(0, 1)) == pytest.approx(expected.mean(axis=(0, 1)), rel=0.01)

    by_name = develop(
        path, "--wb", "2,1,1.6", "--camera", "nikon z99", space="linear-srgb", env=no_darktable
    )
    assert np.array_equal(by_name, picture)


def test_a_stub_in_darktables_list_keeps_the_warning(command, new_body, no_darktable, tmp_path):
    stub = CAMERAS[: CAMERAS.index("<Crop")] + "</Camera></Cameras>"
    (tmp_path / "data/darktable/rawspeed/cameras.xml").write_text(stub)
    (record,) = command("info", new_body[0], env=no_darktable).records
    assert "colours may be off" in record["notes"][0]


def test_sonys_white_level_and_size_are_the_files(command, tmp_path, no_darktable, sensor):
    """Its lossless tiles pad the frame with zeros."""
    entry = """<Cameras><Camera make="SONY" model="ILCE-7M4"><Sensor black="512" white="16383"/>
    <Crop x="0" y="0" width="-8" height="0"/></Camera></Cameras>"""
    (tmp_path / "data/darktable/rawspeed/cameras.xml").write_text(entry)
    sensor = replace(sensor, black=512, white=16383)
    padded = np.pad(sensor.capture(make_scene(100, 170)), [(0, 28), (0, 86)])
    tags = {"SonyRawImageSize": (170, 100), "WhiteLevel": 15360}
    tags |= {"DefaultCropOrigin": (6, 4), "DefaultCropSize": (150, 92)}
    path = write_raw(tmp_path / "a.arw", padded, sensor, "SONY", "ILCE-7M4", **tags)

    (record,) = command("info", path, env=no_darktable).records
    assert (record["width"], record["height"], record["white"]) == (170, 100, 15360)
    for ending in ("tif", "dng"):
        command(path, "-o", tmp_path / f"out.{ending}", env=no_darktable)
    assert tifffile.imread(tmp_path / "out.tif").shape == (92, 150, 3)
    assert LinearDng(tmp_path / "out.dng").raw["DefaultCropSize"] == (162, 100)


def test_a_cr3_has_the_cameras_size_and_its_dng_darktables(command, tmp_path, no_darktable):
    """LibRaw takes a row and a column off a crop with an odd corner."""
    (tmp_path / "data/darktable/rawspeed/cameras.xml").write_text(CAMERAS.format(""))
    path = write_cr3(tmp_path / "a.cr3", 128, 160, (5, 7, 116, 148))
    for ending in ("tif", "dng"):
        command(path, "-o", tmp_path / f"out.{ending}", env=no_darktable)
    assert tifffile.imread(tmp_path / "out.tif").shape == (116, 148, 3)
    assert LinearDng(tmp_path / "out.dng").raw["DefaultCropSize"] == (160, 128)


def test_a_codec_that_libraw_lacks_is_refused_by_name(command, tmp_path, numbers, sensor):
    command.info(write_rw2(tmp_path / "4.rw2", 4))
    line = command.refuses("info", write_rw2(tmp_path / "9.rw2", 9))
    assert "Panasonic's raw format 9" in line
    eight = command("info", write_rw2(tmp_path / "8.rw2", 8), status=None).stderr
    assert ("format 8" in eight) == ("LibRaw 0.21" in line)
    if "LibRaw 0.21" in line or "LibRaw 0.22" in line:
        path = write_raw(tmp_path / "a.arw", numbers, sensor, "SONY", "ILCE-7M5", Compression=32766)
        assert "ARW 6" in command.refuses("info", path)


def test_a_camera_by_name(command, develop, mosaic_file, sensor, no_darktable, dng, tmp_path):
    canon = np.array([6941, -1164, -857, -3825, 11597, 2534, -416, 1540, 6039]) / 1e4
    expected = develop(dng(ColorMatrix1=canon), "--noise", "2e-4,2e-6", space="srgb")
    for name in ("Canon EOS 550D", "canon eos rebel t2i"):
        flags = [*sensor.flags(), "--camera", name]
        assert psnr(develop(mosaic_file, *flags, space="srgb", env=no_darktable), expected) > 60
    # LibRaw's table would answer for the D3.
    line = command.refuses(
        mosaic_file, "-o", tmp_path / "x.tif", "--camera", "Nikon D3999", status=2
    )
    assert "Nikon D3999" in line


def test_high_efficiency_is_refused_by_name(command, tmp_path, numbers, sensor):
    stream = b"\xff\x10\xff\x50\0\x22CONTACT_INTOPIX_" + bytes(9000)
    path = write_raw(
        tmp_path / "he.nef", numbers, sensor, NIKON, "NIKON Z 8", codec=stream, Compression=34713
    )
    line = command.refuses("info", path)
    assert "High Efficiency" in line
    assert "DNG Converter" in line


def test_foveon_is_refused_by_name(command, tmp_path):
    (tmp_path / "a.x3f").write_bytes(b"FOVb" + bytes(5000))
    assert "Foveon" in command.refuses("info", tmp_path / "a.x3f")


REAL = {
    "nikon_d5000.dng": (4310, 2868, "GBRG", 0),
    "canon_s40_chart.crw": (2312, 1720, "RGGB", 32),
    "kodak_dc120.kdc": (848, 976, "GRBG", 0),
    "canon_550d_magiclantern.dng": (1734, 1156, "RGGB", 2056),
    "blackmagic_pocket_dark.dng": (1952, 1112, "GBRG", 256),
}


@pytest.mark.parametrize("name", REAL)
def test_real_files_whole_and_cut(command, shared, tmp_path, name):
    path = shared / "data/raws" / name
    record = command.info(path)
    assert (record["width"], record["height"], record["pattern"]) == REAL[name][:3]
    assert np.mean(record["black"]) == pytest.approx(REAL[name][3], abs=1)

    (tmp_path / name).write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert "cut off" in command.refuses(tmp_path / name, "-o", tmp_path / "out.tif")
