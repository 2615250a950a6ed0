-- SPDX-License-Identifier: GPL-3.0-or-later
-- Carries a raw's edits over to its DNG, less those that the network has replaced.

local dt = require "darktable"
local lens = require "neural_demosaic.lens"
local masks = require "neural_demosaic.masks"
local _ = require "neural_demosaic.translate"

-- The steps to leave out, for a job's settings.
local function replaced_by(settings)
  local linear = settings.dng == "linear"
  return {
    rawprepare = true, hotpixels = true, rawdenoise = true, denoiseprofile = true, nlmeans = true,
    demosaic = linear, cacorrect = linear or settings.fringes ~= "no",
  }
end

-- The step that darktable itself records for a change that touches only masks.
local MASKS_ONLY = '<rdf:li darktable:num="%d" darktable:operation="mask_manager"'
  .. ' darktable:enabled="0" darktable:modversion="2" darktable:params="00000000"'
  .. ' darktable:multi_name="" darktable:multi_priority="0"/>'

local function number(text, name)
  return tonumber(text:match("darktable:" .. name .. '="(%d+)"'))
end

local function with_number(text, name, value)
  return (text:gsub("(darktable:" .. name .. '=")%d+', "%1" .. value))
end

-- Rewrites the text of a sidecar. Steps are numbered without gaps, and masks belong to a step.
local function filter(xmp, image, replaced, settings)
  local has_masks, renumbered, kept, active = {}, {}, 0, 0
  for step in xmp:gmatch 'darktable:mask_num="(%d+)"' do
    has_masks[tonumber(step)] = true
  end
  local history_end = number(xmp, "history_end") or math.huge

  xmp = xmp:gsub('<rdf:li%s+darktable:num="[^<]*/>', function(step)
    local old = number(step, "num")
    local operation = step:match 'darktable:operation="([^"]*)"'
    if operation == "lens" and settings.fringes ~= "no" then
      step = lens.without_fringes(step, number(step, "modversion"), image)
    elseif replaced[operation] then
      if not has_masks[old] then return "" end
      step = MASKS_ONLY:format(old)
    end
    renumbered[old], kept = kept, kept + 1
    if old < history_end then active = kept end
    return with_number(step, "num", renumbered[old])
  end)
  xmp = xmp:gsub('(darktable:mask_num=")(%d+)', function(before, old)
    return before .. (renumbered[tonumber(old)] or old)
  end)
  -- The hashes describe the old history, and the name the old file.
  xmp = xmp:gsub('%s+darktable:history_%a+_hash="%x*"', ""):gsub('%s+xmpMM:DerivedFrom="[^"]*"', "")
  return with_number(xmp, "history_end", active)
end

local function read(path)
  local file <close> = io.open(path, "rb")
  return file and file:read "a"
end

-- The sidecar beside a raw may be stale or absent. Exporting a copy writes one from the library,
-- and unlike a style it holds the drawn masks.
local function current_sidecar(image)
  local stem = os.tmpname()
  local copy = stem .. "." .. image.filename:match "[^.]*$"
  dt.new_format "copy":write_image(image, stem .. ".") -- darktable adds the ending
  local xmp = read(copy .. ".xmp")
  for _i, path in ipairs { stem, copy, copy .. ".xmp" } do
    os.remove(path)
  end
  return assert(xmp, _("its edits cannot be copied; is the temporary folder full?"))
end

-- darktable fills in a raw's default edits only when it first renders it, and its defaults for a
-- linear DNG are darker. Only then, too, does it learn the size that masks are measured by.
local function settled_sidecar(image)
  local xmp = current_sidecar(image)
  local has_defaults = number(xmp, "auto_presets_applied") == 1 and number(xmp, "num")
  if has_defaults and not number(xmp, "mask_num") then return xmp end

  local format, scrap = dt.new_format "jpeg", os.tmpname()
  format.max_width, format.max_height = 32, 32
  format:write_image(image, scrap)
  os.remove(scrap)
  return current_sidecar(image)
end

local function write(path, text)
  local file = assert(io.open(path .. ".part", "wb"))
  assert(file:write(text))
  assert(file:close())
  -- Windows renames nothing onto a file that exists.
  assert(os.rename(path .. ".part", path) or os.remove(path) and os.rename(path .. ".part", path))
end

local function import(path, sidecars)
  local result = dt.database.import(path)
  if dt.preferences.read("darktable", "write_sidecar_files", "string") == "never" then
    for _i, sidecar in ipairs(sidecars) do
      os.remove(sidecar)
    end
  end
  return result
end

local history = {}

-- Imports `path` with the source's edits. A sidecar that is there already holds edits made to an
-- earlier result, and stays.
function history.import_with_edits(source, path, settings)
  local sidecar = path .. ".xmp"
  if read(sidecar) then return dt.database.import(path) end

  local xmp = masks.move(settled_sidecar(source), source, path)
  write(sidecar, filter(xmp, source, replaced_by(settings), settings))
  return import(path, { sidecar })
end

-- Replaces the images of the file at `path` by new ones with the same edits and metadata, but for
-- the levels. Those are all on disk before any image is removed.
function history.import_again(versions, path, settings)
  local sidecars, stale = {}, { rawprepare = true, demosaic = settings.dng == "linear" }
  for index, image in ipairs(versions) do
    sidecars[index] = image.sidecar
    write(image.sidecar, filter(current_sidecar(image), image, stale, settings))
  end
  for _i, image in ipairs(versions) do
    image:delete()
  end
  return import(path, sidecars)
end

return history
