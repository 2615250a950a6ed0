/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where a sensor clips, whatever its file says. */

#include "base/clipping.h"
#include "tests/analysis/shot.h"

#define BLACK 512
#define WHITE 16383

static void
blown_sky (int x, int y, double rgb[3])
{
  chart (x, y, rgb);
  for (int c = 0; c < 3; c++)
    rgb[c] = y < 60 ? 0.1 + 4.0 * x / WIDTH : rgb[c] / 8;
}

/* Only green reaches 60 % of white. */
static void
bright_sky (int x, int y, double rgb[3])
{
  rgb[0] = rgb[1] = rgb[2] = 0.8 * x / WIDTH;
}

/* Six lamps, clipped over about 8 pixels. */
static void
night (int x, int y, double rgb[3])
{
  const double squared = pow (x % 128 - 60.3, 2) + pow (y % 128 - 70.6, 2);

  rgb[0] = rgb[1] = rgb[2] = 0.01 + 20 * exp (-squared / 8);
}

typedef struct
{
  Scene scene;
  double tops[3];
  double scatter; /* the most by which a pixel's own clipping point is off */
} Shot;

static int
clipping_of (const Shot *shot, NdCfaKind kind, double noise)
{
  NdSensor sensor = camera (noise, noise / 500);
  const NdCfa cfa = nd_cfa_from_kind (kind);
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autofree guint16 *numbers = g_new (guint16, PIXELS);

  nd_sensor_set_cfa (&sensor, &cfa);
  set_levels (&sensor, BLACK, WHITE);
  g_autofree float *samples = expose (shot->scene, &sensor);
  for (int i = 0; i < PIXELS; i++)
    {
      const double top = shot->tops[nd_cfa_colour (&cfa, i % WIDTH, i / WIDTH)]
                         + shot->scatter * (g_rand_double (random) - g_rand_double (random));
      numbers[i] = (guint16) (i % 1999 ? MIN (samples[i], top) : WHITE);
    }

  NdCounts counts = {
    (guint8 *) numbers, sizeof (guint16[WIDTH]), WIDTH, HEIGHT, cfa, BLACK, sensor.wb, 1
  };
  const int found = nd_find_clipping (&counts);

  counts.threads = 4;
  g_assert_cmpint (nd_find_clipping (&counts), ==, found);
  return found;
}

static void
test_found (void)
{
  static const Shot shots[] = {
    { blown_sky, { 10755, 10755, 10755 } },  { blown_sky, { 4095, 4095, 4095 } },
    { blown_sky, { 16383, 14450, 15600 } },  { blown_sky, { 13000, 14000, 14000 }, 40 },
    { blown_sky, { 3700, 3700, 3700 }, 40 }, { bright_sky, { 10000, 10000, 10000 } },
    { night, { 11000, 11000, 11000 } },      { night, { 13584, 13584, 13584 }, 60 },
  };

  for (NdCfaKind kind = ND_CFA_BAYER; kind < ND_CFA_MONO; kind++)
    for (gsize i = 0; i < G_N_ELEMENTS (shots); i++)
      {
        const Shot *shot = &shots[i];
        const double lowest = MIN (shot->tops[0], MIN (shot->tops[1], shot->tops[2]));
        const int found = clipping_of (shot, kind, 5e-5);

        g_test_message ("filter %d, shot %d", kind, (int) i);
        g_assert_cmpfloat (found, >=, lowest - 2 * shot->scatter);
        g_assert_cmpfloat (found, <=, lowest - shot->scatter / 3);
      }
}

static void
test_sound_pictures (void)
{
  const Scene scenes[] = { ramp, chart, landscape, fabric, sky, bright_sky };
  const double noises[] = { 0, 1e-6, 1e-5, 1e-3 };

  for (int i = 0; i < 24; i++)
    {
      const Shot shot = { scenes[i / 4], { WHITE, WHITE, WHITE } };

      g_test_message ("scene %d, noise %g", i / 4, noises[i % 4]);
      g_assert_cmpint (clipping_of (&shot, (i + i / 4) % 4, noises[i % 4]) % WHITE, ==, 0);
    }
}

static void
test_bare_mosaic (void)
{
  NdSensor sensor = camera (1e-4, 1e-7);

  set_levels (&sensor, 0, 9000);
  g_autofree float *samples = expose (night, &sensor);
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_U16, NULL);
  const NdSettings settings = giving (&sensor, ND_FIELD_PATTERN);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_assert_cmpfloat (recipe->settings.sensor.white, ==, 9000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/clipping/found", test_found);
  g_test_add_func ("/analysis/clipping/sound-pictures", test_sound_pictures);
  g_test_add_func ("/analysis/clipping/bare-mosaic", test_bare_mosaic);
  return g_test_run ();
}
