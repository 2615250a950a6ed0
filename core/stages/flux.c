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
 * stars keep their width too, and passes nothing at the mosaic's own frequency. */

#include "base/rect.h"
#include "core/recipe.h"
#include "core/render/plain.h"
#include "core/sensor/mosaic.h"
#include "core/stages/stage.h"
#include "net/tile.h"

#define REACH 2 /* of K; T reaches 1 */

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
flux_applies (const NdRecipe *recipe)
{
  const NdSettings *settings = &recipe->settings;

  return settings->develop.keep_flux && settings->develop.strength == 0
         && settings->sensor.encoding == ND_ENCODING_LINEAR;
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

static gboolean
flux_run (const NdRecipe *recipe, const NdImage *input, const NdImage *output, float *scratch,
          GError **error)
{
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

const NdStage nd_flux_stage = { flux_applies, flux_needs, 6, flux_run };
