/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lossless JPEG on samples that no photograph has. */

#include "base/wide.h"
#include "io/dng/ljpeg-codes.h"
#include "io/dng/ljpeg.h"

#define WIDTH 192
#define HEIGHT 63 /* the samples then end within a run of the encoder's */
#define COUNT ((gsize) WIDTH * HEIGHT)

static void
check_round_trip (const guint16 pixels[COUNT])
{
  g_autofree guint8 *scratch = g_malloc (nd_ljpeg_scratch_size (COUNT));
  guint16 copy[COUNT];
  const NdLjpegTarget target = { copy, WIDTH, WIDTH, WIDTH, HEIGHT };

  for (int components = 1; components <= 4; components++)
    {
      gsize size;
      const guint8 *data = nd_ljpeg_encode (memcpy (copy, pixels, sizeof copy), WIDTH / components,
                                            HEIGHT, components, scratch, &size);

      g_assert_cmpint (nd_ljpeg_decode (data, size, &target), ==, ND_LJPEG_DONE);
      g_assert_cmpmem (copy, sizeof copy, pixels, sizeof copy);
      g_assert_cmpint (nd_ljpeg_decode (data, size - 8, &target), ==, ND_LJPEG_DAMAGED);
    }
}

/* Flat, steps of exactly half the range, all ones, and noise of each depth. */
static void
test_round_trip (void)
{
  static const guint16 masks[] = { 0, 0x8000, 0xffff, 0x0001, 0x00ff, 0x0fff, 0x8001, 0xff00 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint16 pixels[COUNT];

  for (gsize m = 0; m < G_N_ELEMENTS (masks); m++)
    {
      for (gsize i = 0; i < COUNT; i++)
        pixels[i] = g_rand_int (random) & masks[m];
      check_round_trip (pixels);
    }
}

/* Rare sizes get the longest codes, and large ones then fill more than a word. */
static void
test_rare_sizes (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  guint16 pixels[COUNT];

  for (int size = 1; size <= 16; size++)
    {
      for (gsize i = 0; i < COUNT; i++)
        pixels[i] = i % 2300 < 9 ? g_rand_int (random) >> (32 - size)
                                 : g_rand_int (random) >> g_rand_int_range (random, 25, 32);
      check_round_trip (pixels);
    }
}

static void
test_same_bytes_without_vectors (void)
{
  static gint16 differences[2 << 16];
  static guint8 scratch[4 * G_N_ELEMENTS (differences) + 8];
  static guint8 plain[2 * sizeof scratch], wide[sizeof plain];
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  const int count = G_N_ELEMENTS (differences);
  NdLjpegCodes codes;

  if (!nd_has_wide ())
    {
      g_test_skip ("the processor has no AVX2");
      return;
    }
  for (int size = 0; size < ND_LJPEG_SIZES; size++)
    {
      const int length = 2 + size * 5 % 14;

      codes.inverse[size] = g_rand_int (random) >> (32 - MIN (length, 5));
      codes.length[size] = length + (size & 15);
    }
  for (int i = 0; i < count; i++)
    differences[i] = (gint16) (i < count / 2 ? i : (gint16) g_rand_int (random) >> i % 251 % 16);

  const guint8 *plain_end =
      nd_ljpeg_write_codes (differences, count, &codes, FALSE, scratch, plain);
  const guint8 *wide_end = nd_ljpeg_write_codes (differences, count, &codes, TRUE, scratch, wide);
  g_assert_cmpmem (wide, (wide_end - wide), plain, (plain_end - plain));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/io/ljpeg/round-trip", test_round_trip);
  g_test_add_func ("/io/ljpeg/rare-sizes", test_rare_sizes);
  g_test_add_func ("/io/ljpeg/same-bytes-without-vectors", test_same_bytes_without_vectors);
  return g_test_run ();
}
