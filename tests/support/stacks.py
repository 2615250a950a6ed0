# SPDX-License-Identifier: GPL-3.0-or-later
"""Files of several pictures, as capture programs write them. Each writer returns the bytes."""

import io
import struct
import zlib

import numpy as np
import tifffile
from astropy.io import fits


def tiff(frames, **style):
    file = io.BytesIO()
    tifffile.imwrite(file, np.asarray(frames), **{"photometric": "minisblack"} | style)
    return file.getvalue()


def pages(*layers, **style):
    """Each is a picture and the arguments that write it."""
    file = io.BytesIO()
    with tifffile.TiffWriter(file, **style) as writer:
        for picture, arguments in layers:
            writer.write(picture, metadata=None, **arguments)
    return file.getvalue()


def metamorph(frames):
    """One directory, whose second private tag has an entry for each plane."""
    planes = (33629, "2I", len(frames), (1, 1) * len(frames))
    return tiff(frames[0], metadata=None, extratags=[planes]) + frames[1:].tobytes()


def pgm(frames, blank=b"\n", between=b""):
    head = b"P5 %d %d 4095" % frames.shape[:0:-1] + blank
    return b"".join(head + frame.byteswap().tobytes() + between for frame in frames)


def plain_pgm(frames):
    head = "P2 {} {} 4095 ".format(*frames.shape[:0:-1])
    return "".join(head + " ".join(map(str, frame.flat)) + "\n" for frame in frames).encode()


def chunk(kind, body=b""):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(frames, poster=False):
    """Animated if there are several. A poster is a first picture that is not in the animation."""
    height, width = frames[0].shape
    parts = [b"\x89PNG\r\n\x1a\n", chunk(b"IHDR", struct.pack(">2IB4x", width, height, 16))]
    numbers = (struct.pack(">I", number) for number in range(3 * len(frames)))
    if len(frames) > 1:
        parts.append(chunk(b"acTL", struct.pack(">2I", len(frames) - poster, 0)))
    for index, frame in enumerate(frames):
        data = zlib.compress(b"".join(b"\0" + row.byteswap().tobytes() for row in frame))
        if len(frames) > 1 and (index or not poster):
            place = struct.pack(">4I2H2B", *frame.shape[::-1], 0, 0, 1, 10, 0, 0)
            parts.append(chunk(b"fcTL", next(numbers) + place))
        for half in data[:9], data[9:]:
            parts.append(chunk(b"fdAT", next(numbers) + half) if index else chunk(b"IDAT", half))
    return b"".join(parts) + chunk(b"IEND")


def ser(frames, colour=8, depth=12, flag=0, order="<", count=None, times=None):
    height, width = frames[0].shape[:2]
    numbers = (0, colour, flag, width, height, depth, len(frames) if count is None else count)
    texts = bytes(40) + b"ASI462MC".ljust(40) + bytes(56)
    samples = np.asarray(frames).astype(order + ("u2" if depth > 8 else "u1"))
    trailer = np.array(times or [], "<u8")
    head = b"LUCAM-RECORDER" + struct.pack("<7i", *numbers) + texts
    return head + samples.tobytes() + trailer.tobytes()


def units(*hdus):
    file = io.BytesIO()
    fits.HDUList(list(hdus)).writeto(file)
    return file.getvalue()


def extensions(frames, kind=fits.ImageHDU):
    return units(fits.PrimaryHDU(), *(kind(f, name=f"CCD{i}") for i, f in enumerate(frames)))


CFA = {"photometric": 32803, "extratags": [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]}
CAMERA = [(271, "s", 0, "Acme"), (272, "s", 0, "Lab 3")]


def thumbnail(frame):
    return np.dstack([frame[::4, ::4] >> shift for shift in (4, 5, 6)]).astype("u1")


# Each takes 16-bit frames in one array.
WRITERS = {
    "tiff": tiff,
    "bigtiff": lambda f: tiff(f, bigtiff=True, byteorder=">", compression="zlib", tile=(16, 16)),
    "imagej": lambda f: tiff(f, imagej=True),
    "imagej, one directory": lambda f: tiff(f, imagej=True, truncate=True, byteorder=">"),
    "tifffile, one directory": lambda f: tiff(f, truncate=True, rowsperstrip=5),
    "metamorph": metamorph,
    "ome": lambda f: tiff(f, ome=True),
    "pyramids": lambda f: pages(
        *(p for g in f for p in ((g, {"subifds": 1}), (g[::2, ::2], {"subfiletype": 1})))
    ),
    "thumbnails": lambda f: pages(
        *(p for g in f for p in ((thumbnail(g), {"extratags": CAMERA}), (g, {})))
    ),
    "tiff/ep": lambda f: pages(*((g, CFA | {"extratags": CFA["extratags"] + CAMERA}) for g in f)),
    "rgb": lambda f: tiff(np.stack([f] * 3, axis=-1), photometric="rgb"),
    "pgm": pgm,
    "pgm, lines": lambda f: pgm(f, between=b"\n"),
    "pgm, windows": lambda f: pgm(f, blank=b"\r\n"),
    "pgm, plain": plain_pgm,
    "apng": png,
    "apng, poster": lambda f: png(f, poster=True),
    "pngs": lambda f: b"".join(png([g]) for g in f),
    "ser": ser,
    "cube": lambda f: units(fits.PrimaryHDU(f)),
    "cube, rice": lambda f: units(fits.PrimaryHDU(), fits.CompImageHDU(f)),
    "cubes": lambda f: extensions([f[: len(f) // 2], f[len(f) // 2 :]] if len(f) > 1 else f),
    "extensions": extensions,
    "extensions, rice": lambda f: extensions(f, fits.CompImageHDU),
    "siril": lambda f: units(fits.PrimaryHDU(f[0]), *map(fits.ImageHDU, f[1:])),
    "fits in a row": lambda f: b"".join(units(fits.PrimaryHDU(g)) for g in f),
}
