# SPDX-License-Identifier: GPL-3.0-or-later
"""Which jobs are sharpened, and with what softness."""

import pytest
from support.dng import write_dng


@pytest.fixture
def raw(tmp_path, scene, sensor):
    return write_dng(tmp_path / "raw.dng", sensor.capture(scene), sensor)


def developed(command, *arguments):
    (record,) = command(*arguments, "--json", "--overwrite").records
    return record["develop"]


def test_only_a_photograph_gets_detail_unasked(command, tmp_path, raw, mosaic_file, sensor):
    def detail(source, result, *flags):
        used = developed(command, source, "-o", tmp_path / result, *flags)
        return used["sharpen"], used["grain"]

    assert detail(raw, "a.tif") == (100, 35)
    assert detail(raw, "a.tif", "--sharpen", 0, "--grain", 10) == (0, 10)
    assert detail(raw, "a.tif", "--space", "camera") == (0, 0)
    assert detail(raw, "a.dng") == (0, 0)
    assert detail(mosaic_file, "b.tif", *sensor.flags()) == (0, 0)


def test_a_sequence_keeps_its_softness(command, tmp_path, raw):
    first, second = tmp_path / "first.tif", tmp_path / "second.tif"
    given = developed(command, raw, "-o", first, "--softness", "1.4,1.7")["softness"]
    assert developed(command, raw, "-o", second, "--softness", "auto")["softness"] != given
    assert developed(command, raw, "-o", second, "--same-as", first)["softness"] == given
