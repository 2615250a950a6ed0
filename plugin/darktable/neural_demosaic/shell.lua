-- SPDX-License-Identifier: GPL-3.0-or-later
-- The one line that goes to the system's shell, since Lua starts programs in no other way. It holds
-- our own paths, and no photograph's.

local function for_posix(path)
  return "'" .. path:gsub("'", [['\'']]) .. "'"
end

-- No name holds a quotation mark, and inside those only % means anything to cmd.exe. Each is
-- followed by an empty part of a variable, so that no two enclose a variable's name.
local function for_windows(path)
  return '"' .. path:gsub("/", "\\"):gsub("%%", "%%%%cd:~,%%") .. '"'
end

local function line(command, arguments, report)
  local windows = package.config:sub(1, 1) == "\\"
  local quote = windows and for_windows or for_posix
  local text = string.format("%s --arguments %s >>%s 2>&1", quote(command), quote(arguments),
    quote(report))
  -- cmd.exe removes the first quotation mark and the last.
  return windows and '"' .. text .. '"' or text
end

return { line = line }
