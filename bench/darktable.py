# SPDX-License-Identifier: GPL-3.0-or-later
"""darktable as a peer: its modules, and the command that exports a raw with them."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SIDECAR = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="5"
   darktable:auto_presets_applied="1" darktable:history_end="{}" darktable:iop_order_version="2">
   <darktable:history><rdf:Seq>{}</rdf:Seq></darktable:history>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""
STEP = """
    <rdf:li darktable:num="{}" darktable:operation="{}" darktable:enabled="1"
     darktable:modversion="{}" darktable:params="{}" darktable:multi_priority="0"/>"""
PLAIN = "plugins/darkroom/workflow=none"


@dataclass(frozen=True)
class Module:
    name: str
    version: int
    parameters: bytes = b""  # none: its defaults for the camera


def _demosaic(method: int) -> Module:
    return Module("demosaic", 4, struct.pack("<ifiiif", 0, 0, 0, method, 1, 0.2))


def _diffuse(iterations: int, radius: int, edges: tuple[float, ...], *speeds: float) -> Module:
    """`edges` are the sensitivity, the threshold and the four anisotropies."""
    values = (iterations, 0, radius, *edges, 0, *speeds, 0)
    return Module("diffuse", 2, struct.pack("<ifi11fi", *values))


RCD, AMAZE, MARKESTEIJN = _demosaic(5), _demosaic(1), _demosaic(1026)  # the last in 3 passes
PROFILED_DENOISE = Module("denoiseprofile", 11)
RAW_FRINGES = Module("cacorrect", 2)
FRINGES = Module("cacorrectrgb", 1)
LENS = Module("lens", 10)
# The presets "sharpen demosaicing: AA filter" and "lens deblur: soft".
SHARPEN = _diffuse(1, 8, (1, 0, 1, 1, 1, 1), -0.25, -0.25, -0.25, -0.25)
DEBLUR = _diffuse(8, 8, (3, 1, 1, 0, 1, 0), -0.25, 0.125, -0.5, 0.25)
TONES = (Module("channelmixerrgb", 3), Module("filmicrgb", 6))


def exposure(stops: float) -> Module:
    return Module("exposure", 6, struct.pack("<i4fi", 0, 0, stops, 50, -4, 0))


def crop(left: float, top: float, right: float, bottom: float) -> Module:
    """In shares of the picture. Most modules then work on little more than that part."""
    return Module("crop", 1, struct.pack("<4f2i", left, top, right, bottom, 0, 0))


def denoise_for(shot: float, strength: float, *, wavelets: bool = True) -> Module:
    """The profiled denoise, for a simulated sensor of which darktable has no profile.

    Its shadows and bias follow from the noise as they do when it loads a profile. Without
    wavelets it takes non-local means.
    """
    shadows = min(max(0.1 - 0.1 * math.log(shot), 0.7), 1.8)
    bias = -max(5 + 0.5 * math.log(shot), 0)
    sliders = struct.pack("<8f", 1, 7, strength, shadows, bias, 0, 0.1, 1)
    profile = struct.pack("<6fi", *[shot] * 3, 0, 0, 0, wavelets)
    curves = struct.pack("<84f4i", *[band / 6 for band in range(7)] * 6, *[0.5] * 42, 1, 1, 1, 1)
    return Module("denoiseprofile", 11, sliders + profile + curves)


def export_command(
    raw: Path, modules: Sequence[Module], output: Path, *settings: str
) -> list[object]:
    """It writes a 16-bit sRGB TIFF, and keeps darktable's own files beside that."""
    sidecar = output.with_suffix(".xmp")
    steps = (STEP.format(n, m.name, m.version, m.parameters.hex()) for n, m in enumerate(modules))
    sidecar.write_text(SIDECAR.format(len(modules), "".join(steps)))
    command: list[object] = ["darktable-cli", raw, sidecar, output, "--icc-type", "SRGB"]
    command += ["--apply-custom-presets", "false", "--core"]
    command += ["--configdir", output.parent, "--cachedir", output.parent, "--disable-opencl"]
    tiff = "plugins/imageio/format/tiff"
    for setting in (f"{tiff}/bpp=16", f"{tiff}/compress=0", *settings):
        command += ["--conf", setting]
    return command
