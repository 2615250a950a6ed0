/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Names and numbers as text, the same in every locale. */

#include "base/text.h"

#include <math.h>
#include <string.h>

int
nd_find_name (const char *const *names, const char *text)
{
  for (int i = 0; names[i]; i++)
    if (g_ascii_strcasecmp (names[i], text) == 0)
      return i;
  return -1;
}

gboolean
nd_has_ending (const char *path, const char *const *endings)
{
  const char *dot = strrchr (path, '.');

  return dot && nd_find_name (endings, dot + 1) >= 0;
}

static const char *
skip_spaces (const char *text)
{
  while (g_ascii_isspace (*text))
    text++;
  return text;
}

int
nd_parse_numbers (const char *text, double *values, int most)
{
  /* A list has one kind of separator, so that "1,5 2,5" is refused and not read as four numbers. */
  gboolean commas = strchr (text, ',') != NULL;

  for (int count = 0; count < most;)
    {
      char *end;
      values[count] = g_ascii_strtod (text, &end);
      if (end == text || !isfinite (values[count++]))
        return -1;

      text = skip_spaces (end);
      if (*text == '\0')
        return count;
      if (commas ? *text++ != ',' : text == end)
        return -1;
    }
  return -1;
}

char *
nd_format_numbers (const double *values, int count)
{
  GString *text = g_string_new (NULL);

  for (int i = 0; i < count; i++)
    {
      char digits[G_ASCII_DTOSTR_BUF_SIZE];
      g_ascii_formatd (digits, sizeof digits, "%.15g", values[i]);
      if (g_ascii_strtod (digits, NULL) != values[i])
        g_ascii_dtostr (digits, sizeof digits, values[i]);
      g_string_append_printf (text, i ? ",%s" : "%s", digits);
    }
  return g_string_free (text, FALSE);
}
