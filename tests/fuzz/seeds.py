# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes small sound inputs for the fuzz targets. Usage: python3 -m fuzz.seeds FOLDER"""

import gzip
import json
import struct
import sys
from pathlib import Path

import numpy as np
import tifffile
from astropy.io import fits
from PIL import Image
from support import lens, stacks
from support.dng import gain_map, opcodes, write_dng, xyz_matrix
from support.dumps import lay_out
from support.makers import write_cr3, write_raf, write_rw2
from support.scene import QUAD, XTRANS, Sensor, make_scene

SENSOR = Sensor()
MOSAIC = SENSOR.capture(make_scene(16, 32))


def save(folder, *contents):
    for index, content in enumerate(contents):
        (folder / str(index)).write_bytes(content.encode() if isinstance(content, str) else content)


def pgm(folder):
    save(
        folder,
        b"P5 8 4 4095\n" + MOSAIC[:4, :8].astype(">u2").tobytes(),
        b"P5\r\n# comment\r\n4 2\r\n255\r\n" + bytes(range(8)),
        b"P6 2 2 255\n" + bytes([9, 0, 0, 0, 9, 0, 0, 9, 0, 0, 0, 9]),
        b"P5 2 2 255\nabcd\nP5 2 2 255\r\nabcdP2 2 2 9 1 2 3 4",
        "P2 2 2 1023 1 2 # comment\n3 4\n",
        "P3 2 2 9 1 1 1 2 2 2 3 3 3 4 4 4\n",
    )


def dump(folder):
    small = MOSAIC[:4, :8]
    save(
        folder,
        b"size=8x4 bits=12\0" + lay_out(small, 12) * 2,
        b"size=8,4 bits=8 frames=1 offset=3\0abc" + lay_out(small >> 4, 8),
        b"size=8x4 bits=12 byte-order=big align=high\0" + lay_out(small, 12, "big", "high"),
        b"size=8x4 bits=10 packing=mipi stride=12 frame-stride=48\0"
        + lay_out(small >> 2, 10, packing="mipi", padding=2),
        b"size=7x4 bits=14 packing=mipi\0" + lay_out(small, 14, packing="mipi"),
        b"size=31x16 bits=10 packing=genicam\0"
        + lay_out(MOSAIC[:, 1:] >> 2, 10, packing="genicam"),
        b"size=16x32 bits=12 packing=gige\0" + lay_out(MOSAIC, 12, packing="gige") * 2,
        b"size=30x16 bits=12\0head" + lay_out(MOSAIC, 12, "big", padding=4),
    )


def options(folder):
    lines = (
        "a.nef -o b.jpg --quality 90 --wb 5500K,10 --exposure -1 --look none -q --json",
        "a.raw --size 64x48 --bits 12 --packing mipi --stride 96 --offset 1 --frame-stride 9000",
        "a b -o out/ --format dng --suffix=-x --device cuda:0,cpu --model fast --tile 64",
        "info - --pattern GBRG --black 1,2,3,4 --white 4095 --encoding srgb --noise 1e-4,0",
        "a.fits --dark d --flat f --flat-dark b --keep-flux no --same-as c --threads 2",
        "a --matrix 1,0,0,0,1,0,0,0,1 --space prophoto --depth float --strength 50 --grain 5",
        "profile a --darktable --overwrite --camera NikonD5000 --repair-hot-pixels no",
        "a --dng mosaic --pattern RRGG/RRGG/GGBB/GGBB",
        "a --fringes 1,2,0,0,0,0,0,1,1,1,1,1 --distortion yes --vignetting no --lens 18-55",
        "a --size 4x4 --bits 16 --byte-order big --align high --frames 1 --wb 2,1,1.5",
    )
    stored = "pattern=RGGB black=64 as-shot=2,1,1.5 baseline=0.5 wb=auto repair-highlights=no"
    save(folder, stored, *(line.replace(" ", "\n") for line in lines))


def profile(folder):
    red = {"shot": 1e-4, "read": 1e-6, "points": [[0.1, 1e-5], [0.5, 5e-5]]}
    low = {"iso": 100, "shot": 1e-4, "read": 1e-6, "method": "burst", "channels": {"red": red}}
    high = {"iso": 800, "shot": 8e-4, "read": 0, "method": "darktable"}
    camera = {"version": 1, "pattern": "RGGB", "black": [1, 2, 3, 4], "white": 1023, "wb": "2,1,2"}
    layout = {"width": 64, "height": 48, "bits": 10, "packing": "mipi", "shot": 1e-4, "read": 0}
    save(
        folder,
        json.dumps({"version": 1, "camera": "Nikon D5000", "isos": [low, high]}),
        json.dumps(camera | {"matrix": np.eye(3).tolist(), "comment": "é\n", "noise": None}),
        json.dumps(layout).encode("utf-16"),
    )


def dng(folder):
    bad_list = struct.pack(">9I", 0, 1, 1, 3, 3, 4, 4, 8, 6)
    corrected = {
        "OpcodeList1": opcodes((4, struct.pack(">2I", 0, 0)), (5, bad_list)),
        "OpcodeList2": opcodes(*(gain_map(s, MOSAIC.shape, np.ones((2, 2 + s))) for s in (0, 3))),
        "DNGPrivateData": b"Adobe\0\xff\xd8\xff\xdb..\xff\xd9",
    }
    levels = {
        "LinearizationTable": [0, 300, 4095],
        "BlackLevelRepeatDim": (2, 2),
        "BlackLevel": (1, 2, 3, 4),
        "ActiveArea": (1, 1, 5, 7),
        "BlackLevelDeltaH": range(6),
        "BlackLevelDeltaV": range(4),
    }
    colour = {
        "ColorMatrix2": xyz_matrix((1.5, 1, 2)),
        "CalibrationIlluminant2": 17,
        "ForwardMatrix2": np.eye(3) + 0.1,
        "AnalogBalance": (1, 1, 1),
        "AsShotNeutral": None,
        "AsShotWhiteXY": (0.3, 0.3),
        "BaselineExposure": 0.5,
    }
    frame = {"DefaultScale": (1, 2), "DefaultCropOrigin": (2, 2), "DefaultCropSize": (8, 8)}
    bent = [1, -0.08, 0, 0, 0.001, 0]
    shading = lens.colour_gain_map(MOSAIC.shape, np.full((2, 2, 3), 1.5))
    ways = (
        {"bits": 12, **corrected},
        {"codec": {}, "tile": (16, 16), "order": ">", **levels},
        {"codec": {"predictor": 6, "restart": 4, "components": 1}, **colour},
        {"codec": "deflate", "Orientation": 6, "exif": {34855: (3, 400)}, **frame},
        {"OpcodeList3": opcodes(lens.warp(*[bent] * 3), lens.vignette(0.5), shading)},
        lens.sony(np.cos, lambda r: r / 1000, np.cosh),
        lens.fujifilm(np.cos, lambda r: r / 1000, np.cosh),
        lens.olympus([-0.08, 0, 0, 1], [0.001] * 6),
    )
    for index, way in enumerate(ways):
        write_dng(folder / str(index), MOSAIC, SENSOR, **way)
    write_dng(folder / "floats", MOSAIC.astype(np.float32), SENSOR, bits=32)
    for index, pattern in enumerate((XTRANS, QUAD, "mono")):
        write_dng(folder / f"cell{index}", MOSAIC, Sensor(pattern), **corrected)


def picture(folder):
    stamp = "stamp=1 model=fast pattern=RGGB black=64 wb=2,1,2 mosaic=32,16,0,1,2 "
    ours = {"software": "Neural Demosaic 0.1.0", "extratags": [(37395, "s", 0, stamp, True)]}
    tifffile.imwrite(folder / "ours.tif", MOSAIC, rowsperstrip=4, **ours)
    tifffile.imwrite(folder / "big.tif", MOSAIC.astype("f2"), bigtiff=True, byteorder=">")
    tifffile.imwrite(folder / "tiles.tif", MOSAIC.astype("i4"), tile=(16, 16), compression="zlib")
    tifffile.imwrite(
        folder / "planes.tif", np.stack([MOSAIC] * 3), photometric="rgb", planarconfig="separate"
    )
    exif = Image.Exif()
    exif[305] = ours["software"]
    Image.fromarray(MOSAIC).save(folder / "grey.png", exif=exif)
    bytes_only = Image.fromarray((MOSAIC >> 4).astype(np.uint8))
    bytes_only.convert("P").save(folder / "palette.tif", compression="tiff_lzw")
    bytes_only.save(folder / "ours.jpg", exif=exif)
    header = fits.Header({"BAYERPAT": "RGGB", "XBAYROFF": 1, "ROWORDER": "BOTTOM-UP"})
    header["INSTRUME"] = "Testing"
    header["NDSOURCE"] = stamp * 2
    fits.writeto(folder / "counts.fits", MOSAIC, header, overwrite=True)
    fits.writeto(folder / "floats.fits", MOSAIC.astype("f4") - 500, overwrite=True)

    lens.write_panasonic(folder / "lens.rw2", np.tile(MOSAIC, (2, 1)), 0.1)
    fits.CompImageHDU(MOSAIC[:4]).writeto(folder / "rice.fits", overwrite=True)

    write_raf(folder / "a.raf", np.tile(MOSAIC, (3, 2)), Sensor(XTRANS), (7, 8, 32, 48))
    write_cr3(folder / "a.cr3", 64, 64, (3, 5, 58, 56))
    write_rw2(folder / "a.rw2", 8)


def stack(folder):
    frames = np.stack([MOSAIC[:4, :6]] * 4)
    kinds = ("tiff", "imagej, one directory", "tifffile, one directory", "metamorph", "pyramids")
    kinds += ("tiff/ep", "apng", "pngs", "cube", "cube, rice", "siril")
    save(
        folder,
        *(stacks.WRITERS[kind](frames[: 2 if kind == "siril" else 4]) for kind in kinds),
        stacks.WRITERS["fits in a row"](frames[:2]),
        stacks.ser(frames, times=[64 * 10**16] * 4),
        stacks.ser(frames >> 4, colour=0, depth=8, count=0),
        gzip.compress(stacks.WRITERS["cube"](frames), mtime=0),
    )


def lens_numbers(folder):
    radii = np.sqrt(np.arange(1, 10) / 8)
    words = np.array([0] * 7 + [1, 3000] + [0] * 7, "<i2").view("u1")
    makers = (
        (
            [416, *radii, *-radii],
            [416, *radii, *radii / 999, *0 * radii, 416],
            [416, *radii, *99 - radii],
        ),
        ([-0.08, 0, 0, 1], [0.001] * 6, []),
        (words, [], []),
    )
    save(
        folder,
        *(
            bytes([maker, *map(len, tags)]) + np.concatenate(tags).astype("<f4").tobytes()
            for maker, tags in enumerate(makers)
        ),
    )


def sidecar(folder):
    def items(name, kind, *words):
        inner = "".join(f"<rdf:li>{word}</rdf:li>" for word in words)
        return f"<{name}><rdf:{kind}>{inner}</rdf:{kind}></{name}>"

    spaces = {
        "xmp": "http://ns.adobe.com/xap/1.0/",
        "dc": "http://purl.org/dc/elements/1.1/",
        "lr": "http://ns.adobe.com/lightroom/1.0/",
        "darktable": "http://darktable.sf.net/",
    }
    head = "<?xpacket begin=''?><x:xmpmeta xmlns:x='adobe:ns:meta/'>"
    head += "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><rdf:Description "
    head += " ".join(f"xmlns:{name}='{address}'" for name, address in spaces.items())
    bodies = (
        items("dc:subject", "Bag", "é", "cr2")
        + items("lr:hierarchicalSubject", "Bag", "darktable|cr2"),
        items("darktable:colorlabels", "Seq", 0, 2) + items("dc:title", "Alt", "Dusk"),
    )
    tail = "</rdf:Description></rdf:RDF></x:xmpmeta>"
    save(folder, *(f"{head} xmp:Rating='3'>{body}{tail}" for body in bodies))


def safetensors(transform, layers):
    """`layers` are (op, inputs, weight's shape or None, further fields), named by their index."""
    rng = np.random.default_rng(1)
    graph, header, data = [], {}, b""
    for index, (op, inputs, shape, fields) in enumerate(layers):
        graph.append({"name": str(index), "op": op, "inputs": inputs, **fields})
        if shape:
            values = rng.normal(0, 0.1, shape).astype("<f2").tobytes()
            place = [len(data), len(data) + len(values)]
            header[f"{index}.weight"] = {"dtype": "F16", "shape": shape, "data_offsets": place}
            data += values
    place = [len(data), len(data) + 8]
    header["0.bias"] = {"dtype": "F32", "shape": [2], "data_offsets": place}
    data += struct.pack("<2f", 0.1, 0.2)
    parts = {"transform": json.dumps(transform), "graph": json.dumps(graph)}
    header["__metadata__"] = {"format": "neural-demosaic", "version": "1", **parts}
    return json.dumps(header).replace(" ", "").encode(), data


def model(folder):
    scales = dict.fromkeys(("input_scale", "sigma_scale", "output_scale", "lift_sigmas"), 1)
    packed = safetensors(
        {"name": "packed-sqrt", "version": 1, **scales},
        [
            ("conv", ["input"], [2, 8, 3, 3], {"stride": 1, "padding": 1}),
            ("relu", ["0"], None, {}),
            ("conv", ["1"], [2, 2, 2, 2], {"stride": 2, "padding": 0}),
            ("deconv", ["2"], [2, 2, 2, 2], {"stride": 2}),
            ("add", ["3", "1"], None, {}),
            ("conv", ["4"], [12, 2, 1, 1], {"stride": 1, "padding": 0}),
        ],
    )
    general = safetensors(
        {"name": "packed-sqrt", "version": 1, **scales},
        [
            (
                "conv",
                ["input"],
                [2, 4, 2, 2],
                {"groups": 2, "dilation": 2, "padding": [2, 0, 1, 1]},
            ),
            ("max_pool", ["0"], None, {"kernel": 3, "stride": 2, "padding": 1}),
            ("average_pool", ["1"], None, {"kernel": 2, "stride": 2, "count_padding": False}),
            ("deconv", ["2"], [2, 4, 3, 3], {"stride": 2, "padding": [1, 0, 1, 0]}),
            ("pixel_shuffle", ["3"], None, {"stride": 2}),
            ("relu", ["4"], None, {}),
            ("add", ["4", "5"], None, {}),
            ("conv", ["6"], [12, 1, 1, 1], {}),
        ],
    )
    header, data = safetensors(
        {"name": "classic", "version": 1},
        [
            ("conv", ["input"], [2, 3, 5, 5], {"stride": 1, "padding": 2}),
            ("prelu", ["0"], [2], {}),
            ("conv", ["1"], [3, 2, 3, 3], {"stride": 1, "padding": 1}),
        ],
    )
    whole = struct.pack("<Q", len(header)) + header + data
    save(folder, b"\0".join(packed), b"\0".join(general), header + b"\0" + data, whole)


def cnn(folder):
    weights = np.random.default_rng(1).normal(0, 0.01, 64).astype("<f4")
    save(folder, weights.tobytes(), struct.pack("<4f", 6e4, -6e4, 1e-40, 0), bytes(5))


TARGETS = {f.__name__: f for f in (cnn, dng, dump, model, options, pgm, picture, profile)}
TARGETS |= {"lens": lens_numbers, "sidecar": sidecar, "stack": stack}


def write(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    TARGETS[target](folder)


if __name__ == "__main__":
    for name in TARGETS:
        write(name, Path(sys.argv[1]) / name)
