/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The output formats, and what all of them do alike. */

#include "base/i18n.h"
#include "io/fits/fits.h"
#include "io/map.h"

#include <string.h>

#define DEFAULT_QUALITY 95

static const struct
{
  const char *endings[4];
  double share; /* of the uncompressed size that a noisy photograph takes */
  gboolean (*write) (const NdWriteJob *job, GError **error);
} formats[] = {
  [ND_FORMAT_TIFF] = { { "tif", "tiff" }, 1, nd_write_tiff },
  [ND_FORMAT_PNG] = { { "png" }, 0.8, nd_write_png },
  [ND_FORMAT_JPEG] = { { "jpg", "jpeg" }, 0.2, nd_write_jpeg },
  [ND_FORMAT_DNG] = { { "dng" }, 0.65, nd_write_dng },
  [ND_FORMAT_FITS] = { { "fits", "fit", "fts" }, 1, nd_write_fits },
};

G_STATIC_ASSERT (G_N_ELEMENTS (formats) == ND_N_FORMATS);

gboolean
nd_format_from_name (const char *name, NdFormat *format)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    for (const char *const *ending = formats[i].endings; *ending; ending++)
      if (g_ascii_strcasecmp (name, *ending) == 0)
        {
          *format = i;
          return TRUE;
        }
  return FALSE;
}

gboolean
nd_format_from_path (const char *path, NdFormat *format)
{
  const char *dot = strrchr (path, '.');

  return dot && nd_format_from_name (dot + 1, format);
}

const char *
nd_format_get_ending (NdFormat format)
{
  return formats[format].endings[0];
}

gboolean
nd_format_check (NdFormat format, NdDepth depth, GError **error)
{
  const char *problem = NULL;

  if ((format == ND_FORMAT_PNG || format == ND_FORMAT_JPEG) && depth == ND_DEPTH_FLOAT)
    problem = _ ("PNG and JPEG cannot hold floats. Write a TIFF, or choose another depth.");
  else if (format == ND_FORMAT_DNG && depth == ND_DEPTH_8)
    problem = _ ("8 bits are too few for a DNG. Choose 16 bits or floats.");
  else if (format == ND_FORMAT_FITS && depth != ND_DEPTH_FLOAT)
    problem = _ ("FITS is written as floats, and takes no other depth.");
  if (problem)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_SETTINGS, problem);
  return !problem;
}

guint64
nd_format_estimate_size (NdFormat format, NdDepth depth, gint64 pixels)
{
  const gsize pixel_size = nd_pixel_size (format == ND_FORMAT_JPEG ? ND_DEPTH_8 : depth);

  return (guint64) ((double) pixels * (double) pixel_size * formats[format].share);
}

gboolean
nd_write (const char *path, NdFormat format, NdEngine *engine, const NdRecipe *recipe,
          const NdSource *source, const NdWriteOptions *options, const NdMonitor *monitor,
          GError **error)
{
  NdDevelop develop = nd_recipe_get_settings (recipe)->develop;

  if (!nd_format_check (format, develop.depth, error))
    return FALSE;
  if (nd_same_file (path, source->path))
    {
      g_autofree char *name = g_filename_display_name (path);
      g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT,
                   _ ("%s is the input itself, which is never overwritten. Choose another name."),
                   name);
      return FALSE;
    }

  g_autoptr (NdRecipe) adjusted = NULL;
  if (format == ND_FORMAT_JPEG && develop.depth != ND_DEPTH_8)
    {
      develop.depth = ND_DEPTH_8;
      recipe = adjusted = nd_recipe_adjust (recipe, &develop, error);
    }
  g_autoptr (NdOutput) output =
      recipe ? nd_output_new (path, options ? options->tag : NULL, error) : NULL;
  if (!output)
    return FALSE;

  NdWriteJob job = { output, engine, recipe, source, monitor };
  if (options)
    job.options = *options;
  if (job.options.quality == 0)
    job.options.quality = DEFAULT_QUALITY;

  /* Without its file, the result would lack the metadata. */
  return formats[format].write (&job, error)
         && (!source->file_size || nd_file_check_size (source->path, source->file_size, error))
         && !(monitor && g_cancellable_set_error_if_cancelled (monitor->cancellable, error))
         && nd_output_claim (output, job.options.give_way, job.options.give_way_data, error);
}
