/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The way of writing that the command takes only for batches on a GPU. */

#include "io/io.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>

static GBytes *
written (NdFormat format, gboolean buffered)
{
  /* Taller than one of the buffer's bands, and cropped. */
  g_autoptr (NdMosaic) mosaic = scene_mosaic (40, 1100, ND_SAMPLE_U16, 1);
  g_autoptr (NdSource) source = nd_source_new (ND_SOURCE_PICTURE, NULL, mosaic);
  NdSettings settings = scene_settings ();

  source->crop = (NdRect) { 3, 5, 34, 1090 };
  settings.develop.strength = 0;
  settings.develop.keep_flux = TRUE;
  settings.develop.depth = format == ND_FORMAT_FITS ? ND_DEPTH_FLOAT : ND_DEPTH_16;

  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "result", NULL);
  const NdWriteOptions options = { .threads = 1, .buffered = buffered };
  g_autoptr (GError) error = NULL;
  char *content;
  gsize size;

  nd_write (path, format, engine, recipe, source, &options, NULL, &error);
  g_assert_no_error (error);
  g_assert_true (g_file_get_contents (path, &content, &size, NULL));
  g_remove (path);
  g_rmdir (folder);
  return g_bytes_new_take (content, size);
}

static void
test_same_file (gconstpointer data)
{
  g_autoptr (GBytes) streamed = written (GPOINTER_TO_INT (data), FALSE);
  g_autoptr (GBytes) buffered = written (GPOINTER_TO_INT (data), TRUE);

  g_assert_true (g_bytes_equal (streamed, buffered));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (NdFormat format = 0; format <= ND_FORMAT_FITS; format++)
    {
      g_autofree char *name = g_strconcat ("/buffered/", nd_format_get_ending (format), NULL);
      g_test_add_data_func (name, GINT_TO_POINTER (format), test_same_file);
    }
  return g_test_run ();
}
