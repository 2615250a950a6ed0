-- SPDX-License-Identifier: GPL-3.0-or-later
-- Reads tags of the command's DNG files, which are little-endian and have their picture in the
-- first sub-directory.

local WIDTH, HEIGHT, SOFTWARE, SUB_IFDS = 256, 257, 305, 330
local CROP_ORIGIN, ORIGINAL_NAME = 50719, 50827

local function read(file, offset, format)
  file:seek("set", offset)
  return string.unpack(format, file:read(format:packsize()))
end

-- The entries by tag. A `value` is an offset, unless it fits into the four bytes `at` the entry.
local function directory(file, offset)
  local entries = {}
  for index = 0, read(file, offset, "<I2") - 1 do
    local start = offset + 2 + 12 * index
    local tag, count, value = read(file, start, "<I2xxI4I4")
    entries[tag] = { count = count, value = value, at = start + 8 }
  end
  return entries
end

local function first_directory(file)
  assert(read(file, 0, "c2") == "II")
  return directory(file, (read(file, 4, "<I4")))
end

local function text(file, entry)
  file:seek("set", entry.count > 4 and entry.value or entry.at)
  return file:read(math.min(entry.count, 1024)):match "^[^\0]*"
end

local dng = {}

-- The stored `width` and `height`, and the `left` and `top` of the picture within them.
function dng.frame(path)
  local file <close> = assert(io.open(path, "rb"))
  local raw = directory(file, first_directory(file)[SUB_IFDS].value)
  local left, top = read(file, raw[CROP_ORIGIN].value, "<I4I4")
  return { width = raw[WIDTH].value, height = raw[HEIGHT].value, left = left, top = top }
end

-- The name of the raw that the command made this file from, or false for any other file.
function dng.raw_name(path)
  local readable, name = pcall(function()
    local file <close> = assert(io.open(path, "rb"))
    local tags = first_directory(file)
    local ours = text(file, tags[SOFTWARE]):find "^Neural Demosaic" ~= nil
    return ours and text(file, tags[ORIGINAL_NAME])
  end)
  return readable and name
end

return dng
