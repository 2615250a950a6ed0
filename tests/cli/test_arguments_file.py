# SPDX-License-Identifier: GPL-3.0-or-later
"""--arguments. The darktable module's tests cover the stop when the file is removed."""


def test_the_files_arguments_stand_in_the_flags_place(command, mosaic_file, tmp_path):
    awkward = mosaic_file.rename(tmp_path / "it's\n$a b.tif")
    (tmp_path / "list").write_text(f"--white=3000\0--black=7\0{awkward}\0")
    listed = command.info("--black=9", "--arguments", tmp_path / "list", "--white=4000")
    assert listed == command.info("--black=7", "--white=4000", awkward)


def test_a_missing_file_is_named(command, tmp_path):
    assert "absent" in command.refuses(f"--arguments={tmp_path}/absent", status=2)
