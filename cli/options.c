/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the command line asks for, checked. */

#include "cli/options.h"

#include "base/i18n.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "develop/camera-file.h"
#include "develop/defaults.h"

#include <stdio.h>
#include <string.h>

#define MAX_THREADS 1024

static const char *const sensor_flags[] = {
  "pattern", "black", "white", "encoding", "matrix", "noise", NULL,
};
static const char *const develop_flags[] = {
  "wb", "strength", "grain", "exposure", "space", "depth", NULL,
};
/* For these, auto leaves the default. */
static const char *const automatic_flags[] = {
  "look",
  "repair-highlights",
  "repair-hot-pixels",
  NULL,
};

static const char *
get (const NdOptions *options, const char *flag)
{
  return g_hash_table_lookup (options->flags, flag);
}

gboolean
nd_options_has (const NdOptions *options, const char *flag)
{
  return get (options, flag) != NULL;
}

static gboolean
apply_flags (const NdOptions *options, const char *const *names, NdSettings *settings,
             GError **error)
{
  for (const char *const *name = names; *name; name++)
    {
      const char *text = get (options, *name);
      if (!text || (names == automatic_flags && g_ascii_strcasecmp (text, "auto") == 0)
          || (options->kelvin > 0 && g_str_equal (*name, "wb")))
        continue;
      if (!nd_settings_parse (settings, *name, text, error))
        {
          g_prefix_error (error, "--");
          return FALSE;
        }
    }
  return TRUE;
}

NdFormat
nd_options_get_format (const NdOptions *options, NdSourceKind kind)
{
  if (options->has_format)
    return options->format;
  return kind == ND_SOURCE_FITS && !options->to_stdout ? ND_FORMAT_FITS : ND_FORMAT_TIFF;
}

gboolean
nd_options_keep_flux (const NdOptions *options, NdSourceKind kind)
{
  return options->keep_flux < 0 ? nd_is_astronomy (kind, nd_options_get_format (options, kind))
                                : options->keep_flux;
}

gboolean
nd_options_get_settings (const NdOptions *options, NdSourceKind kind, NdSettings *settings,
                         GError **error)
{
  const NdFormat format = nd_options_get_format (options, kind);

  nd_settings_init_for (settings, kind, format);
  settings->sensor = options->sensor;
  settings->threads = options->engine.threads;
  if (!apply_flags (options, develop_flags, settings, error))
    return FALSE;

  if (format != ND_FORMAT_DNG && format != ND_FORMAT_FITS)
    settings->develop.look = nd_default_look (kind, settings->develop.space);
  if (!apply_flags (options, automatic_flags, settings, error))
    return FALSE;

  return nd_settings_check (settings, error)
         && nd_format_check (format, settings->develop.depth, error);
}

static gboolean
read_camera (NdOptions *options, const char *camera, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (camera, -1);
  g_autoptr (GError) cause = NULL;

  if (!g_str_has_suffix (lower, ".json") && !g_file_test (camera, G_FILE_TEST_EXISTS))
    return nd_camera_lookup (camera, &options->sensor, &cause)
           || nd_usage_error (error, "%s", cause->message);
  options->camera_file = camera;
  if (nd_camera_file_load (camera, &options->sensor, &options->layout, error))
    return TRUE;
  nd_name_error (error, camera);
  return FALSE;
}

static gboolean
read_sensor (NdOptions *options, GError **error)
{
  const char *wb = get (options, "wb");
  NdSettings settings;

  if (get (options, "camera") && !read_camera (options, get (options, "camera"), error))
    return FALSE;
  if (wb && g_regex_match_simple ("[0-9] ?[kK]", wb, G_REGEX_RAW, 0)
      && !nd_parse_temperature (wb, &options->kelvin, &options->tint))
    return nd_usage_error (error, _ ("--wb takes 2000K to 15000K, with a tint of -150 to 150 after "
                                     "a comma"));
  if (options->flat_dark && !options->flat)
    return nd_usage_error (error, _ ("--flat-dark needs --flat"));

  nd_settings_init (&settings);
  settings.sensor = options->sensor;
  if (!apply_flags (options, sensor_flags, &settings, error))
    return FALSE;
  options->sensor = settings.sensor;
  return TRUE;
}

static gboolean
read_layout (NdOptions *options, GError **error)
{
  for (const char *const *name = nd_dump_layout_names; *name; name++)
    {
      const char *text = get (options, *name);
      if (text && !nd_dump_layout_parse (&options->layout, *name, text, error))
        {
          g_prefix_error (error, "--");
          return FALSE;
        }
      /* People give --bits for a PNG or TIFF too, and get a note. */
      if (text && !options->layout.width && !g_str_equal (*name, "bits"))
        return nd_usage_error (error, _ ("--%s describes a dump, which needs --size too"), *name);
    }
  return nd_dump_layout_check (&options->layout, error);
}

static gboolean
names_folder (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  NdFormat format;

  if (G_IS_DIR_SEPARATOR (path[strlen (path) - 1]) || g_file_test (path, G_FILE_TEST_IS_DIR))
    return TRUE;
  /* "results" and "shoot.2024" are folders to be made, but "photo.bmp" is a mistake. */
  return !nd_format_from_path (path, &format) && !g_file_test (path, G_FILE_TEST_EXISTS)
         && !g_regex_match_simple (".\\.[A-Za-z][A-Za-z0-9]{1,3}$", name, G_REGEX_RAW, 0);
}

static gboolean
read_output (NdOptions *options, GError **error)
{
  const char *format = get (options, "format");

  if (g_strcmp0 (options->arguments[0], "profile") == 0
      || g_strcmp0 (options->arguments[0], "adapt") == 0)
    return TRUE;
  if (!options->output && g_strv_contains ((const char **) options->arguments, ND_STANDARD_STREAM))
    options->output = ND_STANDARD_STREAM;
  if (!options->suffix)
    options->suffix = options->output ? "" : "-nd";
  if (strpbrk (options->suffix, "/" G_DIR_SEPARATOR_S))
    return nd_usage_error (error, _ ("--suffix cannot hold a slash"));

  options->has_format = format != NULL;
  if (format && !nd_format_from_name (format, &options->format))
    return nd_usage_error (error, _ ("--format takes tif, png, jpg, dng or fits"));
  if (!options->output)
    return TRUE;
  if (!*options->output)
    return nd_usage_error (error, _ ("-o needs a file or a folder"));

  options->to_stdout = g_str_equal (options->output, ND_STANDARD_STREAM);
  options->to_file = !options->to_stdout && !names_folder (options->output);
  if (options->to_file)
    options->has_format |= nd_format_from_path (options->output, &options->format);
  if (options->has_format || !options->to_file)
    return TRUE;

  nd_usage_error (error, _ ("its ending names no format. Use .tif, .png, .jpg, .dng or .fits, or "
                            "end a folder with a slash."));
  nd_name_error (error, options->output);
  return FALSE;
}

gboolean
nd_options_read_count (const NdOptions *options, const char *flag, int low, int high, int *count,
                       GError **error)
{
  const char *text = get (options, flag);
  gint64 value = *count;

  if (text && !g_ascii_string_to_signed (text, 10, low, high, &value, NULL))
    return nd_usage_error (error, _ ("--%s takes a whole number from %d to %d"), flag, low, high);
  *count = (int) value;
  return TRUE;
}

static gboolean
read_keep_flux (NdOptions *options, GError **error)
{
  static const char *const choices[] = { "auto", "no", "yes", NULL };
  const char *text = get (options, "keep-flux");
  const int choice = text ? nd_find_name (choices, text) : 0;

  options->keep_flux = choice - 1;
  return choice >= 0 || nd_usage_error (error, _ ("--keep-flux takes auto, yes or no"));
}

NdOptions *
nd_options_new (char **argv, GError **error)
{
  g_autoptr (NdOptions) options = g_new0 (NdOptions, 1);
  NdSettings settings;

  options->flags = nd_flags_parse (argv, &options->arguments, error);
  if (!options->flags)
    return NULL;

  const char *devices = get (options, "device");
  options->devices = g_strsplit (devices && *devices ? devices : "auto", ",", -1);
  options->engine.model = get (options, "model");
  options->output = get (options, "output");
  options->suffix = get (options, "suffix");
  options->same_as = get (options, "same-as");
  options->dark = get (options, "dark");
  options->flat = get (options, "flat");
  options->flat_dark = get (options, "flat-dark");
  options->overwrite = nd_options_has (options, "overwrite");
  options->json = nd_options_has (options, "json");

  const gboolean valid =
      read_sensor (options, error) && read_layout (options, error) && read_output (options, error)
      && read_keep_flux (options, error)
      && nd_options_read_count (options, "quality", 1, 100, &options->quality, error)
      && nd_options_read_count (options, "tile", 0, ND_MAX_SIDE, &options->engine.tile, error)
      && nd_options_read_count (options, "threads", 0, MAX_THREADS, &options->engine.threads, error)
      && nd_options_get_settings (options, ND_SOURCE_PICTURE, &settings, error);
  return valid ? g_steal_pointer (&options) : NULL;
}

void
nd_options_free (NdOptions *options)
{
  g_clear_pointer (&options->flags, g_hash_table_unref);
  g_strfreev (options->arguments);
  g_strfreev (options->devices);
  g_free (options);
}
