-- SPDX-License-Identifier: GPL-3.0-or-later
-- Keeps darktable's lens correction from moving colours that the network has aligned.

local blob = require "neural_demosaic.blob"

local TCA, ALL = 1, 7
local EMBEDDED, LENSFUN = 0, 1
local RECTILINEAR, FISHEYE = 1, 2
-- Version 10 of the module's parameters: method, corrections, mode, scale, crop, focal length,
-- aperture, distance, geometry, camera, lens, three for manual TCA, seven for embedded data,
-- whether the user has set any, and five for a manual vignette.
local LAYOUT = "<i4i4i4fffffi4c128c128i4fffffffi4fi4fffff"
local METHOD, SCALE, FOCAL, APERTURE, GEOMETRY, LENS, IS_SET = 1, 4, 6, 7, 9, 11, 22
-- Lensfun then works out the scale that fills the frame.
local FIT = 0

local function embeds_lens_data(image)
  local maker = image.exif_maker:lower()
  return image.filename:lower():match "%.dng$" or maker:match "^sony" or maker:match "^fuji"
    or maker:match "^olympus" or maker:match "^om "
end

-- Until the user sets something, darktable ignores the stored parameters, which may be another
-- picture's, and corrects everything. This spells out what it would do. The DNG's embedded data
-- has no fringes left, and can stay automatic.
local function spell_out(params, image)
  local stored = { LAYOUT:unpack(params) }
  local automatic = stored[METHOD] == EMBEDDED and not embeds_lens_data(image)
  if stored[IS_SET] ~= 0 or not (stored[METHOD] == LENSFUN or automatic) then return params end

  local name = image.exif_lens:gsub(" or .*", ""):gsub(" %(.*", "")
  local scale, geometry = FIT, name:lower():find "fish" and FISHEYE or RECTILINEAR
  local stored_name = stored[LENS]:match "^[^\0]*"
  if math.abs(stored[FOCAL] - image.exif_focal_length) < 0.01
    and math.abs(stored[APERTURE] - image.exif_aperture) < 0.01
    and (stored_name == name or not name:find "%a") then
    name, scale, geometry = stored_name, stored[SCALE], stored[GEOMETRY]
  end
  if not name:find "%a" then return params end

  local distance = image.exif_focus_distance > 0 and image.exif_focus_distance or 1000
  return LAYOUT:pack(LENSFUN, ALL, 0, scale, image.exif_crop, image.exif_focal_length,
    image.exif_aperture, distance, geometry, image.exif_model:sub(1, 127), name:sub(1, 127),
    0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0.5, 0.5, 0, 0)
end

-- Rewrites the text of a step of the lens module in the history of `image`.
local function without_fringes(step, version, image)
  return (step:gsub('(darktable:params=")([^"]+)', function(before, text)
    local params = blob.decode(text)
    if version == 10 and #params == LAYOUT:packsize() then params = spell_out(params, image) end
    local at = version >= 6 and 5 or 1 -- the method came first in version 6
    return before .. blob.encode(params:sub(1, at - 1) .. string.char(params:byte(at) & ~TCA)
      .. params:sub(at + 1))
  end))
end

return { without_fringes = without_fringes }
