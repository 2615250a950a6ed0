/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Moves samples from a layer to the first mosaic, and pixels back. */

#include "plugin/gegl/restore.h"

#include "base/memory.h"
#include "base/rect.h"

/* Every colour filter repeats after so many pixels. */
#define PERIOD 12

static int
fold (int place, int size)
{
  const int moved = place < 0       ? place + nd_round_up (-place, PERIOD)
                    : place >= size ? place - nd_round_up (place - size + 1, PERIOD)
                                    : place;

  return CLAMP (moved, 0, size - 1);
}

NdMosaic *
nd_restore_mosaic (const NdMosaic *layer, const NdPlacement *placement, GError **error)
{
  const int width = nd_mosaic_get_width (layer), height = nd_mosaic_get_height (layer);
  const gsize stride = placement->width * sizeof (float);
  float *next = nd_try_alloc (stride * placement->height, error);
  if (!next)
    return NULL;

  g_autoptr (GBytes) samples = g_bytes_new_take (next, stride * placement->height);
  for (int y = 0; y < placement->height; y++)
    for (int x = 0; x < placement->width; x++)
      {
        const NdLandmark p = nd_placement_to_layer (placement, (NdLandmark) { x, y });
        *next++ =
            ((const float *) nd_mosaic_get_row (layer, fold (p.y, height)))[fold (p.x, width)];
      }
  return nd_mosaic_new (samples, ND_SAMPLE_FLOAT, placement->width, placement->height, stride, NULL,
                        error);
}

/* A layer may have grown, too. */
static NdLandmark
find_pixel (const NdPlacement *placement, int x, int y)
{
  const NdLandmark p = nd_placement_to_first (placement, (NdLandmark) { x, y });

  return (NdLandmark) { CLAMP (p.x, 0, placement->width - 1),
                        CLAMP (p.y, 0, placement->height - 1) };
}

NdRect
nd_restore_area (const NdPlacement *placement, const NdRect *area)
{
  const NdLandmark a = find_pixel (placement, area->x, area->y);
  const NdLandmark b =
      find_pixel (placement, area->x + area->width - 1, area->y + area->height - 1);

  return nd_rect_between (MIN (a.x, b.x), MIN (a.y, b.y), MAX (a.x, b.x) + 1, MAX (a.y, b.y) + 1);
}

void
nd_restore_pixels (const NdPlacement *placement, const NdRect *area, const float *first, float *rgb)
{
  const NdRect part = nd_restore_area (placement, area);

  for (int y = area->y; y < area->y + area->height; y++)
    for (int x = area->x; x < area->x + area->width; x++, rgb += 3)
      {
        const NdLandmark p = find_pixel (placement, x, y);
        memcpy (rgb, first + 3 * ((gsize) (p.y - part.y) * part.width + p.x - part.x),
                3 * sizeof *rgb);
      }
}
