# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes small raws in makers' own containers, with just what LibRaw and rawspeed look for."""

import io
import struct

import numpy as np
from PIL import Image

from support.dng import ASCII, LONG, SHORT, UNDEFINED, TiffBuilder
from support.scene import cell

IFD = 13


def tiff(tags):
    """A TIFF whose one directory follows the header."""
    builder = TiffBuilder("<")
    builder.data += bytes(6 + 12 * len(tags))
    start = builder.directory(tags)
    builder.data[8 : 14 + 12 * len(tags)] = builder.data[start:]
    return builder.finish(8)


def write_raf(path, samples, sensor, crop, *, model="X-T2", blacks=None, bias=-0.72):
    """Uncompressed. The pattern and `blacks` count from the frame's corner. `crop` is top, left,
    height and width."""
    height, width = samples.shape
    exif, jpeg = Image.Exif(), io.BytesIO()
    exif.endian = "<"  # LibRaw reads the samples in this byte order
    exif[271], exif[272] = "FUJIFILM", model
    exif.get_ifd(34665)[34855] = 400
    Image.new("RGB", (16, 16)).save(jpeg, "JPEG", exif=exif)
    # The Exif segment comes first, in place of JFIF's.
    preview = jpeg.getvalue()[:2] + jpeg.getvalue()[20:]

    entries = {
        0x100: struct.pack(">2H", height, width),
        0x110: struct.pack(">2H", *crop[:2]),
        0x111: struct.pack(">2H", *crop[2:]),
        0x130: bytes([12, 12, 12, 12]),
        0x9650: struct.pack(">hH", round(100 * bias), 100),
        # The size of the active area, which LibRaw centres in the frame.
        0xC000: struct.pack("<3I", 0x3000000, crop[3] + 12, crop[2] + 12).ljust(20004, b"\0"),
    }
    if len(cell(sensor.pattern)) == 6:
        entries[0x131] = bytes(cell(sensor.pattern).ravel()[::-1].tolist())
    directory = struct.pack(">I", len(entries))
    directory += b"".join(struct.pack(">2H", k, len(v)) + v for k, v in sorted(entries.items()))

    red, green, blue = (round(302 * gain) for gain in sensor.wb)
    builder = TiffBuilder("<")
    start = builder.add(samples.astype("<u2").tobytes())
    numbers = {1: width, 2: height, 3: 14, 7: start, 8: 2 * samples.size, 14: (green, red, blue)}
    numbers[10] = np.full(cell(sensor.pattern).shape, sensor.black) if blacks is None else blacks
    inner = builder.directory({0xF000 + key: (LONG, value) for key, value in numbers.items()})
    data = builder.finish(builder.directory({0xF000: (IFD, inner)}))

    head = b"FUJIFILMCCD-RAW 0201FF000000" + model.encode().ljust(32, b"\0") + b"0100" + bytes(20)
    parts, places, at = (preview, directory, data), b"", 148
    for part in parts:
        places += struct.pack(">2I", at, len(part))
        at += len(part)
    path.write_bytes((head + places).ljust(148, b"\0") + b"".join(parts))
    return path


def box(name, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), name) + b"".join(parts)


def write_cr3(path, height, width, crop):
    """A flat picture: in CRX, a stream of ones is a run of the middle value. `crop` is as above."""
    top, left = crop[:2]
    borders = (left, top, left + crop[3] - 1, top + crop[2] - 1)
    colour = [33, *[0] * 0x54, 2048, 1024, 1024, 1638, *[0] * 3567]
    tags = [
        {271: (ASCII, "Canon"), 272: (ASCII, "Canon EOS R6")},
        {34855: (SHORT, 400)},
        {0xE0: (SHORT, (34, width, height, 1, 1, *borders, *[0] * 8)), 0x4001: (SHORT, colour)},
    ]
    canon = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
    canon += b"".join(box(b"CMT%d" % (i + 1), tiff(part)) for i, part in enumerate(tags))

    size = 8 * height
    heads = struct.pack(">2H2I", 0xFF01, 8, 4 * size, 0)
    for plane in range(4):
        heads += struct.pack(">2H2I", 0xFF02, 8, size, plane << 28 | 1 << 27)
        heads += struct.pack(">2H2I", 0xFF03, 8, size, 4 << 19)
    stream = heads + b"\xff" * 4 * size
    layout = (0x100, width, height, width, height, 14, 0x40, len(heads))
    codec = box(b"CMP1", struct.pack(">4xH2x4I2B2xI20x", *layout))

    first = box(b"ftyp", b"crx ", bytes(4), b"crx isom") + box(b"mdat", stream)
    table = box(
        b"stbl",
        box(b"stsd", struct.pack(">2I", 0, 1), box(b"CRAW", bytes(82), codec)),
        box(b"stsz", struct.pack(">3I", 0, len(stream), 1)),
        box(b"co64", struct.pack(">2IQ", 0, 1, len(first) - len(stream))),
    )
    media = box(b"mdia", box(b"hdlr", bytes(8), b"vide", bytes(13)), box(b"minf", table))
    path.write_bytes(first + box(b"moov", box(b"uuid", canon), box(b"trak", media)))
    return path


def write_rw2(path, raw_format):
    """Zeros, which are said to be in that format."""
    numbers = {2: 140, 3: 96, 4: 0, 5: 0, 6: 96, 7: 140, 9: 1, 10: 12, 0x2D: raw_format}
    tags = {key: (SHORT, value) for key, value in numbers.items()}
    tags |= {1: (UNDEFINED, b"0390"), 271: (ASCII, "Panasonic"), 272: (ASCII, "DC-S5M2")}
    head = tiff(tags | {0x118: (LONG, 1024)})
    path.write_bytes((b"IIU\0" + head[4:]).ljust(1 << 16, b"\0"))
    return path
