/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the command line asks for, checked. */

#include "cli/options.h"

#include "base/i18n.h"
#include "cli/console.h"
#include "cli/flags.h"

#include <stdio.h>
#include <string.h>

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
  NdRequest *request = &options->request;
  const char *format = get (options, "format");

  if (g_strcmp0 (options->arguments[0], "profile") == 0
      || g_strcmp0 (options->arguments[0], "adapt") == 0)
    return TRUE;
  if (!request->output && g_strv_contains ((const char **) options->arguments, ND_STANDARD_STREAM))
    request->output = ND_STANDARD_STREAM;
  if (!request->suffix)
    request->suffix = request->output ? "" : "-nd";
  if (strpbrk (request->suffix, "/" G_DIR_SEPARATOR_S))
    return nd_usage_error (error, _ ("--suffix cannot hold a slash"));

  if (!format && nd_options_has (options, "dng"))
    format = "dng";
  request->has_format = format != NULL;
  if (format && !nd_format_from_name (format, &request->format))
    return nd_usage_error (error, _ ("--format takes tif, png, jpg, dng or fits"));
  if (!request->output)
    return TRUE;
  if (!*request->output)
    return nd_usage_error (error, _ ("-o needs a file or a folder"));

  request->to_stdout = g_str_equal (request->output, ND_STANDARD_STREAM);
  request->to_file = !request->to_stdout && !names_folder (request->output);
  if (request->to_file)
    request->has_format |= nd_format_from_path (request->output, &request->format);
  if (request->has_format || !request->to_file)
    return TRUE;

  nd_usage_error (error, _ ("its ending names no format. Use .tif, .png, .jpg, .dng or .fits, or "
                            "end a folder with a slash."));
  nd_name_error (error, request->output);
  return FALSE;
}

static gboolean
read_shard (const char *text, NdRequest *request, GError **error)
{
  g_auto (GStrv) parts = text ? g_strsplit (text, "/", 2) : NULL;
  gint64 shard, shards;

  if (!text)
    return TRUE;
  if (g_strv_length (parts) != 2
      || !g_ascii_string_to_signed (parts[1], 10, 1, G_MAXINT, &shards, NULL)
      || !g_ascii_string_to_signed (parts[0], 10, 1, shards, &shard, NULL))
    return nd_usage_error (error, _ ("--shard takes K/N, such as 3/8, with K from 1 to N"));
  request->shard = (int) shard - 1;
  request->shards = (int) shards;
  return TRUE;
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

NdOptions *
nd_options_new (char **argv, GError **error)
{
  g_autoptr (NdOptions) options = g_new0 (NdOptions, 1);
  NdRequest *request = &options->request;

  options->flags = nd_flags_parse (argv, &options->arguments, error);
  if (!options->flags || !nd_request_init (request, options->flags, "--", error))
    return NULL;

  const char *devices = request->engine.device;
  options->devices = g_strsplit (devices && *devices ? devices : "auto", ",", -1);
  options->json = nd_options_has (options, "json");
  request->output = g_intern_string (get (options, "output"));
  request->suffix = g_intern_string (get (options, "suffix"));
  request->overwrite = nd_options_has (options, "overwrite");

  const gboolean valid = read_output (options, error)
                         && read_shard (get (options, "shard"), request, error)
                         && nd_request_check (request, ND_SOURCE_PICTURE, error);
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
