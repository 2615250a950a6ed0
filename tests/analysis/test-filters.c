/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The analysis and the plain renderer under X-Trans, Quad Bayer and no filter. */

#include "tests/analysis/shot.h"

static NdSensor
camera_with (NdCfaKind kind, int x, int y)
{
  const NdCfa cell = nd_cfa_from_kind (kind), cfa = nd_cfa_shift (&cell, x, y);
  NdSensor sensor = camera (5e-4, 2e-6);

  nd_sensor_set_cfa (&sensor, &cfa);
  return sensor;
}

static void
test_detection (void)
{
  for (NdCfaKind kind = ND_CFA_XTRANS; kind <= ND_CFA_QUAD_BAYER; kind++)
    {
      const NdCfa cell = nd_cfa_from_kind (kind);
      const NdSensor sensor = camera_with (kind, 0, 0);
      g_autofree float *samples = expose (landscape, &sensor);
      const NdSettings settings = giving (&sensor, 0);

      for (int i = 0; i < cell.width * cell.height; i++)
        {
          const int x = i % cell.width, y = i / cell.width;
          const int start = y * WIDTH + x;
          g_autoptr (GBytes) bytes =
              g_bytes_new_static (samples + start, (PIXELS - start) * sizeof (float));
          g_autoptr (NdMosaic) mosaic = nd_mosaic_new (
              bytes, ND_SAMPLE_FLOAT, WIDTH - x, HEIGHT - y, WIDTH * sizeof (float), NULL, NULL);
          g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
          const NdCfa truth = nd_cfa_shift (&cell, x, y);
          const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);

          g_assert_true (nd_cfa_equal (&cfa, &truth));
          g_assert_true (has_note (recipe, "is a guess"));
        }
    }
}

static void
test_recorded_phase_is_checked (void)
{
  const NdSensor sensor = camera_with (ND_CFA_XTRANS, 1, 2);
  const NdSensor wrong = camera_with (ND_CFA_XTRANS, 0, 2);
  g_autofree float *samples = expose (chart, &sensor);
  g_autoptr (NdRecipe) right = opened (samples, &sensor, ND_FIELD_PATTERN);
  g_autoptr (NdRecipe) shifted = opened (samples, &wrong, ND_FIELD_PATTERN);

  g_assert_false (has_note (right, "contradicts"));
  g_assert_true (has_note (shifted, "contradicts"));
}

static char *
refusal (const float *samples, const NdSensor *sensor, guint fields)
{
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, NULL);
  g_autoptr (GError) error = NULL;
  const NdSettings settings = giving (sensor, fields);

  g_assert_null (nd_analyse (mosaic, &settings, &error));
  return g_strdup (error->message);
}

static void
test_refusals (void)
{
  NdSensor sensor = camera_with (ND_CFA_MONO, 0, 0);
  g_autofree float *samples = expose (ramp, &sensor);
  NdCfa stripes;

  /* A real sensor's sites differ a little in gain. */
  for (int i = 0; i < PIXELS; i++)
    samples[i] *= 1 + 0.005f * (float) (i / WIDTH % 2 + i % 2);
  g_autofree char *grey = refusal (samples, &sensor, 0);
  g_assert_nonnull (strstr (grey, "give mono as the pattern"));

  g_assert_true (nd_cfa_parse (&stripes, "RGB/GBR/BRG", NULL));
  nd_sensor_set_cfa (&sensor, &stripes);
  g_autofree char *unknown = refusal (samples, &sensor, ND_FIELD_PATTERN);
  g_assert_nonnull (strstr (unknown, "RGB/GBR/BRG"));
}

static void
test_noise (gconstpointer kind)
{
  NdSensor sensor = camera_with (GPOINTER_TO_INT (kind), 1, 3);
  const Scene scenes[] = { ramp, chart, landscape };

  set_levels (&sensor, 256, 4095);
  sensor.black[1] = 276;
  for (gsize i = 0; i < G_N_ELEMENTS (scenes); i++)
    {
      g_autofree float *samples = expose (scenes[i], &sensor);
      const NdSensor result = found (samples, &sensor, LEVELS);

      /* The landscape has no flat part as dim as this. */
      assert_within (sqrt (result.shot * 0.2 + result.read), sqrt (sensor.shot * 0.2 + sensor.read),
                     scenes[i] == landscape ? 0.1 : 0.04);
    }
}

static void
test_levels_and_balance (gconstpointer kind)
{
  const gboolean mono = GPOINTER_TO_INT (kind) == ND_CFA_MONO;
  NdSensor sensor = camera_with (GPOINTER_TO_INT (kind), 3, 1);
  double wb[3];

  for (int black = 0; black <= 256; black += 256)
    {
      set_levels (&sensor, black, 4095);
      g_autofree float *samples = expose (ramp, &sensor);
      g_autoptr (NdRecipe) recipe = examined (samples, &sensor, ND_FIELD_PATTERN);
      const NdSensor *result = &recipe->settings.sensor;

      g_assert_cmpfloat (result->white, ==, 4095);
      g_assert_cmpfloat_with_epsilon (result->black[0], black, mono ? 60 : 5);
      g_assert_true (nd_wb_from_area (recipe, &(NdRect) { 301, 50, 31, 100 }, wb, NULL));
      for (int c = 0; c < 3; c++)
        {
          assert_within (result->wb[c], mono ? 1 : sensor.wb[c], 0.03);
          assert_within (wb[c], mono ? 1 : sensor.wb[c], 0.02);
        }
    }
}

static void
test_defects (gconstpointer kind)
{
  const NdSensor sensor = camera_with (GPOINTER_TO_INT (kind), 2, 1);
  g_autofree float *samples = expose (sky, &sensor);
  g_autoptr (NdRecipe) stars = examined (samples, &sensor, LEVELS | ND_FIELD_NOISE);
  guint count = 0;

  g_assert_cmpuint (stars->defects->len, ==, 0);

  /* Between the stars, on the picture's edges too, and all over the cell. */
  for (int y = 0; y < HEIGHT; y += y < 32 ? 33 : 32)
    for (int x = 0; x < WIDTH; x += 13)
      samples[y * WIDTH + x] = count++ % 5 ? 0.3f : NAN;
  g_autoptr (NdRecipe) recipe = examined (samples, &sensor, LEVELS | ND_FIELD_NOISE);
  g_assert_cmpuint (recipe->defects->len, ==, count);
  for (guint i = 0; i < count; i++)
    g_assert_cmpfloat_with_epsilon (g_array_index (recipe->defects, NdDefect, i).value, 0.003,
                                    0.005);
}

/* One colour stays that colour, at every size, phase and reduction. */
static void
test_plain (gconstpointer kind)
{
  static const float colour[3] = { 0.2f, 0.5f, 0.1f };
  const gboolean mono = GPOINTER_TO_INT (kind) == ND_CFA_MONO;

  for (int i = 0; i < 36; i++)
    {
      NdSensor sensor = camera_with (GPOINTER_TO_INT (kind), i % 6, i / 6);
      const NdCfa cfa = nd_sensor_get_cfa (&sensor);
      const int width = 3 + i, height = 20 - i / 2;
      float *values = g_new (float, (gsize) width *height);
      g_autofree float *rgb = g_new (float, (gsize) 3 * width * height);

      sensor.black[2] = 0.1;
      for (int k = 0; k < width * height; k++)
        {
          const float black = (float) sensor.black[k / width % 2 * 2 + k % width % 2];
          values[k] = black + (1 - black) * colour[nd_cfa_colour (&cfa, k % width, k / width)];
        }

      g_autoptr (NdMosaic) mosaic = float_mosaic (values, width, height);
      NdSettings settings = giving (&sensor, LEVELS);
      settings.develop.space = ND_SPACE_CAMERA;
      settings.develop.depth = ND_DEPTH_FLOAT;
      g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);

      for (int reduction = 1; reduction <= 8; reduction *= 2)
        {
          const int columns = (width + reduction - 1) / reduction;
          const int rows = (height + reduction - 1) / reduction;

          g_assert_true (nd_render_plain (recipe, NULL, reduction, rgb,
                                          columns * nd_pixel_size (ND_DEPTH_FLOAT), NULL));
          for (int k = 0; k < 3 * columns * rows; k++)
            g_assert_cmpfloat_with_epsilon (rgb[k], colour[mono ? 1 : k % 3], 1e-5);
        }
    }
}

static void
test_mono_stays_grey (void)
{
  const NdSensor sensor = camera_with (ND_CFA_MONO, 0, 0);
  g_autofree float *samples = expose (chart, &sensor);
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, NULL);
  NdSettings settings = giving (&sensor, LEVELS | ND_FIELD_WB | ND_FIELD_MATRIX);
  guint16 rgb[3];

  settings.develop.wb_mode = ND_WB_CUSTOM;
  settings.develop.wb[0] = 2;
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_assert_true (nd_render_plain (recipe, &(NdRect) { 200, 20, 1, 1 }, 1, rgb, sizeof rgb, NULL));
  g_assert_cmpuint (rgb[1], >, 30000);
  g_assert_true (rgb[0] == rgb[1] && rgb[2] == rgb[1]);
}

int
main (int argc, char **argv)
{
  static const char *const kinds[] = { [ND_CFA_XTRANS] = "xtrans", "quad", "mono" };
  static const struct
  {
    const char *name;
    GTestDataFunc run;
  } tests[] = { { "noise", test_noise },
                { "levels-and-balance", test_levels_and_balance },
                { "defects", test_defects },
                { "plain", test_plain } };

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/filters/detection", test_detection);
  g_test_add_func ("/analysis/filters/recorded-phase-is-checked", test_recorded_phase_is_checked);
  g_test_add_func ("/analysis/filters/refusals", test_refusals);
  g_test_add_func ("/analysis/filters/mono-stays-grey", test_mono_stays_grey);
  for (int kind = ND_CFA_XTRANS; kind <= ND_CFA_MONO; kind++)
    for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
      {
        g_autofree char *path =
            g_strdup_printf ("/analysis/filters/%s/%s", kinds[kind], tests[i].name);
        g_test_add_data_func (path, GINT_TO_POINTER (kind), tests[i].run);
      }
  return g_test_run ();
}
