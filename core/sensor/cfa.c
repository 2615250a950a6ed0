/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The colour filter: its cell, its kinds, and its place in a sensor. */

#include "core/sensor/cfa.h"

#include <string.h>

/* NdSensor.cell has the width, the height, and then four colours to a byte. */
#define CELL_HEAD 2
G_STATIC_ASSERT (CELL_HEAD + ND_MAX_PERIOD * ND_MAX_PERIOD / 4 <= sizeof ((NdSensor *) NULL)->cell);

enum
{
  R = ND_RED,
  G = ND_GREEN,
  B = ND_BLUE,
};

static const NdCfa kinds[ND_CFA_OTHER] = {
  [ND_CFA_BAYER] = { 2, 2, { { R, G }, { G, B } } },
  [ND_CFA_XTRANS] = { 6,
                      6,
                      { { G, G, R, G, G, B },
                        { G, G, B, G, G, R },
                        { B, R, G, R, B, G },
                        { G, G, B, G, G, R },
                        { G, G, R, G, G, B },
                        { R, B, G, B, R, G } } },
  [ND_CFA_QUAD_BAYER] = { 4,
                          4,
                          { { R, R, G, G }, { R, R, G, G }, { G, G, B, B }, { G, G, B, B } } },
  [ND_CFA_MONO] = { 1, 1, { { G } } },
};

static gboolean
repeats (const guint8 *colours, int width, int height, int across, int down)
{
  if (width % across || height % down)
    return FALSE;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      if (colours[y * width + x] != colours[y % down * width + x % across])
        return FALSE;
  return TRUE;
}

gboolean
nd_cfa_init (NdCfa *cfa, int width, int height, const guint8 *colours)
{
  NdCfa made = { .width = 1, .height = 1 };

  if (width < 1 || height < 1)
    return FALSE;
  while (!repeats (colours, width, height, made.width, height))
    made.width++;
  while (!repeats (colours, width, height, width, made.height))
    made.height++;
  if (made.width > ND_MAX_PERIOD || made.height > ND_MAX_PERIOD)
    return FALSE;

  for (int y = 0; y < made.height; y++)
    for (int x = 0; x < made.width; x++)
      {
        made.colours[y][x] = colours[y * width + x];
        if (made.colours[y][x] > ND_BLUE)
          return FALSE;
      }
  *cfa = made;
  return TRUE;
}

NdCfa
nd_cfa_from_pattern (NdPattern pattern)
{
  return nd_cfa_shift (&kinds[ND_CFA_BAYER], (int) pattern & 1, (int) pattern >> 1 & 1);
}

NdCfa
nd_cfa_from_kind (NdCfaKind kind)
{
  g_return_val_if_fail ((guint) kind < ND_CFA_OTHER, kinds[ND_CFA_BAYER]);

  return kinds[kind];
}

gboolean
nd_cfa_equal (const NdCfa *a, const NdCfa *b)
{
  return memcmp (a, b, sizeof *a) == 0;
}

int
nd_cfa_colour (const NdCfa *cfa, int x, int y)
{
  return nd_cfa_at (cfa, x % cfa->width + cfa->width, y % cfa->height + cfa->height);
}

/* The filter that is met from a pixel on, in steps of 1 or -1. */
static NdCfa
walk (const NdCfa *cfa, int left, int top, int step_x, int step_y)
{
  NdCfa met = { .width = cfa->width, .height = cfa->height };

  for (int y = 0; y < met.height; y++)
    for (int x = 0; x < met.width; x++)
      met.colours[y][x] = (guint8) nd_cfa_colour (cfa, left % met.width + step_x * x,
                                                  top % met.height + step_y * y);
  return met;
}

NdCfa
nd_cfa_shift (const NdCfa *cfa, int x, int y)
{
  return walk (cfa, x, y, 1, 1);
}

NdCfa
nd_cfa_flip (const NdCfa *cfa, int width, int height)
{
  return walk (cfa, width ? width - 1 : 0, height ? height - 1 : 0, width ? -1 : 1,
               height ? -1 : 1);
}

NdCfa
nd_cfa_transpose (const NdCfa *cfa)
{
  NdCfa turned = { .width = cfa->height, .height = cfa->width };

  for (int y = 0; y < turned.height; y++)
    for (int x = 0; x < turned.width; x++)
      turned.colours[y][x] = cfa->colours[x][y];
  return turned;
}

NdCfa
nd_cfa_swap_red_and_blue (const NdCfa *cfa)
{
  NdCfa swapped = *cfa;

  for (int y = 0; y < cfa->height; y++)
    for (int x = 0; x < cfa->width; x++)
      swapped.colours[y][x] = ND_BLUE - cfa->colours[y][x];
  return swapped;
}

/* Every flip and turn of these cells is also a shift of them. X-Trans repeats after 3 by 3
 * pixels too, so either axis could take its shift: the rows do, as in the reference results. */
static NdCfaKind
place (const NdCfa *cfa, NdCfaGrid *grid)
{
  for (NdCfaKind kind = 0; kind < ND_CFA_OTHER; kind++)
    {
      const NdCfa *cell = &kinds[kind];
      if (cell->width != cfa->width || cell->height != cfa->height)
        continue;

      for (int site = 0; site < 4; site++)
        for (int y = 0; y < cell->height; y += 2)
          for (int x = 0; x < cell->width; x += 2)
            {
              const NdCfa shifted = nd_cfa_shift (cell, x + site / 2, y + site % 2);

              *grid = (NdCfaGrid) { site / 2, site % 2, x, y };
              if (nd_cfa_equal (&shifted, cfa))
                return kind;
            }
    }
  *grid = (NdCfaGrid) { 0 };
  return ND_CFA_OTHER;
}

NdCfaKind
nd_cfa_get_kind (const NdCfa *cfa)
{
  NdCfaGrid grid;

  return place (cfa, &grid);
}

NdCfaGrid
nd_cfa_get_grid (const NdCfa *cfa)
{
  NdCfaGrid grid;

  place (cfa, &grid);
  return grid;
}

static gboolean
unpack_cell (const NdSensor *sensor, NdCfa *cfa)
{
  const int width = sensor->cell[0], height = sensor->cell[1];
  guint8 colours[ND_MAX_PERIOD * ND_MAX_PERIOD];

  for (int i = 0; i < ND_MAX_PERIOD * ND_MAX_PERIOD; i++)
    colours[i] = sensor->cell[CELL_HEAD + i / 4] >> i % 4 * 2 & 3;
  return MAX (width, height) <= ND_MAX_PERIOD && nd_cfa_init (cfa, width, height, colours);
}

gboolean
nd_sensor_cfa_is_sound (const NdSensor *sensor)
{
  NdCfa cfa;

  return (guint) sensor->pattern <= ND_PATTERN_BGGR
         && (!sensor->cell[0] || unpack_cell (sensor, &cfa));
}

NdCfa
nd_sensor_get_cfa (const NdSensor *sensor)
{
  NdCfa cfa;

  return sensor->cell[0] && unpack_cell (sensor, &cfa) ? cfa
                                                       : nd_cfa_from_pattern (sensor->pattern);
}

void
nd_sensor_set_cfa (NdSensor *sensor, const NdCfa *cfa)
{
  NdCfaGrid grid;
  const gboolean bayer = place (cfa, &grid) == ND_CFA_BAYER;

  sensor->known |= ND_FIELD_PATTERN;
  sensor->pattern = bayer ? (NdPattern) nd_site (grid.shift_x, grid.shift_y) : ND_PATTERN_RGGB;
  memset (sensor->cell, 0, sizeof sensor->cell);
  if (bayer)
    return;

  sensor->cell[0] = (guint8) cfa->width;
  sensor->cell[1] = (guint8) cfa->height;
  for (int i = 0; i < cfa->width * cfa->height; i++)
    sensor->cell[CELL_HEAD + i / 4] |= cfa->colours[i / cfa->width][i % cfa->width] << i % 4 * 2;
}
