-- SPDX-License-Identifier: GPL-3.0-or-later
-- Unpacks a zlib stream (RFC 1950 and 1951). darktable's Lua has no zlib, and Windows no gzip.

local DAMAGED = "a compressed edit is damaged"
local LENGTH_ORDER = { 16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15 }

-- Symbols by their canonical code, which has a 1 put in front to mark its length.
local function code_of(lengths, first, count)
  local symbols, code = {}, 0
  for length = 1, 15 do
    for symbol = 0, count - 1 do
      if lengths[first + symbol] == length then
        symbols[1 << length | code], code = symbol, code + 1
      end
    end
    code = code << 1
  end
  return symbols
end

return function(stream)
  local at, out = 16, {}

  local function bits(count)
    local value = 0
    for i = 0, count - 1 do
      value = value | (assert(stream:byte(at // 8 + 1), DAMAGED) >> at % 8 & 1) << i
      at = at + 1
    end
    return value
  end

  local function symbol(symbols)
    local code = 1
    repeat
      code = code << 1 | bits(1)
      assert(code < 1 << 16, DAMAGED)
    until symbols[code]
    return symbols[code]
  end

  -- Lengths and distances come in groups of symbols, each with one more extra bit than the last.
  local function number(index, group)
    local extra = index // group - 1
    return extra < 1 and index or (group + index % group << extra) + bits(extra)
  end

  local function fixed_codes()
    local lengths = {}
    for i = 0, 319 do
      lengths[i + 1] = i < 144 and 8 or i < 256 and 9 or i < 280 and 7 or i < 288 and 8 or 5
    end
    return code_of(lengths, 1, 288), code_of(lengths, 289, 32)
  end

  local function stated_codes()
    local literals = bits(5) + 257
    local distances = bits(5) + 1
    local own, lengths = {}, {}
    for i = 1, bits(4) + 4 do own[LENGTH_ORDER[i]] = bits(3) end
    own = code_of(own, 0, 19)
    while #lengths < literals + distances do
      local s = symbol(own)
      local length = s < 16 and s or s > 16 and 0 or assert(lengths[#lengths], DAMAGED)
      for _ = 1, s < 16 and 1 or s == 18 and bits(7) + 11 or bits(s - 14) + 3 do
        lengths[#lengths + 1] = length
      end
    end
    return code_of(lengths, 1, literals), code_of(lengths, literals + 1, distances)
  end

  local function coded_block(literals, distances)
    repeat
      local s = symbol(literals)
      if s < 256 then
        out[#out + 1] = string.char(s)
      elseif s > 256 then
        local length = s == 285 and 258 or number(s - 257, 4) + 3
        local back = number(symbol(distances), 2)
        for _ = 1, length do out[#out + 1] = assert(out[#out - back], DAMAGED) end
      end
    until s == 256
  end

  repeat
    local last = bits(1)
    local kind = bits(2)
    if kind == 0 then
      at = at + -at % 8
      for _ = 1, bits(32) & 0xffff do out[#out + 1] = string.char(bits(8)) end
    else
      coded_block(assert(({ fixed_codes, stated_codes })[kind], DAMAGED)())
    end
  until last == 1
  return table.concat(out)
end
