/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Resamples the mosaic's pixels into the picture's: it stretches them, and undoes distortion. */

#include "core/stages/frame.h"

#include "base/rect.h"
#include "base/wide.h"
#include "core/recipe.h"
#include "core/sensor/mosaic.h"

#include <math.h>

#define TAPS ND_WARP_TAPS
#define REACH (TAPS / 2 + 2)
/* Pixels whose places and weights are worked out together, in loops that can be vectorised. */
#define RUN 64
/* An area's edge is so nearly straight in the mosaic that every such pixel of it will do. */
#define EDGE_STEP 16

/* A pixel, and the next one's red. */
typedef float Pixel __attribute__ ((vector_size (16), aligned (4), may_alias));
/* Two pixels, and two values of the next. */
typedef float PixelPair __attribute__ ((vector_size (32), aligned (4), may_alias));

typedef struct
{
  float places[RUN];
  int first[RUN]; /* the first tap, counted from the input's edge */
  float weights[TAPS][RUN];
} Taps;

NdWarp
nd_recipe_warp (const NdRecipe *recipe, const float **moves)
{
  const NdFraming *framing = &recipe->framing;
  const NdMap *map = &recipe->maps[ND_MAP_WARP];
  const double step_x = (double) framing->crop.width / framing->width;
  const double step_y = (double) framing->crop.height / framing->height;
  NdWarp warp = { (float) (framing->crop.x + (step_x - 1) / 2),
                  (float) (framing->crop.y + (step_y - 1) / 2), (float) step_x, (float) step_y };

  *moves = map->values ? g_bytes_get_data (map->values, NULL) : NULL;
  if (*moves)
    {
      warp.columns = map->columns;
      warp.rows = map->rows;
      warp.points_x = (float) (1 / map->step_x);
      warp.points_y = (float) (1 / map->step_y);
    }
  return warp;
}

static void
find_taps (Taps *taps, int origin)
{
  for (int i = 0; i < RUN; i++)
    {
      const int cut = (int) taps->places[i];
      const int whole = cut - ((float) cut > taps->places[i]);

      taps->first[i] = whole - ND_WARP_BEFORE - origin;
#pragma GCC unroll 6
      for (int k = 0; k < TAPS; k++)
        taps->weights[k][i] = nd_warp_weight (k, taps->places[i] - (float) whole);
    }
}

static inline Pixel
pixel_at (const float *rgb, gsize index)
{
  return *(const Pixel *) (rgb + index);
}

/* Sums two columns of taps. `wide` is a constant, since without AVX a PixelPair is slow. */
static inline void
sum_columns (const float *top, gsize stride, const Taps *y, int i, gboolean wide, Pixel sums[2])
{
  if (wide)
    {
      PixelPair pair = y->weights[0][i] * *(const PixelPair *) top;
#pragma GCC unroll 6
      for (gsize j = 1; j < TAPS; j++)
        pair += y->weights[j][i] * *(const PixelPair *) (top + j * stride);
      sums[0] = (Pixel) { pair[0], pair[1], pair[2], pair[3] };
      sums[1] = (Pixel) { pair[3], pair[4], pair[5], pair[6] };
      return;
    }
  sums[0] = y->weights[0][i] * pixel_at (top, 0);
  sums[1] = y->weights[0][i] * pixel_at (top, 3);
#pragma GCC unroll 6
  for (gsize j = 1; j < TAPS; j++)
    {
      sums[0] += y->weights[j][i] * pixel_at (top, j * stride);
      sums[1] += y->weights[j][i] * pixel_at (top, j * stride + 3);
    }
}

/* Reads two floats beyond each row of taps. */
static inline void
resample (const float *corner, gsize stride, const Taps *x, const Taps *y, int i, gboolean wide,
          float *rgb)
{
  const gsize nearest = ND_WARP_BEFORE * (stride + 3);
  const Pixel a = pixel_at (corner, nearest), b = pixel_at (corner, nearest + 3);
  const Pixel c = pixel_at (corner, nearest + stride), d = pixel_at (corner, nearest + stride + 3);
  float limited[4];
  Pixel sum = { 0 };

#pragma GCC unroll 3
  for (gsize k = 0; k < TAPS; k += 2)
    {
      Pixel columns[2];

      sum_columns (corner + 3 * k, stride, y, i, wide, columns);
      sum += x->weights[k][i] * columns[0] + x->weights[k + 1][i] * columns[1];
    }
  for (int lane = 0; lane < 4; lane++)
    limited[lane] = nd_warp_limit (sum[lane], a[lane], b[lane], c[lane], d[lane]);
  memcpy (rgb, limited, 3 * sizeof (float));
}

static void
resample_run (const NdImage *input, const Taps *x, const Taps *y, int count, gboolean wide,
              float *rgb)
{
  const int width = input->rect.width, height = input->rect.height;
  float held[TAPS * TAPS * 3 + 2] = { 0 };

  for (int i = 0; i < count; i++, rgb += 3)
    {
      const int left = x->first[i], top = y->first[i];
      const gboolean inside = left >= 0 && top >= 0 && left + TAPS < width && top + TAPS <= height;

      for (int k = 0; !inside && k < TAPS * TAPS; k++)
        memcpy (held + (gsize) 3 * k,
                input->rgb + CLAMP (top + k / TAPS, 0, height - 1) * input->stride
                    + (gsize) 3 * CLAMP (left + k % TAPS, 0, width - 1),
                3 * sizeof (float));
      resample (inside ? input->rgb + top * input->stride + (gsize) 3 * left : held,
                inside ? input->stride : (gsize) 3 * TAPS, x, y, i, wide, rgb);
    }
}

/* From the mosaic's pixels to squares of them, the first of which keeps the number `origin`. */
static void
reduce (Taps *taps, int origin, int reduction)
{
  for (int i = 0; i < RUN; i++)
    taps->places[i] =
        (taps->places[i] - (float) origin + 0.5f) / (float) reduction - 0.5f + (float) origin;
}

static void
sample_row (const NdRecipe *recipe, const NdImage *input, int reduction, int x, int y, int count,
            gboolean wide, float *rgb)
{
  const float *moves;
  NdWarp warp = nd_recipe_warp (recipe, &moves);
  Taps across = { 0 }, down = { 0 };

  warp.x += warp.step_x * (float) (reduction - 1) / 2;
  warp.y += warp.step_y * (float) (reduction - 1) / 2;
  for (int start = 0; start < count; start += RUN)
    {
      const int length = MIN (RUN, count - start);

      for (int i = 0; i < length; i++)
        nd_warp_locate (&warp, moves, x + (start + i) * reduction, y, &across.places[i],
                        &down.places[i]);
      if (reduction > 1)
        {
          reduce (&across, input->rect.x, reduction);
          reduce (&down, input->rect.y, reduction);
        }
      find_taps (&across, input->rect.x);
      find_taps (&down, input->rect.y);
      resample_run (input, &across, &down, length, wide, rgb + (gsize) 3 * start);
    }
}

ND_WIDE static void
sample_row_wide (const NdRecipe *recipe, const NdImage *input, int reduction, int x, int y,
                 int count, float *rgb)
{
  sample_row (recipe, input, reduction, x, y, count, TRUE, rgb);
}

void
nd_frame_sample_row (const NdRecipe *recipe, const NdImage *input, int reduction, int x, int y,
                     int count, float *rgb)
{
  if (nd_has_wide ())
    sample_row_wide (recipe, input, reduction, x, y, count, rgb);
  else
    sample_row (recipe, input, reduction, x, y, count, FALSE, rgb);
}

gboolean
nd_recipe_is_framed (const NdRecipe *recipe)
{
  const NdFraming *framing = &recipe->framing;

  return recipe->maps[ND_MAP_WARP].values || framing->width != framing->crop.width
         || framing->height != framing->crop.height;
}

static gboolean
frame_applies (const NdRecipe *recipe, const NdTransform *transform)
{
  return nd_recipe_is_framed (recipe);
}

/* A warp never folds, so an area's edge bounds it in the mosaic too. */
static NdRect
frame_needs (const NdRecipe *recipe, const NdRect *output)
{
  const float *moves;
  const NdWarp warp = nd_recipe_warp (recipe, &moves);
  const NdRect whole = { 0, 0, recipe->mosaic->width, recipe->mosaic->height };
  const NdRect *bounds = moves ? &whole : &recipe->framing.crop;
  const int right = output->width - 1, bottom = output->height - 1;
  NdRect under = { 0 };

  for (int along = 0; along < MAX (right, bottom) + EDGE_STEP; along += EDGE_STEP)
    for (int side = 0; side < 4; side++)
      {
        float x, y;

        nd_warp_locate (&warp, moves,
                        output->x + (side < 2 ? MIN (along, right) : side % 2 * right),
                        output->y + (side < 2 ? side * bottom : MIN (along, bottom)), &x, &y);
        const NdRect pixel = { CLAMP ((int) x, bounds->x, bounds->x + bounds->width - 1),
                               CLAMP ((int) y, bounds->y, bounds->y + bounds->height - 1), 1, 1 };
        under = nd_rect_union (&under, &pixel);
      }

  const NdRect reached = nd_rect_grow (&under, REACH);
  return nd_rect_intersect (&reached, bounds);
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

const NdStage nd_frame_stage = { frame_applies, frame_needs, REACH, 0, frame_run };
