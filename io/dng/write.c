/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a DNG that a raw developer treats as it would the source. */

#include "base/i18n.h"
#include "io/dng/data.h"
#include "io/dng/tiles.h"
#include "io/metadata/lens.h"
#include "io/metadata/metadata.h"
#include "io/picture/jpeg.h"
#include "io/raw/matrix.h"

#include <math.h>
#include <string.h>

#define PREVIEW_SIDE 1600
#define PREVIEW_SPACE_SRGB 2
#define TAG_NOISE_REDUCED 50935

static NdRect
default_crop (const NdSource *source)
{
  return source->dng && source->dng->frame.width > 0 ? source->dng->frame : source->crop;
}

/* The means of squares of the mosaic: quick, and at this size as good as the network's result. */
static gboolean
write_preview (const NdWriteJob *job, NdIfd *ifd, GError **error)
{
  const NdRect crop = default_crop (job->source);
  const double aspect = job->source->pixel_aspect;
  const int reduction = (MAX (crop.width, crop.height) - 1) / (2 * PREVIEW_SIDE) * 2 + 2;
  const int columns = (crop.width + reduction - 1) / reduction;
  const int rows = (crop.height + reduction - 1) / reduction;
  const int width = (int) lround (columns * MAX (aspect, 1));
  const int height = (int) lround (rows / MIN (aspect, 1));
  NdDevelop develop = nd_recipe_get_settings (job->recipe)->develop;

  develop.space = ND_SPACE_SRGB;
  develop.depth = ND_DEPTH_8;
  develop.look = ND_LOOK_STANDARD;
  develop.pedestal = 0;
  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (job->recipe, &develop, error);
  g_autofree guint8 *pixels = recipe ? nd_try_alloc ((gsize) width * height * 3, error) : NULL;
  if (!pixels || !nd_render_plain (recipe, &crop, reduction, pixels, (gsize) width * 3, error))
    return FALSE;

  /* Stretched in place, from the end. */
  for (gssize y = height - 1; aspect != 1 && y >= 0; y--)
    for (gssize x = width - 1; x >= 0; x--)
      memmove (pixels + 3 * (y * width + x),
               pixels + 3 * (y * rows / height * width + x * columns / width), 3);

  const guint64 start = nd_output_reserve (job->output, 0);
  if (!nd_jpeg_append (job->output, pixels, width, height, error))
    return FALSE;

  const guint64 size = nd_output_reserve (job->output, 0) - start;
  nd_output_reserve (job->output, size % 2);
  nd_ifd_set_image (ifd, width, height, 3, 8, ND_PHOTOMETRIC_YCBCR, ND_COMPRESSION_JPEG);
  nd_ifd_set_number (ifd, ND_TAG_SUBFILE_TYPE, ND_TYPE_LONG, 1);
  nd_ifd_set_number (ifd, ND_TAG_ROWS_PER_STRIP, ND_TYPE_LONG, height);
  nd_ifd_set_number (ifd, ND_TAG_STRIP_OFFSETS, ND_TYPE_LONG, (double) start);
  nd_ifd_set_number (ifd, ND_TAG_STRIP_SIZES, ND_TYPE_LONG, (double) size);
  nd_ifd_set_numbers (ifd, ND_TAG_YCBCR_SUBSAMPLING, ND_TYPE_SHORT, 2, (const double[]) { 1, 1 });
  nd_ifd_set_number (ifd, ND_TAG_PREVIEW_SPACE, ND_TYPE_LONG, PREVIEW_SPACE_SRGB);
  return TRUE;
}

/* The user's balance and exposure become the file's defaults; the pixels have neither. */
static gboolean
describe_colour (const NdWriteJob *job, NdIfd *ifd, GError **error)
{
  const NdSettings *settings = nd_recipe_get_settings (job->recipe);
  const double *gains = settings->develop.wb;
  const double neutral[] = { gains[1] / gains[0], 1, gains[1] / gains[2] };
  const NdDngData *kept = job->source->dng;
  double matrix[9];

  nd_ifd_set_number (ifd, ND_TAG_BASELINE_EXPOSURE, ND_TYPE_SRATIONAL,
                     settings->sensor.baseline + settings->develop.exposure);
  if (nd_sensor_is_grey (&settings->sensor))
    return TRUE;

  nd_ifd_set_numbers (ifd, ND_TAG_AS_SHOT_NEUTRAL, ND_TYPE_RATIONAL, 3, neutral);
  if (kept && kept->colour->tags->len > 0
      && nd_recipe_get_origin (job->recipe, ND_FIELD_MATRIX) == ND_ORIGIN_READ)
    {
      nd_ifd_copy_all (ifd, kept->colour);
      return TRUE;
    }

  if (!nd_sensor_get_xyz_matrix (&settings->sensor, matrix))
    {
      g_set_error_literal (
          error, ND_ERROR, ND_ERROR_SETTINGS,
          _ ("a DNG needs a colour matrix that can be inverted. Give another one."));
      return FALSE;
    }
  nd_ifd_set_numbers (ifd, ND_TAG_COLOUR_MATRIX_1, ND_TYPE_SRATIONAL, 9, matrix);
  nd_ifd_set_number (ifd, ND_TAG_ILLUMINANT_1, ND_TYPE_SHORT, ND_ILLUMINANT_D65);
  return TRUE;
}

static void
describe_camera (const NdSource *source, NdIfd *ifd)
{
  const char *model = source->model ? source->model : "Unknown sensor";
  const gboolean with_make = source->make && !g_str_has_prefix (model, source->make);
  g_autofree char *unique =
      with_make ? g_strjoin (" ", source->make, model, NULL) : g_strdup (model);
  g_autofree char *name = source->path ? g_filename_display_basename (source->path) : NULL;

  /* RawTherapee and LibRaw do not open a file without a make. */
  if (!nd_ifd_find (ifd, ND_TAG_MAKE))
    {
      g_autofree char *make = source->model ? g_strndup (model, strcspn (model, " ")) : NULL;
      nd_ifd_set_text (ifd, ND_TAG_MAKE, make ? make : "Unknown");
    }
  if (!nd_ifd_find (ifd, ND_TAG_MODEL))
    nd_ifd_set_text (ifd, ND_TAG_MODEL, model);
  nd_ifd_set_text (ifd, ND_TAG_UNIQUE_MODEL, unique);
  nd_ifd_set_text (ifd, ND_TAG_ORIGINAL_NAME, name);
  if (source->dng)
    nd_ifd_copy_all (ifd, source->dng->main);
}

static void
describe_geometry (const NdSource *source, NdIfd *raw)
{
  const NdRect crop = default_crop (source);
  const double scale[] = { MAX (source->pixel_aspect, 1), 1 / MIN (source->pixel_aspect, 1) };

  nd_ifd_set_numbers (raw, ND_TAG_DEFAULT_SCALE, ND_TYPE_RATIONAL, 2, scale);
  nd_ifd_set_numbers (raw, ND_TAG_CROP_ORIGIN, ND_TYPE_LONG, 2,
                      (const double[]) { crop.x, crop.y });
  nd_ifd_set_numbers (raw, ND_TAG_CROP_SIZE, ND_TYPE_LONG, 2,
                      (const double[]) { crop.width, crop.height });
  if (source->dng)
    nd_ifd_copy_all (raw, source->dng->raw);
}

gboolean
nd_write_dng (const NdWriteJob *job, GError **error)
{
  const NdDevelop *develop = &nd_recipe_get_settings (job->recipe)->develop;
  g_autoptr (NdIfd) raw = nd_ifd_new ();
  g_auto (NdMetadata) metadata = { 0 };

  nd_metadata_collect (&metadata, job, ND_FORMAT_DNG, 0);
  describe_camera (job->source, metadata.ifd);
  describe_geometry (job->source, raw);
  if (nd_job_aligns_colours (job))
    nd_dng_drop_fringes (raw);
  nd_ifd_set_number (raw, TAG_NOISE_REDUCED, ND_TYPE_RATIONAL, MIN (develop->strength / 100, 1));

  /* Floats came with version 1.4, opcodes with 1.3. */
  const guint8 with_opcodes = nd_ifd_find (raw, ND_TAG_OPCODES_3) ? 3 : 1;
  const guint8 oldest[] = { 1, develop->depth == ND_DEPTH_FLOAT ? 4 : with_opcodes, 0, 0 };
  nd_ifd_set (metadata.ifd, ND_TAG_DNG_VERSION, ND_TYPE_BYTE, 4, "\1\4\0\0");
  nd_ifd_set (metadata.ifd, ND_TAG_DNG_BACKWARD_VERSION, ND_TYPE_BYTE, 4, oldest);

  return describe_colour (job, metadata.ifd, error)
         && nd_metadata_begin_tiff (&metadata, job->output, error)
         && write_preview (job, metadata.ifd, error) && nd_dng_write_tiles (job, raw, error)
         && nd_metadata_end_tiff (&metadata, raw, FALSE, job->output, error);
}
