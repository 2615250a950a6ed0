# SPDX-License-Identifier: GPL-3.0-or-later
"""The Debian package and the archive: built from nothing, then used in a bare Debian 13 root."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from bare import APT, Root

NO_DRIVER = r"cuda +not usable: no NVIDIA driver"


def output(*argv, **options):
    return subprocess.check_output(argv, text=True, **options)


def need(*programs):
    if not all(map(shutil.which, programs)):
        pytest.skip(f"this needs {' and '.join(programs)}")


@pytest.fixture(scope="module")
def has_cuda(build):
    return (build / "gpu/libnd-cuda.so").exists()


@pytest.fixture(scope="module")
def package(repo, has_cuda, with_gimp, tmp_path_factory):
    """Runs a packaging script. The kernels are for one card only, which saves minutes."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("DEB")}
    env |= {"ND_READY": "1", "ND_DIST": str(tmp_path_factory.mktemp("dist"))}
    options = ["-Dcudnn=disabled", "-Dgpu_targets=75" if has_cuda else "-Dcuda=disabled"]
    return lambda kind: Path(output(repo / f"scripts/package-{kind}", *options, env=env).strip())


@pytest.fixture(scope="module")
def deb(package):
    need("dh")
    return package("deb")


@pytest.fixture(scope="module")
def root(repo, tmp_path_factory):
    need("debootstrap", "bwrap")
    if os.geteuid() != 0 or 'VERSION_ID="13"' not in Path("/etc/os-release").read_text():
        pytest.skip("this needs root's rights, and packages that were built for Debian 13")
    folder = tmp_path_factory.mktemp("bare")
    try:
        yield Root(repo, folder)
    finally:
        subprocess.run(["rm", "-rf", "--one-file-system", folder])


def test_lintian_finds_no_error(deb):
    need("lintian")
    done = subprocess.run(["lintian", "--allow-root", "--fail-on", "error", deb], text=True)
    assert done.returncode == 0


def test_the_package_holds_everything_and_asks_for_no_cuda(deb, has_cuda):
    relations = output("dpkg-deb", "--field", deb, "Pre-Depends", "Depends", "Recommends")
    assert "libraw" in relations
    assert not re.search("cuda|cudnn|nvidia", relations)

    names = {Path(line.split()[5]).name for line in output("dpkg-deb", "-c", deb).splitlines()}
    endings = [".lua", ".mo", ".1.gz", ".bash", ".h", ".pc"]
    assert names >= {"nd-gegl.so", *(f"neural-demosaic{ending}" for ending in endings)}
    assert ("libnd-cuda.so" in names) == has_cuda


def test_the_package_in_a_bare_root(deb, root, raw, has_cuda):
    home, run = root.add_user("debian")
    shutil.copy(deb, root.folder / "tmp")
    root.install(f"/tmp/{deb.name}")
    try:
        raw.through_command(home, run)
        assert bool(re.search(NO_DRIVER, run("neural-demosaic", "devices"))) == has_cuda

        root.install("gimp")
        raw.through_gimp(home, run, editable=True)
    finally:
        root.administer(*APT, "purge", "--autoremove", "neural-demosaic")
    assert not list((root.folder / "usr").rglob("*neural-demosaic*"))


def test_the_archive_in_a_root_with_only_gimp(package, root, raw, has_cuda, repo):
    archive = package("archive")
    root.install("gimp")
    home, run = root.add_user("archive")
    plug_ins, ours = ".config/GIMP/3.0/plug-ins", ".config/GIMP/3.0/plug-ins/neural-demosaic"
    output("tar", "-xf", archive, "-C", home / plug_ins)

    raw.through_gimp(home, run)
    raw.through_command(home, run, f"{ours}/bin/neural-demosaic")
    module = f"/home/archive/{ours}/lib/gegl-0.4/neural-demosaic"
    run("ln", "-s", module, ".local/share/gegl-0.4/plug-ins")
    raw.through_gimp(home, run, editable=True)

    assert re.search(r"libraw_r\S* => /home/archive/", run("ldd", f"{ours}/neural-demosaic"))
    devices = run(f"{ours}/bin/neural-demosaic", "devices")
    assert bool(re.search(NO_DRIVER, devices)) == has_cuda
    newest = repo / ".cache/libraw"
    env = {"PKG_CONFIG_PATH": f"{newest}/lib/pkgconfig"} if (newest / "stamp").exists() else {}
    version = output("pkg-config", "--modversion", "libraw_r", env=os.environ | env).strip()
    assert f"LibRaw {version}" in devices
