# SPDX-License-Identifier: GPL-3.0-or-later
"""The loader and the batch take the command's way, and keep the first release's arguments."""

import json

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from support.dng import write_dng

SHARED = """strength grain exposure look wb pattern black white encoding noise as-shot baseline
    camera matrix repair-highlights repair-hot-pixels space depth model device tile threads"""
PROPERTIES = """error error-shown strength grain exposure look repair-highlights repair-hot-pixels
    wb black white as-shot matrix noise baseline scale pattern encoding space model device"""
BATCH = "call('plug-in-neural-demosaic-files', **more).index(1)"
LOAD = """
    values = call(name, run_mode=Gimp.RunMode.NONINTERACTIVE, file=file(path), **more)
    pixels(values.index(1).get_layers()[0])"""


@pytest.mark.parametrize(
    ("procedure", "first"),
    [
        ("plug-in-neural-demosaic", f"run-mode image drawables {SHARED} editable"),
        ("plug-in-neural-demosaic-files", f"inputs output format overwrite {SHARED}"),
        ("file-neural-demosaic-raw-load", f"run-mode file {SHARED}"),
        ("file-neural-demosaic-fits-load", f"run-mode file {SHARED}"),
    ],
    ids=["filter", "files", "raw", "fits"],
)
def test_the_first_arguments_keep_their_places(gimp, procedure, first):
    code = "[a.name for a in Gimp.get_pdb().lookup_procedure(name).get_arguments()]"
    assert gimp(code, name=procedure)[: len(first.split())] == first.split()


def test_the_first_properties_keep_their_places(gimp):
    code = """
        Gegl.init(None)
        [p.name for p in Gegl.Operation.list_properties("neural-demosaic:develop")]"""
    assert gimp(code)[: len(PROPERTIES.split())] == PROPERTIES.split()


def everywhere(gimp, by_command, path, loader, more):
    """The pictures of the command, the batch and the loader."""
    wanted = by_command(path, *(f"--{name}={value}" for name, value in more.items()))
    (written,) = gimp(BATCH, more={"inputs": [str(path)], "output": f"{path}.out", **more})
    name = f"file-neural-demosaic-{loader}-load"
    return wanted, tifffile.imread(written), gimp(LOAD, name=name, path=path, more=more)


def test_masters_and_flux_keeping(gimp, by_command, mosaic, tmp_path):
    def save(name, data):
        header = fits.Header({"BAYERPAT": "RGGB", "ROWORDER": "TOP-DOWN"})
        fits.writeto(tmp_path / name, data.astype(np.uint16), header)
        return str(tmp_path / name)

    ramp = np.indices(mosaic.shape)[1]
    light = save("light.fits", mosaic + ramp)
    more = {"space": "camera", "depth": "float", "dark": save("dark.fits", ramp + 200)}
    more |= {"flat": save("flat.fits", 9000 + 20 * ramp), "flat-dark": save("bias.fits", ramp)}
    wanted, written, opened = everywhere(gimp, by_command, light, "fits", more)
    assert np.array_equal(written, wanted)
    assert np.array_equal(opened, wanted)

    flags = [f"--{name}={value}" for name, value in more.items()]
    for fewer in (flags[:2], flags[:3], [*flags, "--keep-flux=no"]):
        assert not np.array_equal(by_command(light, *fewer), wanted)


def test_a_camera_file_describes_a_turned_raw(gimp, by_command, mosaic, sensor, tmp_path):
    raw = write_dng(tmp_path / "a.dng", mosaic[:, :-1], sensor, Orientation=6)
    camera = tmp_path / "camera.json"
    camera.write_text(json.dumps({"black": [240, 250, 260, 270], "baseline": 1}))
    more = {"camera": str(camera), "wb": "4000K,5"}
    wanted, written, opened = everywhere(gimp, by_command, raw, "raw", more)
    assert np.array_equal(written, wanted)
    assert np.array_equal(opened, wanted)
    assert not np.array_equal(by_command(raw, "--wb=4000K,5"), wanted)


def test_a_result_of_another_input_is_not_replaced(gimp, command, scene, sensor, tmp_path):
    paths = []
    for seed in range(3):
        (folder := tmp_path / str(seed)).mkdir()
        paths.append(str(sensor.save(folder / "a.tif", scene, seed)))
    (out := tmp_path / "out").mkdir()

    command(paths[0], "-o", out)
    assert gimp(BATCH, more={"inputs": paths[1:2], "output": str(out)}) == [str(out / "a-2.tif")]
    command(paths[2], "-o", out)
    assert len({path.read_bytes() for path in out.iterdir()}) == 3


def test_a_raw_with_oblong_pixels_opens(gimp, by_command, shared):
    path = shared / "data/raws/kodak_dc120.kdc"
    assert np.array_equal(gimp("pixels(load(path).get_layers()[0])", path=path), by_command(path))


def test_the_editable_filter_keeps_flux(gimp, by_command, mosaic, tmp_path):
    path = tmp_path / "light.fits"
    fits.writeto(path, mosaic, fits.Header({"BAYERPAT": "RGGB", "ROWORDER": "TOP-DOWN"}))
    code = """
        layer = develop(load(path), strength=0, editable=True)
        layer.merge_filters()
        pixels(layer)[..., :3]"""
    kept, plain = (
        by_command(path, "--space=camera", "--depth=float", f"--keep-flux={choice}")
        for choice in ("yes", "no")
    )
    assert np.abs(gimp(code, path=path) - kept).max() < np.abs(plain - kept).max() / 20
