# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes small raw files, sound or faulty, and reads the product's DNGs."""

import struct
import zlib

import numpy as np
import tifffile

from support import ljpeg
from support.scene import cell

BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED, SRATIONAL, FLOAT = 1, 2, 3, 4, 5, 7, 10, 11
FORMATS = {BYTE: "B", SHORT: "H", 8: "h", LONG: "I", RATIONAL: "I", SRATIONAL: "i", FLOAT: "f"}
FORMATS[13] = "I"  # the offset of a directory

# name: (number, type). The tags of the first directory, then those that go with the samples.
MAIN_TAGS = {
    "Make": (271, ASCII),
    "Model": (272, ASCII),
    "Orientation": (274, SHORT),
    "Artist": (315, ASCII),
    "XMP": (700, BYTE),
    "Rating": (18246, SHORT),
    "DNGVersion": (50706, BYTE),
    "DNGBackwardVersion": (50707, BYTE),
    "UniqueCameraModel": (50708, ASCII),
    "ColorMatrix1": (50721, SRATIONAL),
    "ColorMatrix2": (50722, SRATIONAL),
    "CameraCalibration1": (50723, SRATIONAL),
    "AnalogBalance": (50727, RATIONAL),
    "AsShotNeutral": (50728, RATIONAL),
    "AsShotWhiteXY": (50729, RATIONAL),
    "BaselineExposure": (50730, SRATIONAL),
    "DNGPrivateData": (50740, BYTE),
    "CalibrationIlluminant1": (50778, SHORT),
    "CalibrationIlluminant2": (50779, SHORT),
    "CameraCalibrationSignature": (50931, ASCII),
    "ProfileHueSatMapData1": (50938, FLOAT),
    "ForwardMatrix1": (50964, SRATIONAL),
    "ForwardMatrix2": (50965, SRATIONAL),
}
RAW_TAGS = {
    "ImageWidth": (256, LONG),
    "ImageLength": (257, LONG),
    "Compression": (259, SHORT),
    "Photometric": (262, SHORT),
    "SamplesPerPixel": (277, SHORT),
    "RowsPerStrip": (278, LONG),
    "Predictor": (317, SHORT),
    "TileWidth": (322, LONG),
    "TileLength": (323, LONG),
    "VignettingCorrParams": (0x7032, 8),
    "ChromaticAberrationCorrParams": (0x7035, 8),
    "DistortionCorrParams": (0x7037, 8),
    "SonyRawImageSize": (0x7038, LONG),
    "CFARepeatPatternDim": (33421, SHORT),
    "CFAPattern": (33422, BYTE),
    "CFAPlaneColor": (50710, BYTE),
    "CFALayout": (50711, SHORT),
    "LinearizationTable": (50712, SHORT),
    "BlackLevelRepeatDim": (50713, SHORT),
    "BlackLevel": (50714, RATIONAL),
    "BlackLevelDeltaH": (50715, SRATIONAL),
    "BlackLevelDeltaV": (50716, SRATIONAL),
    "WhiteLevel": (50717, LONG),
    "DefaultScale": (50718, RATIONAL),
    "DefaultCropOrigin": (50719, LONG),
    "DefaultCropSize": (50720, LONG),
    "ActiveArea": (50829, LONG),
    "MaskedAreas": (50830, LONG),
    "SubTileBlockSize": (50974, SHORT),
    "OpcodeList1": (51008, UNDEFINED),
    "OpcodeList2": (51009, UNDEFINED),
    "OpcodeList3": (51022, UNDEFINED),
    "NoiseProfile": (51041, FLOAT),
}

SRGB_TO_XYZ = np.array(
    [
        [0.4124564, 0.3575761, 0.1804375],
        [0.2126729, 0.7151522, 0.0721750],
        [0.0193339, 0.1191920, 0.9503041],
    ]
)
PREVIEW_COLOUR = (255, 0, 255)


def xyz_matrix(wb, mixing=None):
    """XYZ to a camera that daylight balances with `wb`. `mixing` takes sRGB to its primaries."""
    mixing = np.eye(3) if mixing is None else mixing
    return np.diag(1 / np.array(wb)) @ mixing @ np.linalg.inv(SRGB_TO_XYZ)


class TiffBuilder:
    def __init__(self, order):
        self.order = order
        self.data = bytearray(8)

    def add(self, data):
        self.data += bytes(len(self.data) % 2) + data
        return len(self.data) - len(data)

    def encode(self, kind, value):
        """A tag's count and bytes."""
        if isinstance(value, str):
            value = value.encode() + b"\0"
        if isinstance(value, bytes):
            return len(value), value
        numbers = np.ravel(value).tolist()
        count = len(numbers)
        if kind in (RATIONAL, SRATIONAL):
            numbers = [part for v in numbers for part in (round(v * 1e5), 100000)]
        return count, struct.pack(f"{self.order}{len(numbers)}{FORMATS[kind]}", *numbers)

    def directory(self, tags):
        """`tags` maps a number to (type, value). A value may be a function of its own offset."""
        entries = b""
        for number, (kind, given) in sorted(tags.items()):
            value = given(self.add(b""), self.order) if callable(given) else given
            count, data = self.encode(kind, value)
            if len(data) > 4:
                data = struct.pack(f"{self.order}I", self.add(data))
            entries += struct.pack(f"{self.order}HHI4s", number, kind, count, data)
        return self.add(struct.pack(f"{self.order}H", len(tags)) + entries + bytes(4))

    def finish(self, first):
        mark = b"II" if self.order == "<" else b"MM"
        self.data[:8] = mark + struct.pack(f"{self.order}HI", 42, first)
        return bytes(self.data)


def pack(block, bits, order):
    if bits in (8, 16, 32):
        return block.astype(f"{order}{block.dtype.kind}{bits // 8}").tobytes()
    unpacked = np.unpackbits(block.astype(">u2")[..., None].view(np.uint8), axis=-1)
    return np.packbits(unpacked[..., -bits:].reshape(len(block), -1), axis=-1).tobytes()


def store_samples(tiff, samples, bits, tile, codec):
    """`codec` is None, "deflate", the options of ljpeg.encode, or bytes to store as they are."""
    height, width = samples.shape[:2]
    tile_height, tile_width = tile or (height, width)
    padded = np.pad(samples, [(0, -height % tile_height), (0, -width % tile_width)], "reflect")
    blocks = []
    for top in range(0, height, tile_height):
        for left in range(0, width, tile_width):
            block = padded[top : top + tile_height, left : left + tile_width]
            if isinstance(codec, dict):
                blocks.append(ljpeg.encode(block, bits, **codec))
            elif codec == "deflate":
                blocks.append(zlib.compress(pack(block, bits, tiff.order)))
            else:
                blocks.append(codec or pack(block, bits, tiff.order))

    offsets, sizes = (LONG, [tiff.add(b) for b in blocks]), (LONG, [len(b) for b in blocks])
    compression = 7 if isinstance(codec, dict) else 8 if codec == "deflate" else 1
    tags = {256: (LONG, width), 257: (LONG, height), 258: (SHORT, bits), 259: (SHORT, compression)}
    tags |= {254: (LONG, 0), 262: (SHORT, 32803), 277: (SHORT, 1), 284: (SHORT, 1)}
    if samples.dtype.kind == "f":
        tags[339] = (SHORT, 3)
    if tile:
        return tags | {322: (LONG, tile_width), 323: (LONG, tile_height), 324: offsets, 325: sizes}
    return tags | {273: offsets, 278: (LONG, height), 279: sizes}


def write_dng(
    path, samples, sensor, *, bits=16, tile=None, codec=None, order="<", exif=None, gps=None, **tags
):
    """Describes `sensor`, a scene.Sensor. Named tags replace its own; None leaves a tag out."""
    colour = {
        "ColorMatrix1": xyz_matrix(sensor.wb),
        "CalibrationIlluminant1": 21,
        "AsShotNeutral": 1 / np.array(sensor.wb),
        "CFARepeatPatternDim": cell(sensor.pattern).shape,
        "CFAPattern": cell(sensor.pattern),
    }
    tags = {
        "Make": "Testing",
        "Model": "Testing One",
        "UniqueCameraModel": "Testing One",
        "DNGVersion": (1, 4, 0, 0),
        **({"Photometric": 34892} if sensor.pattern == "mono" else colour),
        "BlackLevel": sensor.black,
        "WhiteLevel": sensor.white,
    } | tags
    tiff = TiffBuilder(order)
    thumbnail = bytes(PREVIEW_COLOUR) * 16 * 16
    main = {254: (LONG, 1), 256: (LONG, 16), 257: (LONG, 16), 258: (SHORT, [8, 8, 8])}
    main |= {259: (SHORT, 1), 262: (SHORT, 2), 277: (SHORT, 3), 278: (LONG, 16)}
    main |= {273: (LONG, tiff.add(thumbnail)), 279: (LONG, len(thumbnail))}
    raw = store_samples(tiff, samples, bits, tile, codec)
    for name, value in tags.items():
        directory, (number, kind) = (
            (main, MAIN_TAGS[name]) if name in MAIN_TAGS else (raw, RAW_TAGS[name])
        )
        if value is not None:
            directory[number] = (kind, value)
    for number, directory in ((330, raw), (34665, exif), (34853, gps)):
        if directory:
            main[number] = (LONG, tiff.directory(directory))
    path.write_bytes(tiff.finish(tiff.directory(main)))
    return path


def write_raw(path, samples, sensor, make, model, **options):
    """A maker's own TIFF-based raw, which states neither levels nor colour."""
    absent = ["DNGVersion", "UniqueCameraModel", "ColorMatrix1", "CalibrationIlluminant1"]
    absent += ["AsShotNeutral", "BlackLevel", "WhiteLevel"]
    return write_dng(
        path, samples, sensor, Make=make, Model=model, **dict.fromkeys(absent) | options
    )


def opcodes(*entries):
    """Each entry is an opcode's number and its parameters."""
    parts = [struct.pack(">4I", kind, 0x01030000, 0, len(body)) + body for kind, body in entries]
    return struct.pack(">I", len(parts)) + b"".join(parts)


def gain_map(site, shape, gains):
    """A GainMap opcode for one of the four sites, as phones write them."""
    rows, columns = gains.shape
    area = (site // 2, site % 2, *shape, 0, 1, 2, 2, rows, columns)
    head = struct.pack(">10I4dI", *area, 1 / (rows - 1), 1 / (columns - 1), 0, 0, 1)
    return 9, head + gains.astype(">f4").tobytes()


def tag_values(page):
    """By number and by name, with rationals as floats."""
    values = {}
    for tag in page.tags:
        value = tag.value
        if tag.dtype in (RATIONAL, SRATIONAL):
            value = np.divide(value[::2], value[1::2])
        values[tag.code] = values[tag.name] = value
    return values


class LinearDng:
    """`main` and `raw` are the two directories' tags, `preview` a JPEG's bytes."""

    def __init__(self, path):
        self.data = path.read_bytes()
        with tifffile.TiffFile(path) as tiff:
            first = tiff.pages[0]
            self.main, self.raw = tag_values(first), tag_values(first.pages[0])
            self.preview = self.data[first.dataoffsets[0] :][: first.databytecounts[0]]

    def decode_tile(self, data, rows):
        side, count = self.raw["TileWidth"], self.raw["SamplesPerPixel"]
        if self.raw["Compression"] == 7:
            return ljpeg.decode(data, rows).reshape(rows, side, count)
        steps = np.frombuffer(zlib.decompress(data), np.uint8).reshape(side, -1, count)
        planes = steps.cumsum(axis=1, dtype=np.uint8).reshape(side, 4, -1)
        return planes.transpose(0, 2, 1).copy().view(">f4").reshape(side, side, count)[:rows]

    def pixels(self):
        """By row, column and plane, with black 0 and white 1."""
        (_, _, height, width), side = self.raw["ActiveArea"], self.raw["TileWidth"]
        places = iter(zip(self.raw["TileOffsets"], self.raw["TileByteCounts"], strict=True))
        picture = np.empty((height, width + side, self.raw["SamplesPerPixel"]))
        for top in range(0, height, side):
            for left in range(0, width, side):
                start, size = next(places)
                tile = self.decode_tile(self.data[start : start + size], min(side, height - top))
                picture[top : top + side, left : left + side] = tile
        black, white = np.array(self.raw["BlackLevel"]), np.array(self.raw["WhiteLevel"])
        return (picture[:, :width] - black) / (white - black)
