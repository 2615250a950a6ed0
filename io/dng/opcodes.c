/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The opcodes that a DNG wants run before demosaicing: bad pixels and gain maps. */

#include "io/dng/opcodes.h"
#include "base/i18n.h"
#include "io/dng/dng.h"

#include <math.h>

#define OPCODE_BAD_CONSTANT 4
#define OPCODE_BAD_LIST 5
#define OPTIONAL_FLAG 1
#define GAIN_MAP_HEADER 76
#define MAX_GAIN_MAPS 16
#define MAX_REPAIRS 16 /* each may go over the whole picture */
#define MAX_GAIN 64
/* The points a side of the grid onto which maps with different grids are merged. */
#define COMMON_GRID 129

gboolean
nd_opcode_next (const NdTag *list, NdOpcode *opcode)
{
  const gsize at = opcode->data ? (gsize) (opcode->data - list->data) + opcode->size : 4;

  if (!list || at + 16 > list->count)
    return FALSE;

  const NdOpcode head = { list->data + at };
  *opcode =
      (NdOpcode) { head.data + 16, MIN ((gsize) nd_opcode_word (head, 3), list->count - at - 16),
                   (guint) nd_opcode_word (head, 0), nd_opcode_word (head, 1) <= ND_NEWEST_DNG,
                   (nd_opcode_word (head, 2) & OPTIONAL_FLAG) != 0 };
  return TRUE;
}

/* Gives a pixel the mean of the nearest ones of its colour outside `hole`, except `bad` values. */
static void
mend (NdFrame *frame, int x, int y, NdRect hole, double bad)
{
  const int step = nd_sensor_get_cfa (&frame->sensor).width;
  const int left = x - ((x - hole.x) / step + 1) * step;
  const int right = x + ((hole.x + hole.width - 1 - x) / step + 1) * step;
  const int top = y - ((y - hole.y) / step + 1) * step;
  const int bottom = y + ((hole.y + hole.height - 1 - y) / step + 1) * step;
  const int places[4][2] = { { left, y }, { right, y }, { x, top }, { x, bottom } };
  double sum = 0;
  double weights = 0;

  for (int i = 0; i < 4; i++)
    {
      const int u = places[i][0];
      const int v = places[i][1];
      if (u < 0 || v < 0 || u >= frame->width || v >= frame->height
          || nd_frame_sample (frame, u, v) == bad)
        continue;

      const double weight = 1.0 / (ABS (u - x) + ABS (v - y));
      sum += weight * nd_frame_sample (frame, u, v);
      weights += weight;
    }
  if (weights > 0)
    *(guint16 *) nd_frame_pixel (frame, x, y) = (guint16) lround (sum / weights);
}

static gboolean
fix_constant (NdFrame *frame, NdOpcode opcode)
{
  if (opcode.size < 4 || frame->type != ND_SAMPLE_U16)
    return FALSE;

  const gint64 bad = nd_opcode_word (opcode, 0);
  for (int y = 0; y < frame->height; y++)
    {
      const guint16 *row = nd_frame_pixel (frame, 0, y);
      for (int x = 0; x < frame->width; x++)
        if (row[x] == bad)
          mend (frame, x, y, (NdRect) { x, y, 1, 1 }, (double) bad);
    }
  return TRUE;
}

static gboolean
fix_list (NdFrame *frame, NdOpcode opcode)
{
  if (opcode.size < 12 || frame->type != ND_SAMPLE_U16)
    return FALSE;

  const gint64 points = nd_opcode_word (opcode, 1);
  const gint64 rects = nd_opcode_word (opcode, 2);
  gint64 budget = (gint64) frame->width * frame->height;
  if (12 + 8 * points + 16 * rects > (gint64) opcode.size)
    return FALSE;

  for (gint64 i = 0; i < points + rects && budget > 0; i++)
    {
      const gsize at = 3 + 2 * i + 2 * MAX (i - points, 0);
      const int top = (int) MIN (nd_opcode_word (opcode, at), frame->height);
      const int left = (int) MIN (nd_opcode_word (opcode, at + 1), frame->width);
      const int bottom =
          (int) MIN (i < points ? top + 1 : nd_opcode_word (opcode, at + 2), frame->height);
      const int right =
          (int) MIN (i < points ? left + 1 : nd_opcode_word (opcode, at + 3), frame->width);

      for (int y = top; y < bottom; y++, budget--)
        for (int x = left; x < right; x++, budget--)
          mend (frame, x, y, (NdRect) { left, top, right - left, bottom - top }, -1);
    }
  return TRUE;
}

gboolean
nd_opcode_map_parse (NdOpcode opcode, NdRect area, NdOpcodeMap *map)
{
  if (opcode.size < GAIN_MAP_HEADER)
    return FALSE;

  const gint64 top = nd_opcode_word (opcode, 0);
  const gint64 left = nd_opcode_word (opcode, 1);
  const gint64 row_pitch = nd_opcode_word (opcode, 6);
  const gint64 column_pitch = nd_opcode_word (opcode, 7);
  const gint64 rows = nd_opcode_word (opcode, 8);
  const gint64 columns = nd_opcode_word (opcode, 9);
  const gint64 planes = nd_opcode_word (opcode, 18);
  const double points = (double) rows * (double) columns * (double) planes;
  if (top > 1 || left > 1 || nd_opcode_word (opcode, 2) < area.height - 2
      || nd_opcode_word (opcode, 3) < area.width - 2 || row_pitch < 1 || row_pitch > 2
      || column_pitch < 1 || column_pitch > 2 || points < 1
      || GAIN_MAP_HEADER + 4 * points > (double) opcode.size)
    return FALSE;

  /* The grid is stated in fractions of the active area, whose pixels have their centres at halves.
   */
  *map = (NdOpcodeMap) { .opcode = opcode, .planes = planes };
  for (int c = 0; c < 3; c++)
    if (c >= nd_opcode_word (opcode, 4)
        && c < nd_opcode_word (opcode, 4) + MAX (nd_opcode_word (opcode, 5), 1))
      map->colours |= 1U << c;
  map->grid = (NdGainMap) {
    .columns = (int) columns,
    .rows = (int) rows,
    .x = nd_opcode_real (opcode, 16, ND_TYPE_DOUBLE) * area.width - 0.5,
    .y = nd_opcode_real (opcode, 14, ND_TYPE_DOUBLE) * area.height - 0.5,
    .step_x = (columns > 1 ? nd_opcode_real (opcode, 12, ND_TYPE_DOUBLE) : 1) * area.width,
    .step_y = (rows > 1 ? nd_opcode_real (opcode, 10, ND_TYPE_DOUBLE) : 1) * area.height,
  };
  for (int site = 0; site < 4; site++)
    if ((row_pitch == 1 || top == site >> 1) && (column_pitch == 1 || left == (site & 1)))
      map->sites |= 1U << site;
  return map->grid.step_x > 0.5 && map->grid.step_y > 0.5
         && fabs (map->grid.x) + fabs (map->grid.y) + map->grid.step_x + map->grid.step_y < 1e7;
}

double
nd_opcode_map_at (const NdOpcodeMap *map, double x, double y, int colour)
{
  const NdGainMap *grid = &map->grid;
  const double u = CLAMP ((x - grid->x) / grid->step_x, 0, grid->columns - 1);
  const double v = CLAMP ((y - grid->y) / grid->step_y, 0, grid->rows - 1);
  double gain = 0;

  for (int corner = 0; corner < 4; corner++)
    {
      const gint64 column = MIN ((int) u + (corner & 1), grid->columns - 1);
      const gint64 row = MIN ((int) v + (corner >> 1), grid->rows - 1);
      const gsize index = GAIN_MAP_HEADER / 4 + (row * grid->columns + column) * map->planes
                          + MIN (colour, map->planes - 1);

      gain += (corner & 1 ? u - floor (u) : 1 - u + floor (u))
              * (corner >> 1 ? v - floor (v) : 1 - v + floor (v))
              * nd_opcode_real (map->opcode, index, ND_TYPE_FLOAT);
    }
  return gain;
}

static void
merge_maps (const NdOpcodeMap *maps, int count, NdRect area, NdGainMap *merged)
{
  *merged = maps[0].grid;
  for (int i = 0; i < count; i++)
    {
      const NdGainMap *grid = &maps[i].grid;
      if (grid->columns != merged->columns || grid->rows != merged->rows || grid->x != merged->x
          || grid->y != merged->y || grid->step_x != merged->step_x
          || grid->step_y != merged->step_y || (gint64) grid->columns * grid->rows > 1 << 20)
        *merged = (NdGainMap) { COMMON_GRID,
                                COMMON_GRID,
                                0,
                                0,
                                (area.width - 1.0) / (COMMON_GRID - 1),
                                (area.height - 1.0) / (COMMON_GRID - 1) };
    }

  const gsize size = (gsize) merged->columns * merged->rows * 4;
  float *gains = g_new (float, size);
  float *next = gains;
  for (int row = 0; row < merged->rows; row++)
    for (int column = 0; column < merged->columns; column++)
      for (int site = 0; site < 4; site++)
        {
          double gain = 1;
          for (int i = 0; i < count; i++)
            if (maps[i].sites >> site & 1)
              gain *= nd_opcode_map_at (&maps[i], merged->x + column * merged->step_x,
                                        merged->y + row * merged->step_y, 0);
          *next++ = (float) CLAMP (gain, 1.0 / MAX_GAIN, MAX_GAIN);
        }
  merged->gains = g_bytes_new_take (gains, size * sizeof *gains);
}

void
nd_dng_apply_opcodes (NdFrame *frame, const NdIfd *raw, guint id, NdGainMap *map)
{
  const NdTag *list = nd_ifd_find (raw, id);
  NdOpcodeMap maps[MAX_GAIN_MAPS];
  int map_count = 0;
  int repairs = 0;
  gint64 skipped = -1;

  for (NdOpcode opcode = { 0 }; nd_opcode_next (list, &opcode);)
    {
      const guint kind = opcode.kind;
      const gboolean known = opcode.known;
      const gboolean may_repair = known && id == ND_TAG_OPCODES_1 && repairs < MAX_REPAIRS;
      gboolean done = FALSE;

      if (may_repair && (kind == OPCODE_BAD_CONSTANT || kind == OPCODE_BAD_LIST))
        {
          done = kind == OPCODE_BAD_LIST ? fix_list (frame, opcode) : fix_constant (frame, opcode);
          repairs++;
        }
      else if (known && kind == ND_OPCODE_GAIN_MAP && map && map_count < MAX_GAIN_MAPS)
        {
          done = nd_opcode_map_parse (opcode, frame->area, &maps[map_count])
                 && maps[map_count].colours & 1;
          map_count += done;
        }
      if (!done && (kind == ND_OPCODE_GAIN_MAP || !opcode.optional))
        skipped = kind;
    }

  if (map_count > 0)
    merge_maps (maps, map_count, frame->area, map);
  if (skipped >= 0)
    nd_frame_note (
        frame,
        _ ("a correction in the DNG (opcode %u) is damaged or unsupported, and was left out"),
        (guint) skipped);
}
