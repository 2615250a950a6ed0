/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Settings as text, the same for every front end and in every locale. */

#include "develop/values.h"

#include "base/i18n.h"

#include <math.h>
#include <string.h>

const char *const nd_pattern_names[] = { "RGGB", "GRBG", "GBRG", "BGGR", NULL };
const char *const nd_encoding_names[] = { "linear", "srgb", NULL };
const char *const nd_look_names[] = { "none", "standard", NULL };
const char *const nd_space_names[] = { "srgb",   "linear-srgb",   "rec2020", "prophoto",
                                       "camera", "camera-linear", NULL };
const char *const nd_depth_names[] = { "16", "8", "float", NULL };
const char *const nd_origin_names[] = { "given", "read", "guessed", NULL };

static const char *const switch_names[] = { "no", "yes", NULL };
static const char *const wb_names[] = { "camera", "auto", NULL };

#define MOST_NUMBERS 9

typedef struct
{
  const char *name;
  NdField field;            /* 0 for a setting that is always known */
  gsize offset;             /* in NdSettings: of `count` doubles, or else of an int */
  int count;                /* 0 if the value is one of `names` */
  const char *const *names; /* wb alone has both */
  const char *form;         /* what a wrong text is told to look like */
} Setting;

#define SENSOR(member) G_STRUCT_OFFSET (NdSettings, sensor.member)
#define DEVELOP(member) G_STRUCT_OFFSET (NdSettings, develop.member)

G_STATIC_ASSERT (SENSOR (read) == SENSOR (shot) + sizeof (double));

static const Setting all_settings[] = {
  { "pattern", ND_FIELD_PATTERN, SENSOR (pattern), 0, nd_pattern_names },
  { "black", ND_FIELD_BLACK, SENSOR (black), 4, NULL, "auto | 64 | 64,64.5,64.5,63" },
  { "white", ND_FIELD_WHITE, SENSOR (white), 1, NULL, "auto | 4095" },
  { "encoding", ND_FIELD_ENCODING, SENSOR (encoding), 0, nd_encoding_names },
  { "as-shot", ND_FIELD_WB, SENSOR (wb), 3, NULL, "auto | 2.1,1,1.5" },
  { "matrix", ND_FIELD_MATRIX, SENSOR (matrix), 9, NULL, "auto | 1,0,0,0,1,0,0,0,1" },
  { "noise", ND_FIELD_NOISE, SENSOR (shot), 2, NULL, "auto | 0.0007,1e-6" },
  { "baseline", ND_FIELD_BASELINE, SENSOR (baseline), 1, NULL, "auto | 0.5" },
  { "wb", 0, DEVELOP (wb), 3, wb_names, "camera | auto | 2.1,1,1.5" },
  { "strength", 0, DEVELOP (strength), 1, NULL, "100 | 62.5" },
  { "grain", 0, DEVELOP (grain), 1, NULL, "0 | 12.5" },
  { "exposure", 0, DEVELOP (exposure), 1, NULL, "2 | -0.5" },
  { "look", 0, DEVELOP (look), 0, nd_look_names },
  { "space", 0, DEVELOP (space), 0, nd_space_names },
  { "depth", 0, DEVELOP (depth), 0, nd_depth_names },
  { "repair-highlights", 0, DEVELOP (repair_highlights), 0, switch_names },
  { "repair-hot-pixels", 0, G_STRUCT_OFFSET (NdSettings, repair_hot_pixels), 0, switch_names },
};

int
nd_find_name (const char *const *names, const char *text)
{
  for (int i = 0; names[i]; i++)
    if (g_ascii_strcasecmp (names[i], text) == 0)
      return i;
  return -1;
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

static const Setting *
find_setting (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (all_settings); i++)
    if (g_str_equal (all_settings[i].name, name))
      return &all_settings[i];
  return NULL;
}

static gboolean
store_numbers (NdSettings *settings, const Setting *setting, const char *text)
{
  double values[MOST_NUMBERS];
  int count = nd_parse_numbers (text, values, setting->count);

  if (count == 1 && setting->field == ND_FIELD_BLACK)
    while (count < setting->count)
      values[count++] = values[0];
  if (count != setting->count)
    return FALSE;

  memcpy (G_STRUCT_MEMBER_P (settings, setting->offset), values, count * sizeof (double));
  return TRUE;
}

static gboolean
store (NdSettings *settings, const Setting *setting, const char *text)
{
  if (setting->field && (*text == '\0' || g_ascii_strcasecmp (text, "auto") == 0))
    {
      settings->sensor.known &= ~setting->field;
      return TRUE;
    }

  int index = setting->names ? nd_find_name (setting->names, text) : -1;
  if (index < 0 && !store_numbers (settings, setting, text))
    return FALSE;

  if (setting->names == wb_names)
    settings->develop.wb_mode = index < 0 ? ND_WB_CUSTOM : (NdWbMode) index;
  else if (setting->names)
    G_STRUCT_MEMBER (int, settings, setting->offset) = index;
  settings->sensor.known |= setting->field;
  return TRUE;
}

gboolean
nd_settings_parse (NdSettings *settings, const char *name, const char *text, GError **error)
{
  const Setting *setting = find_setting (name);
  g_return_val_if_fail (setting != NULL, FALSE);

  g_autofree char *trimmed = g_strstrip (g_utf8_make_valid (text ? text : "", -1));
  if (store (settings, setting, trimmed))
    return TRUE;

  g_strdelimit (trimmed, "\r\n", ' ');
  if (setting->form)
    g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS,
                 _ ("%s cannot be “%s”. Write it like this, with a point for decimals: %s"), name,
                 trimmed, setting->form);
  else
    {
      g_autofree char *names = g_strjoinv (", ", (char **) setting->names);
      g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS, _ ("%s cannot be “%s”. Use one of: %s%s"),
                   name, trimmed, setting->field ? "auto, " : "", names);
    }
  return FALSE;
}

char *
nd_settings_format (const NdSettings *settings, const char *name)
{
  const Setting *setting = find_setting (name);
  g_return_val_if_fail (setting != NULL, NULL);

  if (setting->field && !(settings->sensor.known & setting->field))
    return g_strdup ("auto");
  if (setting->names == wb_names && settings->develop.wb_mode != ND_WB_CUSTOM)
    return g_strdup (wb_names[settings->develop.wb_mode]);
  if (setting->count == 0)
    {
      int index = G_STRUCT_MEMBER (int, settings, setting->offset);
      return g_strdup (setting->names[setting->names == switch_names ? index != 0 : index]);
    }

  const double *values = G_STRUCT_MEMBER_P (settings, setting->offset);
  gboolean one_black = setting->field == ND_FIELD_BLACK && values[0] == values[1]
                       && values[0] == values[2] && values[0] == values[3];
  return nd_format_numbers (values, one_black ? 1 : setting->count);
}

char *
nd_settings_to_string (const NdSettings *settings)
{
  GString *line = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (all_settings); i++)
    {
      g_autofree char *text = nd_settings_format (settings, all_settings[i].name);
      g_string_append_printf (line, "%s%s=%s", i ? " " : "", all_settings[i].name, text);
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
      if (g_strv_length (pair) == 2 && find_setting (pair[0])
          && !nd_settings_parse (settings, pair[0], pair[1], error))
        return FALSE;
    }
  return TRUE;
}
