/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The processor time of nd_analyse () at 24 MP, beside the render's. Its argument is the threads.
 */

#include "neural-demosaic.h"

#include <math.h>
#include <time.h>

#define WIDTH 6000
#define HEIGHT 4000
#define RUNS 7

static NdMosaic *
make_mosaic (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  const gsize stride = WIDTH * sizeof (guint16);
  guint16 *samples = g_malloc (stride * HEIGHT);

  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      {
        const double texture = y > HEIGHT / 2 ? 0.3 * sin (0.9 * x + 0.7 * y) : 0;
        const double light = (20 + 0.4 * x) * (1 + texture) * ((x + y) % 2 ? 1 : 0.55);
        const double noise = g_rand_double (random) + g_rand_double (random) - 1;
        samples[y * WIDTH + x] = (guint16) (256 + light + 2 * noise * sqrt (light));
      }

  g_autoptr (GBytes) bytes = g_bytes_new_take (samples, stride * HEIGHT);
  return nd_mosaic_new (bytes, ND_SAMPLE_U16, WIDTH, HEIGHT, stride, NULL, NULL);
}

static double
time_render (const NdRecipe *recipe, int threads)
{
  const NdEngineOptions options = { "cpu", "fast", 0, threads };
  g_autoptr (NdEngine) engine = nd_engine_new (&options, NULL);
  const gsize stride = WIDTH * nd_pixel_size (ND_DEPTH_16);
  g_autofree void *pixels = g_malloc (stride * HEIGHT);
  const clock_t start = clock ();

  if (!engine || !nd_render (engine, recipe, NULL, pixels, stride, NULL, NULL))
    g_error ("the CPU engine failed");
  return (double) (clock () - start) * 1000 / CLOCKS_PER_SEC;
}

static double
time_analysis (NdMosaic *mosaic, const NdSettings *settings)
{
  clock_t best = G_MAXLONG;

  for (int run = 0; run < RUNS; run++)
    {
      const clock_t start = clock ();
      nd_recipe_unref (nd_analyse (mosaic, settings, NULL));
      const clock_t took = clock () - start;
      best = MIN (best, took);
    }
  return (double) best * 1000 / CLOCKS_PER_SEC;
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    guint unknown;
    gboolean hot, patterns;
  } cases[] = {
    { "everything given", 0, FALSE },
    { "noise measured", ND_FIELD_NOISE, FALSE },
    { "noise and hot pixels", ND_FIELD_NOISE, TRUE },
    { "noise and patterns", ND_FIELD_NOISE, FALSE, TRUE },
    { "nothing given", G_MAXUINT, TRUE, TRUE },
  };
  g_autoptr (NdMosaic) mosaic = make_mosaic ();
  NdSettings settings;

  nd_settings_init (&settings);
  settings.threads = argc > 1 ? (int) g_ascii_strtoll (argv[1], NULL, 10) : 0;

  g_autoptr (NdRecipe) recipe = nd_analyse (mosaic, &settings, NULL);
  const double render = time_render (recipe, settings.threads);
  g_print ("%-22s %8.1f ms\n", "render, fast", render);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      settings = *nd_recipe_get_settings (recipe);
      settings.sensor.known &= ~cases[i].unknown;
      settings.repair_hot_pixels = cases[i].hot;
      settings.repair_patterns = cases[i].patterns;

      const double time = time_analysis (mosaic, &settings);
      g_print ("%-22s %8.1f ms %6.2f %%\n", cases[i].name, time, 100 * time / render);
    }
  return 0;
}
