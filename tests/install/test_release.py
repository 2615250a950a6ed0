# SPDX-License-Identifier: GPL-3.0-or-later
"""What scripts/release adds to the packaging scripts, which have stand-ins here."""

import os
import shutil
import subprocess

import pytest
from bare import output

pytestmark = pytest.mark.hosts

STAND_INS = {
    "archive": """notes=neural-demosaic/share/doc/neural-demosaic
        mkdir -p $notes && echo "$CARRIED" >$notes/debian-sources
        tar -cJf "$ND_DIST/linux.tar.xz" $notes && echo "$ND_DIST/linux.tar.xz" """,
    "deb": 'echo "$@" >"$ND_DIST/a.deb" && echo "$ND_DIST/a.deb"',
    "windows": """cache=${0%/scripts/*}/.cache/windows
        mkdir -p "$cache" && echo z >"$cache/zlib.tar.gz"
        echo "$cache/zlib.tar.gz" >"$cache/sources.txt"
        for f in a.zip setup.exe; do echo $f >"$ND_DIST/$f"; echo "$ND_DIST/$f"; done""",
}


@pytest.fixture
def checkout(repo, tmp_path):
    top = tmp_path / "a checkout"
    shutil.copytree(repo / "scripts", top / "scripts")
    for name in ("meson.build", ".gitignore"):
        shutil.copy(repo / name, top)
    for kind, text in STAND_INS.items():
        (top / f"scripts/package-{kind}").write_text(f"#!/bin/sh -e\n{text}\n")
    git = ["git", "-C", top, "-c", "user.name=a", "-c", "user.email=a@b.invalid"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        output(*git, *step)
    return top


def release(top, carried):
    env = os.environ | {"ND_READY": "1", "ND_DIST": str(top / "dist"), "CARRIED": carried}
    argv = [top / "scripts/release", "-Dgpu_targets=86"]
    return subprocess.run(argv, env=env, cwd=top.parent, capture_output=True, text=True)


def test_every_download_has_a_checksum_and_its_sources(checkout):
    lensfun = output("dpkg-query", "-W", "-f", "${source:Version}", "liblensfun-dev")
    done = release(checkout, f"lensfun={lensfun}")
    assert done.returncode == 0, done.stderr
    dist = checkout / "dist"
    checked = output("sha256sum", "--check", "SHA256SUMS", cwd=dist).replace(": OK", "").split()
    assert len(checked) == 6
    assert {*checked, "SHA256SUMS"} == set(os.listdir(dist))
    assert (dist / "a.deb").read_text().endswith("-Dgpu_targets=86\n")

    assert "/scripts/release" in output("tar", "-tf", *dist.glob("*-source.tar.xz"))
    sources = output("tar", "-tf", *dist.glob("*-library-sources.tar"))
    for name in (f"linux/lensfun_{lensfun}.dsc", "linux/libraw_", ".orig.tar", "windows/zlib.tar"):
        assert name in sources


def test_a_missing_source_is_named_and_leaves_no_checksums(checkout):
    (checkout / "dist").mkdir()
    (checkout / "dist/SHA256SUMS").write_text("an earlier release's")
    done = release(checkout, "lensfun=0.0-1")
    assert done.returncode == 1
    assert "did not arrive: lensfun=0.0-1" in done.stderr
    assert not (checkout / "dist/SHA256SUMS").exists()


def test_changes_that_the_source_would_lack_are_refused(checkout):
    (checkout / "new.c").touch()
    done = release(checkout, "")
    assert done.returncode == 1
    assert "new.c" in done.stderr
