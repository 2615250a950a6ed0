# SPDX-License-Identifier: GPL-3.0-or-later
"""Faults in the middle of a picture. After each, the image is as it was."""

import shutil
import subprocess

import pytest
from support.gimp import Gimp, GimpError

NEW = "image = new_image(np.tile(mosaic, repeats)); before = state(image)"


@pytest.mark.parametrize(
    ("fault", "words"), [("crash", "fell off the bus"), ("kill", "no return values")]
)
def test_a_gpu_that_fails(profile, build, mosaic, given, fault, words):
    if not (build / "tests/core/libnd-cuda.so").exists():
        pytest.skip("the C tests are not built")
    faulty = {"ND_MODULE_PATH": str(build / "tests/core"), "FAULT": fault}
    with Gimp(profile() | faulty) as gimp:
        gimp(NEW, mosaic=mosaic, repeats=(8, 6))
        with pytest.raises(GimpError) as failure:
            gimp("develop(image, device='cuda', tile=128, **given)", given=given)
        assert words in str(failure.value.args[1])
        assert gimp("state(image) == before")


def test_a_full_swap_folder(profile, repo, mosaic, given, tmp_path):
    """GEGL drops the tiles that it cannot write, and tells no caller."""
    small = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--size", "1000000", "--tmpfs"]
    if not shutil.which("bwrap") or subprocess.run([*small, tmp_path, "true"]).returncode:
        pytest.skip("no small file system can be mounted")
    model = str(repo / "tests/fixtures/unet.safetensors")
    with Gimp(profile(f'(swap-path "{tmp_path}")'), [*small, tmp_path, "gimp-console"]) as gimp:
        gimp(NEW, mosaic=mosaic, repeats=(25, 24), given=given | {"model": model})
        with pytest.raises(GimpError, match="swap folder"):
            gimp("develop(image, depth='float', **given)")
        assert gimp("state(image) == before")
