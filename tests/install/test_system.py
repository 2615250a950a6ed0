# SPDX-License-Identifier: GPL-3.0-or-later
"""meson install, staged in a folder of the test's own."""

import subprocess

import pytest


@pytest.mark.parametrize(
    ("package", "variable", "path"),
    [
        ("gimp-3.0", "gimplibdir", "plug-ins/neural-demosaic/neural-demosaic"),
        ("gegl-0.4", "pluginsdir", "neural-demosaic/nd-gegl.so"),
    ],
)
def test_systems_programs_find_what_is_in_usr_local(installed, build, package, variable, path):
    if installed.parts[-2:] != ("usr", "local") or not (build / "plugin/gimp").is_dir():
        pytest.skip("the build has another prefix, or no plug-in")
    stage = installed.parents[1]
    searched = subprocess.check_output(["pkg-config", "--variable", variable, package], text=True)
    wanted = stage / searched.strip().lstrip("/") / path
    binary = stage / wanted.parent.readlink().relative_to("/") / wanted.name

    libraries = subprocess.check_output(["ldd", binary], text=True)
    assert f"libneural-demosaic.so.0 => {installed}/" in libraries
