/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reduces pictures until no demosaicing is left in them, and cuts them into crops. */

#include "adapt/truth.h"

#include "net/half.h"

#define MOSAIC_REDUCTION 4
/* A larger picture is taken to be as its camera made it, with two colours in three interpolated. */
#define MOST_PIXELS_AS_THEY_ARE 4000000
#define BRIGHTEST 16.0f

static guint16
to_half (float light)
{
  return nd_float_to_half (isfinite (light) ? CLAMP (light, -1.0f, BRIGHTEST) : 0.0f);
}

static float *
make_light_table (guint top)
{
  const NdColourimetry *curve = nd_space_describe (ND_SPACE_SRGB);
  float *table = g_new (float, top + 1);

  for (guint i = 0; i <= top; i++)
    {
      const double v = (double) i / top;
      table[i] =
          (float) (v < curve->knee ? v / curve->slope
                                   : pow ((v + curve->offset) / (1 + curve->offset), curve->gamma));
    }
  return table;
}

/* The mean of a square of pixels. */
static float
light_at (const NdSamples *samples, const float *table, int x, int y, int colour, int side)
{
  float sum = 0;

  for (int j = y * side; j < (y + 1) * side; j++)
    for (int i = x * side; i < (x + 1) * side; i++)
      {
        const float value = nd_sample_at (samples->data, samples->type,
                                          ((gsize) j * samples->width + i) * 3 + colour);
        sum += samples->type == ND_SAMPLE_FLOAT ? value : table[(int) value];
      }
  return sum / (float) (side * side);
}

GPtrArray *
nd_truth_from_photo (const NdPhoto *photo, guint most, GError **error)
{
  const NdSamples *samples = &photo->samples;
  const gboolean large = (gint64) samples->width * samples->height > MOST_PIXELS_AS_THEY_ARE;
  const int side = large && !photo->halved ? 2 : 1;
  g_autoptr (GArray) places =
      nd_crops_place (samples->width / side, samples->height / side, most, error);

  if (!places)
    return NULL;

  g_autofree float *table = make_light_table (photo->top);
  GPtrArray *crops = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < places->len; i++)
    {
      const NdRect *at = &g_array_index (places, NdRect, i);
      NdTruth *crop = g_new0 (NdTruth, 1);

      for (int y = 0; y < ND_CROP; y++)
        for (int x = 0; x < ND_CROP; x++)
          for (int c = 0; c < 3; c++)
            crop->pixels[y][x][c] =
                to_half (light_at (samples, table, at->x + x, at->y + y, c, side));
      g_ptr_array_add (crops, crop);
    }
  return crops;
}

static NdTruth *
reduce (const NdRecipe *recipe, const NdRect *at, GError **error)
{
  const NdRect area = { at->x * MOSAIC_REDUCTION, at->y * MOSAIC_REDUCTION,
                        ND_CROP * MOSAIC_REDUCTION, ND_CROP * MOSAIC_REDUCTION };
  g_autofree float *light = g_new (float, ND_CROP *ND_CROP * 3);

  if (!nd_render_plain (recipe, &area, MOSAIC_REDUCTION, light, sizeof (float) * ND_CROP * 3,
                        error))
    return NULL;

  NdTruth *crop = g_new0 (NdTruth, 1);
  const float *next = light;
  for (int y = 0; y < ND_CROP; y++)
    for (int x = 0; x < ND_CROP; x++)
      for (int c = 0; c < 3; c++)
        crop->pixels[y][x][c] = to_half (*next++);
  nd_sensor_copy_fields (&crop->colours, &nd_recipe_get_settings (recipe)->sensor,
                         ND_FIELD_WB | ND_FIELD_MATRIX);
  return crop;
}

GPtrArray *
nd_truth_from_mosaic (NdMosaic *mosaic, const NdSettings *settings, guint most, GError **error)
{
  g_autoptr (GArray) places =
      nd_crops_place (nd_mosaic_get_width (mosaic) / MOSAIC_REDUCTION,
                      nd_mosaic_get_height (mosaic) / MOSAIC_REDUCTION, most, error);
  NdSettings linear = *settings;

  linear.develop.look = ND_LOOK_NONE;
  linear.develop.space = ND_SPACE_LINEAR_SRGB;
  linear.develop.depth = ND_DEPTH_FLOAT;

  g_autoptr (NdRecipe) recipe = places ? nd_analyse (mosaic, &linear, error) : NULL;
  if (!recipe)
    return NULL;

  g_autoptr (GPtrArray) crops = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < places->len; i++)
    {
      NdTruth *crop = reduce (recipe, &g_array_index (places, NdRect, i), error);
      if (!crop)
        return NULL;
      g_ptr_array_add (crops, crop);
    }
  return g_steal_pointer (&crops);
}
