-- SPDX-License-Identifier: GPL-3.0-or-later
-- The darktable module: its controls, its shortcut and its job. luarc loads it with dofile.

local dt = require "darktable"

local here = debug.getinfo(1, "S").source:match "^@(.*[/\\])"
package.path = package.path .. ";" .. here .. "?.lua"
local command = require "neural_demosaic.command"
local library = require "neural_demosaic.library"
local _ = require "neural_demosaic.translate"

local NAME = "neural_demosaic"
local MODELS = { "auto", "fast", "best" }

local strength = dt.new_widget "slider" {
  label = _("strength"),
  tooltip = _("0 only demosaics, 100 removes the measured noise"),
  hard_min = 0, hard_max = 200, soft_min = 0, soft_max = 200, digits = 0, step = 5, value = 100,
}
local model = dt.new_widget "combobox" {
  label = _("model"),
  tooltip = _("auto takes the best model on a GPU and the fast one on a CPU"),
  table.unpack(MODELS),
}
local folder = dt.new_widget "entry" {
  placeholder = _("beside the raw"),
  tooltip = _("where the DNG files go: a full path, or one that starts from each raw's folder"),
}

local function load_settings()
  strength.value = tonumber(dt.preferences.read(NAME, "strength", "string")) or 100
  folder.text = dt.preferences.read(NAME, "folder", "string") or ""
  model.selected = 1
  for index, name in ipairs(MODELS) do
    if name == dt.preferences.read(NAME, "model", "string") then model.selected = index end
  end
end

local function save_settings()
  local settings = {
    strength = string.format("%d", math.floor(strength.value + 0.5)),
    model = model.value,
    folder = folder.text,
  }
  for key, value in pairs(settings) do
    dt.preferences.write(NAME, key, "string", value)
  end
  return settings
end

local function reset_settings()
  strength.value, model.selected, folder.text = 100, 1, ""
end

local function output_folder(image, chosen)
  if chosen == "" then return image.path end
  chosen = chosen:gsub("^~/", function()
    return (os.getenv "USERPROFILE" or os.getenv "HOME") .. "/"
  end)
  local full = chosen:find "^[/\\]" or chosen:find "^%a:[/\\]"
  return full and chosen or image.path .. "/" .. chosen
end

-- One run of the command for each output folder, so that it starts the GPU once and overlaps its
-- work. A duplicate is the same file with other edits, so it gets a DNG with a name of its own.
local function plan(images, settings)
  local batches, by_key = {}, {}
  for _i, image in ipairs(images) do
    local version = image.duplicate_index
    local suffix = version > 0 and string.format("-nd-%02d", version) or "-nd"
    local destination = output_folder(image, settings.folder)
    local key = suffix .. "/" .. destination
    if not by_key[key] then
      by_key[key] = { folder = destination, suffix = suffix, inputs = {}, images = {} }
      table.insert(batches, by_key[key])
    end
    local path = image.path .. "/" .. image.filename
    table.insert(by_key[key].inputs, path)
    by_key[key].images[path] = image
  end
  return batches
end

local running -- the command.Runner of the job in hand

local function cancel()
  if running then running:cancel() end
end

local function develop(images, settings, job)
  local done, problems, import = 0, {}, library.new_importer()
  local function take(image, record)
    local ok, problem = false, record.error
    if not problem then ok, problem = pcall(import, image, record.output) end
    if ok then
      done = done + 1
    else
      table.insert(problems, image.filename .. ": " .. tostring(problem))
      dt.print_error(problems[#problems])
    end
    if job.valid then job.percent = (done + #problems) / #images end
  end

  for _i, batch in ipairs(plan(images, settings)) do
    running:develop(batch, settings, function(record) take(batch.images[record.input], record) end)
  end
  return done, problems
end

-- Returns how many pictures were developed, and a line for each that failed.
local function process(images)
  if running then return dt.print(_("neural demosaic is still at work")) end
  if #images == 0 then return dt.print(_("select the raws to develop first")) end

  running = command.Runner.new()
  local job = dt.gui.create_job(_("neural demosaic"), true, cancel)
  local ok, done, problems = pcall(develop, images, save_settings(), job)
  cancel()
  running = nil
  if job.valid then job.valid = false end
  if not ok then done, problems = 0, { tostring(done) } end

  local summary = string.format(_("neural demosaic developed %d of %d"), done, #images)
  -- darktable reads its messages as Pango markup.
  local cause = problems[1] and "\n" .. problems[1]:gsub("&", "&amp;"):gsub("<", "&lt;") or ""
  dt.print(summary .. cause)
  return done, problems
end

local function process_selection()
  local selection = dt.gui.selection()
  process(#selection > 0 and selection or dt.gui.action_images)
end

local button = dt.new_widget "button" {
  label = _("develop selected"),
  tooltip = _("demosaic and denoise the selected raws into linear DNG files, and import those"),
  clicked_callback = process_selection,
}

local shown = false

-- darktable can add a module only while the lighttable is in view.
local function show_module()
  if shown or dt.gui.current_view().id ~= "lighttable" then return end
  shown = true
  local place = { [dt.gui.views.lighttable] = { "DT_UI_CONTAINER_PANEL_RIGHT_CENTER", 100 } }
  local folder_row = dt.new_widget "box" {
    orientation = "horizontal",
    dt.new_widget "label" { label = _("folder"), halign = "start" },
    folder,
  }
  dt.register_lib(NAME, _("neural demosaic"), true, true, place, dt.new_widget "box" {
    orientation = "vertical", reset_callback = reset_settings, strength, model, folder_row, button,
  })
end

load_settings()
show_module()
dt.register_event(NAME, "view-changed", show_module)
dt.register_event(NAME, "shortcut", process_selection, _("neural demosaic: develop selected"))
dt.register_event(NAME, "exit", cancel)

return { process = process, cancel = cancel, strength = strength, model = model, folder = folder }
