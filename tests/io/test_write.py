# SPDX-License-Identifier: GPL-3.0-or-later
"""Pictures and DNGs hold the right pixels, profile and metadata, and appear whole or not at all."""

import io
import json
import resource
import shutil
import signal
import struct
import subprocess
import zlib
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from support.dng import (
    ASCII,
    BYTE,
    RATIONAL,
    SHORT,
    UNDEFINED,
    LinearDng,
    opcodes,
    write_raw,
    xyz_matrix,
)
from support.scene import make_scene, psnr


def read_png(path):
    """Pillow reduces RGB to its high bytes, so it is shown the low ones in a second pass."""
    with Image.open(path) as high, Image.open(path) as low:
        if high.tile[0][3] == "RGB":
            return np.array(high)
        low.tile = [(*tile[:3], "RGB;16L") for tile in low.tile]
        return np.array(high).astype(np.uint16) << 8 | np.array(low)


@pytest.mark.parametrize("depth", [8, 16])
def test_png_equals_tiff(command, dng, sensor, tmp_path, depth):
    source = dng(sensor.capture(make_scene(531, 37)))
    for name in ("a.png", "a.tif"):
        command(source, "-o", tmp_path / name, "--depth", depth, "--tile", 96)
    assert np.array_equal(read_png(tmp_path / "a.png"), tifffile.imread(tmp_path / "a.tif"))

    data, at, stream = (tmp_path / "a.png").read_bytes(), 8, b""
    while at < len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        assert data[at + 8 + size :][:4] == struct.pack(
            ">I", zlib.crc32(data[at + 4 :][: size + 4])
        )
        stream += data[at + 8 :][:size] * (name == b"IDAT")
        at += size + 12
    assert len(zlib.decompress(stream)) == 531 * (37 * 3 * depth // 8 + 1)


@pytest.mark.parametrize(
    ("space", "ending"),
    [
        ("srgb", "jpg"),
        ("linear-srgb", "tif"),
        ("rec2020", "png"),
        ("prophoto", "tif"),
        ("adobe-rgb", "jpg"),
        ("display-p3", "png"),
    ],
)
def test_the_profile_leads_back_to_srgb(command, develop, dng, tmp_path, space, ending):
    plain = ["--depth", 8, "--look", "none", "--sharpen", 0, "--grain", 0]
    command(dng(), "-o", tmp_path / f"a.{ending}", "--space", space, *plain)
    with Image.open(tmp_path / f"a.{ending}") as image:
        profile = io.BytesIO(image.info["icc_profile"])
        shown = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"))
    assert psnr(np.array(shown) / 255, develop(dng(), space="srgb")) > 43


@pytest.mark.parametrize(("given", "kept"), [(None, ""), ("Harbour at dusk", "Harbour at dusk")])
def test_a_caption_is_kept_but_not_a_layout(command, numbers, sensor, tmp_path, given, kept):
    tifffile.imwrite(
        tmp_path / "in.tif", numbers, description=given, metadata=None if given else {}
    )
    command(tmp_path / "in.tif", "-o", tmp_path / "out.tif", *sensor.flags())
    with tifffile.TiffFile(tmp_path / "out.tif") as tiff:
        assert tiff.pages[0].description == kept


def test_camera_values_have_no_profile(command, dng, tmp_path):
    command(dng(), "-o", tmp_path / "a.png", "--space", "camera")
    with Image.open(tmp_path / "a.png") as image:
        assert "icc_profile" not in image.info


@pytest.fixture
def to_dng(command, tmp_path):
    def convert(source, *flags):
        output = tmp_path / f"{source.stem}-clean.dng"
        command(source, "-o", output, *flags)
        return LinearDng(output)

    return convert


@pytest.mark.parametrize("depth", [16, "float"])
def test_a_dng_holds_the_cameras_values(develop, dng, to_dng, sensor, depth):
    source = dng(sensor.capture(make_scene(259, 271)))
    np.testing.assert_allclose(
        to_dng(source, "--depth", depth).pixels(), develop(source), atol=2e-5
    )


def test_a_dng_keeps_shadows_under_black(develop, dng, to_dng, sensor):
    source = dng(replace(sensor, read=1e-4).capture(np.zeros((64, 96, 3))))
    pixels = to_dng(source, "--strength", 0).pixels()
    assert (pixels < 0).mean() > 0.3
    # The room under black ends somewhere, but next to no sample reaches that.
    floor = pixels.min()
    assert np.mean(pixels == floor) < 2e-4
    expected = np.maximum(develop(source, "--strength", 0), floor)
    np.testing.assert_allclose(pixels, expected, atol=2e-5)


def test_clipped_highlights_stay_clipped(dng, to_dng, scene, sensor):
    bright = scene[:64].copy()
    bright[:, :64], bright[:, 64:128] = 4, 1.3
    pixels = to_dng(dng(sensor.capture(bright))).pixels()
    assert (pixels[:, :60] == 1).all()
    assert (pixels[:, 68:124, 1] == 1).all()
    assert pixels[:, 68:124, 0].mean() == pytest.approx(0.65, abs=0.02)


def test_a_dng_keeps_colour_geometry_and_corrections(dng, to_dng, sensor):
    warp = opcodes((1, struct.pack(">I8d", 1, 1, 0.01, 0, 0, 0, 0, 0.5, 0.5)))
    main = {
        "ColorMatrix1": xyz_matrix((1.2, 1, 2.5)),
        "ColorMatrix2": xyz_matrix(sensor.wb),
        "ForwardMatrix1": np.eye(3) * 0.9,
        "ForwardMatrix2": np.eye(3) * 0.8,
        "CalibrationIlluminant1": 17,
        "CalibrationIlluminant2": 21,
        "AsShotNeutral": (0.55, 1, 0.6),
        "BaselineExposure": -0.35,
        "Orientation": 6,
    }
    raw = {"DefaultCropOrigin": (3, 4), "DefaultCropSize": (180, 120), "DefaultScale": (1.5, 1)}
    source = dng(order=">", OpcodeList3=warp, DistortionCorrParams=(2, -5, 9), **main, **raw)
    result = to_dng(source)

    for tags, expected in ((result.main, main), (result.raw, raw)):
        for name, value in expected.items():
            assert np.ravel(tags[name]) == pytest.approx(np.ravel(value), abs=1e-5), name
    assert result.raw["ActiveArea"] == (0, 0, 128, 192)
    assert result.raw["OpcodeList3"] == warp
    assert result.raw[0x7037] == (2, -5, 9)


@pytest.mark.parametrize(
    "fault",
    [{"CalibrationIlluminant1": None}, {"ColorMatrix1": np.zeros(9)}, {"AsShotNeutral": None}],
)
def test_a_dng_has_colour_tags_that_the_source_lacks(dng, to_dng, sensor, fault):
    tags = to_dng(dng(**fault)).main
    assert tags["CalibrationIlluminant1"] == 21
    assert tags["ColorMatrix1"] == pytest.approx(xyz_matrix(sensor.wb).ravel(), abs=1e-3)
    assert 1 / tags["AsShotNeutral"] == pytest.approx(sensor.wb, rel=0.15)


def test_the_preview_is_fresh(dng, to_dng, scene):
    old = io.BytesIO()
    Image.new("RGB", (32, 32)).save(old, "JPEG")
    result = to_dng(dng(Orientation=3, DNGPrivateData=b"Maker\0" + old.getvalue() + b"lens"))
    assert result.main[50740] == b"Maker\0" + bytes(old.tell()) + b"lens"
    assert bytes((255, 0, 255)) * 16 not in result.data
    preview = np.array(Image.open(io.BytesIO(result.preview)).convert("L"))
    truth = scene[..., 1].reshape(64, 2, 96, 2).mean(axis=(1, 3))
    assert np.corrcoef(preview.ravel(), truth.ravel() ** 0.45)[0, 1] > 0.97


def canon_maker_note(offset, order):
    """A lens name, at an offset that counts from the start of the file."""
    name = b"EF50mm f/1.8 STM\0"
    return struct.pack(f"{order}HHHIII", 1, 0x95, ASCII, len(name), offset + 18, 0) + name


def test_a_maker_note_keeps_its_own_byte_order(dng, to_dng):
    time_zone = struct.pack(">HHIhBB", 0x24, UNDEFINED, 4, 60, 1, 2)
    note = b"Nikon\0\2\x10\0\0MM\0*" + struct.pack(">IH", 8, 1) + time_zone + bytes(4)
    tags = {"Make": "NIKON CORPORATION", "DNGPrivateData": b"Adobe\0MakN" + bytes(40)}
    result = to_dng(dng(exif={37500: (UNDEFINED, note)}, **tags))
    assert note in result.data


XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
 xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"/></rdf:RDF></x:xmpmeta>"""


@pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
@pytest.mark.parametrize("order", "<>")
def test_every_format_carries_the_metadata(command, tmp_path, numbers, sensor, order):
    exif = {33434: (RATIONAL, 0.004), 34855: (SHORT, 3200), 42036: (ASCII, "Fifty")}
    exif[37500] = (UNDEFINED, canon_maker_note)
    gps = {0: (BYTE, (2, 3, 0, 0)), 1: (ASCII, "N"), 2: (RATIONAL, (48, 30, 0))}
    tags = {"order": order, "exif": exif, "gps": gps, "XMP": XMP, "Artist": "A", "Orientation": 6}
    source = write_raw(
        tmp_path / "in", numbers, sensor, "Canon", "Canon EOS 6D", DNGVersion=(1, 4, 0, 0), **tags
    )

    outputs = [tmp_path / f"out.{ending}" for ending in ("dng", "tif", "png", "jpg")]
    for output in outputs:
        command(source, "-o", output)
    expected = {
        "IFD0:Model": "Canon EOS 6D",
        "IFD0:Artist": "A",
        "ExifIFD:ExposureTime": 0.004,
        "ExifIFD:ISO": 3200,
        "ExifIFD:LensModel": "Fifty",
        "Canon:LensModel": "EF50mm f/1.8 STM",
        "GPS:GPSLatitude": 48.5,
        "XMP-xmp:Rating": 4,
        "XMP-tiff:Orientation": None,
        "ExifTool:Warning": None,
    }
    records = json.loads(subprocess.check_output(["exiftool", "-j", "-n", "-G1", *outputs]))
    for record in records:
        assert {key: record.get(key) for key in expected} == expected, record["SourceFile"]
    assert [record["IFD0:Orientation"] for record in records] == [6, 1, 1, 1]


@pytest.mark.parametrize("ending", ["tif", "png", "jpg", "dng"])
def test_a_failed_write_leaves_the_old_file(command, dng, tmp_path, ending):
    def limit_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    source, output = dng(), tmp_path / f"out.{ending}"
    output.write_text("old")
    line = command.refuses(source, "-o", output, "--overwrite", preexec_fn=limit_size)
    assert "cannot write" in line
    assert output.read_text() == "old"
    assert set(tmp_path.iterdir()) == {source, output}


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_the_input_is_never_overwritten(command, dng, tmp_path, link):
    source, output = dng(), tmp_path / "link.dng"
    before = source.read_bytes()
    getattr(output, link)(source)
    assert command(source, "-o", output, "--overwrite", status=None).status != 0
    assert source.read_bytes() == output.read_bytes() == before
