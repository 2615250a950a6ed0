/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Settings as text, the same for every front end and in every locale. */

#include "base/text.h"
#include "base/error.h"
#include "base/i18n.h"
#include "core/settings/table.h"

#include <math.h>

#define MOST_NUMBERS 16

int
nd_setting_get_word (const NdSettingRow *row, const NdSettings *settings)
{
  if (row->info.type == ND_SETTING_SWITCH)
    return G_STRUCT_MEMBER (int, settings, row->offset) != 0;
  if (row->info.type == ND_SETTING_CHOICE)
    return G_STRUCT_MEMBER (int, settings, row->offset);
  return row->mode ? G_STRUCT_MEMBER (int, settings, row->mode) : -1;
}

static gboolean
store_numbers (NdSettings *settings, const NdSettingRow *row, const char *text)
{
  double values[MOST_NUMBERS];
  int count = nd_parse_numbers (text, values, row->info.count);

  if (count == 1 && row->one_for_all)
    while (count < row->info.count)
      values[count++] = values[0];
  if (count != row->info.count)
    return FALSE;

  memcpy (G_STRUCT_MEMBER_P (settings, row->offset), values, count * sizeof (double));
  if (row->mode)
    G_STRUCT_MEMBER (int, settings, row->mode) = (int) g_strv_length ((char **) row->info.words);
  return TRUE;
}

static gboolean
store (NdSettings *settings, const NdSettingRow *row, const char *text)
{
  const int word = row->info.words ? nd_find_name (row->info.words, text) : -1;

  if (row->parse && row->parse (settings, text))
    return TRUE;
  if (row->info.type == ND_SETTING_TEXT && !row->parse)
    G_STRUCT_MEMBER (const char *, settings, row->offset) = *text ? g_intern_string (text) : NULL;
  else if (word >= 0)
    G_STRUCT_MEMBER (int, settings, row->mode ? row->mode : row->offset) = word;
  else
    return row->info.type == ND_SETTING_NUMBERS && store_numbers (settings, row, text);
  return TRUE;
}

static gboolean
refuse (const NdSettingRow *row, char *text, GError **error)
{
  const NdSettingInfo *info = &row->info;

  g_strdelimit (text, "\r\n", ' ');
  if (info->type == ND_SETTING_NUMBERS)
    return nd_usage_error (
        error, _ ("%s cannot be “%s”. Write it like this, with a point for decimals: %s"),
        info->name, text, row->example ? row->example : info->initial);

  g_autofree char *forms =
      info->syntax ? g_strdup (info->syntax) : g_strjoinv (", ", (char **) info->words);
  return nd_usage_error (error, _ ("%s cannot be “%s”. Use one of: %s"), info->name, text, forms);
}

gboolean
nd_settings_parse (NdSettings *settings, const char *name, const char *text, GError **error)
{
  const NdSettingRow *row = (const NdSettingRow *) nd_setting_find (name);

  if (!row)
    return nd_usage_error (error, _ ("%s is no setting"), name);

  g_autofree char *trimmed = g_strstrip (g_utf8_make_valid (text ? text : "", -1));
  const guint field = row->info.internal ? 0 : row->info.field;
  if (row->info.field && (!*trimmed || g_ascii_strcasecmp (trimmed, "auto") == 0))
    settings->sensor.known &= ~field;
  else if (store (settings, row, trimmed))
    settings->sensor.known |= field;
  else
    return refuse (row, trimmed, error);
  return TRUE;
}

static char *
format_numbers (const NdSettingRow *row, const double *values)
{
  gboolean alike = row->one_for_all;

  for (int i = 0; i < row->info.count; i++)
    {
      /* A file's nonsense counts as unknown. */
      if (row->info.field && !isfinite (values[i]))
        return g_strdup ("auto");
      alike &= values[i] == values[0];
    }
  return nd_format_numbers (values, alike ? 1 : row->info.count);
}

char *
nd_settings_format (const NdSettings *settings, const char *name)
{
  const NdSettingRow *row = (const NdSettingRow *) nd_setting_find (name);
  g_return_val_if_fail (row != NULL, NULL);

  if (row->info.field & ~settings->sensor.known)
    return g_strdup ("auto");

  char *special = row->format ? row->format (settings) : NULL;
  if (special)
    return special;

  const void *value = G_STRUCT_MEMBER_P (settings, row->offset);
  const int word = nd_setting_get_word (row, settings);
  if (word >= 0 && word < (int) g_strv_length ((char **) row->info.words))
    return g_strdup (row->info.words[word]);
  if (row->info.type == ND_SETTING_NUMBERS)
    return format_numbers (row, value);

  const char *text = row->info.type == ND_SETTING_TEXT ? *(const char *const *) value : NULL;
  return g_strdup (text ? text : "");
}

char *
nd_settings_to_string (const NdSettings *settings)
{
  GString *line = g_string_new (NULL);
  const NdSettingInfo *info;

  for (guint i = 0; (info = nd_setting_at (i)); i++)
    {
      g_autofree char *text = nd_settings_format (settings, info->name);
      if (info->internal && (g_str_equal (text, info->initial) || g_str_equal (text, "auto")))
        continue;
      g_string_append_printf (line, "%s%s=", i ? " " : "", info->name);
      g_string_append_uri_escaped (line, text, ",+/", FALSE);
    }
  return g_string_free (line, FALSE);
}

gboolean
nd_settings_from_string (NdSettings *settings, const char *line, GError **error)
{
  g_auto (GStrv) words = g_strsplit (line, " ", -1);

  for (char **word = words; *word; word++)
    {
      g_auto (GStrv) pair = g_strsplit (*word, "=", 2);
      if (g_strv_length (pair) < 2 || !nd_setting_find (pair[0]))
        continue;

      g_autofree char *text = g_uri_unescape_string (pair[1], NULL);
      if (!nd_settings_parse (settings, pair[0], text ? text : pair[1], error))
        return FALSE;
    }
  return TRUE;
}
