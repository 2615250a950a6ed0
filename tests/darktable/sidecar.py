# SPDX-License-Identifier: GPL-3.0-or-later
"""A darktable sidecar with a photographer's edits. Parameters are the modules' C structs in hex."""

import struct

CIRCLE, PATH, GROUP = 101, 102, 103


def _element(**values):
    return "<rdf:li " + " ".join(f'darktable:{k}="{v}"' for k, v in values.items()) + "/>"


def _step(operation, version, layout, *values, **more):
    params = struct.pack(layout, *values).hex()
    step = {"operation": operation, "enabled": 1, "modversion": version, "params": params}
    return step | {"multi_name": "", "multi_priority": 0} | more


def _exposure(stops, **more):
    return _step("exposure", 6, "<i4fi", 0, 0, stops, 50, -4, 0, **more)


def _blend_through_mask():
    head = struct.pack("<3I2f3IfI4f3I", 3, 4, 24, 0, 100, 0, GROUP, 0, 0, 5, 0, 0, 0, 0, 1, 0, 0)
    ranges = struct.pack("<64f", *[0, 0, 1, 1] * 16)
    return (head + ranges + bytes(64 + 20) + struct.pack("<3i", 0, -1, 0)).hex()


def _masks(step):
    corners = [(0.72, 0.55), (0.82, 0.55), (0.82, 0.7), (0.72, 0.7)]
    shapes = [
        (CIRCLE, 1, [struct.pack("<4f", 0.45, 0.5, 0.2, 0.05)]),
        (PATH, 2, [struct.pack("<8fi", *corner * 3, 0.02, 0.02, 2) for corner in corners]),
        (GROUP, 4, [struct.pack("<3if", n, GROUP, s, 1) for n, s in ((CIRCLE, 3), (PATH, 11))]),
    ]
    return "".join(
        _element(
            mask_num=step,
            mask_id=number,
            mask_type=kind,
            mask_name=f"shape {number}",
            mask_version=6,
            mask_points=b"".join(points).hex(),
            mask_nb=len(points),
            mask_src=bytes(8).hex(),
        )
        for number, kind, points in shapes
    )


def write_edits(raw, sensor, border):
    """Brighter, in two drawn shapes, and cropped. The last step has been undone."""
    blend = {"blendop_version": 13, "blendop_params": _blend_through_mask()}
    steps = [
        _step("rawprepare", 2, "<4i5H2xi", *border, 0, 0, *[sensor.black] * 4, sensor.white, 0),
        _step("demosaic", 4, "<ifiiif", 0, 0, 0, 5, 1, 0.2),
        _exposure(1, **blend),
        _step("hotpixels", 1, "<2f2i", 0.25, 0.05, 0, 0),
        _step("nlmeans", 2, "<4f", 2, 1, 0.1, 0.1),
        _step("crop", 1, "<4f2i", 0.25, 0.125, 0.875, 0.75, 0, 0),
        _exposure(-3),
    ]
    # darktable puts its six default steps first but leaves this number, so that the masks come to
    # belong to the raw levels: a step that the module drops.
    _write(raw, steps, len(steps) - 1, _masks(6))


def write_lens_edits(raw, lens=None):
    """Raw chromatic aberrations, and lens correction: set to a Nikon D5000 with that lens, or as a
    preset leaves it."""
    names = (b"NIKON D5000", lens.encode()) if lens else (b"", b"")
    numbers = (1, 7, 0, 1.0, 1.5, 18 if lens else 0, 3.5, 1000, 1)
    rest = (0, *[1] * 9, bool(lens), 0, 0.5, 0.5, 0, 0)
    module = _step("lens", 10, "<3i5fi128s128si7fifi5f", *numbers, *names, *rest)
    _write(raw, [_step("cacorrect", 2, "<2i", 0, 2), module], 2)


def _write(raw, steps, end, masks=""):
    history = "".join(_element(num=number, **step) for number, step in enumerate(steps))
    raw.with_name(raw.name + ".xmp").write_text(f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="5"
 darktable:raw_params="0" darktable:auto_presets_applied="1" darktable:iop_order_version="2"
 darktable:history_end="{end}">
<darktable:masks_history><rdf:Seq>{masks}</rdf:Seq></darktable:masks_history>
<darktable:history><rdf:Seq>{history}</rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>
""")
