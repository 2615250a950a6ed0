/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a request from text, and fills in the defaults for each kind of job. */

#include "develop/request.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "develop/camera-file.h"
#include "develop/crop.h"
#include "develop/options.h"

static gboolean
read_option (NdRequest *request, const NdOption *option, const char *text, GError **error)
{
  const NdSettingInfo *info = &option->info;
  gint64 value = 0;

  if (info->type == ND_SETTING_TEXT)
    {
      G_STRUCT_MEMBER (const char *, request, option->offset) = g_intern_string (text);
      return TRUE;
    }
  if (!text || (info->type == ND_SETTING_SWITCH && g_str_equal (text, "auto")))
    text = info->initial;
  if (info->words ? (value = nd_find_name (info->words, text)) >= 0
                  : g_ascii_string_to_signed (text, 10, (gint64) info->low, (gint64) info->high,
                                              &value, NULL))
    {
      G_STRUCT_MEMBER (int, request, option->offset) = (int) value;
      return TRUE;
    }

  g_autofree char *syntax = nd_option_get_syntax (info);
  return info->words
             ? nd_usage_error (error, _ ("%s%s takes %s"), request->prefix, info->name, syntax)
             : nd_usage_error (error, _ ("%s%s takes a whole number from %d to %d"),
                               request->prefix, info->name, (int) info->low, (int) info->high);
}

static gboolean
read_camera (NdRequest *request, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (request->camera, -1);
  g_autoptr (GError) cause = NULL;
  NdSensor *sensor = &request->settings.sensor;

  if (!g_str_has_suffix (lower, ".json") && !g_file_test (request->camera, G_FILE_TEST_EXISTS))
    return nd_camera_lookup (request->camera, sensor, &cause)
           || nd_usage_error (error, "%s", cause->message);
  request->camera_file = request->camera;
  if (nd_camera_file_load (request->camera, sensor, &request->layout, error))
    return TRUE;
  nd_name_error (error, request->camera);
  return FALSE;
}

/* For a setting that has no value of that name, "auto" asks for the default. */
static gboolean
means_default (const NdSettingInfo *info, const char *text)
{
  return g_ascii_strcasecmp (text, "auto") == 0 && !info->field
         && !(info->words && nd_find_name (info->words, text) >= 0);
}

static gboolean
read_settings (NdRequest *request, GHashTable *texts, GError **error)
{
  const NdSettingInfo *info;

  for (guint i = 0; (info = nd_setting_at (i)); i++)
    {
      const char *text = g_hash_table_lookup (texts, info->name);

      g_assert (i < 8 * sizeof request->said);
      if (!text || means_default (info, text))
        continue;
      if (!nd_settings_parse (&request->settings, info->name, text, error))
        {
          g_prefix_error (error, "%s", request->prefix);
          return FALSE;
        }
      request->said |= (guint64) 1 << i;
    }
  request->settings.threads = request->engine.threads;
  return nd_settings_check (&request->settings, error);
}

static gboolean
read_layout (NdRequest *request, GHashTable *texts, GError **error)
{
  for (const char *const *name = nd_dump_layout_names; *name; name++)
    {
      const char *text = g_hash_table_lookup (texts, *name);
      if (text && !nd_dump_layout_parse (&request->layout, *name, text, error))
        {
          g_prefix_error (error, "%s", request->prefix);
          return FALSE;
        }
      /* People give --bits for a PNG or TIFF too, and get a note. */
      if (text && !request->layout.width && !g_str_equal (*name, "bits"))
        return nd_usage_error (error, _ ("--%s describes a dump, which needs --size too"), *name);
    }
  request->said_bits = g_hash_table_contains (texts, "bits");
  return nd_dump_layout_check (&request->layout, error);
}

gboolean
nd_request_init (NdRequest *request, GHashTable *texts, const char *prefix, GError **error)
{
  const NdOption *option;

  *request = (NdRequest) { .prefix = prefix, .suffix = "" };
  nd_settings_init (&request->settings);
  for (guint i = 0; (option = nd_option_at (i)); i++)
    if (!read_option (request, option, g_hash_table_lookup (texts, option->info.name), error))
      return FALSE;
  if (request->flat_dark && !request->flat)
    return nd_usage_error (error, _ ("%sflat-dark needs %sflat"), prefix, prefix);
  return (!request->camera || read_camera (request, error)) && read_settings (request, texts, error)
         && read_layout (request, texts, error) && nd_crop_check (request, error);
}

gboolean
nd_request_says (const NdRequest *request, const char *setting)
{
  const NdSettingInfo *info;

  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (g_str_equal (info->name, setting))
      return (request->said >> i & 1) != 0;
  g_return_val_if_reached (FALSE);
}

gboolean
nd_request_takes (const NdRequest *request, guint index)
{
  return !request->shards || (int) (index % request->shards) == request->shard;
}

NdFormat
nd_request_get_format (const NdRequest *request, NdSourceKind kind)
{
  if (request->has_format)
    return request->format;
  return kind == ND_SOURCE_FITS && !request->to_stdout ? ND_FORMAT_FITS : ND_FORMAT_TIFF;
}

static guint
find_purposes (NdSourceKind kind, NdFormat format, const NdDevelop *develop)
{
  const NdColourimetry *colours = nd_space_describe (develop->space);
  guint purposes = format == ND_FORMAT_JPEG   ? ND_FOR_JPEG
                   : format == ND_FORMAT_DNG  ? ND_FOR_DNG
                   : format == ND_FORMAT_FITS ? ND_FOR_FITS
                                              : 0;

  if (kind == ND_SOURCE_FITS || format == ND_FORMAT_FITS)
    purposes |=
        ND_FOR_ASTRONOMY | (!colours && develop->depth == ND_DEPTH_FLOAT ? ND_FOR_PHOTOMETRY : 0);
  else if (kind == ND_SOURCE_RAW && format == ND_FORMAT_DNG)
    purposes |= ND_FOR_NEGATIVE;
  else if (kind == ND_SOURCE_RAW && colours)
    purposes |= ND_FOR_PHOTOGRAPH | (colours->gamma != 1 ? ND_FOR_DISPLAY : 0);
  return purposes & ND_FOR_ASTRONOMY ? purposes : purposes | ND_FOR_PICTURE;
}

gboolean
nd_request_get_settings (const NdRequest *request, NdSourceKind kind, NdSettings *settings,
                         GError **error)
{
  const NdFormat format = nd_request_get_format (request, kind);

  *settings = request->settings;
  /* The first round settles the space and the depth, on which other defaults depend. */
  for (int round = 0; round < 2; round++)
    {
      const guint purposes = find_purposes (kind, format, &settings->develop);
      const NdSettingInfo *info;

      for (guint i = 0; (info = nd_setting_at (i)); i++)
        if (info->defaults[0].text && !(request->said >> i & 1)
            && !nd_settings_parse (settings, info->name, nd_setting_get_default (info, purposes),
                                   error))
          return FALSE;
    }
  return TRUE;
}

gboolean
nd_request_keeps_units (const NdRequest *request, NdSourceKind kind)
{
  NdSettings settings;

  return kind == ND_SOURCE_FITS && nd_request_get_format (request, kind) == ND_FORMAT_FITS
         && nd_request_get_settings (request, kind, &settings, NULL)
         && !nd_space_describe (settings.develop.space);
}

gboolean
nd_request_check (const NdRequest *request, NdSourceKind kind, GError **error)
{
  const NdFormat format = nd_request_get_format (request, kind);
  const char *reshaping = request->crop ? "crop" : request->resize ? "resize" : NULL;
  NdSettings settings;

  if (reshaping && (format == ND_FORMAT_DNG || format == ND_FORMAT_FITS))
    return nd_usage_error (error,
                           _ ("%s keeps each of the sensor's pixels in its place, and takes no "
                              "%s%s. Write a TIFF, PNG or JPEG."),
                           format == ND_FORMAT_DNG ? "DNG" : "FITS", request->prefix, reshaping);
  if (request->dng == ND_DNG_MOSAIC && format != ND_FORMAT_DNG)
    return nd_usage_error (error, _ ("%sdng mosaic writes a DNG, and no other format"),
                           request->prefix);
  return nd_request_get_settings (request, kind, &settings, error)
         && nd_format_check (format, settings.develop.depth, error);
}
