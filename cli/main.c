/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The neural-demosaic command. */

#include "base/i18n.h"
#include "base/platform.h"
#include "cli/arguments-file.h"
#include "cli/commands.h"
#include "cli/console.h"

#include <locale.h>

static void
set_locale (void)
{
  const char *charset;

  setlocale (LC_ALL, "");
  setlocale (LC_NUMERIC, "C");
  /* Scripts often run without a locale, and would get question marks for "×" and in names. */
  charset = setlocale (LC_CTYPE, NULL);
  if (g_str_equal (charset, "C") || g_str_equal (charset, "POSIX"))
    setlocale (LC_CTYPE, "C.UTF-8");
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  set_locale ();
  g_set_prgname ("neural-demosaic");
  /* Paths are local, and GIO's other back ends would start a session bus to learn that. */
  g_setenv ("GIO_USE_VFS", "local", TRUE);

  g_auto (GStrv) given = nd_platform_begin_command (argv);
  g_auto (GStrv) words = nd_arguments_file_expand (given, &error);
  g_autoptr (NdOptions) options = words ? nd_options_new (words, &error) : NULL;
  if (!options)
    return nd_console_fail (error);
  if (nd_options_has (options, "version"))
    {
      g_print ("neural-demosaic %s\n", nd_version ());
      return ND_EXIT_DONE;
    }

  const char *job = options->arguments[0] ? options->arguments[0] : "";
  nd_console_set_quiet (nd_options_has (options, "quiet"));
  /* Notes and errors are part of the JSON, which a script must find the same everywhere. */
  if (options->json || g_str_equal (job, "info"))
    {
      setlocale (LC_MESSAGES, "C");
      /* On Windows, gettext heeds only the environment. */
      g_setenv ("LANGUAGE", "C", TRUE);
    }

  if (g_str_equal (job, "info"))
    return nd_command_info (options);
  if (g_str_equal (job, "devices"))
    return nd_command_devices (options);
  if (g_str_equal (job, "profile"))
    return nd_command_profile (options);
  if (g_str_equal (job, "adapt"))
    return nd_command_adapt (options);
  return nd_command_develop (options);
}
