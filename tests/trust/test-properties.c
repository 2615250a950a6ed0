/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What must hold for any mosaic and any settings, tried on seeded random ones. */

#include "tests/support/support.h"

#include <float.h>
#include <math.h>

#define MODEL "unet.safetensors"
#define PICK(low, high) g_rand_int_range (random, low, (high) + 1)
#define REAL(low, high) g_rand_double_range (random, low, high)

static gsize
value_count (const NdMosaic *mosaic)
{
  return (gsize) 3 * nd_mosaic_get_width (mosaic) * nd_mosaic_get_height (mosaic);
}

static float *
sample_at (NdMosaic *mosaic, int x, int y)
{
  return (float *) nd_mosaic_get_row (mosaic, y) + x;
}

static float *
develop (NdMosaic *mosaic, NdSettings settings, const char *model, int tile, int threads)
{
  const NdEngineOptions options = { "cpu", strchr (model, '.') ? fixture_path (model) : model, tile,
                                    threads };
  g_autoptr (NdEngine) engine = nd_engine_new (&options, NULL);

  settings.threads = threads;
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  return rendered (engine, recipe, NULL);
}

/* Half the sides are tiny, so that the mirror folds several times. */
static int
random_side (GRand *random, int most)
{
  return PICK (0, 1) ? PICK (2, 9) : PICK (10, most);
}

static void
test_tiles_and_threads_agree (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int round = 0; round < 24; round++)
    {
      const int width = random_side (random, 200), height = random_side (random, 120);
      const int tile = PICK (8, 100), threads = PICK (2, 7);
      g_autoptr (NdMosaic) mosaic = scene_mosaic (width, height, round / 4 % 2, round);
      NdSettings settings = scene_settings ();

      settings.sensor.pattern = round % 4;
      settings.sensor.known &= ~(ND_FIELD_NOISE | ND_FIELD_WB);
      settings.repair_hot_pixels = PICK (0, 1);
      settings.develop.strength = 50 * PICK (0, 4);
      g_autofree float *alone = develop (mosaic, settings, MODEL, 1024, 1);
      g_autofree float *shared = develop (mosaic, settings, MODEL, tile, threads);
      assert_close (shared, alone, value_count (mosaic), 1e-4);
    }
}

/* Without its first row or column, an RGGB mosaic has another pattern and the same colours. */
static void
test_patterns_agree (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (NdPattern pattern = ND_PATTERN_GRBG; pattern <= ND_PATTERN_BGGR; pattern++)
    {
      const int width = PICK (70, 100), height = PICK (70, 100), reach = 56;
      const int left = (int) pattern & 1, top = (int) pattern >> 1;
      g_autoptr (NdMosaic) whole = scene_mosaic (width + left, height + top, ND_SAMPLE_FLOAT, 1);
      g_autoptr (NdMosaic) cut = scene_mosaic (width, height, ND_SAMPLE_FLOAT, 1);
      NdSettings settings = scene_settings ();

      for (int y = 0; y < height; y++)
        memcpy (sample_at (cut, 0, y), sample_at (whole, left, top + y), width * sizeof (float));
      g_autofree float *expected = develop (whole, settings, MODEL, 0, 0);
      settings.sensor.pattern = pattern;
      g_autofree float *actual = develop (cut, settings, MODEL, 0, 0);
      for (int y = reach; y < height; y++)
        assert_close (actual + 3 * (y * width + reach),
                      expected + 3 * ((y + top) * (width + left) + left + reach),
                      3 * (width - reach), 1e-4);
    }
}

static void
test_flat_stays_flat (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  for (int round = 0; round < 12; round++)
    {
      const int width = random_side (random, 70), height = random_side (random, 70);
      const double level = pow (10, REAL (-2.5, -0.2));
      const double colour[3] = { level * REAL (0.3, 0.7), level, level * REAL (0.3, 0.7) };
      g_autoptr (NdMosaic) mosaic = scene_mosaic (width, height, ND_SAMPLE_FLOAT, 0);
      NdSettings settings = scene_settings ();
      double worst = 0;

      settings.sensor.pattern = round % 4;
      settings.develop.strength = 50 * (round % 3);
      for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
          *sample_at (mosaic, x, y) =
              256 + 3839 * colour[((((y & 1) * 2 + (x & 1)) ^ round % 4) + 1) / 2];

      g_autofree float *result = develop (mosaic, settings, "fast", 0, 0);
      for (gsize i = 0; i < value_count (mosaic); i++)
        worst = MAX (worst, fabs (result[i] - colour[i % 3]));

      /* A fraction of the noise that the network is told to expect. */
      g_assert_cmpfloat (worst, <,
                         0.2 * sqrt (settings.sensor.shot * level + settings.sensor.read));
    }
}

static void
test_dead_pixels_stay_local (void)
{
  static const float dead[] = { NAN, INFINITY, -INFINITY };
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  g_autoptr (NdEngine) engine = engine_for ("cpu", MODEL, 0);
  const int margin = nd_engine_get_margin (engine);
  const int width = 3 * margin, height = 24;

  for (int round = 0; round < 9; round++)
    {
      g_autoptr (NdMosaic) mosaic = scene_mosaic (width, height, ND_SAMPLE_FLOAT, round);
      const int side = 1 + 3 * (round / 3), left = PICK (0, width - side),
                top = PICK (0, height - side);
      NdSettings settings = scene_settings ();

      settings.sensor.pattern = round % 4;
      g_autofree float *sound = develop (mosaic, settings, MODEL, 0, 0);
      for (int i = 0; i < side * side; i++)
        *sample_at (mosaic, left + i % side, top + i / side) = dead[round % 3];

      g_autofree float *holed = develop (mosaic, settings, MODEL, 0, 0);
      for (gsize i = 0; i < value_count (mosaic); i++)
        {
          const int x = (int) (i / 3 % width);
          const gboolean near = x >= left - margin && x < left + side + margin;
          g_assert_cmpfloat (fabsf (holed[i] - sound[i]), <=, near ? 2 : 1e-4);
        }
    }
}

static NdSettings
random_settings (GRand *random)
{
  NdSettings settings = scene_settings ();
  NdSensor *sensor = &settings.sensor;

  sensor->known &= PICK (0, 255) | ND_FIELD_BLACK | ND_FIELD_WHITE;
  sensor->pattern = PICK (0, 3);
  sensor->encoding = PICK (0, 1);
  sensor->white = pow (10, PICK (-20, 20));
  for (int site = 0; site < 4; site++)
    sensor->black[site] = sensor->white * REAL (-1, 0.99);
  sensor->shot = PICK (0, 1) * pow (10, PICK (-12, 0));
  sensor->read = PICK (0, 1) * pow (10, PICK (-12, 0));
  settings.repair_hot_pixels = PICK (0, 1);
  settings.develop.wb_mode = PICK (ND_WB_CAMERA, ND_WB_CUSTOM);
  for (int c = 0; c < 3; c += 2)
    {
      sensor->wb[c] = exp2 (PICK (-6, 6));
      settings.develop.wb[c] = exp2 (PICK (-6, 6));
    }
  settings.develop.strength = 50 * PICK (0, 4);
  settings.develop.grain = 50 * PICK (0, 2);
  settings.develop.exposure = 20 * PICK (-1, 1);
  settings.develop.look = PICK (0, 1);
  settings.develop.repair_highlights = PICK (0, 1);
  settings.develop.space = PICK (ND_SPACE_SRGB, ND_SPACE_CAMERA_LINEAR);
  return settings;
}

static void
test_always_finite (void)
{
  static const char *const models[] = { MODEL, MODEL, MODEL, "classic.cnn", "fast" };
  static const float wild[] = { 0, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, 1e19f, NAN, INFINITY, -1 };
  g_autoptr (GRand) random = g_rand_new_with_seed (5);

  for (int round = 0; round < 100; round++)
    {
      const int width = random_side (random, 24), height = random_side (random, 24);
      const int share = PICK (0, 4);
      const NdSettings settings = random_settings (random);
      g_autoptr (NdMosaic) mosaic = scene_mosaic (width, height, ND_SAMPLE_FLOAT, 0);

      /* Analysis refuses a picture in which one of the four sites has no finite sample. */
      for (int i = 0; i < width * height; i++)
        *sample_at (mosaic, i % width, i / width) =
            PICK (1, 4) <= share && (i % width > 1 || i / width > 1)
                ? wild[PICK (0, 7)]
                : settings.sensor.white * REAL (-1, 2);

      g_autofree float *result = develop (mosaic, settings, models[round % 5], 0, 1);
      for (gsize i = 0; i < value_count (mosaic); i++)
        g_assert_true (isfinite (result[i]));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/properties/tiles-and-threads-agree", test_tiles_and_threads_agree);
  g_test_add_func ("/properties/patterns-agree", test_patterns_agree);
  g_test_add_func ("/properties/flat-stays-flat", test_flat_stays_flat);
  g_test_add_func ("/properties/dead-pixels-stay-local", test_dead_pixels_stay_local);
  g_test_add_func ("/properties/always-finite", test_always_finite);
  return g_test_run ();
}
