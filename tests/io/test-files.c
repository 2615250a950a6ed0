/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the command's tests cannot reach: odd bands, cancelling, provenance. */

#include "io/bands.h"
#include "io/io.h"
#include "io/tiff/ifd.h"

#include <glib/gstdio.h>
#include <string.h>

#define SIDE 64
#define COUNT ((gsize) SIDE * SIDE * 3)

static gboolean
check_band (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  int *next = data;

  g_assert_cmpint (rows->y, ==, *next);
  g_assert_cmpint (rows->y % 8, ==, 0);
  for (int y = 0; y < rows->height; y++)
    g_assert_cmpint (((const guint8 *) pixels)[y * stride], ==, (*next)++);
  return TRUE;
}

static void
test_bands (void)
{
  guint8 rows[45][2];

  for (int y = 0; y < 45; y++)
    rows[y][0] = y;
  for (int step = 1; step <= 45; step++)
    {
      int next = 0;
      g_auto (NdBands) bands = { 8, 45, 1, check_band, &next };

      for (int y = 0; y < 45; y += step)
        g_assert_true (
            nd_bands_take (&(NdRect) { 0, y, 1, MIN (step, 45 - y) }, rows[y], 2, &bands, NULL));
      g_assert_cmpint (next, ==, 45);
    }
}

static void
test_big_tiff_directory (void)
{
  const double offsets[] = { 16, 5e9 };
  g_autoptr (GByteArray) file = g_byte_array_new_take (g_malloc0 (16), 16);
  g_autoptr (NdIfd) ifd = nd_ifd_new ();
  double found[2];

  nd_ifd_set_numbers (ifd, ND_TAG_STRIP_OFFSETS, ND_TYPE_LONG8, 2, offsets);
  nd_ifd_set_number (ifd, ND_TAG_WIDTH, ND_TYPE_LONG, 70000);
  const guint64 offset = nd_ifd_append (ifd, file, 0, TRUE);
  nd_tiff_header (file->data, offset, TRUE);

  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (file->data, file->len);
  g_assert_cmpuint (ifds->len, ==, 1);
  g_assert_cmpint (nd_ifd_get_int (ifds->pdata[0], ND_TAG_WIDTH, 0), ==, 70000);
  g_assert_true (nd_ifd_get_numbers (ifds->pdata[0], ND_TAG_STRIP_OFFSETS, 2, found));
  g_assert_cmpfloat (found[1], ==, 5e9);
}

static void
cancel (double fraction, gpointer data)
{
  g_cancellable_cancel (data);
}

static void
test_provenance_and_cancel (gconstpointer data)
{
  const NdFormat format = GPOINTER_TO_INT (data);
  const NdWriteOptions options = { .provenance = "model=fast strength=50" };
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "picture", NULL);
  g_autoptr (GBytes) samples = g_bytes_new_take (g_malloc0 (COUNT), COUNT);
  g_autoptr (NdMosaic) mosaic = nd_mosaic_new (samples, ND_SAMPLE_U16, 40, 30, 80, NULL, NULL);
  g_autoptr (NdSource) source = nd_source_new (ND_SOURCE_PICTURE, NULL, mosaic);
  g_autoptr (NdEngine) engine = nd_engine_new (&(NdEngineOptions) { .device = "cpu" }, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  NdSettings settings;

  nd_settings_init (&settings);
  g_autoptr (NdRecipe) recipe = nd_analyse (mosaic, &settings, NULL);
  g_assert_null (nd_read_provenance (path));
  g_assert_true (nd_write (path, format, engine, recipe, source, &options, NULL, NULL));

  g_assert_false (nd_write (path, format, engine, recipe, source, NULL,
                            &(NdMonitor) { cancel, cancellable, cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_autofree char *provenance = nd_read_provenance (path);
  g_assert_cmpstr (provenance, ==, options.provenance);

  /* The folder is empty only if no temporary file was left. */
  g_assert_cmpint (g_unlink (path), ==, 0);
  g_assert_cmpint (g_rmdir (folder), ==, 0);
}

static void
test_every_listed_camera_has_a_matrix (void)
{
  g_auto (GStrv) names = nd_camera_list ();

  g_assert_cmpuint (g_strv_length (names), >, 700);
  g_assert_true (g_strv_contains ((const char *const *) names, "Nikon D5000"));
  for (char **name = names; *name; name++)
    {
      NdSensor sensor = { 0 };
      g_assert_true (nd_camera_lookup (*name, &sensor, NULL));
      g_assert_cmpfloat_with_epsilon (sensor.matrix[3] + sensor.matrix[4] + sensor.matrix[5], 1,
                                      1e-9);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/io/bands", test_bands);
  g_test_add_func ("/io/big-tiff-directory", test_big_tiff_directory);
  g_test_add_func ("/io/cameras", test_every_listed_camera_has_a_matrix);
  for (int format = ND_FORMAT_TIFF; format <= ND_FORMAT_DNG; format++)
    {
      g_autofree char *name =
          g_strconcat ("/io/provenance-and-cancel/", nd_format_get_ending (format), NULL);
      g_test_add_data_func (name, GINT_TO_POINTER (format), test_provenance_and_cancel);
    }
  return g_test_run ();
}
