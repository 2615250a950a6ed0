/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Synthetic scenes, and a simulated sensor that photographs them. */

#include "tests/analysis/shot.h"

#include "core/analysis/light.h"

static void
paint (double rgb[3], double light, double red, double green, double blue)
{
  rgb[0] = light * red;
  rgb[1] = light * green;
  rgb[2] = light * blue;
}

/* From -1 to 1: waves in many directions, the shortest of 3 pixels. */
static double
grain (int x, int y)
{
  double sum = 0;

  for (int i = 1; i <= 12; i++)
    sum += sin (G_PI / 18 * i * (x * cos (2.4 * i) + y * sin (2.4 * i)) + i * i) / 12;
  return sum;
}

void
ramp (int x, int y, double rgb[3])
{
  paint (rgb, 0.9 * pow ((x + 0.1 * y + 8) / (WIDTH + 0.1 * HEIGHT + 8), 2), 1, 1, 1);
}

void
chart (int x, int y, double rgb[3])
{
  static const double squares[12][3] = {
    { 0.8, 0.8, 0.8 },  { 0.5, 0.1, 0.08 }, { 0.3, 0.3, 0.3 },    { 0.1, 0.3, 0.08 },
    { 0.6, 0.3, 0.05 }, { 0.1, 0.1, 0.1 },  { 0.1, 0.15, 0.35 },  { 0.55, 0.55, 0.55 },
    { 0.4, 0.25, 0.2 }, { 0.5, 0.5, 0.05 }, { 0.01, 0.01, 0.01 }, { 0.1, 0.4, 0.05 },
  };

  memcpy (rgb, squares[y * 3 / HEIGHT * 4 + x * 4 / WIDTH], sizeof squares[0]);
}

void
landscape (int x, int y, double rgb[3])
{
  if (y < 100)
    paint (rgb, 0.5 + 0.001 * y, 0.6, 0.8, 1.1);
  else if (x < 250)
    paint (rgb, 0.2 * (1 + grain (x, y)), 0.6, 1, 0.3);
  else
    paint (rgb, 0.2 * (1 + grain (x, y)), 1.3, 0.9, 0.5);
}

void
fabric (int x, int y, double rgb[3])
{
  const double light = (0.1 + 0.4 * y / HEIGHT) * (1 + 0.5 * grain (x, y));

  paint (rgb, light, x < 200 ? 1.2 : 0.5, 0.8, x < 200 ? 0.4 : 1.1);
}

/* A star in every square of 32 pixels, 1.5 to 3 pixels wide at half its height. */
void
sky (int x, int y, double rgb[3])
{
  const int star = y / 32 * 12 + x / 32;
  const double dx = x % 32 - 16 - star % 5 * 0.25, dy = y % 32 - 16 - star % 3 * 0.5;
  const double width = 1.5 + star % 4 * 0.5, peak = 0.9 * pow (0.5, star % 7);
  const double light = peak * exp2 (-4 * (dx * dx + dy * dy) / (width * width));

  paint (rgb, light, star % 11 < 4 ? 0.5 : 1, 0.8, star % 11 > 6 ? 0.4 : 1);
  for (int c = 0; c < 3; c++)
    rgb[c] += 0.004;
}

NdSensor
camera (double shot, double read)
{
  return (NdSensor) {
    .white = 1,
    .wb = { 2, 1, 1.6 },
    .matrix = { 1.70, -0.58, -0.12, -0.18, 1.56, -0.38, 0.03, -0.52, 1.49 },
    .shot = shot,
    .read = read,
  };
}

float *
expose (Scene scene, const NdSensor *sensor)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  float *samples = g_new (float, PIXELS);

  for (int i = 0; i < PIXELS; i++)
    {
      const int site = nd_site (i % WIDTH, i / WIDTH);
      const int colour = nd_cfa_at (&cfa, i % WIDTH, i / WIDTH);
      const double radius = sqrt (-2 * log (1 - g_rand_double (random)));
      const double normal = radius * cos (2 * G_PI * g_rand_double (random));
      double rgb[3];

      scene (i % WIDTH, i / WIDTH, rgb);
      double level = rgb[colour] / sensor->wb[colour];
      if (sensor->encoding == ND_ENCODING_SRGB)
        level = level < 0.0031308 ? 12.92 * level : 1.055 * pow (level, 1 / 2.4) - 0.055;
      level += normal * sqrt (sensor->shot * level + sensor->read);

      const double sample = sensor->black[site] + level * (sensor->white - sensor->black[site]);
      samples[i] =
          (float) (sensor->white < 255 ? sample : CLAMP (round (sample), 0, sensor->white));
    }
  return samples;
}

NdMosaic *
wrap (const float *samples, NdSampleType type, const NdSensor *file)
{
  const gsize size = type == ND_SAMPLE_U16 ? sizeof (guint16) : sizeof (float);
  void *copy = g_memdup2 (samples, PIXELS * size);

  for (int i = 0; i < PIXELS && type == ND_SAMPLE_U16; i++)
    ((guint16 *) copy)[i] = (guint16) samples[i];

  g_autoptr (GBytes) bytes = g_bytes_new_take (copy, PIXELS * size);
  return nd_mosaic_new (bytes, type, WIDTH, HEIGHT, WIDTH * size, file, NULL);
}

NdSettings
giving (const NdSensor *sensor, guint fields)
{
  NdSettings settings;

  nd_settings_init (&settings);
  settings.sensor = *sensor;
  settings.sensor.known = fields;
  return settings;
}

NdRecipe *
examined (const float *samples, const NdSensor *sensor, guint fields)
{
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, NULL);
  const NdSettings settings = giving (sensor, fields);

  return analysed (mosaic, &settings);
}

NdSensor
found (const float *samples, const NdSensor *sensor, guint fields)
{
  g_autoptr (NdRecipe) recipe = examined (samples, sensor, fields);

  return recipe->settings.sensor;
}

NdRecipe *
opened (const float *samples, const NdSensor *sensor, guint fields)
{
  const NdSettings file = giving (sensor, fields), settings = giving (sensor, 0);
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, &file.sensor);

  return analysed (mosaic, &settings);
}

gboolean
has_note (const NdRecipe *recipe, const char *words)
{
  for (const char *const *note = nd_recipe_get_notes (recipe); *note; note++)
    if (strstr (*note, words))
      return TRUE;
  return FALSE;
}
