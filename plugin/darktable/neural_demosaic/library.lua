-- SPDX-License-Identifier: GPL-3.0-or-later
-- Imports a result into darktable's library, to stand in for its raw.

local dt = require "darktable"
local history = require "neural_demosaic.history"

local FOLDER_AND_NAME = "^(.*[/" .. package.config:sub(1, 1) .. "])(.*)$"
local COPIED = {
  "rating", "red", "yellow", "green", "blue", "purple",
  "title", "description", "creator", "publisher", "rights", "notes",
  "latitude", "longitude", "elevation",
}

local function copy_metadata(source, result)
  for _, field in ipairs(COPIED) do
    -- From darktable 5.4 on, users can delete a field, and reading it is then an error.
    local exists, value = pcall(function() return source[field] end)
    if exists and value ~= nil and value ~= result[field] then result[field] = value end
  end
  for _, tag in ipairs(source:get_tags()) do
    if not tag.name:find "^darktable|" then result:attach_tag(tag) end
  end
end

-- For each file's name, its image and that one's duplicates.
local function list_folder(folder)
  local film, files = dt.films.new(folder), {}
  for index = 1, #film do
    local image = film[index]
    files[image.filename] = files[image.filename] or {}
    table.insert(files[image.filename], image)
  end
  return files
end

-- darktable keeps an image's pixels in memory, its levels in its history and its kind in the
-- library, and Lua can renew those only by importing the file afresh.
local function renew(versions, path, settings)
  local selection, others = dt.gui.selection(), {}
  for _, image in ipairs(selection) do
    if image.film ~= versions[1].film or image.filename ~= versions[1].filename then
      table.insert(others, image)
    end
  end
  local result = history.import_again(versions, path, settings)
  if #others < #selection then dt.gui.selection { result, table.unpack(others) } end
  return result
end

-- Returns the function that takes in one job's results. A result that the library has already,
-- from an earlier job, keeps its own edits and metadata.
local function new_importer(settings)
  local known = {}
  return function(source, record)
    local folder, name = record.output:match(FOLDER_AND_NAME)
    known[folder] = known[folder] or list_folder(folder)
    local versions = known[folder][name]
    local result
    if not versions then
      result = history.import_with_edits(source, record.output, settings)
      copy_metadata(source, result)
    else
      result = record.status == "done" and renew(versions, record.output, settings) or versions[1]
    end
    for _, image in ipairs(result:get_group_members()) do
      if image.group_leader ~= source.group_leader then image:group_with(source) end
    end
    result:make_group_leader()
  end
end

return { new_importer = new_importer }
