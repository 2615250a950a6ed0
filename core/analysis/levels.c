/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds the black level and the encoding from the green cast that sensors have. */

#include "core/analysis/light.h"
#include "core/analysis/measure.h"

/* Green over the mean of red and blue, in the least green tenth of the brighter blocks: under 1.1
 * in nineteen photographs of twenty, and over 1.3 on most sensors. */
#define CAST 1.12
/* Exposed photographs reach this share of white. */
#define PHOTO_HIGHLIGHTS 0.6
#define DARKEST_SHARE 0.005
#define LEAST_SLOPE 0.15

gboolean
nd_measure_green_cast (const NdSurvey *survey)
{
  const double median = nd_survey_brightness (survey, 0.5);
  int cast = 0, count = 0;

  for (int i = 0; i < survey->count; i++)
    {
      const NdBlock *block = &survey->blocks[i];
      double c[3];

      nd_groups_to_colours (survey, block->mean, c);
      if (nd_block_brightness (block) >= median && block->high < survey->high)
        {
          cast += c[1] > CAST * (c[0] + c[2]) / 2;
          count++;
        }
    }
  return count > 0 && cast >= 0.9 * count;
}

static gboolean
has_8_bits (const NdSurvey *survey, double white)
{
  for (int i = 0; i < survey->count; i++)
    for (int k = 0; k < ND_BLOCK_AREA && !survey->blocks[i].gaps; k++)
      {
        const double code = survey->blocks[i].samples[k / ND_BLOCK][k % ND_BLOCK] * (255 / white);
        if (code < 0 || code > 255.01 || fabs (code - (int) (code + 0.5)) > 0.01)
          return FALSE;
      }
  return TRUE;
}

/* Deeper data is a sensor's. With 8 bits, no cast means a photograph that was mosaicked. */
NdEncoding
nd_measure_encoding (const NdSurvey *survey, double white)
{
  return survey->high > PHOTO_HIGHLIGHTS * white && has_8_bits (survey, white)
                 && !nd_measure_green_cast (survey)
             ? ND_ENCODING_SRGB
             : ND_ENCODING_LINEAR;
}

typedef struct
{
  double base;   /* the mean of red and blue */
  double excess; /* of green over that */
  double tint;   /* the distance between red and blue */
  double least, spread;
} Part;

static Part
average (const NdSurvey *survey, double from, double to, double clipped)
{
  double sum[3] = { 0 }, tint = 0, spread = 0;
  int count = 0;

  for (int i = 0; i < survey->count; i++)
    {
      const NdBlock *block = &survey->blocks[i];
      double c[3];

      if (nd_block_brightness (block) < from || nd_block_brightness (block) > to
          || block->high > clipped || (block->low == 0 && block->high == 0))
        continue;
      nd_groups_to_colours (survey, block->mean, c);
      for (int k = 0; k < 3; k++)
        sum[k] += c[k];
      tint += fabs (c[0] - c[2]);
      spread += block->deviation[survey->greens[0]];
      count++;
    }

  const double n = MAX (count, 1), base = (sum[0] + sum[2]) / 2 / n;
  return (Part) { base, sum[1] / n - base, tint / n, MIN (sum[0], MIN (sum[1], sum[2])) / n,
                  spread / n };
}

/* The cast grows with the light, so black lies where a line through the picture's mean and its
 * darkest parts has none. Flare and haze have a cast too, and are not taken for a pedestal. */
NdBlack
nd_measure_black (const NdSurvey *survey, double white)
{
  const double limit = nd_survey_brightness (survey, DARKEST_SHARE);
  const Part dark = average (survey, -INFINITY, limit, INFINITY);
  const Part rest = average (survey, limit, INFINITY, ND_NEARLY_WHITE * white);
  const double rise = rest.base - dark.base;
  NdBlack black = { 0, dark.base, dark.least, dark.spread };

  if (dark.least < -dark.spread)
    black.level = dark.least;
  if (dark.least <= 0 || rise <= dark.spread / 2 || rest.excess - dark.excess < LEAST_SLOPE * rise)
    return black;

  const double slope = (rest.excess - dark.excess) / rise;
  const double doubt = MAX (fabs (dark.excess) / slope, 1.5 * dark.tint);
  const double level = MIN (dark.base - doubt, dark.least);
  if (level < MAX (doubt / 2, 0.03 * rest.base))
    return black;

  /* Makers like powers of two. */
  const double power = exp2 (round (log2 (level)));
  black.level = fabs (power - level) <= 0.25 * doubt + 0.005 * level ? power : level;
  black.doubt = doubt;
  return black;
}
