/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Makes a result keep the light that the sensor counted.
 *
 * Any demosaicing that follows edges borrows detail from the other colours, and so changes a
 * coloured star's flux by the same share in every frame: no stack averages that out. Linear
 * interpolation has no such bias, but blurs. So the network keeps the finest detail, and the rest
 * is corrected:
 *
 *   result = network + K * (bilinear - T * network)
 *
 * T is the blur of bilinear interpolation. K undoes it up to an eighth of a cycle a pixel, so that
 * stars keep their width too, and passes nothing at the mosaic's own frequency.
 *
 * The other filters' samples lie too unevenly for that. There each colour's mean over one cell is
 * brought to that of its samples, and a monochrome result is the samples themselves. */

#include "base/rect.h"
#include "core/recipe.h"
#include "core/render/plain.h"
#include "core/sensor/cfa.h"
#include "core/sensor/mosaic.h"
#include "core/stages/stage.h"
#include "net/tile.h"

#define REACH 2 /* of K; T reaches 1, and both together half the largest cell */

/* K along each axis, by distance. Green has twice the samples, and less blur to undo. */
static const float taps[REACH + 1][3] = {
  { 13.0f / 16, 23.0f / 32, 13.0f / 16 },
  { 1.0f / 4, 1.0f / 4, 1.0f / 4 },
  { -5.0f / 32, -7.0f / 64, -5.0f / 32 },
};

/* T for the pixel itself, its four neighbours and the four corners. */
static const float blur[3][3] = {
  { 1.0f / 4, 1.0f / 2, 1.0f / 4 },
  { 1.0f / 8, 1.0f / 8, 1.0f / 8 },
  { 1.0f / 16, 0, 1.0f / 16 },
};

static gboolean
flux_applies (const NdRecipe *recipe, const NdTransform *transform)
{
  const NdSettings *settings = &recipe->settings;

  return settings->develop.keep_flux && settings->develop.strength == 0
         && settings->sensor.encoding == ND_ENCODING_LINEAR;
}

static gboolean
is_bayer (const NdRecipe *recipe)
{
  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);

  return nd_cfa_get_kind (&cfa) == ND_CFA_BAYER;
}

static NdRect
flux_needs (const NdRecipe *recipe, const NdRect *output)
{
  return nd_rect_grow (output, recipe->settings.develop.keep_flux ? REACH + 1 : 0);
}

/* Takes T * network from `miss`, which holds the bilinear picture. */
static void
subtract_blurred (const NdMosaic *mosaic, const NdImage *network, const NdImage *miss)
{
  const NdRect *rect = &miss->rect;

  for (int y = rect->y; y < rect->y + rect->height; y++)
    for (int x = rect->x; x < rect->x + rect->width; x++)
      {
        const float *above = nd_image_at (network, x, nd_mirror (y - 1, mosaic->height));
        const float *here = nd_image_at (network, x, y);
        const float *below = nd_image_at (network, x, nd_mirror (y + 1, mosaic->height));
        const int left = x > 0 ? -3 : 3;
        const int right = x + 1 < mosaic->width ? 3 : -3;
        float *out = nd_image_at (miss, x, y);

        for (int c = 0; c < 3; c++, above++, here++, below++)
          out[c] -= blur[0][c] * *here + blur[1][c] * (here[left] + here[right] + *above + *below)
                    + blur[2][c] * (above[left] + above[right] + below[left] + below[right]);
      }
}

/* Adds K along one axis to `to`. */
static void
add_filtered (const NdMosaic *mosaic, const NdImage *from, gboolean down, const NdImage *to)
{
  const NdRect *rect = &to->rect;
  const int size = down ? mosaic->height : mosaic->width;

  for (int y = rect->y; y < rect->y + rect->height; y++)
    for (int k = -REACH; k <= REACH; k++)
      for (int x = rect->x; x < rect->x + rect->width; x++)
        {
          const int along = (down ? y : x) + k;
          const int at = along >= 0 && along < size ? along : nd_mirror (along, size);
          const float *in = nd_image_at (from, down ? x : at, down ? at : y);
          float *out = nd_image_at (to, x, y);

          for (int c = 0; c < 3; c++)
            out[c] += taps[ABS (k)][c] * in[c];
        }
}

/* A window one cell wide. An even one has half a pixel at each end. */
static float
cell_weight (int offset, int period)
{
  return 2 * ABS (offset) == period ? 0.5f : 1.0f;
}

/* `plain` holds each sample in its own colour. */
static void
match_cell (const NdCfa *cfa, const NdImage *network, const NdImage *plain, int x, int y,
            float *out)
{
  const NdRect cell = nd_rect_grow (&(NdRect) { x, y, 1, 1 }, cfa->width / 2);
  const NdRect window = nd_rect_intersect (&cell, &plain->rect);
  float samples[3] = { 0 }, weights[3] = { 0 }, result[3] = { 0 };

  for (int v = window.y; v < window.y + window.height; v++)
    {
      const float *sample = nd_image_at (plain, window.x, v);
      const float *pixel = nd_image_at (network, window.x, v);

      for (int u = window.x; u < window.x + window.width; u++, sample += 3, pixel += 3)
        {
          const float weight = cell_weight (u - x, cfa->width) * cell_weight (v - y, cfa->width);
          const int colour = nd_cfa_at (cfa, u, v);

          samples[colour] += weight * sample[colour];
          weights[colour] += weight;
          for (int c = 0; c < 3; c++)
            result[c] += weight * pixel[c];
        }
    }

  const float total = weights[ND_RED] + weights[ND_GREEN] + weights[ND_BLUE];
  for (int c = 0; c < 3; c++)
    {
      const int from = cfa->width == 1 ? ND_GREEN : c;
      const float miss = weights[from] > 0 ? samples[from] / weights[from] - result[c] / total : 0;

      out[c] = nd_image_at (network, x, y)[c] + miss;
    }
}

static gboolean
run_by_cell (const NdRecipe *recipe, const NdImage *input, const NdImage *output, float *scratch,
             GError **error)
{
  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  const NdImage plain = nd_image_new (&input->rect, scratch);
  const NdFinish untouched = nd_finish_untouched ();
  const NdRect *area = &output->rect;

  if (!nd_plain_render (recipe, &plain.rect, 1, &untouched, plain.rgb,
                        plain.stride * sizeof (float), error))
    return FALSE;
  for (int y = area->y; y < area->y + area->height; y++)
    for (int x = area->x; x < area->x + area->width; x++)
      match_cell (&cfa, input, &plain, x, y, nd_image_at (output, x, y));
  return TRUE;
}

static gboolean
flux_run (const NdRecipe *recipe, const NdImage *input, const NdImage *output, float *scratch,
          GError **error)
{
  if (!is_bayer (recipe))
    return run_by_cell (recipe, input, output, scratch, error);

  const NdRect *area = &output->rect;
  const NdRect grown = nd_rect_grow (area, REACH);
  const NdRect around = nd_rect_intersect (&grown, &input->rect);
  const NdImage miss = nd_image_new (&around, scratch);
  const NdImage across = nd_image_new (&(NdRect) { area->x, around.y, area->width, around.height },
                                       scratch + miss.stride * around.height);
  const NdFinish untouched = nd_finish_untouched ();

  if (!nd_plain_render (recipe, &around, 1, &untouched, miss.rgb, miss.stride * sizeof (float),
                        error))
    return FALSE;
  subtract_blurred (recipe->mosaic, input, &miss);
  memset (across.rgb, 0, across.stride * around.height * sizeof (float));
  add_filtered (recipe->mosaic, &miss, FALSE, &across);
  for (int y = area->y; y < area->y + area->height; y++)
    memcpy (nd_image_at (output, area->x, y), nd_image_at (input, area->x, y),
            3 * sizeof (float) * area->width);
  add_filtered (recipe->mosaic, &across, TRUE, output);
  return TRUE;
}

const NdStage nd_flux_stage = { flux_applies, flux_needs, REACH + 1, 6, flux_run };
