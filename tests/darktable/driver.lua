-- SPDX-License-Identifier: GPL-3.0-or-later
-- Runs FOLDER/scenario.lua inside darktable, with the helpers below, and quits.

local folder = ...
local dt = require "darktable"
local notes = assert(io.open(folder .. "/notes", "w"))
local scope = setmetatable({ dt = dt }, { __index = _G })

function scope.note(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = tostring(words[index])
  end
  notes:write(table.concat(words, "\t"), "\n")
end

function scope.import(name)
  return dt.database.import(folder .. "/raws/" .. name)
end

function scope.export(image, name)
  local format = dt.new_format "png"
  format.bpp = 8
  format:write_image(image, folder .. "/" .. name .. ".png")
end

-- Keeps what the X server shows.
function scope.photograph(name)
  local screen <close> = assert(io.open(folder .. "/Xvfb_screen0", "rb"))
  local copy <close> = assert(io.open(folder .. "/" .. name .. ".screen", "wb"))
  copy:write(screen:read "a")
end

function scope.wait_for(condition)
  for _ = 1, 1200 do
    if condition() then return end
    dt.control.sleep(100)
  end
  error "waited in vain"
end

local ok, problem = pcall(function() assert(loadfile(folder .. "/scenario.lua", "t", scope))() end)
scope.note("outcome", ok, problem)
notes:close()
dt.gui.action("global/quit", 0, "", "", 1)
