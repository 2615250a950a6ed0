/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the fuzz targets share. */

#include "tests/fuzz/fuzz.h"

#include "io/metadata/lens.h"

#include <glib/gstdio.h>
#include <math.h>

/* Larger pictures would only slow the search down. */
#define MAX_DEVELOPED_PIXELS 4096

static char *file_path;

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) input = g_bytes_new (data, size);

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  if (size > 0)
    fuzz (input);
  return 0;
}

static void
remove_file (void)
{
  g_unlink (file_path);
}

const char *
fuzz_file (GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  if (!file_path)
    {
      g_close (g_file_open_tmp ("nd-fuzz-XXXXXX", &file_path, NULL), NULL);
      atexit (remove_file);
    }
  g_assert_true (g_file_set_contents_full (file_path, data, (gssize) size, G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
  return file_path;
}

char *
fuzz_text (GBytes *bytes)
{
  return g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

void
check_outcome (gboolean succeeded, const GError *error)
{
  g_assert_true (!succeeded == (error != NULL));
  g_assert_true (succeeded || (*error->message && g_utf8_validate (error->message, -1, NULL)));
}

void
check_pictures (GBytes *file)
{
  const int count = nd_count_pictures (file);
  const int numbers[] = { 0, 1, 2, count, count + 1 };

  g_assert_cmpint (count, >=, 1);
  for (gsize i = 0; i < (count > 1 ? G_N_ELEMENTS (numbers) : 1); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (NdSource) source =
          nd_source_read_bytes (file, &(NdReadOptions) { 1, numbers[i] }, &error);

      check_outcome (source != NULL, error);
      g_assert_true (!source || numbers[i] <= count);
      for (guint k = 0; source && k < source->notes->len; k++)
        g_assert_true (g_utf8_validate (source->notes->pdata[k], -1, NULL));
    }
}

void
check_source (const NdSource *source, const GError *error)
{
  check_outcome (source != NULL, error);
  if (!source)
    return;

  const int width = nd_mosaic_get_width (source->mosaic);
  const int height = nd_mosaic_get_height (source->mosaic);
  const NdRect crop = source->crop;
  g_assert_true (crop.x >= 0 && crop.y >= 0 && crop.width > 0 && crop.height > 0
                 && crop.x + crop.width <= width && crop.y + crop.height <= height);
  g_assert_true (!source->model || g_utf8_validate (source->model, -1, NULL));
  if (width * height > MAX_DEVELOPED_PIXELS)
    return;

  NdSettings settings;
  nd_settings_init (&settings);
  settings.threads = 1;
  settings.develop.depth = ND_DEPTH_FLOAT;

  g_autoptr (GError) refusal = NULL;
  g_autoptr (NdMosaic) with_lens =
      source->lens ? nd_mosaic_with_lens (source->mosaic, &source->lens->own, NULL) : NULL;
  settings.fringe_mode = ND_FRINGES_AUTO;
  settings.distortion = settings.vignetting = TRUE;
  g_autoptr (NdRecipe) recipe =
      nd_analyse (with_lens ? with_lens : source->mosaic, &settings, &refusal);
  g_autofree float *pixels = g_new (float, 3 * width * height);
  check_outcome (recipe != NULL, refusal);
  if (!recipe)
    return;
  g_assert_true (nd_render_plain (recipe, NULL, 1, pixels, sizeof (float) * 3 * width, NULL));
  for (int i = 0; i < 3 * width * height; i++)
    g_assert_true (isfinite (pixels[i]));
}
