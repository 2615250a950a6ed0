/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Starts, checks, copies and compares settings, row by row of their table. */

#include "core/settings/settings.h"

#include "base/error.h"
#include "base/i18n.h"
#include "core/settings/table.h"

const char *
nd_version (void)
{
  return ND_VERSION;
}

void
nd_settings_init (NdSettings *settings)
{
  const NdSettingInfo *info;

  *settings = (NdSettings) { .develop.wb = { 1, 1, 1 } };
  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (!info->field)
      nd_settings_parse (settings, info->name, info->initial, NULL);
}

gsize
nd_pixel_size (NdDepth depth)
{
  return depth == ND_DEPTH_8 ? 3 : depth == ND_DEPTH_16 ? 3 * sizeof (guint16) : 3 * sizeof (float);
}

static gboolean
check_row (const NdSettingRow *row, const NdSettings *settings, GError **error)
{
  const NdSettingInfo *info = &row->info;
  const guint words = info->words ? g_strv_length ((char **) info->words) : 0;
  const guint word = nd_setting_get_word (row, settings);
  const gboolean ranged = info->low < info->high && (!row->mode || word == words);

  if ((info->type == ND_SETTING_CHOICE && word >= words)
      || (row->mode && !row->check && word > words))
    return nd_usage_error (error, _ ("%s has an unknown value"), info->name);
  for (int i = 0; ranged && i < info->count; i++)
    {
      const double value = G_STRUCT_MEMBER (double, settings, row->offset + i * sizeof (double));
      /* A NaN is within no range. */
      if (!(value >= info->low && value <= info->high))
        return nd_usage_error (error, _ ("%s must be from %g to %g"), info->name, info->low,
                               info->high);
    }
  return !row->check || row->check (settings, error);
}

gboolean
nd_settings_check (const NdSettings *settings, GError **error)
{
  const NdSettingRow *row;

  for (guint i = 0; (row = nd_setting_row (i)); i++)
    if (!(row->info.field & ~settings->sensor.known) && !check_row (row, settings, error))
      return FALSE;
  return TRUE;
}

/* Zeros are in every range. */
gboolean
nd_sensor_check (const NdSensor *sensor, GError **error)
{
  return nd_settings_check (&(NdSettings) { .sensor = *sensor }, error);
}

gboolean
nd_develop_check (const NdDevelop *develop, GError **error)
{
  return nd_settings_check (&(NdSettings) { .develop = *develop }, error);
}

G_STATIC_ASSERT (G_STRUCT_OFFSET (NdSettings, sensor) == 0);

void
nd_sensor_copy_fields (NdSensor *to, const NdSensor *from, guint fields)
{
  const NdSettingRow *row;

  fields &= from->known;
  if (fields & ND_FIELD_PATTERN)
    {
      to->pattern = from->pattern;
      memmove (to->cell, from->cell, sizeof to->cell);
    }
  for (guint i = 0; (row = nd_setting_row (i)); i++)
    if (row->info.field & fields & ~ND_FIELD_PATTERN)
      memmove (G_STRUCT_MEMBER_P (to, row->offset), G_STRUCT_MEMBER_P (from, row->offset),
               row->info.count ? row->info.count * sizeof (double) : sizeof (int));
  to->known |= fields;
}

static gboolean
differs (const NdSettingRow *row, const NdSettings *a, const NdSettings *b)
{
  if (row->free_up_to > 0)
    return MAX (G_STRUCT_MEMBER (double, a, row->offset), row->free_up_to)
           != MAX (G_STRUCT_MEMBER (double, b, row->offset), row->free_up_to);

  g_autofree char *first = nd_settings_format (a, row->info.name);
  g_autofree char *second = nd_settings_format (b, row->info.name);
  return !g_str_equal (first, second);
}

/* Custom gains stand in for as-shot ones that nobody knows. */
static NdSettings
as_analysed (const NdSettings *settings, guint recorded)
{
  NdSettings seen = *settings;

  if (seen.develop.wb_mode == ND_WB_CUSTOM && !((seen.sensor.known | recorded) & ND_FIELD_WB))
    {
      memcpy (seen.sensor.wb, seen.develop.wb, sizeof seen.sensor.wb);
      seen.sensor.known |= ND_FIELD_WB;
    }
  return seen;
}

/* Only there does the network see samples above white. */
static gboolean
is_unclipped (const NdDevelop *develop)
{
  return !nd_space_describe (develop->space) && develop->depth == ND_DEPTH_FLOAT;
}

guint
nd_settings_compare (const NdSettings *a, const NdSettings *b, guint recorded)
{
  const NdSettings first = as_analysed (a, recorded), second = as_analysed (b, recorded);
  const NdSettingRow *row;
  guint redo = is_unclipped (&a->develop) != is_unclipped (&b->develop) ? ND_REDO_NETWORK : 0;

  for (guint i = 0; (row = nd_setting_row (i)); i++)
    if (row->info.redo & ~redo && differs (row, &first, &second))
      redo |= row->info.redo;
  return redo;
}
