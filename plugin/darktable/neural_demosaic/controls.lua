-- SPDX-License-Identifier: GPL-3.0-or-later
-- The controls for a job's settings, which darktable remembers, and the flags that they stand for.

local dt = require "darktable"
local _ = require "neural_demosaic.translate"

local NAME = "neural_demosaic"
local controls, rows = { widgets = {} }, {}

-- A setting is stored as text, and `set` takes a text that it does not know for the default.
local function add(name, widget, get, set)
  controls.widgets[name] = widget
  rows[name] = { get = get, set = set }
  set(dt.preferences.read(NAME, name, "string") or "")
end

local function add_slider(name, default, top, label, tooltip)
  local slider = dt.new_widget "slider" {
    label = label, tooltip = tooltip,
    hard_min = 0, hard_max = top, soft_min = 0, soft_max = top, digits = 0, step = 5,
  }
  add(name, slider, function() return string.format("%d", math.floor(slider.value + 0.5)) end,
    function(text) slider.value = tonumber(text) or default end)
end

local function add_choice(name, words, labels, label, tooltip)
  local box = dt.new_widget "combobox" { label = label, tooltip = tooltip, table.unpack(labels) }
  add(name, box, function() return words[box.selected] end, function(text)
    box.selected = 1
    for index, word in ipairs(words) do
      if word == text then box.selected = index end
    end
  end)
end

local MODELS = { "auto", "fast", "best" }

add_slider("strength", 100, 200, _("strength"),
  _("0 only demosaics, 100 removes the measured noise"))
add_slider("grain", 0, 100, _("grain"), _("per cent of the removed luminance noise to put back"))
add_choice("fringes", { "auto", "no" }, { _("correct"), _("keep") }, _("colour fringes"),
  _("measure the lens's lateral chromatic aberration in each raw, and correct it"))
add_choice("dng", { "linear", "mosaic" }, { _("linear"), _("mosaic") }, _("kind of DNG"),
  _("linear has the finest detail; a mosaic is as small as the raw, and darktable demosaics it"))
add_choice("model", MODELS, MODELS, _("model"),
  _("auto takes the best model on a GPU and the fast one on a CPU"))

local folder = dt.new_widget "entry" {
  placeholder = _("beside the raw"),
  tooltip = _("where the DNG files go: a full path, or one that starts from each raw's folder"),
}
add("folder", folder, function() return folder.text end, function(text) folder.text = text end)

add_slider("across", 50, 100, _("detail across"), _("0 is the picture's left edge, 100 its right"))
add_slider("down", 50, 100, _("detail down"), _("0 is the picture's top, 100 its bottom"))

-- Returns the settings as texts by name.
function controls.save()
  local settings = {}
  for name, row in pairs(rows) do
    settings[name] = row.get()
    dt.preferences.write(NAME, name, "string", settings[name])
  end
  return settings
end

function controls.reset()
  for _i, row in pairs(rows) do
    row.set ""
  end
end

-- The flags that the job and the detail share, after the given ones.
function controls.flags(settings, ...)
  local flags = { ... }
  for _i, name in ipairs { "strength", "grain", "fringes", "model" } do
    table.insert(flags, string.format("--%s=%s", name, settings[name]))
  end
  return flags
end

return controls
