-- SPDX-License-Identifier: GPL-3.0-or-later
-- Moves drawn masks from a raw to its DNG. darktable measures them in fractions of the whole
-- stored frame, and the two files have different borders around the same picture.
-- A frame is its stored `width` and `height`, and the `left` and `top` of the picture within it.

local blob = require "neural_demosaic.blob"
local dng = require "neural_demosaic.dng"

-- What each 32-bit word of a shape's point means: x, y, a length, or something else.
local LAYOUTS = {
  [1] = "xyll", -- circle
  [2] = "xyxyxyll-", -- path
  [16] = "xy", -- gradient
  [32] = "xyll", -- ellipse
  [64] = "xyxyxyll---", -- brush
}
local CLONE, NOT_CLONE = 8, 128

-- The border is the first thing in the parameters of the last raw black/white point step.
local function raw_frame(image, xmp)
  local params = xmp:match '.*darktable:operation="rawprepare"[^<]*darktable:params="([^"]+)"'
  local left, top = string.unpack("<i4i4", params and blob.decode(params) or ("\0"):rep(8))
  return { width = image.width, height = image.height, left = left, top = top }
end

local function move_words(text, layout, from, to)
  local scale = math.min(from.width, from.height) / math.min(to.width, to.height)
  local moves = {
    x = function(x) return (x * from.width - from.left + to.left) / to.width end,
    y = function(y) return (y * from.height - from.top + to.top) / to.height end,
    l = function(l) return l * scale end,
  }
  local index = 0
  return blob.encode(blob.decode(text):gsub("....", function(word)
    index = index + 1
    local move = moves[layout:sub(index, index)]
    return move and string.pack("<f", move((string.unpack("<f", word))))
  end))
end

-- Rewrites the text of the sidecar of `image`, which darktable has loaded, for the DNG at `path`.
local function move(xmp, image, path)
  if not xmp:find "darktable:mask_points" then return xmp end
  local from, to = raw_frame(image, xmp), dng.frame(path)
  local moved = {} -- each step of the history repeats all the shapes

  return (xmp:gsub('<rdf:li%s+darktable:mask_num="[^<]*/>', function(shape)
    local function rewrite(name, layout)
      shape = shape:gsub("(darktable:" .. name .. '=")([^"]+)', function(before, text)
        local key = layout .. text
        moved[key] = moved[key] or move_words(text, layout, from, to)
        return before .. moved[key]
      end)
    end
    local kind = tonumber(shape:match 'darktable:mask_type="(%d+)"')
    local points = tonumber(shape:match 'darktable:mask_nb="(%d+)"')
    rewrite("mask_points", (LAYOUTS[kind & ~(CLONE | NOT_CLONE)] or ""):rep(points))
    if kind & CLONE ~= 0 then rewrite("mask_src", "xy") end
    return shape
  end))
end

return { move = move }
