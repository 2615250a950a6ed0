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
    local value = source[field]
    if value ~= nil and value ~= result[field] then result[field] = value end
  end
  for _, tag in ipairs(source:get_tags()) do
    if not tag.name:find "^darktable|" then result:attach_tag(tag) end
  end
end

local function list_folder(folder)
  local film, images = dt.films.new(folder), {}
  for index = 1, #film do
    local image = film[index]
    if image.duplicate_index == 0 then images[image.filename] = image end
  end
  return images
end

-- Returns the function that takes in one job's results. A result that the library has already,
-- from an earlier job, keeps its own edits and metadata.
local function new_importer()
  local known = {}
  return function(source, path)
    local folder, name = path:match(FOLDER_AND_NAME)
    known[folder] = known[folder] or list_folder(folder)
    local result = known[folder][name]
    if result then
      result:drop_cache()
    else
      result = history.import_with_edits(source, path)
      copy_metadata(source, result)
    end
    if result.group_leader ~= source.group_leader then result:group_with(source) end
    result:make_group_leader()
  end
end

return { new_importer = new_importer }
