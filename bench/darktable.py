# SPDX-License-Identifier: GPL-3.0-or-later
"""darktable as a peer: the command that exports a raw with one module set."""

import struct
from dataclasses import dataclass
from pathlib import Path

SIDECAR = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="5"
   darktable:auto_presets_applied="1" darktable:history_end="1" darktable:iop_order_version="2">
   <darktable:history><rdf:Seq>
    <rdf:li darktable:num="0" darktable:operation="{}" darktable:enabled="1"
     darktable:modversion="{}" darktable:params="{}" darktable:multi_priority="0"/>
   </rdf:Seq></darktable:history>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""


@dataclass(frozen=True)
class Module:
    name: str
    version: int
    parameters: bytes = b""  # none: its defaults for the camera


PROFILED_DENOISE = Module("denoiseprofile", 11)
RCD = Module("demosaic", 4, struct.pack("<ifiiif", 0, 0, 0, 5, 1, 0.2))
AMAZE = Module("demosaic", 4, struct.pack("<ifiiif", 0, 0, 0, 1, 1, 0.2))


def export_command(raw: Path, module: Module, output: Path, *settings: str) -> list[object]:
    """It writes a 16-bit sRGB TIFF, and keeps darktable's own files beside that."""
    sidecar = output.with_suffix(".xmp")
    sidecar.write_text(SIDECAR.format(module.name, module.version, module.parameters.hex()))
    command: list[object] = ["darktable-cli", raw, sidecar, output, "--icc-type", "SRGB", "--core"]
    command += ["--configdir", output.parent, "--cachedir", output.parent, "--disable-opencl"]
    tiff = "plugins/imageio/format/tiff"
    for setting in (f"{tiff}/bpp=16", f"{tiff}/compress=0", *settings):
        command += ["--conf", setting]
    return command
