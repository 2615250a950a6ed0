/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The automatic screen stretch: black lies just under the background's noise, and a midtone
 * transfer function lifts the background to a dark grey. */

#include "ui/stretch.h"

#include <math.h>
#include <stdlib.h>

#define BACKGROUND 0.25f
#define SIGMAS_TO_BLACK 2.8f
#define SIGMA_PER_MAD 1.4826f

/* The picture is sampled in GRID×GRID short runs of pixels. */
#define GRID 16
#define RUN 8

static int
compare (const void *a, const void *b)
{
  return (*(const float *) a > *(const float *) b) - (*(const float *) a < *(const float *) b);
}

static float
median (float *values, int count)
{
  qsort (values, count, sizeof *values, compare);
  return values[count / 2];
}

/* Takes 0 to 0, `midtones` to a half and 1 to 1. */
static float
transfer (float midtones, float x)
{
  return (midtones - 1) * x / ((2 * midtones - 1) * x - midtones);
}

NdStretch
nd_stretch_measure (const NdRecipe *recipe, const NdRect *area)
{
  float pixels[GRID * GRID * RUN][3] = { 0 };
  float values[GRID * GRID * RUN];
  const int run = MIN (RUN, area->width);
  int count = 0;
  NdStretch stretch;

  for (int row = 0; row < GRID; row++)
    for (int column = 0; column < GRID; column++, count += run)
      {
        const NdRect spot = { area->x + (area->width - run) * (2 * column + 1) / (2 * GRID),
                              area->y + area->height * (2 * row + 1) / (2 * GRID), run, 1 };
        nd_render_plain (recipe, &spot, 1, pixels[count], run * sizeof pixels[0], NULL);
      }

  for (int c = 0; c < 3; c++)
    {
      for (int i = 0; i < count; i++)
        values[i] = pixels[i][c];
      const float background = MIN (median (values, count), 0.99f);
      for (int i = 0; i < count; i++)
        values[i] = fabsf (values[i] - background);
      const float sigma = MAX (SIGMA_PER_MAD * median (values, count), 1e-6f);

      /* Noise under the black level is shown, but a picture's own contrast is no noise. */
      stretch.shadows[c] = MAX (background - SIGMAS_TO_BLACK * sigma, MIN (background, 0) - 0.01f);
      const float lifted = (background - stretch.shadows[c]) / (1 - stretch.shadows[c]);
      stretch.midtones[c] = MIN (transfer (BACKGROUND, lifted), 0.5f);
    }
  return stretch;
}

void
nd_stretch_apply (const NdStretch *stretch, float *pixels, gsize count)
{
  for (gsize i = 0; i < count; i++, pixels += 3)
    for (int c = 0; c < 3; c++)
      {
        const float x = (pixels[c] - stretch->shadows[c]) / (1 - stretch->shadows[c]);
        pixels[c] = transfer (stretch->midtones[c], CLAMP (x, 0, 1));
      }
}
