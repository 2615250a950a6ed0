# SPDX-License-Identifier: GPL-3.0-or-later
"""A file that claims more than the limits, or than it holds, is refused cheaply."""

import io
import itertools
import json
import resource
import struct
import zlib

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from PIL import Image
from support.dng import write_dng, write_raw
from support.scene import Sensor

# Its 2 MB could unpack to the 900 megapixels that most headers here claim.
NOISE = np.random.default_rng(1).integers(0, 65535, (1024, 1024), np.uint16)
LIE = 30000
DEFLATED = zlib.compress(NOISE.tobytes(), 1)


def frugal():
    resource.setrlimit(resource.RLIMIT_DATA, (100_000_000, 100_000_000))
    resource.setrlimit(resource.RLIMIT_CPU, (1, 1))


@pytest.fixture
def refuses(command, sanitized):
    """Like command.refuses, in one second of processor time and 100 MB, touched or not."""
    limit = None if sanitized else frugal
    return lambda *flags, **more: command.refuses(*flags, "--threads=1", preexec_fn=limit, **more)


def tiff(path, tags=None, **options):
    tifffile.imwrite(path, NOISE, **{"rowsperstrip": len(NOISE)} | options)
    overwrite(path, tags or dict.fromkeys(["ImageWidth", "ImageLength", "RowsPerStrip"], LIE))


def overwrite(path, tags):
    with tifffile.TiffFile(path, mode="r+") as file:
        for name, value in tags.items():
            file.pages[0].tags[name].overwrite(value, dtype=4)


def by_libtiff(path, compression):
    picture = Image.fromarray((NOISE >> 8).astype(np.uint8))
    picture.save(path, "TIFF", compression=compression, strip_size=1 << 30)
    overwrite(path, dict.fromkeys(["ImageWidth", "ImageLength", "RowsPerStrip"], LIE))


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(path, width=LIE, height=LIE, interlace=0, text=0):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 16, 0, 0, 0, interlace))
    notes = chunk(b"zTXt", b"Comment\0\0" + zlib.compress(b" " * 7_000_000)) * text
    # Each byte is a valid filter, wherever a row starts.
    data = chunk(b"IDAT", zlib.compress((NOISE.view(np.uint8) % 5).tobytes(), 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + notes + data + chunk(b"IEND", b""))


def fits_file(path, cards, **compression):
    if compression:
        image = fits.CompImageHDU(NOISE, **{"tile_shape": NOISE.shape} | compression)
    else:
        image = fits.PrimaryHDU(NOISE)
    image.writeto(buffer := io.BytesIO())
    data = bytearray(buffer.getvalue())
    for keyword, value in cards.items():
        at = data.index(f"{keyword:8}=".encode())
        data[at + 10 : at + 30] = f"{value:20}".encode()
    path.write_bytes(data)


def dng(path, **tags):
    claim = {"ImageWidth": LIE, "ImageLength": LIE, "RowsPerStrip": LIE}
    write_dng(path, NOISE, Sensor(), **claim | tags)


def raw(path, **tags):
    claim = {"ImageWidth": LIE, "ImageLength": LIE}
    write_raw(path, NOISE, Sensor(), "NIKON", "D5000", **claim | tags)


ONE_TILE = dict.fromkeys(["ZNAXIS1", "ZNAXIS2", "ZTILE1", "ZTILE2"], LIE)
HUGE_TILE = {"TileWidth": 1 << 15, "TileLength": 1 << 15}
LIARS = {
    "pgm": lambda p: p.write_bytes(b"P5 30000 30000 65535\n" + NOISE.tobytes()),
    "plain-pgm": lambda p: p.write_bytes(b"P2 30000 30000 9\n" + b"1 " * 99999),
    "png": png,
    "interlaced-png": lambda p: png(p, interlace=1),
    "png-with-text": lambda p: png(p, text=300),
    "tiff": tiff,
    "bigtiff": lambda p: tiff(p, bigtiff=True),
    "deflate": lambda p: tiff(p, compression="zlib"),
    "lzma": lambda p: tiff(p, compression="lzma"),
    "many-strips": lambda p: tiff(p, {"ImageWidth": 131072}, compression="zlib", rowsperstrip=1),
    "few-strips": lambda p: tiff(p, {"ImageLength": 131072}, compression="zlib", rowsperstrip=1),
    "huge-tile": lambda p: tiff(p, HUGE_TILE, compression="zlib", tile=NOISE.shape),
    "lzw": lambda p: by_libtiff(p, "tiff_lzw"),
    "packbits": lambda p: by_libtiff(p, "packbits"),
    "jpeg": lambda p: by_libtiff(p, "jpeg"),
    "dng": dng,
    "deflate-dng": lambda p: dng(p, codec=DEFLATED, Compression=8),
    "ljpeg-dng": lambda p: dng(p, codec=DEFLATED, Compression=7),
    "huge-tile-dng": lambda p: dng(p, codec=DEFLATED, Compression=8, tile=NOISE.shape, **HUGE_TILE),
    "raw": raw,
    "compressed-raw": lambda p: raw(p, Compression=34713),
    "fits": lambda p: fits_file(p, {"NAXIS1": LIE, "NAXIS2": LIE}),
    "rice-fits": lambda p: fits_file(p, ONE_TILE, compression_type="RICE_1"),
    "gzip-fits": lambda p: fits_file(p, ONE_TILE, compression_type="GZIP_1"),
    "fits-rows": lambda p: fits_file(
        p, {"ZNAXIS1": 131072, "ZTILE1": 131072}, tile_shape=(1, 1024)
    ),
}
GIANTS = {
    "pgm": lambda p: p.write_bytes(b"P5 99999999999999999999 2 255\n...."),
    "png": lambda p: png(p, 40000, 40000),
    "wide-png": lambda p: png(p, (1 << 31) - 1, 2),
    "tiff": lambda p: tiff(p, {"ImageWidth": 131073}, compression="zlib"),
    "dng": lambda p: dng(p, ImageLength=(1 << 32) - 1),
    "fits": lambda p: fits_file(p, {"NAXIS1": 1 << 40}),
}


@pytest.mark.parametrize("kind", LIARS)
def test_more_than_the_file_holds(refuses, tmp_path, kind):
    LIARS[kind](path := tmp_path / "file")
    assert "cut off" in refuses("info", path)


@pytest.mark.parametrize("kind", GIANTS)
def test_more_than_the_limit(refuses, tmp_path, kind):
    GIANTS[kind](path := tmp_path / "file")
    assert "1073 megapixels" in refuses("info", path)


def test_a_codec_without_bounds_is_not_run(refuses, tmp_path):
    fits_file(path := tmp_path / "file", {}, compression_type="HCOMPRESS_1")
    assert "funpack" in refuses("info", path)


def test_a_dump_smaller_than_its_size(refuses, tmp_path):
    (path := tmp_path / "frame.raw").write_bytes(NOISE.tobytes())
    flags = ["--size", f"{LIE}x{LIE}", "--bits", 16]
    assert "do not fit" in refuses("info", path, *flags)
    assert "ends after" in refuses("info", "-", *flags, stdin=NOISE.tobytes())


@pytest.mark.parametrize("kind", ["strips", "one strip", "tiles", "png", "fits"])
def test_a_sound_picture_may_shrink_a_hundredfold(command, tmp_path, sensor, kind):
    """Its last rows alone are lit, and give the white balance."""
    mosaic = np.full((3072, 3072), sensor.black, np.uint16)
    mosaic[-512:] = np.tile([[756, 1256], [1256, 506]], (256, 1536))
    path = tmp_path / "file"
    if kind == "png":
        Image.fromarray(mosaic).save(path, "PNG", compress_level=1)
    elif kind == "fits":
        fits.CompImageHDU(mosaic, compression_type="GZIP_1", tile_shape=(64, 1024)).writeto(path)
    else:
        blocks = {"one strip": {"rowsperstrip": 3072}, "tiles": {"tile": (512, 512)}}
        tifffile.imwrite(path, mosaic, compression="zlib", **blocks.get(kind, {}))
    assert path.stat().st_size < mosaic.nbytes / 100
    record = command.info(path, *sensor.flags(), "--wb=auto")
    assert record["wb"] == pytest.approx([2, 1, 4], rel=0.01)


def model(layers, shape=(8, 8, 1, 1), step=128):
    names = ["input", *map(str, range(layers))]
    graph = [
        {"name": name, "op": "conv", "inputs": [source], "stride": 1, "padding": 0}
        for source, name in itertools.pairwise(names)
    ]
    scales = dict.fromkeys(["input_scale", "sigma_scale", "output_scale", "lift_sigmas"], 1)
    transform = json.dumps({"name": "packed-sqrt", "version": 1, **scales})
    about = {"format": "neural-demosaic", "version": "1", "transform": transform}
    header = {"__metadata__": about | {"graph": json.dumps(graph)}}
    for index, name in enumerate(names):
        place = [step * index, step * index + 128]
        header[f"{name}.weight"] = {"dtype": "F16", "shape": shape, "data_offsets": place}
    return container(json.dumps(header).encode()) + bytes(place[1])


def container(header, length=None):
    return struct.pack("<Q", length or len(header)) + header


@pytest.mark.parametrize(
    ("content", "words"),
    [
        pytest.param(container(b"{}", (1 << 32) - 1), "too long", id="header"),
        pytest.param(container(b'{"a":' + b"[" * 99999), "16 levels", id="depth"),
        pytest.param(model(1, (1024, 1024, 15, 15)), "cut off", id="tensor"),
        pytest.param(model(9, step=0), "overlap", id="shared"),
        pytest.param(model(257), "256", id="layers"),
    ],
)
def test_a_model_that_claims_too_much(refuses, tmp_path, mosaic_file, content, words):
    (path := tmp_path / "model").write_bytes(content)
    assert words in refuses(mosaic_file, "--model", path, "--device=cpu").removeprefix(str(path))


def test_a_large_file_that_is_no_model(refuses, tmp_path, mosaic_file):
    with (path := tmp_path / "large").open("wb") as file:
        file.truncate(200 << 20)
    assert "neither" in refuses(mosaic_file, "--model", path, "--device=cpu")


@pytest.mark.parametrize(
    ("flag", "status", "words"), [("--model", 1, "256 MB"), ("--camera", 2, "2 MB")]
)
def test_a_file_over_its_limit(refuses, tmp_path, mosaic_file, flag, status, words):
    with (path := tmp_path / "large").open("wb") as file:
        file.truncate((256 << 20) + 1)
    assert words in refuses(mosaic_file, flag, path, "--device=cpu", status=status)
