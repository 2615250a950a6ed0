# SPDX-License-Identifier: GPL-3.0-or-later
"""What every way of installing must lead to: a raw, developed by the command and in GIMP."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from bare import Root, hide_darktables_cameras, need, output
from support.dng import write_dng, write_raw
from support.lens import ZOOM, named

FILE_OPEN = "gimp-file-load RUN-NONINTERACTIVE"
# Opens the raw, and then runs the filter on what that gave.
SCRIPT = """(let* ((image (car ({loader} "raw.nef"))))
  (plug-in-neural-demosaic #:run-mode RUN-NONINTERACTIVE #:image image #:device "cpu"
    #:drawables (car (gimp-image-get-selected-layers image)) #:editable {editable})
  (gimp-image-flatten image)
  (gimp-file-save RUN-NONINTERACTIVE image "gimp.tif"))"""


class Raw:
    """A maker's own format, so that LibRaw has to read it."""

    def __init__(self, path, expected):
        self.path, self.expected = path, expected

    def check(self, folder, run, name, *argv):
        shutil.copy(self.path, folder)
        hide_darktables_cameras(folder)
        (folder / name).unlink(missing_ok=True)
        said = run(*argv)
        assert (folder / name).exists(), said
        picture = tifffile.imread(folder / name)
        assert picture.shape == self.expected.shape
        # Another LibRaw or compiler flag may round otherwise.
        assert np.abs(picture.astype(int) - self.expected).max() < 64

    def through_command(self, folder, run, command="neural-demosaic"):
        flags = ["--device", "cpu", "--overwrite", "-o", "command.tif"]
        self.check(folder, run, "command.tif", command, "raw.nef", *flags)

    def with_a_lens(self, folder, run, command="neural-demosaic"):
        """Needs Lensfun's data, and all the libraries that write files."""
        shutil.copy(self.path.with_name("zoom.dng"), folder)
        said = run(command, "zoom.dng", "--json", "-o", "lens.jpg")
        assert f'"Lensfun: {ZOOM}"' in said
        for name in ("lens.png", "lens.fits", "lens.dng"):
            run(command, "zoom.dng", "-o", name)
            assert (folder / name).stat().st_size > 1000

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
    write_dng(folder / "zoom.dng", numbers, sensor, **named(ZOOM))
    command(
        path, "--device", "cpu", "-o", folder / "expected.tif", env=hide_darktables_cameras(folder)
    )
    return Raw(path, tifffile.imread(folder / "expected.tif"))


@pytest.fixture(scope="session")
def with_gimp(build):
    if not (build / "plugin/gimp").is_dir() or not shutil.which("gimp-console"):
        pytest.skip("GIMP 3 is absent, or the plug-in is not built")


@pytest.fixture(scope="session")
def has_cuda(build):
    return (build / "gpu/libnd-cuda.so").exists()


@pytest.fixture(scope="session")
def package(repo, has_cuda, with_gimp, tmp_path_factory):
    """Runs a packaging script. The kernels are for one card only, which saves minutes."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("DEB")}
    env |= {"ND_READY": "1", "ND_DIST": str(tmp_path_factory.mktemp("dist"))}
    options = ["-Dcudnn=disabled", "-Dgpu_targets=75" if has_cuda else "-Dcuda=disabled"]
    return lambda kind: Path(output(repo / f"scripts/package-{kind}", *options, env=env).strip())


@pytest.fixture(scope="session")
def newest_libraw(repo):
    newest = repo / ".cache/libraw"
    env = {"PKG_CONFIG_PATH": f"{newest}/lib/pkgconfig"} if (newest / "stamp").exists() else {}
    return output("pkg-config", "--modversion", "libraw_r", env=os.environ | env).strip()


@pytest.fixture
def bare(repo, tmp_path, request):
    """bare("trixie") makes a root of that Debian, with nothing but the base system."""
    need("debootstrap", "bwrap")
    # ./check hosts was asked for these very tests, so it may not pass without them.
    strict = request.node.get_closest_marker("hosts")
    give_up = functools.partial(pytest.fail, pytrace=False) if strict else pytest.skip
    if os.geteuid() != 0 or 'VERSION_ID="13"' not in Path("/etc/os-release").read_text():
        give_up("this needs root's rights, and packages that were built for Debian 13")
    yield lambda suite: Root(repo, tmp_path, suite, give_up)
    subprocess.run(["rm", "-rf", "--one-file-system", tmp_path])
