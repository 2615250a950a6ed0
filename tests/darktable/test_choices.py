# SPDX-License-Identifier: GPL-3.0-or-later
"""Choosing settings and changing one's mind, in one session of real darktable."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sidecar import write_edits, write_lens_edits
from support import lens
from support.darktable import LEFT, TOP, exported, write_raws
from support.desktop import HEIGHT, WIDTH, locate
from support.dng import LinearDng, write_dng
from support.scene import XTRANS, make_scene

WORK = """
local function develop(key, images)
  local done, problems = neural.process(images)
  note(key, done, table.unpack(problems))
end

-- The detail, with the module alone in its panel.
local noisy = import "noisy.dng"
for name, lib in pairs(dt.gui.libs) do
  if lib.container == "DT_UI_CONTAINER_PANEL_RIGHT_CENTER" and lib.on_screen then
    lib.visible = name == "neural_demosaic"
  end
end
dt.gui.libs.neural_demosaic.expanded = true
dt.gui.selection { noisy }
neural.strength.value, neural.grain.value, neural.across.value, neural.down.value = 70, 20, 100, 25
neural.detail.clicked_callback(neural.detail)
dt.control.sleep(2500)
photograph "detail"

-- What darktable 5.4 does to a field that the user deletes.
noisy.title, noisy.rights = "kept", "mine"
local readers = debug.getmetatable(noisy).__get
local reader = readers.publisher
readers.publisher = nil
note("field is there", (pcall(function() return noisy.publisher end)))
neural.strength.value, neural.grain.value, neural.folder.text = 100, 0, "clean"
develop("first", { noisy })
readers.publisher = reader
local result = noisy.group_leader
note("metadata", result.title, result.rights)
export(result, "clean")

result.rating, result.title, result.blue = 3, "its own", true
result:attach_tag(dt.tags.create "only|here")
result:duplicate().rating = 5
local count = #dt.database
neural.grain.value, neural.folder.text = 100, "elsewhere"
develop("result alone", { result })
result = noisy.group_leader
local tags, ratings = {}, {}
for _, tag in ipairs(result:get_tags()) do tags[tag.name] = true end
for _, image in ipairs(noisy:get_group_members()) do
  if image ~= noisy then ratings[image.duplicate_index + 1] = image.rating end
end
note("renewed", #dt.database - count, result.title, result.blue, tags["only|here"])
note("ratings", table.unpack(ratings))
export(result, "grainy")

neural.grain.value, neural.dng.selected = 0, 2
develop("whole group", { table.unpack(noisy:get_group_members()) })
export(noisy.group_leader, "mosaic")
result = noisy.group_leader
noisy:group_with()
develop("lost", { result })

neural.folder.text = ""
local edited, fringed = import "edited.dng", import "fringed.dng"
neural.fringes.selected = 2
develop("mosaics", { edited, fringed })
export(edited, "edited-raw")
export(edited.group_leader, "edited-first")
neural.dng.selected, neural.fringes.selected = 1, 1
result = edited.group_leader
edited:group_with()
develop("ungrouped", { result })
export(edited.group_leader, "edited-second")

local sensors = { xtrans = import "xtrans.dng", mono = import "mono.dng" }
for kind = 1, 2 do
  neural.dng.selected = kind
  -- The second time, these are collapsed groups.
  dt.gui.selection { sensors.xtrans.group_leader, sensors.mono.group_leader }
  develop("sensors " .. kind, dt.gui.selection())
  for name, raw in pairs(sensors) do
    if kind == 1 then export(raw, name) end
    export(raw.group_leader, name .. kind)
  end
end
local selected = {}
for index, image in ipairs(dt.gui.selection()) do selected[index] = image.filename end
note("selected", table.unpack(selected))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("choices")


@pytest.fixture(scope="module")
def work(darktable, folder, sensor):
    # So noisy that grain raises the DNG's black level.
    write_raws(folder, replace(sensor, shot=2e-3, read=1e-4), "noisy")
    write_edits(*write_raws(folder, sensor, "edited"), sensor, (LEFT, TOP))
    samples = sensor.capture(make_scene())
    fringed = write_dng(folder / "raws/fringed.dng", samples, sensor, **lens.named(lens.ZOOM))
    write_lens_edits(fringed, lens.ZOOM)
    for name, pattern in (("xtrans", XTRANS), ("mono", "mono")):
        other = replace(sensor, pattern=pattern)
        write_dng(folder / f"raws/{name}.dng", other.capture(make_scene(192, 288)), other)
    window = {"ui_last/window_w": WIDTH, "ui_last/window_h": HEIGHT, "ui_last/grouping": "true"}
    return darktable(folder, WORK, **window)


def difference(folder, first, second):
    return np.abs(exported(folder, first) - exported(folder, second))[8:-8, 8:-8].mean()


def roughness(folder, name):
    green = np.asarray(Image.open(folder / f"{name}.png"), float)[..., 1]
    return np.median(np.abs(np.diff(green))) + 0.5


def test_the_panel_shows_a_detail_at_the_chosen_settings(work, folder, command):
    flags = ("--strength", 70, "--grain", 20, "--sharpen", 0, "--depth", 8)
    command(folder / "raws/noisy.dng", "-o", folder / "whole.png", *flags)
    wanted = np.asarray(Image.open(folder / "whole.png"))[4:244, -240:]
    data = np.fromfile(folder / "detail.screen", np.uint8)[-WIDTH * HEIGHT * 4 :]
    assert locate(wanted, data.reshape(HEIGHT, WIDTH, 4)[..., 2::-1])
    assert not list((folder / "cache").glob("*.png"))


def test_a_deleted_field_costs_no_other(work):
    assert work["field is there"] == ["false"]
    assert work["first"] == ["1"]
    assert work["metadata"] == ["kept", "mine"]


def test_a_result_is_developed_again_where_it_is(work, folder):
    assert work["result alone"] == work["whole group"] == work["ungrouped"] == ["1"]
    assert [path.name for path in folder.glob("raws/*/*.dng")] == ["noisy-nd.dng"]
    assert work["lost"][0] == "0"
    assert work["lost"][1].startswith("noisy-nd.dng: its raw, noisy.dng,")


def test_it_keeps_its_metadata_its_duplicates_and_the_selection(work):
    assert work["renewed"] == ["0", "its own", "true", "true"]
    assert work["ratings"] == ["3", "5"]
    assert set(work["selected"]) >= {"xtrans-nd.dng", "mono-nd.dng"}


def test_darktable_shows_its_new_pixels_at_their_own_levels(work, folder):
    assert roughness(folder, "grainy") > 2 * roughness(folder, "clean")
    clean = exported(folder, "clean").mean()
    for name in ("grainy", "mosaic"):
        assert exported(folder, name).mean() == pytest.approx(clean, abs=1)
    assert LinearDng(folder / "raws/clean/noisy-nd.dng").raw["SamplesPerPixel"] == 1


def test_edits_last_from_one_kind_of_dng_to_the_other(work, folder):
    assert LinearDng(folder / "raws/edited-nd.dng").raw["SamplesPerPixel"] == 3
    assert difference(folder, "edited-raw", "edited-first") < 1
    assert difference(folder, "edited-raw", "edited-second") < 1


def test_fringes_that_are_kept_stay_darktables_job(work, folder):
    assert work["mosaics"] == ["2"]
    assert "fringes=no" in LinearDng(folder / "raws/fringed-nd.dng").main["ImageHistory"]
    sidecar = (folder / "raws/fringed-nd.dng.xmp").read_text()
    assert {"cacorrect", "lens"} <= set(re.findall(r'darktable:operation="(\w+)"', sidecar))


@pytest.mark.parametrize("kind", [1, 2], ids=["linear", "mosaic"])
@pytest.mark.parametrize("name", ["xtrans", "mono"])
def test_other_sensors_export_like_their_raws(work, folder, name, kind):
    assert work[f"sensors {kind}"] == ["2"]
    assert difference(folder, name, f"{name}{kind}") < 1
