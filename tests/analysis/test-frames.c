/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Calibrating, turning and keeping flux under X-Trans, Quad Bayer and no filter. */

#include "core/stages/stage.h"
#include "develop/calibration/calibration.h"
#include "tests/analysis/shot.h"

static const NdCfaKind kinds[] = { ND_CFA_XTRANS, ND_CFA_QUAD_BAYER, ND_CFA_MONO };

static NdSensor
flawless (NdCfaKind kind)
{
  const NdCfa cell = nd_cfa_from_kind (kind), cfa = nd_cfa_shift (&cell, 1, 2);
  NdSensor sensor = camera (0, 0);

  nd_sensor_set_cfa (&sensor, &cfa);
  sensor.known = LEVELS | ND_FIELD_NOISE;
  return sensor;
}

static NdSource *
source_of (const float *samples, const NdSensor *file)
{
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, file);
  NdSource *source = nd_source_new (ND_SOURCE_PICTURE, "frame", mosaic);

  source->bits = 32;
  return source;
}

static NdRecipe *
in_camera_space (NdMosaic *mosaic)
{
  NdSettings settings = giving (nd_mosaic_get_sensor (mosaic), ND_FIELD_NOISE);

  settings.repair_hot_pixels = FALSE;
  settings.develop.space = ND_SPACE_CAMERA;
  settings.develop.depth = ND_DEPTH_FLOAT;
  return analysed (mosaic, &settings);
}

static float *
plain (NdMosaic *mosaic)
{
  g_autoptr (NdRecipe) recipe = in_camera_space (mosaic);
  const gsize stride = nd_mosaic_get_width (mosaic) * nd_pixel_size (ND_DEPTH_FLOAT);
  float *rgb = g_malloc (stride * nd_mosaic_get_height (mosaic));

  g_assert_true (nd_render_plain (recipe, NULL, 1, rgb, stride, NULL));
  return rgb;
}

static void
lamp (int x, int y, double rgb[3])
{
  memcpy (rgb, (double[]) { 0.9, 0.6, 0.2 }, 3 * sizeof (double));
}

/* Neither the lamp's colour nor the columns' uneven gains reach the picture. */
static void
test_calibration (void)
{
  for (gsize k = 0; k < G_N_ELEMENTS (kinds); k++)
    {
      const NdSensor sensor = flawless (kinds[k]);
      const NdSensor given =
          giving (&sensor, kinds[k] == ND_CFA_MONO ? ND_FIELD_PATTERN : 0).sensor;
      g_autofree float *light = expose (chart, &sensor), *field = expose (lamp, &sensor);
      g_autofree float *offsets = g_new (float, PIXELS);
      g_autoptr (NdSource) ideal = source_of (light, &sensor);
      guint guessed;

      for (int i = 0; i < PIXELS; i++)
        {
          const int row = i / WIDTH;
          const float response =
              (float) (1 + 0.15 * cos (2 * G_PI * row / HEIGHT)) + (i % 2 ? 0.02f : -0.02f);

          offsets[i] = 0.001f * (float) (i % 7);
          field[i] *= response;
          light[i] = light[i] * response + offsets[i];
        }

      g_autoptr (NdSource) frame = source_of (light, &sensor), flat = source_of (field, NULL);
      g_autoptr (NdSource) dark = source_of (offsets, NULL);
      g_autoptr (NdCalibration) calibration = nd_calibration_new ();
      nd_calibration_set_dark (calibration, dark);
      g_assert_true (nd_calibration_set_flat (calibration, flat, NULL, &given, NULL));
      g_assert_true (nd_calibration_apply (calibration, frame, &given, &guessed, NULL));

      g_autofree float *result = plain (frame->mosaic), *truth = plain (ideal->mosaic);
      assert_close (result, truth, (gsize) 3 * PIXELS, 1e-3);
    }
}

static void
test_upright (void)
{
  for (gsize k = 0; k < G_N_ELEMENTS (kinds); k++)
    for (int orientation = 2; orientation <= 8; orientation++)
      {
        const NdSensor sensor = flawless (kinds[k]);
        const NdCfa stored = nd_sensor_get_cfa (&sensor);
        float *colours = g_new (float, (gsize) 17 * 14);

        for (int i = 0; i < 17 * 14; i++)
          colours[i] = (float) nd_cfa_colour (&stored, i % 17, i / 17);

        g_autoptr (NdMosaic) mosaic = float_mosaic (colours, 17, 14);
        g_autoptr (NdSource) source = nd_source_new (ND_SOURCE_PICTURE, "frame", mosaic);
        NdSensor given = sensor;
        source->orientation = orientation;
        g_assert_true (nd_source_turn_upright (source, &given, NULL));

        const NdCfa turned = nd_sensor_get_cfa (&given);
        for (int y = 0; y < nd_mosaic_get_height (source->mosaic); y++)
          for (int x = 0; x < nd_mosaic_get_width (source->mosaic); x++)
            g_assert_cmpfloat (((const float *) nd_mosaic_get_row (source->mosaic, y))[x], ==,
                               nd_cfa_colour (&turned, x, y));
      }
}

/* A result whose stars have a fifth too much light gets that of the samples. */
static void
test_flux (void)
{
  for (gsize k = 0; k < G_N_ELEMENTS (kinds); k++)
    {
      const NdSensor sensor = flawless (kinds[k]);
      const NdCfa cfa = nd_sensor_get_cfa (&sensor);
      g_autofree float *samples = expose (sky, &sensor);
      g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, &sensor);
      g_autoptr (NdRecipe) recipe = in_camera_space (mosaic);
      g_autofree float *wrong = plain (mosaic), *kept = g_new (float, (gsize) 3 * PIXELS);
      g_autofree float *scratch = g_new (float, (gsize) nd_flux_stage.scratch *PIXELS);
      const NdRect all = { 0, 0, WIDTH, HEIGHT };
      const NdImage input = nd_image_new (&all, wrong), output = nd_image_new (&all, kept);
      double counted[3] = { 0 }, counts[3] = { 0 }, means[3] = { 0 };

      for (int i = 0; i < 3 * PIXELS; i++)
        wrong[i] *= wrong[i] > 0.01f ? 1.2f : 1;
      g_assert_true (nd_flux_stage.run (recipe, &input, &output, scratch, NULL));
      for (int i = 0; i < PIXELS; i++)
        {
          counted[nd_cfa_colour (&cfa, i % WIDTH, i / WIDTH)] += samples[i];
          counts[nd_cfa_colour (&cfa, i % WIDTH, i / WIDTH)]++;
          for (int c = 0; c < 3; c++)
            means[c] += kept[3 * i + c] / PIXELS;
        }
      for (int c = 0; c < 3; c++)
        assert_within (means[c], counts[c] ? counted[c] / counts[c] : means[1], 0.002);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/frames/calibration", test_calibration);
  g_test_add_func ("/analysis/frames/upright", test_upright);
  g_test_add_func ("/analysis/frames/flux", test_flux);
  return g_test_run ();
}
