/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Estimates the light's colour from a picture's bright parts and its edges. */

#include "base/quantile.h"
#include "core/analysis/light.h"
#include "core/analysis/measure.h"

/* No sensor under white light needs more. A picture that does is of one colour. */
#define LEAST_GAIN 0.4
#define MOST_GAIN 5.0
#define NEAR_GREY 0.1
/* A lamp's glow has the lamp's colour. It is this much brighter than the picture's median, within
 * a share of the long side and some pixels of the clipped core. */
#define GLOW 2.0
#define GLOW_SHARE 50
#define LEAST_GLOW 24

/* A power mean, in which bright things, being nearer white, count most. The top hundredth is held
 * back, so that a lamp, a star or a hot pixel does not decide. */
static void
lean_on_brightest (double (*colours)[3], int count, int power, double result[3])
{
  g_autofree double *sizes = g_new (double, count);
  double sum[3] = { 0 };

  for (int i = 0; i < count; i++)
    sizes[i] = colours[i][0] + colours[i][1] + colours[i][2];
  const double cap = MAX (nd_quantile (sizes, count, 0.99), 1e-12);

  for (int i = 0; i < count; i++)
    {
      const double size = MAX (colours[i][0] + colours[i][1] + colours[i][2], cap);
      for (int c = 0; c < 3; c++)
        {
          double term = 1;
          for (int k = 0; k < power; k++)
            term *= colours[i][c] / size;
          sum[c] += term;
        }
    }
  for (int c = 0; c < 3; c++)
    result[c] = pow (sum[c] / count, 1.0 / power) * cap;
}

/* Moves an estimate onto the bright colours near it, which are likely to be greys. */
static void
settle_on_greys (double (*lights)[3], int count, double wb[3])
{
  for (int round = 0; round < 3; round++)
    {
      double sum[3] = { 0 };

      for (int i = 0; i < count; i++)
        {
          const double *c = lights[i];
          const double r = c[0] * wb[0], g = c[1], b = c[2] * wb[2], mean = (r + g + b) / 3 + 1e-20;
          const double colourful = (r * r + g * g + b * b) / (mean * mean) - 3;
          const double nearness = 1 / (1 + fabs (colourful) / (NEAR_GREY * NEAR_GREY));

          for (int k = 0; k < 3; k++)
            sum[k] += nearness * nearness * g * c[k];
        }
      for (int k = 0; k < 3 && sum[0] > 0 && sum[2] > 0; k++)
        wb[k] = CLAMP (sum[1] / sum[k], LEAST_GAIN, MOST_GAIN);
    }
}

static gboolean
clips_nearby (const NdMosaic *mosaic, const NdBlock *block, double clipped)
{
  const int reach = MAX (mosaic->width, mosaic->height) / GLOW_SHARE + LEAST_GLOW;
  /* An odd step meets every colour. */
  const int step = reach / 10 | 1;

  for (int y = MAX (block->top - reach, 0); y < MIN (block->top + ND_BLOCK + reach, mosaic->height);
       y += step)
    for (int x = MAX (block->left - reach, 0);
         x < MIN (block->left + ND_BLOCK + reach, mosaic->width) - 2; x += step)
      if (nd_mosaic_sample (mosaic, x, y) > clipped
          && nd_mosaic_sample (mosaic, x + 2, y) > clipped)
        return TRUE;
  return FALSE;
}

/* Leaves out the blocks with a sample over `clipped`, and those over `glow` with one nearby. */
static int
collect (const NdSurvey *survey, const NdSensor *sensor, double clipped, double glow,
         double (*lights)[3], double (*edges)[3])
{
  int count = 0;

  for (int i = 0; i < survey->count; i++)
    {
      const NdBlock *block = &survey->blocks[i];
      double light[4], edge[4];

      if (block->high > clipped
          || (nd_block_brightness (block) > glow && clips_nearby (survey->mosaic, block, clipped)))
        continue;
      for (int group = 0; group < 4; group++)
        {
          const double mean = block->mean[group];
          const double above =
              nd_group_level (survey, sensor, mean + block->deviation[group], group);

          light[group] = nd_light (sensor, nd_group_level (survey, sensor, mean, group));
          edge[group] = nd_light (sensor, above) - light[group];
          light[group] = MAX (light[group], 0);
        }
      nd_groups_to_colours (survey, light, lights[count]);
      nd_groups_to_colours (survey, edge, edges[count++]);
    }
  return count;
}

void
nd_measure_balance (const NdSurvey *survey, const NdSensor *sensor, double wb[3])
{
  g_autofree void *memory = g_new (double, (gsize) survey->count * 6);
  double (*lights)[3] = memory, (*edges)[3] = lights + survey->count;
  double light[3], edge[3];
  const double black = sensor->black[0];
  const double clipped = black + ND_NEARLY_WHITE * (sensor->white - black);
  const double glow = black + GLOW * MAX (nd_survey_brightness (survey, 0.5) - black, 0);
  int count = collect (survey, sensor, clipped, glow, lights, edges);

  if (count == 0)
    count = collect (survey, sensor, INFINITY, INFINITY, lights, edges);
  lean_on_brightest (lights, count, 6, light);
  lean_on_brightest (edges, count, 4, edge);

  /* Edges that are faint beside the light are only noise, whose colour is not the light's. */
  const double contrast = pow (edge[1] / MAX (light[1], 1e-12) / 0.1, 4);
  const double share = edge[0] > 0 && edge[1] > 0 && edge[2] > 0 ? 0.5 / (1 + 1 / contrast) : 0;
  const gboolean lit = light[0] > 0 && light[1] > 0 && light[2] > 0;

  for (int c = 0; c < 3; c++)
    {
      const double gain = pow (light[1] / light[c], 1 - share) * pow (edge[1] / edge[c], share);
      wb[c] = lit ? CLAMP (gain, LEAST_GAIN, MOST_GAIN) : 1;
    }
  settle_on_greys (lights, count, wb);
}
