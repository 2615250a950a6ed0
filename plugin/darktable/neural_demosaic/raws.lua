-- SPDX-License-Identifier: GPL-3.0-or-later
-- Finds the raws that a selection stands for. It may hold results, and whole collapsed groups.

local dng = require "neural_demosaic.dng"
local _ = require "neural_demosaic.translate"

local function find(images, name, version)
  for index = 1, #images do
    local image = images[index]
    if image.filename == name and image.duplicate_index == version then return image end
  end
end

local function task_for(image)
  local name = image.filename:lower():find "%.dng$"
    and dng.raw_name(image.path .. "/" .. image.filename)
  if not name then return { raw = image } end

  local version = tonumber(image.filename:match "%-nd%-(%d+)%.dng$") or 0
  local raw = find(image:get_group_members(), name, version) or find(image.film, name, version)
  if raw and raw ~= image then return { raw = raw, folder = image.path } end
  return nil, string.format(_("its raw, %s, is neither in its group nor in its folder"), name)
end

local function is_jpeg(image)
  return image.filename:lower():find "%.jpe?g$" ~= nil
end

-- Returns the tasks, and a line for each result whose raw is lost. A task has a `raw`, and the
-- `folder` of its result if that was among the images.
local function resolve(images)
  local found, problems, has_result, has_raw = {}, {}, {}, {}
  for _i, image in ipairs(images) do
    local task, problem = task_for(image)
    if task then
      table.insert(found, task)
      if task.folder then has_result[task.raw.id] = true end
      if not is_jpeg(image) then has_raw[image.group_leader.id] = true end
    else
      table.insert(problems, image.filename .. ": " .. problem)
    end
  end

  local tasks, seen = {}, {}
  for _i, task in ipairs(found) do
    local key = task.raw.id .. ":" .. (task.folder or "")
    local covered = not task.folder and has_result[task.raw.id]
    local cameras_own = is_jpeg(task.raw) and has_raw[task.raw.group_leader.id]
    if not (seen[key] or covered or cameras_own) then table.insert(tasks, task) end
    seen[key] = true
  end
  return tasks, problems
end

return { resolve = resolve }
