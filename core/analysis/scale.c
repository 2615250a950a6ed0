/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds the range of numbers that a mosaic uses, and where its sensor clips. */

#include "base/clipping.h"
#include "base/parallel.h"
#include "base/quantile.h"
#include "base/wide.h"
#include "core/analysis/measure.h"
#include "core/analysis/rows.h"

#include <math.h>

#define BANDS 64
#define LARGEST_WHITE 1e30

typedef struct
{
  const NdMosaic *mosaic;
  float single[BANDS]; /* the largest finite sample */
  float pair[BANDS];   /* the largest that two neighbours reach: a star's, not a stray number's */
} Tops;

static void
raise_tops (const float *restrict row, float *restrict single, float *restrict pair)
{
  for (int x = 0; x < ND_LANES; x++)
    {
      const float here = row[x] < INFINITY ? row[x] : -INFINITY;
      const float next = row[x + 1] < INFINITY ? row[x + 1] : -INFINITY;
      const float both = MIN (here, next);

      single[x] = MAX (single[x], here);
      pair[x] = MAX (pair[x], both);
    }
}

static float
largest (const float *values, int count)
{
  float top = values[0];

  for (int i = 1; i < count; i++)
    top = MAX (top, values[i]);
  return top;
}

static void
scan_band (int band, int worker, gpointer data)
{
  Tops *tops = data;
  const NdMosaic *mosaic = tops->mosaic;
  g_autofree float *row = g_new0 (float, nd_padded_width (mosaic) + 1);
  float single[ND_LANES] = { 0 }, pair[ND_LANES] = { 0 };

  for (int y = mosaic->height * band / BANDS; y < mosaic->height * (band + 1) / BANDS; y++)
    {
      nd_load_row (mosaic, y, row);
      for (int x = 0; x < mosaic->width; x += ND_LANES)
        raise_tops (row + x, single, pair);
    }
  tops->single[band] = largest (single, ND_LANES);
  tops->pair[band] = largest (pair, ND_LANES);
}
ND_DEFINE_WIDE_TASK (scan_band)

typedef struct
{
  double fractional, large; /* shares of the samples: not whole from 0 to 65535, beyond ±2 */
  double at_top, under_top; /* within 0.2 % of the peak, and from 1 to 3 % under it */
  guint bits;               /* those that any whole sample sets */
} Census;

static Census
take_census (const NdSurvey *survey, float top)
{
  int fractional = 0, large = 0, at_top = 0, under_top = 0;
  guint bits = 0;

  for (int i = 0; i < survey->count; i++)
    {
      const float *samples = (const float *) survey->blocks[i].samples;
      const int filled = survey->blocks[i].gaps;

      for (int k = 0; k < ND_BLOCK_AREA; k++)
        {
          const float v = samples[k];
          const float held = CLAMP (v, 0.0f, 65535.0f);
          const int whole = (int) held;

          fractional += ((float) whole != v) & !filled;
          bits |= filled ? 0 : whole;
          large += fabsf (v) > 2;
          at_top += fabsf (v - top) <= 0.002f * top;
          under_top += (v >= 0.97f * top) & (v < 0.99f * top);
        }
    }

  const double total = (double) survey->count * ND_BLOCK_AREA;
  return (Census) { fractional / total, large / total, at_top / total, under_top / total, bits };
}

/* Hot pixels can lie over a plateau, so the few highest blocks do not count. */
static double
survey_peak (const NdSurvey *survey)
{
  g_autofree double *highs = g_new (double, survey->count);

  for (int i = 0; i < survey->count; i++)
    highs[i] = survey->blocks[i].high;
  return round (nd_quantile (highs, survey->count, 0.998));
}

/* Sensors have 8, 10, 12, 14 or 16 bits. */
static double
full_scale (double top)
{
  const double bits = ceil (log2 (top + 1));

  return exp2 (bits > 16 ? bits : MAX (2 * ceil (bits / 2), 8)) - 1;
}

NdScale
nd_measure_scale (const NdMosaic *mosaic, const NdSurvey *survey, double least, int threads)
{
  Tops tops = { mosaic };

  nd_parallel_for (BANDS, threads, ND_WIDEST (scan_band), &tops);

  const double single = largest (tops.single, BANDS), pair = largest (tops.pair, BANDS);
  const double peak = survey_peak (survey);
  const Census census = take_census (survey, (float) peak);
  NdScale scale = {
    .whole =
        census.fractional == 0 && single <= 65535 && (single > 1 || mosaic->type == ND_SAMPLE_U16),
  };
  /* A white under the lowest sample's size would cut off the noise below black. */
  const double reach = MAX (pair, -survey->low);
  const double top = MAX (scale.whole || single < 8 * pair ? single : pair, MIN (reach, 1e4));

  scale.unit = !scale.whole && census.large < 0.05 && pair <= 16 && least < 1
               && (reach == 0 || reach > 1e-4);
  if (scale.unit)
    scale.full = 1;
  else if (scale.whole || MAX (top, least) > 128)
    scale.full = full_scale (MAX (top, least * 1.01 + 1));
  else
    scale.full = exp2 (ceil (log2 (MAX (MAX (top, least * 1.01), 1e-20))));
  scale.full = MIN (scale.full, LARGEST_WHITE);

  /* Samples aligned high leave their low bits empty. */
  if (scale.whole && scale.full == 65535 && least < 65280)
    scale.full -= exp2 (MIN (g_bit_nth_lsf (census.bits | 256, -1), 8) & ~1) - 1;

  const gboolean plateau = census.at_top > 2e-4 && census.at_top > census.under_top;
  scale.saturation =
      scale.whole && plateau && peak > MAX (0.7 * scale.full, least) && peak < 0.995 * scale.full
          ? peak
          : scale.full;

  /* That misses small lamps, and a level that is lower or differs by colour. Without gains, a
   * balanced picture's flat grey looks the same. */
  if (mosaic->type == ND_SAMPLE_U16 && nd_measure_green_cast (survey))
    {
      const NdCounts counts = { mosaic->samples, mosaic->stride, mosaic->width,     mosaic->height,
                                survey->cfa,     least,          .threads = threads };
      const int clipping = nd_find_clipping (&counts);

      if (clipping > least + (scale.full - least) / 4 && clipping < 0.995 * scale.saturation)
        scale.saturation = clipping;
    }
  return scale;
}
