-- SPDX-License-Identifier: GPL-3.0-or-later
-- The function that translates a message, from the project's own catalogues.

local gettext = require("darktable").gettext

gettext.bindtextdomain("neural-demosaic", require("neural_demosaic.paths").locale)

return function(message)
  return gettext.dgettext("neural-demosaic", message)
end
