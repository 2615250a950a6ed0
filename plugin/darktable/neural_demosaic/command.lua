-- SPDX-License-Identifier: GPL-3.0-or-later
-- Runs the neural-demosaic command without blocking darktable, and reads its reports.

local dt = require "darktable"
local paths = require "neural_demosaic.paths"
local shell = require "neural_demosaic.shell"
local _ = require "neural_demosaic.translate"

local POLL_MILLISECONDS = 100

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

-- Not in /tmp, where another user could take the name.
local function temporary_file()
  return string.format("%s/neural-demosaic-%x", dt.configuration.cache_dir, math.random(0))
end

local Runner = {}
Runner.__index = Runner

function Runner.new()
  return setmetatable({ cancelled = false }, Runner)
end

-- Without its file of arguments, the command removes its unfinished result and stops.
function Runner:cancel()
  self.cancelled = true
  if self.arguments then os.remove(self.arguments) end
end

-- Calls `on_line` with each line that the command prints. On Windows, darktable cannot wait for a
-- pipe, so the lines come through a file.
function Runner:run(words, on_line)
  local arguments, report = temporary_file(), temporary_file()
  local file = assert(io.open(arguments, "wb"))
  assert(file:write(table.concat(words, "\0")))
  assert(file:close())
  assert(io.open(report, "wb")):close()
  local lines, pending, running = assert(io.open(report, "rb")), "", true

  self.arguments = arguments
  dt.control.dispatch(function()
    pcall(dt.control.execute, shell.line(paths.command, arguments, report))
    running = false
  end)
  repeat
    dt.control.sleep(POLL_MILLISECONDS)
    local last = not running
    lines:seek "cur" -- Some C libraries read no further once they have met the end.
    pending = pending .. lines:read "a"
    local whole = last and pending or pending:match "^.*\n" or ""
    pending = pending:sub(#whole + 1)
    for line in whole:gmatch "[^\r\n]+" do on_line(line) end
  until last
  self.arguments = nil
  lines:close()
  os.remove(arguments)
  os.remove(report)
end

-- Develops batch.inputs into batch.folder. As each finishes, `on_record` gets its `input`, and its
-- `output` or an `error`.
function Runner:develop(batch, flags, on_record)
  if self.cancelled then return end
  local words = {
    "--json", "--suffix=" .. batch.suffix, "-o", batch.folder .. "/", table.unpack(flags),
  }
  local waiting, last_words = {}, _("the command stopped without a word")
  for _i, input in ipairs(batch.inputs) do
    table.insert(words, input)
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
  for _i, input in ipairs(batch.inputs) do
    if waiting[input] and not self.cancelled then
      on_record { input = input, error = last_words }
    end
  end
end

return { Runner = Runner }
