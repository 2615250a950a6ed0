# SPDX-License-Identifier: GPL-3.0-or-later
"""What an XMP sidecar says of a picture reaches the result; its edits do not."""

import json
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")

SPACES = {
    "xmp": "ns.adobe.com/xap/1.0/",
    "dc": "purl.org/dc/elements/1.1/",
    "lr": "ns.adobe.com/lightroom/1.0/",
    "crs": "ns.adobe.com/camera-raw-settings/1.0/",
    "photoshop": "ns.adobe.com/photoshop/1.0/",
    "darktable": "darktable.sf.net/",
}


def items(tag, kind, *values):
    lang = ' xml:lang="x-default"' if kind == "Alt" else ""
    listed = "".join(f"<rdf:li{lang}>{value}</rdf:li>" for value in values)
    return f"<{tag}><rdf:{kind}>{listed}</rdf:{kind}></{tag}>"


def packet(attributes, *elements):
    spaces = " ".join(f'xmlns:{name}="http://{place}"' for name, place in SPACES.items())
    return f"""<?xml version="1.0" encoding="UTF-8"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description rdf:about="" {spaces} {attributes}>{"".join(elements)}</rdf:Description>
    </rdf:RDF></x:xmpmeta>""".encode()


def read(*paths):
    wanted = ["-XMP:all", "-IFD0:Rating", "--XMPToolkit"]
    records = json.loads(subprocess.check_output(["exiftool", "-j", "-n", "-G0", *wanted, *paths]))
    return [{k: v for k, v in record.items() if k != "SourceFile"} for record in records]


def test_sidecars_reach_every_format(command, dng, numbers, tmp_path):
    own = packet('xmp:Rating="1" photoshop:City="Oslo"', items("dc:subject", "Bag", "old"))
    source = dng(numbers[:32, :32], XMP=own, Rating=1)
    source.with_suffix(".XMP").write_bytes(
        packet('xmp:Rating="2" xmp:Label="Red" crs:Exposure2012="+1.0"')
    )
    source.with_name(f"{source.name}.xmp").write_bytes(
        packet(
            'xmp:Rating="4" darktable:history_end="3"',
            items("dc:subject", "Bag", "darktable", "fjord, north", "format", "dng", "Tromsø"),
            items("lr:hierarchicalSubject", "Bag", "darktable|format|dng", "places|coast"),
            items("darktable:colorlabels", "Seq", 0, 2),
            items("dc:title", "Alt", "Boats &amp; nets"),
        )
    )
    outputs = [tmp_path / f"out.{ending}" for ending in ("dng", "tif", "png", "jpg")]
    for output in outputs:
        command(source, "-o", output)
    expected = {"Rating": 4, "Label": "Red", "City": "Oslo", "Colorlabels": [0, 2]}
    expected |= {"Subject": ["fjord, north", "Tromsø"], "HierarchicalSubject": "places|coast"}
    expected |= {"Title": "Boats & nets"}
    assert read(*outputs) == [{f"XMP:{key}": value for key, value in expected.items()}] * 4


def test_a_source_without_metadata_takes_a_sound_sidecar_only(command, numbers, tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 192 128 4095\n" + numbers.astype(">u2").tobytes())
    (tmp_path / "a.xmp").write_bytes(packet('xmp:Rating="-1"'))
    (tmp_path / "a.pgm.xmp").write_bytes(packet('xmp:Rating="5"')[:-30])
    command(tmp_path / "a.pgm", "-o", tmp_path / "out.jpg")
    assert read(tmp_path / "out.jpg") == [{"XMP:Rating": -1}]
