/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns a source's mosaic upright, so that its picture can be written row by row. */

#include "base/parallel.h"
#include "io/format.h"
#include "io/metadata/lens.h"

#include <string.h>

#define BLOCK 64

/* An upright position is first transposed, then mirrored, to find the stored one. */
typedef struct
{
  gboolean transpose, flip_x, flip_y;
  int width, height; /* as stored */
} Turn;

static void
stored_position (const Turn *turn, int x, int y, int *stored_x, int *stored_y)
{
  const int u = turn->transpose ? y : x;
  const int v = turn->transpose ? x : y;

  *stored_x = turn->flip_x ? turn->width - 1 - u : u;
  *stored_y = turn->flip_y ? turn->height - 1 - v : v;
}

static int
stored_site (const Turn *turn, int site)
{
  int x;
  int y;

  stored_position (turn, site & 1, site >> 1, &x, &y);
  return nd_site (x, y);
}

static void
turn_sensor (const Turn *turn, NdSensor *sensor)
{
  const NdSensor stored = *sensor;
  NdCfa cfa = nd_sensor_get_cfa (sensor);

  cfa = nd_cfa_flip (&cfa, turn->flip_x ? turn->width : 0, turn->flip_y ? turn->height : 0);
  if (turn->transpose)
    cfa = nd_cfa_transpose (&cfa);
  nd_sensor_set_cfa (sensor, &cfa);
  sensor->known = stored.known;
  for (int site = 0; site < 4; site++)
    sensor->black[site] = stored.black[stored_site (turn, site)];
}

static NdRect
turn_rect (const Turn *turn, NdRect rect)
{
  if (turn->flip_x)
    rect.x = turn->width - rect.x - rect.width;
  if (turn->flip_y)
    rect.y = turn->height - rect.y - rect.height;
  return turn->transpose ? (NdRect) { rect.y, rect.x, rect.height, rect.width } : rect;
}

static gboolean
turn_gain_map (const Turn *turn, const NdGainMap *stored, NdMosaic *upright, GError **error)
{
  const Turn grid = { turn->transpose, turn->flip_x, turn->flip_y, stored->columns, stored->rows };
  const double right = stored->x + (stored->columns - 1) * stored->step_x;
  const double bottom = stored->y + (stored->rows - 1) * stored->step_y;
  NdGainMap map = *stored;

  map.x = turn->flip_x ? turn->width - 1 - right : stored->x;
  map.y = turn->flip_y ? turn->height - 1 - bottom : stored->y;
  if (turn->transpose)
    map = (NdGainMap) { map.rows, map.columns, map.y, map.x, map.step_y, map.step_x };

  gsize size;
  const float *from = g_bytes_get_data (stored->gains, &size);
  float *to = nd_try_alloc (size, error);
  if (!to)
    return FALSE;

  for (int i = 0; i < map.columns * map.rows; i++)
    {
      int x;
      int y;
      stored_position (&grid, i % map.columns, i / map.columns, &x, &y);
      for (int site = 0; site < 4; site++)
        to[4 * i + site] = from[4 * (y * stored->columns + x) + stored_site (turn, site)];
    }

  g_autoptr (GBytes) gains = g_bytes_new_take (to, size);
  map.gains = gains;
  return nd_mosaic_set_gain_map (upright, &map, error);
}

static void
turn_vector (const Turn *turn, float vector[2])
{
  const float x = turn->flip_x ? 0 - vector[0] : vector[0];
  const float y = turn->flip_y ? 0 - vector[1] : vector[1];

  vector[0] = turn->transpose ? y : x;
  vector[1] = turn->transpose ? x : y;
}

static void
turn_lens (const Turn *turn, NdLens *lens)
{
  const Turn grid = { turn->transpose, turn->flip_x, turn->flip_y, ND_LENS_GRID, ND_LENS_GRID };
  const Turn unsigned_turn = { turn->transpose };
  g_autofree NdLens *stored = g_memdup2 (lens, sizeof *lens);

  lens->frame = turn_rect (turn, lens->frame);
  if (turn->flip_x)
    lens->centre[0] = (float) turn->width - 1 - lens->centre[0];
  if (turn->flip_y)
    lens->centre[1] = (float) turn->height - 1 - lens->centre[1];
  turn_vector (&unsigned_turn, lens->centre);
  turn_vector (&unsigned_turn, lens->radius);
  turn_vector (turn, lens->tilt);
  for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
    {
      int x, y;

      stored_position (&grid, i % ND_LENS_GRID, i / ND_LENS_GRID, &x, &y);
      memcpy (nd_lens_gains (lens, i), stored->gains[y][x], sizeof stored->gains[y][x]);
    }
}

static void
turn_suspects (const Turn *turn, const NdMosaic *stored, NdMosaic *upright)
{
  gsize count;
  const int *from = nd_mosaic_get_suspects (stored, &count);
  g_autofree int *to = g_new (int, 2 * count);

  for (gsize i = 0; i < count; i++)
    {
      const NdRect pixel = turn_rect (turn, (NdRect) { from[2 * i], from[2 * i + 1], 1, 1 });
      to[2 * i] = pixel.x;
      to[2 * i + 1] = pixel.y;
    }
  nd_mosaic_set_suspects (upright, to, count);
}

typedef struct
{
  const Turn *turn;
  const NdMosaic *stored;
  NdSamples *upright;
} Copy;

/* Block by block, so that a transposed read stays in the cache. */
static void
copy_band (int band, int worker, gpointer data)
{
  const Copy *copy = data;
  const Turn *turn = copy->turn;
  const NdSamples *to = copy->upright;
  const gssize size = (gssize) nd_sample_bytes (to->type);
  const guint8 *base = nd_mosaic_get_row (copy->stored, 0);
  const gssize stride = (const guint8 *) nd_mosaic_get_row (copy->stored, 1) - base;
  const gssize step_x = turn->flip_x ? -size : size;
  const gssize step_y = turn->flip_y ? -stride : stride;
  const gssize step = turn->transpose ? step_y : step_x;

  for (int left = 0; left < to->width; left += BLOCK)
    for (int y = band * BLOCK; y < MIN ((band + 1) * BLOCK, to->height); y++)
      {
        const int count = MIN (BLOCK, to->width - left);
        guint8 *out = (guint8 *) to->data + ((gssize) y * to->width + left) * size;
        int u;
        int v;

        stored_position (turn, left, y, &u, &v);
        const guint8 *in = base + v * stride + u * size;
        for (gssize i = 0; i < count; i++)
          if (size == 2)
            memcpy (out + 2 * i, in + i * step, 2);
          else
            memcpy (out + 4 * i, in + i * step, 4);
      }
}

static Turn
turn_of (int o, int width, int height)
{
  return (Turn) {
    .transpose = o >= 5,
    .flip_x = o == 2 || o == 3 || o == 7 || o == 8,
    .flip_y = o == 3 || o == 4 || o == 6 || o == 7,
    .width = width,
    .height = height,
  };
}

static Turn
reverse (Turn turn)
{
  return turn.transpose ? (Turn) { TRUE, turn.flip_y, turn.flip_x, turn.height, turn.width } : turn;
}

void
nd_sensor_turn_back (NdSensor *sensor, int orientation, int width, int height)
{
  const Turn back = reverse (turn_of (orientation, width, height));

  turn_sensor (&back, sensor);
}

void
nd_fringes_turn (NdFringes *fringes, int orientation, gboolean back)
{
  const Turn there = turn_of (orientation, 0, 0), turn = back ? reverse (there) : there;

  for (int i = 0; i < 2; i++)
    {
      turn_vector (&turn, fringes->shape[i].offset);
      turn_vector (&turn, fringes->shape[i].tilt);
    }
}

gboolean
nd_source_turn_upright (NdSource *source, NdSensor *given, GError **error)
{
  if (source->orientation == 1)
    return TRUE;

  const Turn turn = turn_of (source->orientation, nd_mosaic_get_width (source->mosaic),
                             nd_mosaic_get_height (source->mosaic));
  const NdRect all = turn_rect (&turn, (NdRect) { 0, 0, turn.width, turn.height });
  const NdSampleType type = nd_mosaic_get_sample_type (source->mosaic);
  NdSamples samples;
  Copy copy = { &turn, source->mosaic, &samples };

  if (!nd_samples_init (&samples, type, all.width, all.height, 1, error))
    return FALSE;
  nd_parallel_for ((all.height + BLOCK - 1) / BLOCK, 0, copy_band, &copy);

  NdSensor sensor = *nd_mosaic_get_sensor (source->mosaic);
  turn_sensor (&turn, &sensor);

  const gsize stride = all.width * nd_sample_bytes (type);
  const NdGainMap *map = nd_mosaic_get_gain_map (source->mosaic);
  g_autoptr (GBytes) bytes = g_bytes_new_take (samples.data, stride * all.height);
  g_autoptr (NdMosaic) upright =
      nd_mosaic_new (bytes, type, all.width, all.height, stride, &sensor, error);
  if (!upright || (map && !turn_gain_map (&turn, map, upright, error)))
    return FALSE;

  turn_suspects (&turn, source->mosaic, upright);
  if (given)
    turn_sensor (&turn, given);
  if (source->lens)
    turn_lens (&turn, &source->lens->own);
  nd_mosaic_unref (source->mosaic);
  source->mosaic = g_steal_pointer (&upright);
  source->crop = turn_rect (&turn, source->crop);
  source->pixel_aspect = turn.transpose ? 1 / source->pixel_aspect : source->pixel_aspect;
  source->orientation = 1;
  return TRUE;
}
