-- SPDX-License-Identifier: GPL-3.0-or-later
-- The binary values in darktable's sidecars.

local inflate = require "neural_demosaic.inflate"

local DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

local function from_base64(text)
  return (text:gsub("....", function(group)
    local value = 0
    for digit in group:gmatch "." do value = value << 6 | (DIGITS:find(digit, 1, true) or 1) - 1 end
    return string.pack(">I3", value)
  end))
end

-- darktable writes short binary values in hex, and long ones compressed in base 64.
local function decode(text)
  local packed = text:match "^gz%d%d([%w+/=]+)$"
  if not packed then
    return (text:gsub("%x%x", function(pair) return string.char(tonumber(pair, 16)) end))
  end
  return inflate(from_base64(packed))
end

local function encode(bytes)
  return (bytes:gsub(".", function(byte) return string.format("%02x", byte:byte()) end))
end

return { decode = decode, encode = encode }
