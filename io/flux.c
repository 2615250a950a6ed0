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

#include "io/flux.h"

#include "base/rect.h"

#include <string.h>

#define REACH 2 /* of K; T reaches 1 */
#define RING 8
#define PLAIN_ROWS 32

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

struct NdFlux
{
  const NdRecipe *recipe;
  NdRect area;
  NdSink sink;
  gpointer sink_data;
  gsize row_length; /* in floats, with REACH pixels of margin on each side */
  float *memory;
  float *network, *errors; /* rings of rows; the errors have had K along the row */
  float *plain, *scratch;
  int measured, sent; /* rows so far */
};

gboolean
nd_flux_applies (const NdWriteJob *job)
{
  const NdSettings *settings = nd_recipe_get_settings (job->recipe);
  const NdDevelop *develop = &settings->develop;

  return job->options.keep_flux && develop->strength == 0 && develop->depth == ND_DEPTH_FLOAT
         && !nd_space_describe (develop->space) && settings->sensor.encoding == ND_ENCODING_LINEAR;
}

NdFlux *
nd_flux_new (const NdRecipe *recipe, const NdRect *area, NdSink sink, gpointer sink_data,
             GError **error)
{
  const gsize length = 3 * ((gsize) area->width + 2 * REACH);
  float *memory = nd_try_alloc ((2 * RING + PLAIN_ROWS + 1) * length * sizeof (float), error);

  if (!memory)
    return NULL;

  NdFlux *flux = g_new (NdFlux, 1);
  *flux = (NdFlux) { recipe, *area, sink, sink_data, length, memory };
  flux->network = memory + 3 * REACH;
  flux->errors = flux->network + RING * length;
  flux->plain = flux->errors + RING * length;
  flux->scratch = flux->plain + PLAIN_ROWS * length;
  return flux;
}

void
nd_flux_free (NdFlux *flux)
{
  g_free (flux->memory);
  g_free (flux);
}

static float *
ring_row (const NdFlux *flux, float *ring, int y)
{
  return ring + nd_mirror (y, flux->area.height) % RING * flux->row_length;
}

static void
fill_margins (float *row, int width)
{
  for (int i = 1; i <= REACH; i++)
    {
      memcpy (row - 3 * i, row + 3 * nd_mirror (-i, width), 3 * sizeof (float));
      memcpy (row + 3 * (width - 1 + i), row + 3 * nd_mirror (width - 1 + i, width),
              3 * sizeof (float));
    }
}

static gboolean
measure_row (NdFlux *flux, int y, GError **error)
{
  const NdRect *area = &flux->area;
  const NdRect band = { area->x, area->y + y, area->width, MIN (PLAIN_ROWS, area->height - y) };

  if (y % PLAIN_ROWS == 0
      && !nd_render_plain (flux->recipe, &band, 1, flux->plain, flux->row_length * sizeof (float),
                           error))
    return FALSE;

  const float *plain = flux->plain + y % PLAIN_ROWS * flux->row_length;
  const float *above = ring_row (flux, flux->network, y - 1);
  const float *row = ring_row (flux, flux->network, y);
  const float *below = ring_row (flux, flux->network, y + 1);
  float *miss = flux->scratch;
  float *errors = ring_row (flux, flux->errors, y);

  for (int x = 0; x < area->width; x++)
    for (int c = 0, i = 3 * x; c < 3; c++, i++)
      miss[i] = plain[i] - blur[0][c] * row[i]
                - blur[1][c] * (row[i - 3] + row[i + 3] + above[i] + below[i])
                - blur[2][c] * (above[i - 3] + above[i + 3] + below[i - 3] + below[i + 3]);
  fill_margins (miss, area->width);
  for (int x = 0; x < area->width; x++)
    for (int c = 0, i = 3 * x; c < 3; c++, i++)
      errors[i] = taps[0][c] * miss[i] + taps[1][c] * (miss[i - 3] + miss[i + 3])
                  + taps[2][c] * (miss[i - 6] + miss[i + 6]);
  return TRUE;
}

static gboolean
send_row (NdFlux *flux, int y, GError **error)
{
  const NdRect rect = { flux->area.x, flux->area.y + y, flux->area.width, 1 };
  const float *network = ring_row (flux, flux->network, y);
  const float *errors[2 * REACH + 1];

  for (int i = 0; i <= 2 * REACH; i++)
    errors[i] = ring_row (flux, flux->errors, y - REACH + i);
  for (int x = 0; x < rect.width; x++)
    for (int c = 0, i = 3 * x; c < 3; c++, i++)
      flux->scratch[i] = network[i] + taps[0][c] * errors[2][i]
                         + taps[1][c] * (errors[1][i] + errors[3][i])
                         + taps[2][c] * (errors[0][i] + errors[4][i]);
  return flux->sink (&rect, flux->scratch, flux->row_length * sizeof (float), flux->sink_data,
                     error);
}

gboolean
nd_flux_take (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  NdFlux *flux = data;
  const int height = flux->area.height;

  for (int i = 0; i < rows->height; i++)
    {
      const int y = rows->y - flux->area.y + i;
      const gboolean last = y == height - 1;
      float *row = ring_row (flux, flux->network, y);

      memcpy (row, (const guint8 *) pixels + i * stride, 3 * sizeof (float) * rows->width);
      fill_margins (row, rows->width);
      while (flux->measured < (last ? height : y))
        if (!measure_row (flux, flux->measured++, error))
          return FALSE;
      while (flux->sent < (last ? height : flux->measured - REACH))
        if (!send_row (flux, flux->sent++, error))
          return FALSE;
    }
  return TRUE;
}
