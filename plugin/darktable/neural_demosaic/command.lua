-- SPDX-License-Identifier: GPL-3.0-or-later
-- Runs the neural-demosaic command without blocking darktable, and reads its reports.

local dt = require "darktable"
local paths = require "neural_demosaic.paths"
local _ = require "neural_demosaic.translate"

-- Lua starts programs only through the shell, whose script Linux limits to 128 KiB.
local MAX_INPUT_BYTES = 100000

local function quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

-- The string members of a line of JSON, which are all that matters in a report.
local function parse_report(line)
  -- With these two spelt as numbers, every quotation mark that is left bounds a string.
  line = line:gsub("\\(.)", { ["\\"] = "\\u005c", ['"'] = "\\u0022" })
  local record = {}
  for key, value in line:gmatch '"([%w_]+)"%s*:%s*"([^"]*)"' do
    record[key] = value:gsub("\\(.)(%x?%x?%x?%x?)", function(kind, digits)
      return kind == "u" and utf8.char(tonumber(digits, 16)) or (ESCAPES[kind] or kind) .. digits
    end)
  end
  return record
end

local Runner = {}
Runner.__index = Runner

function Runner.new()
  return setmetatable({ cancelled = false }, Runner)
end

-- The command answers the signal by removing its unfinished file.
function Runner:cancel()
  self.cancelled = true
  if self.pid then os.execute(string.format("kill -TERM %d", self.pid)) end
end

-- Calls `on_line` with each line that the program prints.
function Runner:run(words, on_line)
  local pipe = assert(io.popen("echo $$; exec " .. table.concat(words, " ") .. " 2>&1 </dev/null"))
  -- dt.control.read waits on the pipe itself, and would not see lines left in a buffer.
  pipe:setvbuf "no"
  self.pid = tonumber(pipe:read "l")
  while true do
    dt.control.read(pipe)
    local line = pipe:read "l"
    if not line then break end
    on_line(line)
  end
  self.pid = nil
  pipe:close()
end

function Runner:develop_some(inputs, batch, settings, on_record)
  local words = {
    quote(paths.command), "--json", "--format=dng", quote("--suffix=" .. batch.suffix),
    quote("--strength=" .. settings.strength), quote("--model=" .. settings.model),
    "-o", quote(batch.folder .. "/"),
  }
  local waiting, last_words = {}, _("the command stopped without a word")
  for _i, input in ipairs(inputs) do
    table.insert(words, quote(input))
    waiting[input] = true
  end

  self:run(words, function(line)
    local record = line:sub(1, 1) == "{" and parse_report(line) or {}
    if waiting[record.input] then
      waiting[record.input] = nil
      if not (record.error and self.cancelled) then on_record(record) end
    else
      dt.print_log(line)
      last_words = line
    end
  end)
  for _i, input in ipairs(inputs) do
    if waiting[input] and not self.cancelled then
      on_record { input = input, error = last_words }
    end
  end
end

-- Develops batch.inputs into batch.folder. As each finishes, `on_record` gets its `input`, and its
-- `output` or an `error`.
function Runner:develop(batch, settings, on_record)
  local inputs, bytes = {}, 0
  for index, input in ipairs(batch.inputs) do
    if self.cancelled then return end
    table.insert(inputs, input)
    bytes = bytes + #quote(input) + 1
    if bytes > MAX_INPUT_BYTES or index == #batch.inputs then
      self:develop_some(inputs, batch, settings, on_record)
      inputs, bytes = {}, 0
    end
  end
end

return { Runner = Runner }
