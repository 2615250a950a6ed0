-- SPDX-License-Identifier: GPL-3.0-or-later
-- The binary values in darktable's sidecars.

-- Lua has no zlib, but gzip unpacks the same stream once the header is its own. It complains of
-- the checksum only after it has written everything.
local INFLATE = [[{ printf '\037\213\010\0\0\0\0\0\0\0'; echo %s | base64 -d | tail -c +3; } |
  gzip -dc 2>/dev/null]]

-- darktable writes short binary values in hex, and long ones compressed in base 64.
local function decode(text)
  local packed = text:match "^gz%d%d([%w+/=]+)$"
  if not packed then
    return (text:gsub("%x%x", function(pair) return string.char(tonumber(pair, 16)) end))
  end
  local pipe <close> = assert(io.popen(INFLATE:format(packed)))
  return assert(pipe:read "a":match ".+", "gzip cannot unpack an edit")
end

local function encode(bytes)
  return (bytes:gsub(".", function(byte) return string.format("%02x", byte:byte()) end))
end

return { decode = decode, encode = encode }
