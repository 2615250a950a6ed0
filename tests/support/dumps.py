# SPDX-License-Identifier: GPL-3.0-or-later
"""Lays samples out as cameras dump them."""

import numpy as np


def pack_mipi(mosaic, bits):
    """Rows of bytes: each group's top 8 bits, then all its low bits, the first sample's lowest."""
    group, rest = (2 if bits == 12 else 4), bits - 8
    padded = np.pad(mosaic, ((0, 0), (0, -mosaic.shape[1] % group))).astype(np.uint32)
    groups = padded.reshape(len(mosaic), -1, group)
    low = sum((groups[..., i] & (2**rest - 1)) << (rest * i) for i in range(group))
    tail = [(low >> (8 * i) & 255)[..., None] for i in range(group * rest // 8)]
    return np.concatenate([groups >> rest, *tail], axis=2).astype(np.uint8).reshape(len(mosaic), -1)


def pack_genicam(mosaic, bits):
    """Each row is one run of bits, the lowest first."""
    run = (mosaic[..., None] >> np.arange(bits) & 1).astype(np.uint8)
    return np.packbits(run.reshape(len(mosaic), -1), axis=1, bitorder="little")


def pack_gige(mosaic, bits):
    """Two samples' top 8 bits, around a byte with a half for the low bits of each."""
    rest = bits - 8
    high, low = mosaic >> rest, mosaic & (2**rest - 1)
    groups = [high[:, ::2], low[:, ::2] | low[:, 1::2] << 4, high[:, 1::2]]
    return np.stack(groups, axis=2).astype(np.uint8).reshape(len(mosaic), -1)


def lay_out(mosaic, bits, order="little", align="low", packing="none", padding=0):
    if packing in ("genicam", "gige") and not padding:
        mosaic = mosaic.reshape(1, -1)
    if packing != "none":
        rows = {"mipi": pack_mipi, "genicam": pack_genicam, "gige": pack_gige}[packing](
            mosaic, bits
        )
    elif bits == 8:
        rows = mosaic.astype(np.uint8)
    else:
        words = mosaic << (16 - bits if align == "high" else 0)
        rows = words.astype("<u2" if order == "little" else ">u2").view(np.uint8)
    return np.pad(rows, ((0, 0), (0, padding)), constant_values=0xEE).tobytes()
