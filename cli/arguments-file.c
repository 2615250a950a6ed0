/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --arguments, with which a script keeps file names away from the shell. */

#include "cli/arguments-file.h"

#include "base/error.h"
#include "cli/interrupt.h"

#include <string.h>

#define FLAG "--arguments"

static gboolean
add_file (GStrvBuilder *words, const char *path, GError **error)
{
  g_autofree char *text = NULL;
  g_autoptr (GError) cause = NULL;
  gsize size;

  if (!g_file_get_contents (path, &text, &size, &cause))
    {
      nd_usage_error (error, FLAG ": %s", cause->message);
      return FALSE;
    }
  for (const char *word = text; word < text + size; word += strlen (word) + 1)
    g_strv_builder_add (words, word);
  nd_interrupt_when_removed (path);
  return TRUE;
}

GStrv
nd_arguments_file_expand (char **argv, GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (; *argv && !g_str_equal (*argv, "--"); argv++)
    {
      const char *path = NULL;
      if (g_str_has_prefix (*argv, FLAG "="))
        path = *argv + strlen (FLAG "=");
      else if (g_str_equal (*argv, FLAG) && argv[1])
        path = *++argv;

      if (!path)
        g_strv_builder_add (words, *argv);
      else if (!add_file (words, path, error))
        return NULL;
    }
  g_strv_builder_addv (words, (const char **) argv);
  return g_strv_builder_end (words);
}
