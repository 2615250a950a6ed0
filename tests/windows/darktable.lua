-- SPDX-License-Identifier: GPL-3.0-or-later
-- Stands in for darktable, with a library of one folder, so that the module's files and commands
-- meet Windows. Reads the module's script, the cache, the folder and a raw's name, one a line.

local script, cache, folder, raw_name = io.read("l", "l", "l", "l")
local XMP = '<x darktable:auto_presets_applied="1"><rdf:li darktable:num="0"/></x>'
local film, count = {}, 0

local function nothing() end
local function none() return {} end

local function add(name)
  count = count + 1
  local image = {
    id = count, path = folder, filename = name, film = film, duplicate_index = 0,
    sidecar = folder .. "\\" .. name .. ".xmp",
    get_tags = none, get_group_members = none, make_group_leader = nothing,
    delete = function() table.remove(film) end,
  }
  image.group_leader = image
  table.insert(film, image)
  return image
end

local function import(path)
  assert(io.open(path, "rb")):close()
  print(path:match "[^/\\]*$")
  return add(path:match "[^/\\]*$")
end

local function export_copy(_, image, stem)
  local file <close> = assert(io.open(stem .. image.filename:match "[^.]*$" .. ".xmp", "wb"))
  file:write(XMP)
end

-- Wine's names lie in the drive's root, and Windows' in the temporary folder.
local wines_name = os.tmpname
os.tmpname = function() return os.getenv "TEMP" .. wines_name() end -- luacheck: ignore 122

package.loaded.darktable = {
  configuration = { cache_dir = cache },
  control = { dispatch = function(work) work() end, execute = os.execute, sleep = nothing },
  database = { import = import },
  films = { new = function() return film end },
  gettext = { bindtextdomain = nothing, dgettext = function(_, message) return message end },
  gui = { create_job = none, current_view = none, selection = none },
  new_format = function() return { write_image = export_copy } end,
  new_widget = function() return function(widget) return widget end end,
  preferences = { read = nothing, write = nothing },
  print = nothing, print_error = error, print_log = nothing, register_event = nothing,
}

local module = dofile(script)
assert(module.process { add(raw_name) } == 1)
module.strength.value = 40
assert(module.process { film[2] } == 1)
