/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Numbers as text, and seeded mischief for the parsers of layouts and FITS. */

#include "base/text.h"
#include "io/dump/dump.h"
#include "io/fits/fits.h"

#include <string.h>

static void
test_numbers (void)
{
  static const char *const wrong[] = { "",    "1,",  ",1",  "1,,2",  "1,5 2,5", "1;2",
                                       "1-2", "nan", "inf", "1e999", "1,2,3,4", "1x" };
  double values[3];

  g_assert_cmpint (nd_parse_numbers (" 1.5 , -2e-3,+4 ", values, 3), ==, 3);
  g_assert_true (values[0] == 1.5 && values[1] == -2e-3 && values[2] == 4);
  g_assert_cmpint (nd_parse_numbers ("1 2\n", values, 3), ==, 2);
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++)
    g_assert_cmpint (nd_parse_numbers (wrong[i], values, 3), ==, -1);

  g_autofree char *text = nd_format_numbers ((double[]) { 0.1, 4095, 1 / 3.0 }, 3);
  g_assert_cmpstr (text, ==, "0.1,4095,0.33333333333333331");
}

/* Whatever is accepted can be read, frame for frame, from exactly the bytes that there are. */
static void
test_random_layouts (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  int accepted = 0;

#define PICK(count) g_rand_int_range (random, 0, count)
  for (int round = 0; round < 20000; round++)
    {
      NdDumpLayout layout = { 2 + PICK (8), 2 + PICK (3), 8 + PICK (9),
                              !PICK (4),    !PICK (4),    !PICK (3) };
      layout.stride = PICK (2) * PICK (30);
      layout.offset = PICK (2) * PICK (30);
      layout.frame_stride = PICK (2) * PICK (120);
      layout.frames = PICK (3);
      if (!nd_dump_layout_check (&layout, NULL))
        continue;

      const gsize size = PICK (200);
      g_autoptr (GBytes) dump = g_bytes_new_take (g_malloc0 (size), size);
      g_autoptr (GError) error = NULL;
      const int count = nd_dump_count_frames (&layout, dump, &error);

      g_assert_true ((count > 0) != (error != NULL));
      for (int i = 0; i < count; i++, accepted++)
        {
          const gsize start = layout.offset + i * nd_dump_frame_step (&layout);
          g_autoptr (GBytes) frame = g_bytes_new_from_bytes (dump, start, size - start);
          g_autoptr (NdSource) source = nd_dump_read_frame (&layout, frame, "dump", &error);
          g_assert_no_error (error);
          g_assert_cmpint (nd_mosaic_get_width (source->mosaic), ==, layout.width);
        }
    }
  g_assert_cmpint (accepted, >, 1000);
}

static GBytes *
mutated (const GString *sound, gsize reach, GRand *random)
{
  static const char letters[] = "0123456789-+.eE'\"\\[]{},:=&/ TFX\0\xff";
  const gsize size = PICK (8) ? sound->len : 1 + (gsize) PICK ((int) sound->len);
  char *copy = g_memdup2 (sound->str, size);

  for (int edits = 1 + PICK (4); edits > 0; edits--)
    copy[PICK ((int) MIN (reach, size))] = letters[PICK (sizeof letters - 1)];
  return g_bytes_new_take (copy, size);
}

static void
test_mutated_fits (void)
{
  static const char *const cards[][2] = {
    { "SIMPLE", "T" },   { "BITPIX", "16" },      { "NAXIS", "2" },    { "NAXIS1", "12" },
    { "NAXIS2", "10" },  { "BZERO", "32768" },    { "BSCALE", "1.0" }, { "BAYERPAT", "'RGGB'" },
    { "XBAYROFF", "1" }, { "NDSOURCE", "'a &'" },
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (GString) sound = g_string_new (NULL);
  int read = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (cards); i++)
    g_string_append_printf (sound, "%-8s= %20s%50s", cards[i][0], cards[i][1], "");
  g_string_append_printf (sound, "%-80s%-80s", "CONTINUE  'b'", "END");
  const gsize header = sound->len;
  while (sound->len < (gsize) 2 * ND_FITS_BLOCK)
    g_string_append_c (sound, ' ');

  g_autofree char *stamp = nd_fits_read_provenance ((guint8 *) sound->str, sound->len);
  g_assert_cmpstr (stamp, ==, "a b");
  for (int round = 0; round < 3000; round++)
    {
      g_autoptr (GBytes) file = mutated (sound, header, random);
      g_autoptr (GError) error = NULL;
      g_autoptr (NdSource) source = nd_source_read_bytes (file, NULL, &error);

      g_assert_true ((source != NULL) != (error != NULL));
      g_assert_cmpint (nd_estimate_pixels (file), >=, 0);
      g_free (nd_fits_read_provenance (g_bytes_get_data (file, NULL), g_bytes_get_size (file)));
      read += source != NULL;
    }
  g_assert_cmpint (read, >, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/parsers/numbers", test_numbers);
  g_test_add_func ("/parsers/random-layouts", test_random_layouts);
  g_test_add_func ("/parsers/mutated-fits", test_mutated_fits);
  return g_test_run ();
}
