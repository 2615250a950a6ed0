/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Resamples the mosaic's pixels into the picture's, where those are not the same. */

#include "core/stages/frame.h"

#include "base/rect.h"
#include "core/recipe.h"

#include <math.h>

#define TAPS 4

/* Where a place in the picture lies in the mosaic. Pixels' corners are whole numbers. */
static void
locate (const NdRecipe *recipe, double *x, double *y)
{
  const NdFraming *framing = &recipe->framing;

  *x = framing->crop.x + *x * framing->crop.width / framing->width;
  *y = framing->crop.y + *y * framing->crop.height / framing->height;
}

/* Catmull-Rom weights for a place among `count` samples. */
static void
find_taps (double place, int count, int indices[TAPS], float weights[TAPS])
{
  const int base = (int) floor (place - 0.5);
  const float t = (float) (place - 0.5 - base);

  weights[0] = ((2 - t) * t - 1) * t / 2;
  weights[1] = ((3 * t - 5) * t * t + 2) / 2;
  weights[2] = ((4 - 3 * t) * t + 1) * t / 2;
  weights[3] = (t - 1) * t * t / 2;
  for (int k = 0; k < TAPS; k++)
    indices[k] = CLAMP (base - 1 + k, 0, count - 1);
}

void
nd_frame_sample_row (const NdRecipe *recipe, const NdImage *input, int reduction, int x, int y,
                     int count, float *rgb)
{
  for (int i = 0; i < count; i++, rgb += 3)
    {
      double u = x + (i + 0.5) * reduction, v = y + 0.5 * reduction;
      int columns[TAPS], rows[TAPS];
      float across[TAPS], down[TAPS];

      locate (recipe, &u, &v);
      find_taps ((u - input->rect.x) / reduction, input->rect.width, columns, across);
      find_taps ((v - input->rect.y) / reduction, input->rect.height, rows, down);
      rgb[0] = rgb[1] = rgb[2] = 0;
      for (int j = 0; j < TAPS; j++)
        {
          const float *row = input->rgb + rows[j] * input->stride;
          for (int c = 0; c < 3; c++)
            {
              float sum = 0;
              for (int k = 0; k < TAPS; k++)
                sum += across[k] * row[3 * columns[k] + c];
              rgb[c] += down[j] * sum;
            }
        }
    }
}

static gboolean
frame_applies (const NdRecipe *recipe)
{
  const NdFraming *framing = &recipe->framing;

  return framing->width != framing->crop.width || framing->height != framing->crop.height;
}

static NdRect
frame_needs (const NdRecipe *recipe, const NdRect *output)
{
  double left = output->x, top = output->y;
  double right = left + output->width, bottom = top + output->height;

  locate (recipe, &left, &top);
  locate (recipe, &right, &bottom);
  const NdRect under =
      nd_rect_between ((int) left, (int) top, (int) ceil (right), (int) ceil (bottom));
  const NdRect reached = nd_rect_grow (&under, TAPS / 2);
  return nd_rect_intersect (&reached, &recipe->framing.crop);
}

static gboolean
frame_run (const NdRecipe *recipe, const NdImage *input, const NdImage *output, float *scratch,
           GError **error)
{
  const NdRect *area = &output->rect;

  for (int y = area->y; y < area->y + area->height; y++)
    nd_frame_sample_row (recipe, input, 1, area->x, y, area->width,
                         nd_image_at (output, area->x, y));
  return TRUE;
}

const NdStage nd_frame_stage = { frame_applies, frame_needs, 0, frame_run };
