/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The command line, with a word on each line; and the settings that a result stores. */

#include "cli/options.h"

#include "base/text.h"
#include "tests/fuzz/fuzz.h"

/* Asking for help ends the process, and --camera would read whatever file a path leads to. */
static gboolean
is_contained (const char *text)
{
  return !g_regex_match_simple ("^(--help|-[^-\n]*[h?])|--camera[=\n][^\n]*/", text,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static void
check_round_trip (const NdSettings *settings)
{
  g_autofree char *line = nd_settings_to_string (settings);
  NdSettings read;

  nd_settings_init (&read);
  g_assert_true (nd_settings_from_string (&read, line, NULL));

  g_autofree char *again = nd_settings_to_string (&read);
  g_assert_cmpstr (again, ==, line);
}

void
fuzz (GBytes *input)
{
  g_autofree char *text = fuzz_text (input);
  g_autofree char *line = g_strconcat ("neural-demosaic\n", text, NULL);
  g_auto (GStrv) argv = g_strsplit (line, "\n", -1);
  g_autoptr (GError) error = NULL;
  NdSettings settings;

  nd_settings_init (&settings);
  if (nd_settings_from_string (&settings, text, NULL))
    check_round_trip (&settings);
  if (!is_contained (text))
    return;

  g_autoptr (NdOptions) options = nd_options_new (argv, &error);
  g_assert_true (!options == (error != NULL));
  for (NdSourceKind kind = 0; options && kind <= ND_SOURCE_DUMP; kind++)
    if (nd_request_get_settings (&options->request, kind, &settings, NULL))
      check_round_trip (&settings);
}
