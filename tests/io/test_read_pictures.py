# SPDX-License-Identifier: GPL-3.0-or-later
"""However people save a mosaic, it gives the same picture."""

import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image
from support.dng import LONG, SHORT, TiffBuilder, pack
from support.scene import PATTERNS, sample


def tiff(samples, **options):
    data = io.BytesIO()
    tifffile.imwrite(data, samples, **options)
    return data.getvalue()


def pillow(image, kind, **options):
    data = io.BytesIO()
    image.save(data, kind, **options)
    return data.getvalue()


def png(samples, colour_type, size=None):
    def chunk(name, body):
        return (
            struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        )

    header = struct.pack(">2I5B", *(size or samples.shape[1::-1]), 16, colour_type, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    chunks = [(b"IHDR", header), (b"gAMA", struct.pack(">I", 45455))]
    chunks += [(b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in chunks)


def pnm(samples, magic="P5", top=4095):
    head = f"{magic}\n# made by a test\n{samples.shape[1]} # wide\n{len(samples)}\n{top}\n".encode()
    if magic == "P2":
        return head + " ".join(map(str, samples.ravel())).encode()
    return head + samples.astype(">u2" if top > 255 else "u1").tobytes()


def packed_tiff(samples, bits=12, size=None):
    builder, data = TiffBuilder("<"), pack(samples, bits, "<")
    width, height = size or samples.shape[::-1]
    tags = {256: (LONG, width), 257: (LONG, height), 258: (SHORT, bits), 262: (SHORT, 1)}
    tags |= {273: (LONG, builder.add(data)), 279: (LONG, len(data))}
    return builder.finish(builder.directory(tags))


def three(samples):
    return np.dstack([samples] * 3)


def sparse(samples, pattern="RGGB"):
    colours = sample(np.broadcast_to(np.arange(3), (*samples.shape, 3)), pattern)
    return three(samples) * (colours[..., None] == np.arange(3))


def opaque(samples):
    return np.dstack(
        [samples, np.full(samples.shape[:2], np.iinfo(samples.dtype).max, samples.dtype)]
    )


CAMERA = [(271, "s", 0, "NIKON CORPORATION"), (272, "s", 0, "NIKON D5000")]
WAYS = {
    "tiled": lambda m: tiff(m, tile=(48, 80)),
    "deflate": lambda m: tiff(m, compression="zlib", predictor=True, rowsperstrip=7),
    "lzw": lambda m: pillow(Image.fromarray(m), "TIFF", compression="tiff_lzw"),
    "big-endian": lambda m: tiff(m, byteorder=">"),
    "bigtiff": lambda m: tiff(m, bigtiff=True),
    "alpha": lambda m: tiff(opaque(m), photometric="minisblack", extrasamples=["unassalpha"]),
    "inverted": lambda m: tiff(65535 - m, photometric="miniswhite"),
    "packed": packed_tiff,
    "signed": lambda m: tiff(m.astype(np.int16)),
    "32-bit": lambda m: tiff(m.astype(np.uint32)),
    "float": lambda m: tiff(m.astype(np.float32), byteorder=">"),
    "half": lambda m: tiff(m.astype(np.float16)),
    "double": lambda m: tiff(m.astype(np.float64)),
    "equal": lambda m: tiff(three(m)),
    "equal-alpha": lambda m: tiff(opaque(three(m)), photometric="rgb", extratags=CAMERA),
    "planar": lambda m: tiff(np.stack([m] * 3), photometric="rgb", planarconfig="separate"),
    "sparse": lambda m: tiff(sparse(m)),
    "names-a-camera": lambda m: tiff(m, extratags=CAMERA),
    "png": lambda m: png(m, 0),
    "png-alpha": lambda m: png(opaque(m), 4),
    "png-equal": lambda m: png(three(m), 2),
    "png-sparse": lambda m: png(opaque(sparse(m)), 6),
    "pgm": pnm,
    "pgm-odd-maxval": lambda m: pnm(m, top=5001),
    "pgm-plain": lambda m: pnm(m, "P2"),
    "ppm": lambda m: pnm(three(m), "P6"),
}
BYTE_WAYS = {
    "png": lambda m: pillow(Image.fromarray(m), "PNG"),
    "png-palette": lambda m: pillow(Image.fromarray(m).convert("P"), "PNG"),
    "tiff-palette": lambda m: pillow(Image.fromarray(m).convert("P"), "TIFF"),
    "packbits": lambda m: pillow(Image.fromarray(three(m)), "TIFF", compression="packbits"),
    "pgm": lambda m: pnm(m, top=255),
}


def check_alike(command, folder, mosaic, ways, flags):
    """One run for all the files, none of which has an ending."""
    files = {"plain": tiff(mosaic)} | {name: save(mosaic) for name, save in ways.items()}
    for name, data in files.items():
        (folder / name).write_bytes(data)
    (folder / "out").mkdir()
    command(*(folder / name for name in files), "-o", folder / "out", *flags)
    results = {name: tifffile.imread(folder / "out" / f"{name}.tif") for name in files}
    assert results["plain"].std() > 1000
    assert [name for name in ways if not np.array_equal(results[name], results["plain"])] == []


def test_sixteen_bits(command, tmp_path, numbers, sensor):
    # Even numbers, which half floats hold exactly.
    check_alike(command, tmp_path, numbers[:63, :99] & 0xFFE, WAYS, sensor.flags())


def test_eight_bits(command, tmp_path, numbers):
    mosaic = (numbers[:63, :99] >> 4).astype(np.uint8)
    check_alike(command, tmp_path, mosaic, BYTE_WAYS, ["--pattern", "RGGB"])


@pytest.mark.parametrize("name", ["Été à Köln 1.TIF", "wrong.png", "-.NEF"])
def test_the_name_does_not_matter(command, tmp_path, numbers, name):
    (tmp_path / name).write_bytes(tiff(numbers))
    assert command.info(tmp_path / name)["width"] == 192


@pytest.mark.parametrize("pattern", PATTERNS)
def test_sparse_rgb_tells_its_pattern(command, tmp_path, pattern):
    (tmp_path / "flat").write_bytes(tiff(sparse(np.full((16, 16), 900, np.uint16), pattern)))
    assert command.info(tmp_path / "flat")["pattern"] == pattern


def test_maxval_is_white(command, tmp_path, numbers):
    (tmp_path / "a.pgm").write_bytes(pnm(numbers, top=5001))
    assert command.info(tmp_path / "a.pgm")["white"] == 5001


def colourful(mosaic):
    return np.dstack([mosaic, mosaic // 2, mosaic])


BAD = {
    "empty": (lambda m: b"", "empty"),
    "cut-tiff": (lambda m: tiff(m)[:-100], "cut off"),
    "cut-deflate": (lambda m: tiff(m, compression="zlib")[:-100], "cut off"),
    "cut-directory": (lambda m: packed_tiff(m)[:-100], "cut off"),
    "cut-png": (lambda m: png(m, 0)[:-100], "cut off"),
    "cut-pgm": (lambda m: pnm(m)[:-1], "cut off"),
    "cut-plain-pgm": (lambda m: pnm(m, "P2")[:-100], "cut off"),
    "overclaiming-tiff": (lambda m: packed_tiff(m, size=(30000, 30000)), "cut off"),
    "overclaiming-png": (lambda m: png(m, 0, (30000, 30000)), "cut off"),
    "huge-png": (lambda m: png(m, 0, (2**31 - 1, 2)), "2147483647×2"),
    "huge-pgm": (lambda m: b"P5 100000 100000 255\n1234", "100000×100000"),
    "one-row": (lambda m: tiff(m[:1]), "192×1"),
    "maxval": (lambda m: pnm(m, top=0), "maxval"),
    "colour-tiff": (lambda m: tiff(colourful(m)), "already demosaiced"),
    "colour-png": (lambda m: png(colourful(m), 2), "already demosaiced"),
    "jpeg": (lambda m: pillow(Image.new("RGB", (64, 64)), "JPEG"), "JPEG"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_gets_one_line(command, tmp_path, numbers, name):
    make, cause = BAD[name]
    (tmp_path / "in").write_bytes(make(numbers))
    assert cause in command.refuses(tmp_path / "in", "-o", tmp_path / "out.tif").split("/in")[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
