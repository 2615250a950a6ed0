-- SPDX-License-Identifier: GPL-3.0-or-later
-- The darktable module: its panel, its shortcut and its job. luarc loads it with dofile.

local dt = require "darktable"

-- darktable's names are UTF-8, but on Windows Lua would read them in the system's old code page.
if package.config:sub(1, 1) == "\\" then os.setlocale(".UTF8", "ctype") end

local here = debug.getinfo(1, "S").source:match "^@(.*[/\\])"
package.path = package.path .. ";" .. here .. "?.lua"
local command = require "neural_demosaic.command"
local controls = require "neural_demosaic.controls"
local detail = require "neural_demosaic.detail"
local library = require "neural_demosaic.library"
local raws = require "neural_demosaic.raws"
local _ = require "neural_demosaic.translate"

local NAME = "neural_demosaic"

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
local function plan(tasks, settings)
  local batches, by_key = {}, {}
  for _i, task in ipairs(tasks) do
    local image = task.raw
    local version = image.duplicate_index
    local suffix = version > 0 and string.format("-nd-%02d", version) or "-nd"
    local destination = task.folder or output_folder(image, settings.folder)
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

-- darktable reads its messages as Pango markup.
local function say(message)
  dt.print((message:gsub("&", "&amp;"):gsub("<", "&lt;")))
end

-- Runs work (job, tasks, settings, problems) as darktable's background job. Returns the problems,
-- or nil if the work could not start.
local function run_job(images, work)
  if running then return say(_("neural demosaic is still at work")) end
  if #images == 0 then return say(_("select the raws to develop first")) end

  running = command.Runner.new()
  local job, problems = dt.gui.create_job(_("neural demosaic"), true, cancel), {}
  local ok, failure = pcall(function()
    local tasks
    tasks, problems = raws.resolve(images)
    work(job, tasks, controls.save(), problems)
  end)
  cancel()
  running = nil
  if job.valid then job.valid = false end
  if not ok then table.insert(problems, tostring(failure)) end
  for _i, problem in ipairs(problems) do
    dt.print_error(problem)
  end
  return problems
end

-- Returns how many pictures were developed, and a line for each that failed.
local function process(images)
  local done, total = 0, #images
  local failed = run_job(images, function(job, tasks, settings, problems)
    local import = library.new_importer(settings)
    local flags = controls.flags(settings, "--dng=" .. settings.dng)
    total = #tasks + #problems
    for _i, batch in ipairs(plan(tasks, settings)) do
      running:develop(batch, flags, function(record)
        local image, ok, problem = batch.images[record.input], false, record.error
        if not problem then ok, problem = pcall(import, image, record) end
        if ok then
          done = done + 1
        else
          table.insert(problems, image.filename .. ": " .. tostring(problem))
        end
        if job.valid then job.percent = (done + #problems) / total end
      end)
    end
  end)
  if not failed then return end

  local summary = string.format(_("neural demosaic developed %d of %d"), done, total)
  say(summary .. (failed[1] and "\n" .. failed[1] or ""))
  return done, failed
end

local function selected()
  local selection = dt.gui.selection()
  return #selection > 0 and selection or dt.gui.action_images
end

local function process_selection()
  process(selected())
end

local function show_detail(button)
  local failed = run_job(selected(), function(_i, tasks, settings, problems)
    if #tasks == 0 then return end
    problems[#problems + 1] = detail.show(button, running, tasks[1].raw, settings)
  end)
  if failed and failed[1] then say(failed[1]) end
end

local detail_button = dt.new_widget "button" {
  label = _("show a detail"),
  tooltip = _("develop a part of the first selected raw with these settings, at 100 %"),
  clicked_callback = show_detail,
}
local develop_button = dt.new_widget "button" {
  label = _("develop selected"),
  tooltip = _("demosaic and denoise the selected raws into DNG files, and import those"),
  clicked_callback = process_selection,
}

local shown = false

-- darktable can add a module only while the lighttable is in view.
local function show_module()
  if shown or dt.gui.current_view().id ~= "lighttable" then return end
  shown = true
  local place = { [dt.gui.views.lighttable] = { "DT_UI_CONTAINER_PANEL_RIGHT_CENTER", 100 } }
  local w = controls.widgets
  local folder_row = dt.new_widget "box" {
    orientation = "horizontal",
    dt.new_widget "label" { label = _("folder"), halign = "start" },
    w.folder,
  }
  dt.register_lib(NAME, _("neural demosaic"), true, true, place, dt.new_widget "box" {
    orientation = "vertical", reset_callback = controls.reset,
    w.strength, w.grain, w.fringes, w.model, w.across, w.down, detail_button,
    w.dng, folder_row, develop_button,
  })
end

show_module()
dt.register_event(NAME, "view-changed", show_module)
dt.register_event(NAME, "shortcut", process_selection, _("neural demosaic: develop selected"))
dt.register_event(NAME, "exit", cancel)

return setmetatable({ process = process, cancel = cancel, detail = detail_button },
  { __index = controls.widgets })
