# SPDX-License-Identifier: GPL-3.0-or-later
"""What every way of installing must lead to: a raw, developed by the command and in GIMP."""

import shutil

import numpy as np
import pytest
import tifffile
from support.dng import write_raw

FILE_OPEN = "gimp-file-load RUN-NONINTERACTIVE"
# Opens the raw, and then runs the filter on what that gave.
SCRIPT = """(let* ((image (car ({loader} "raw.nef"))))
  (plug-in-neural-demosaic #:run-mode RUN-NONINTERACTIVE #:image image #:device "cpu"
    #:drawables (car (gimp-image-get-selected-layers image)) #:editable {editable})
  (gimp-image-flatten image)
  (gimp-file-save RUN-NONINTERACTIVE image "gimp.tif"))"""


def hide_darktables_cameras(home):
    """Their levels would make the picture depend on whether darktable is installed."""
    path = home / ".local/share/darktable/rawspeed/cameras.xml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("<Cameras/>")
    return {"XDG_DATA_HOME": str(path.parents[2])}


class Raw:
    """A maker's own format, so that LibRaw has to read it."""

    def __init__(self, path, expected):
        self.path, self.expected = path, expected

    def check(self, folder, run, output, *argv):
        shutil.copy(self.path, folder)
        hide_darktables_cameras(folder)
        (folder / output).unlink(missing_ok=True)
        said = run(*argv)
        assert (folder / output).exists(), said
        picture = tifffile.imread(folder / output)
        assert picture.shape == self.expected.shape
        # Another LibRaw or compiler flag may round otherwise.
        assert np.abs(picture.astype(int) - self.expected).max() < 64

    def through_command(self, folder, run, command="neural-demosaic"):
        flags = ["--device", "cpu", "--overwrite", "-o", "command.tif"]
        self.check(folder, run, "command.tif", command, "raw.nef", *flags)

    def through_gimp(self, folder, run, editable=False, loader=FILE_OPEN):
        """With `editable`, it is the GEGL operation that makes the pixels."""
        script = SCRIPT.format(loader=loader, editable="TRUE" if editable else "FALSE")
        batch = ["--batch-interpreter=plug-in-script-fu-eval", "-b", script, "--quit"]
        self.check(folder, run, "gimp.tif", "gimp-console", "-n", "-i", "-d", "-f", *batch)


@pytest.fixture(scope="session")
def raw(command, scene, sensor, tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw")
    numbers = sensor.capture(scene)
    path = write_raw(folder / "raw.nef", numbers, sensor, "NIKON CORPORATION", "NIKON D5000")
    command(
        path, "--device", "cpu", "-o", folder / "expected.tif", env=hide_darktables_cameras(folder)
    )
    return Raw(path, tifffile.imread(folder / "expected.tif"))


@pytest.fixture(scope="session")
def with_gimp(build):
    if not (build / "plugin/gimp").is_dir() or not shutil.which("gimp-console"):
        pytest.skip("GIMP 3 is absent, or the plug-in is not built")
