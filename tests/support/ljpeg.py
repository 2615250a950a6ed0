# SPDX-License-Identifier: GPL-3.0-or-later
"""Lossless JPEG from the standard, to check the product's codec against."""

import struct

import numpy as np

# The sizes of differences, in the order of their codes, and each code's length.
SIZES = [5, 4, 6, 3, 7, 2, 8, 1, 0, 9, 10, 11, 12, 13, 14, 15, 16]
LENGTHS = [2, 3, 3, 3, 3, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]


def canonical(lengths):
    code, previous = 0, lengths[0]
    for length in lengths:
        code <<= length - previous
        yield code
        code, previous = code + 1, length


def segment(marker, body):
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + bytes(body)


def differences(samples, predictor, bits):
    a, b, c = samples[1:, :-1], samples[:-1, 1:], samples[:-1, :-1]
    rules = [a, b, c, a + b - c, a + ((b - c) >> 1), b + ((a - c) >> 1), (a + b) >> 1]
    predicted = np.full_like(samples, 1 << (bits - 1))
    predicted[0, 1:] = samples[0, :-1]
    predicted[1:, 0] = samples[:-1, 0]
    predicted[1:, 1:] = rules[predictor - 1]
    return (samples - predicted + 32768).ravel() % 65536 - 32768


def entropy_code(values):
    order = np.argsort(SIZES)
    size = np.frexp(np.abs(values))[1]
    extra = size % 16
    words = np.array(list(canonical(LENGTHS)))[order][size] << extra
    words |= (values - (values < 0)) & ((1 << extra) - 1)
    bits = np.unpackbits(words.astype(">u4").view(np.uint8)).reshape(-1, 32)
    bits = bits[np.arange(32) >= 32 - (np.array(LENGTHS)[order][size] + extra)[:, None]]
    padded = np.concatenate([bits, np.ones(-len(bits) % 8, np.uint8)])
    return np.packbits(padded).tobytes().replace(b"\xff", b"\xff\0")


def encode(tile, bits=16, components=2, predictor=1, restart=0, fold=1):
    """`restart` counts rows, and `fold` joins that many of the tile's rows into one."""
    samples = tile.astype(np.int32).reshape(len(tile) // fold, -1, components)
    height, width = samples.shape[:2]
    ids = range(components)
    frame = struct.pack(">BHHB", bits, height, width, components)
    out = b"\xff\xd8" + segment(0xC3, frame + b"".join(bytes([i, 0x11, 0]) for i in ids))
    out += segment(0xC4, [0, *(LENGTHS.count(n) for n in range(1, 17)), *SIZES])
    if restart:
        out += segment(0xDD, struct.pack(">H", restart * width))
    out += segment(0xDA, [components, *(v for i in ids for v in (i, 0)), predictor, 0, 0])
    step = restart or height
    for index, top in enumerate(range(0, height, step)):
        if index:
            out += bytes([0xFF, 0xD0 + (index - 1) % 8])
        out += entropy_code(differences(samples[top : top + step], predictor, bits))
    return out + b"\xff\xd9"


def decode(data, rows):
    """The first rows of a stream with one table and predictor 1, as [row][column][component]."""
    at, segments = 2, {}
    while 0xDA not in segments:
        marker, length = struct.unpack_from(">xBH", data, at)
        segments[marker] = data[at + 4 : at + 2 + length]
        at += 2 + length
    precision, _, width, components = struct.unpack_from(">BHHB", segments[0xC3])
    assert segments[0xDA][-3] == 1
    lengths = [n + 1 for n, count in enumerate(segments[0xC4][1:17]) for _ in range(count)]
    table = {}
    for code, length, size in zip(canonical(lengths), lengths, segments[0xC4][17:], strict=True):
        table[f"{code:0{length}b}"] = size
    assert not any(set(code) == {"1"} for code in table)

    coded = data[at:].replace(b"\xff\0", b"\xff")
    bits = f"{int.from_bytes(coded, 'big'):0{8 * len(coded)}b}"
    at, values = 0, []
    for _ in range(rows * width * components):
        end = at + 1
        while bits[at:end] not in table:
            end += 1
            assert end - at <= 16
        size = table[bits[at:end]]
        at = end + size % 16
        value = int(bits[end:at], 2) if size % 16 else size * 2048
        values.append(value + 1 - (1 << size) if size % 16 and bits[end] == "0" else value)

    samples = np.array(values).reshape(rows, width, components)
    samples[:, 0] = samples[:, 0].cumsum(axis=0) + (1 << (precision - 1))
    return (samples.cumsum(axis=1) % 65536).astype(np.uint16)
