# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's own examples, its table of arguments, and the procedure for many files."""

import re
import subprocess

import numpy as np
import pytest
import tifffile
from support.gimp import PATIENCE, GimpError


@pytest.fixture(scope="module")
def manual(repo):
    return (repo / "docs/special/scripting.md").read_text()


@pytest.fixture
def folder(tmp_path, scene, sensor):
    (tmp_path / "mosaics").mkdir()
    for seed, name in enumerate(["one.tif", "twö 2.tif"]):
        sensor.save(tmp_path / "mosaics" / name, scene, seed)
    return tmp_path / "mosaics"


@pytest.mark.parametrize(
    ("language", "name"), [("scheme", "develop.scm"), ("python", "develop.py")]
)
def test_the_manuals_example(manual, profile, folder, by_command, language, name):
    script, line = re.search(f"```{language}\n(.*?)```\n\n```sh\n(.*?)```", manual, re.S).groups()
    (folder.parent / name).write_text(script)
    sources = list(folder.iterdir())
    for stray in ("notes.txt", "one.xmp", "one.jpg"):
        (folder / stray).write_text("no mosaic")
    environment = profile('(font-path "")', '(brush-path "")')
    subprocess.run(
        line, shell=True, cwd=folder.parent, env=environment, timeout=PATIENCE, check=True
    )

    for source in sources:
        result = tifffile.imread(folder.parent / "developed" / source.name)
        assert np.array_equal(result, by_command(source, "--strength", 80))


def test_script_fu_gets_the_layer_and_the_device(gimp, mosaic):
    script = """
        (let ((values (plug-in-neural-demosaic #:run-mode RUN-NONINTERACTIVE #:image {0}
                        #:drawables (car (gimp-image-get-layers {0})) #:device "cpu")))
          (gimp-item-set-name (car values) (caddr values)))"""
    code = """
        image = new_image(mosaic)
        call("plug-in-script-fu-eval", script=script.format(image.get_id()))
        image.get_layers()[0].get_name()"""
    assert gimp(code, mosaic=mosaic, script=script) == "cpu"


def test_the_manual_lists_every_argument_in_order(gimp, manual):
    """Scripts may pass them by position, so the order is a promise too."""
    tables = [
        re.findall(r"^\| `([a-z-]+)` \|", part, re.M) for part in manual.split("| argument |")
    ]
    first, editable, later, for_files, batch, last = tables[1:]
    reading = first + later + for_files
    for procedure, names in {
        "plug-in-neural-demosaic": ["run-mode", "image", "drawables", *first, *editable, *later],
        "plug-in-neural-demosaic-files": batch + reading + last,
        "file-neural-demosaic-raw-load": ["run-mode", "file", *reading],
        "file-neural-demosaic-fits-load": ["run-mode", "file", *reading],
    }.items():
        code = "[a.name for a in Gimp.get_pdb().lookup_procedure(name).get_arguments()]"
        assert gimp(code, name=procedure) == names


def develop_files(gimp, inputs, output, **more):
    code = "call('plug-in-neural-demosaic-files', **more).index(1)"
    return gimp(code, more={"inputs": list(map(str, inputs)), "output": str(output), **more})


def test_a_card_is_cropped_and_reduced_into_its_subfolders(gimp, tmp_path, scene, sensor):
    (tmp_path / "DCIM/100").mkdir(parents=True)
    sensor.save(tmp_path / "DCIM/100/a.tif", scene)
    shape = {"recursive": "yes", "crop": "120x60+3+5", "resize": 40}
    (result,) = develop_files(gimp, [tmp_path / "DCIM"], tmp_path / "out", **shape)
    assert result == str(tmp_path / "out/100/a.tif")
    assert tifffile.imread(result).shape == (20, 40, 3)


def test_a_bad_file_does_not_stop_the_rest(gimp, folder, tmp_path):
    (folder / "bad.tif").write_text("no picture")
    with pytest.raises(GimpError, match=r"bad\.tif"):
        develop_files(gimp, sorted(folder.iterdir()), tmp_path / "out", format="png")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"one.png", "twö 2.png"}


def test_no_file_is_lost(gimp, folder, tmp_path):
    one, out = folder / "one.tif", tmp_path / "out"
    numbers = one.read_bytes()
    with pytest.raises(GimpError, match="one of the inputs"):
        develop_files(gimp, [one], folder, overwrite=True)
    assert one.read_bytes() == numbers

    out.mkdir()
    (out / "one.tif").write_text("mine")
    with pytest.raises(GimpError, match="another program"):
        develop_files(gimp, [one], out)
    assert (out / "one.tif").read_text() == "mine"

    names = [str(out / "one.tif"), str(out / "one-2.tif")]
    assert develop_files(gimp, [one, one], out, overwrite=True) == names
    assert develop_files(gimp, [one], out) == names[:1]
