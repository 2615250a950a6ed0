# SPDX-License-Identifier: GPL-3.0-or-later
"""A simulated lens, and the tags in which files describe one."""

import struct

import numpy as np
from scipy.ndimage import map_coordinates

from support.dng import FLOAT, LONG, RATIONAL, SRATIONAL, UNDEFINED, TiffBuilder

# Lensfun has its distortion, fringes and vignetting.
ZOOM = "Nikon AF-S DX Zoom-Nikkor 18-55mm f/3.5-5.6G VR"


def radii(height, width):
    """Each pixel's y and x from the centre, where a corner lies at 1, and that corner in pixels."""
    corner = np.hypot(height, width) / 2
    y, x = np.mgrid[:height, :width]
    return (y - (height - 1) / 2) / corner, (x - (width - 1) / 2) / corner, corner


def with_fringes(scene, red, blue, offset=0):
    """Those two lie so many pixels further out in a corner, and red `offset` to the right."""
    y, x, _ = radii(*scene.shape[:2])
    rows, columns = np.mgrid[: len(y), : len(y[0])]
    planes = [
        map_coordinates(scene[..., c], (rows - out * y, columns - out * x - aside), mode="nearest")
        for c, (out, aside) in enumerate(((red, offset), (0, 0), (blue, 0)))
    ]
    return np.stack(planes, -1)


def warp(*planes, centre=(0.5, 0.5)):
    """A WarpRectilinear opcode. Each plane has four radial terms, and two tangential ones."""
    return 1, struct.pack(f">I{6 * len(planes) + 2}d", len(planes), *np.ravel(planes), *centre)


def vignette(*terms, centre=(0.5, 0.5)):
    return 3, struct.pack(">7d", *terms, *[0] * (5 - len(terms)), *centre)


def colour_gain_map(shape, gains):
    """A GainMap opcode for three planes, as drones write it."""
    rows, columns, _ = gains.shape
    area = (0, 0, *shape, 0, 3, 1, 1, rows, columns)
    head = struct.pack(">10I4dI", *area, 1 / (rows - 1), 1 / (columns - 1), 0, 0, 3)
    return 9, head + gains.astype(">f4").tobytes()


def named(name, focal=18):
    """For write_dng: a Nikon that names its lens."""
    exif = {42036: (2, name), 37386: (RATIONAL, focal), 33437: (RATIONAL, 3.5)}
    return {"Make": "NIKON CORPORATION", "Model": "NIKON D5000", "exif": exif}


def sony(distortion, red, light):
    """For write_dng. Each function takes a radius: to the scale, red's excess, and the gain."""
    r = (np.arange(16) + 0.5) / 15
    return {
        "DistortionCorrParams": np.rint([16, *(distortion(r) - 1) * 2**14]).astype(int),
        "ChromaticAberrationCorrParams": np.rint([32, *red(r) * 2**21, *0 * r]).astype(int),
        "VignettingCorrParams": np.rint([16, *np.log2(1 + 2 * np.log2(light(r))) * 2**13]).astype(
            int
        ),
    }


def maker_note(head, tags, *, link=None, place=None):
    """A little-endian directory that counts from the note's start, or one that `link`s to it. Its
    offset goes into the head at `place`; without that it must follow the head."""
    tiff = TiffBuilder("<")
    tiff.data = bytearray(head) + bytes(18 if link else 0)
    offset = tiff.directory(tags)
    if link:
        tiff.data[len(head) : len(head) + 14] = struct.pack("<HHHII", 1, link, LONG, 1, offset)
    else:
        tiff.data[place : place + 4] = struct.pack("<I", offset)
    return {37500: (UNDEFINED, bytes(tiff.data))}


def olympus(distortion, fringes):
    tags = {0x150A: (FLOAT, distortion), 0x150C: (FLOAT, fringes)}
    return {"Make": "OLYMPUS", "exif": maker_note(b"OLYMPUS\0II\3\0", tags, link=0x2040)}


def fujifilm(distortion, red, light):
    """As sony (), but by the radius in the mosaic, and with the nine knots of X-Trans IV."""
    r = np.sqrt(np.arange(1, 10) / 8)
    tags = {
        0xF00B: (SRATIONAL, [416, *r, *100 * (distortion(r) - 1)]),
        0xF00F: (SRATIONAL, [416, *r, *red(r), *0 * r, 416]),
        0xF010: (SRATIONAL, [416, *r, *100 / light(r)]),
    }
    return {"Make": "FUJIFILM", "exif": maker_note(b"FUJIFILM\0\0\0\0", tags, place=8)}


def write_panasonic(path, samples, barrel):
    """An RW2 of unpacked samples, whose straight radius is r + barrel * r ** 3."""
    height, width = samples.shape
    words = [0] * 16
    words[7], words[8] = 1, round(barrel * 32768)
    tiff = TiffBuilder("<")
    tiff.data = bytearray(24)
    start = tiff.add(samples.astype("<u2").tobytes())
    shorts = {2: width, 3: height, 4: 0, 5: 0, 6: height, 7: width, 9: 1, 10: 12, 258: 16}
    tags = {number: (3, value) for number, value in shorts.items()}
    tags |= {
        271: (2, "Panasonic"),
        272: (2, "DMC-GH3"),
        273: (LONG, start),
        1: (UNDEFINED, b"0202"),
    }
    tags |= {279: (LONG, samples.nbytes), 0x119: (UNDEFINED, struct.pack("<16h", *words))}
    path.write_bytes(b"IIU\0" + tiff.finish(tiff.directory(tags))[4:])
    return path
