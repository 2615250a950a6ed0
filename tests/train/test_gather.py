# SPDX-License-Identifier: GPL-3.0-or-later
"""python3 -m train gather, with a folder of repositories in GitHub's place."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from train import gather, photos
from train.__main__ import main


@pytest.fixture
def commit(tmp_path, monkeypatch):
    """OWNER/NAME@COMMIT of two noisy pictures, which a later commit has removed."""
    host = tmp_path / "host"
    monkeypatch.setattr(gather, "HOST", f"{host}/")
    folder = host / "owner/pictures"
    folder.mkdir(parents=True)

    def git(*arguments):
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", *author, *arguments], cwd=folder, text=True)

    rng = np.random.default_rng(0)
    for name in ("a b.png", "c.png"):
        Image.fromarray(rng.integers(0, 256, (960, 768, 3), np.uint8)).save(tmp_path / name)
        shutil.copy(tmp_path / name, folder)
    (folder / "text.jpg").write_text("no picture")
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "-m", "Add")
    first = git("rev-parse", "--short=10", "HEAD").strip()
    git("rm", "--quiet", "*")
    git("commit", "--quiet", "-m", "Remove")
    return f"owner/pictures@{first}"


@pytest.fixture
def run(tmp_path):
    def command(output, *rows):
        listing = tmp_path / "list.tsv"
        listing.write_text("\n".join(["source\tcrops\tset", *rows]))
        return main(["gather", str(listing), str(tmp_path / "clones"), f"-o{tmp_path / output}"])

    return command


def crops(*paths):
    return {crop.numpy().tobytes() for path in paths for crop in photos.cut(photos.read(path))}


def test_each_set_gets_its_own_photographs(run, commit, tmp_path):
    assert run("out", f"{commit}:a b.png\t16\ttrain", f"{commit}:c.png\t16\theld/one") == 0
    for folder, name in (("train", "a b.png"), ("held/one", "c.png")):
        found = crops(*photos.find([tmp_path / "out" / folder]))
        assert len(found) == 16
        assert found < crops(tmp_path / name)
        assert f"{commit}:{name}" in (tmp_path / "out" / folder / "SOURCES.tsv").read_text()


def test_what_is_gone_is_named_and_changes_no_other_crop(run, commit, tmp_path, capsys):
    kept = f"{commit}:c.png\t16\ttrain"
    gone = ["owner/gone@12ab:a.png", f"{commit}:missing.png", f"{commit}:text.jpg"]
    assert run("whole", kept) == 0
    shutil.rmtree(tmp_path / "host")
    assert run("part", *(f"{source}\t4\ttrain" for source in gone), kept) == 0
    named = sorted(line.split(": ")[1] for line in capsys.readouterr().err.splitlines())
    assert named == [f"left out {name}" for name in ("owner/gone", *gone[1:])]
    assert crops(*photos.find([tmp_path / "part"])) == crops(*photos.find([tmp_path / "whole"]))


@pytest.mark.parametrize(
    "row",
    [
        "a.png\t4\ttrain",
        "../b@1:a.png\t4\ttrain",
        "a/b@1:a.png\tall\ttrain",
        "a/b@1:a.png\t4\t../x",
    ],
)
def test_a_bad_line_is_named_before_anything_is_fetched(run, commit, tmp_path, capsys, row):
    assert run("out", f"{commit}:c.png\t16\ttrain", row) == 1
    assert "line 3 of" in capsys.readouterr().err
    assert not (tmp_path / "clones").exists()
