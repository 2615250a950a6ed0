-- SPDX-License-Identifier: GPL-3.0-or-later
-- Shows a part of a raw at 100 %, on the face of a button: Lua has no other widget for a picture.

local dt = require "darktable"
local controls = require "neural_demosaic.controls"

local SIDE = 240 -- fits the panel at its usual width

-- Returns the cause if it fails.
local function show(button, runner, raw, settings)
  local crop = string.format("--crop=%dx%d+%s%%+%s%%", SIDE, SIDE, settings.across, settings.down)
  -- A DNG leaves the last three to darktable.
  local flags = controls.flags(settings, "--format=png", "--depth=8", crop,
    "--sharpen=0", "--distortion=no", "--vignetting=no")
  local batch = {
    folder = dt.configuration.cache_dir, suffix = "-nd-detail",
    inputs = { raw.path .. "/" .. raw.filename },
  }
  local problem

  runner:develop(batch, flags, function(record)
    problem = record.error and raw.filename .. ": " .. record.error
    if problem then return end
    button.image = record.output
    button.image_position = "top"
    os.remove(record.output)
  end)
  return problem
end

return { show = show }
