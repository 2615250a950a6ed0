/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns all that is unknown about a mosaic into numbers. */

#include "base/i18n.h"
#include "core/analysis/survey.h"
#include "core/recipe.h"

#include <math.h>

static void
take_fields (NdSensor *to, const NdSensor *from, guint fields)
{
  if (fields & ND_FIELD_PATTERN)
    to->pattern = from->pattern;
  if (fields & ND_FIELD_BLACK)
    memcpy (to->black, from->black, sizeof to->black);
  if (fields & ND_FIELD_WHITE)
    to->white = from->white;
  if (fields & ND_FIELD_ENCODING)
    to->encoding = from->encoding;
  if (fields & ND_FIELD_WB)
    memcpy (to->wb, from->wb, sizeof to->wb);
  if (fields & ND_FIELD_MATRIX)
    {
      memcpy (to->matrix, from->matrix, sizeof to->matrix);
      memcpy (to->daylight, from->daylight, sizeof to->daylight);
    }
  if (fields & ND_FIELD_NOISE)
    {
      to->shot = from->shot;
      to->read = from->read;
    }
  if (fields & ND_FIELD_BASELINE)
    to->baseline = from->baseline;
  to->known |= fields;
}

static NdPattern
guess_pattern (const NdSurvey *survey)
{
  double falling = 0, rising = 0;
  for (int i = 0; i < survey->count; i++)
    {
      falling += fabsf (survey->blocks[i].mean[0] - survey->blocks[i].mean[3]);
      rising += fabsf (survey->blocks[i].mean[1] - survey->blocks[i].mean[2]);
    }
  return rising <= falling ? ND_PATTERN_RGGB : ND_PATTERN_GRBG;
}

static void
grey_world (const NdSurvey *survey, const NdSensor *sensor, double wb[3])
{
  double sum[4] = { 0 };
  for (int i = 0; i < survey->count; i++)
    for (int place = 0; place < 4; place++)
      sum[place ^ sensor->pattern] += survey->blocks[i].mean[place] - sensor->black[place];
  const double green = (sum[1] + sum[2]) / 2;
  wb[0] = sum[0] > 0 && green > 0 ? CLAMP (green / sum[0], 0.25, 8) : 1;
  wb[1] = 1;
  wb[2] = sum[3] > 0 && green > 0 ? CLAMP (green / sum[3], 0.25, 8) : 1;
}

static void
guess_noise (const NdSurvey *survey, NdSensor *sensor)
{
  const double range = sensor->white - sensor->black[0];
  double energy = 0, light = 0;
  for (int i = 0; i < survey->count; i++)
    for (int y = 0; y < ND_BLOCK; y += 4)
      for (int x = 0; x < ND_BLOCK; x += 4)
        {
          const NdBlock *b = &survey->blocks[i];
          energy += fabsf (b->samples[y][x] - b->samples[y][x + 2] - b->samples[y + 2][x]
                           + b->samples[y + 2][x + 2]);
          light++;
        }
  sensor->shot = 0;
  sensor->read = pow (energy / light / range / 2, 2);
}

static void
find_gaps (const NdMosaic *mosaic, const NdSensor *sensor, GArray *defects)
{
  for (int y = 0; mosaic->type == ND_SAMPLE_FLOAT && y < mosaic->height; y++)
    for (int x = 0; x < mosaic->width; x++)
      if (!isfinite (nd_mosaic_sample (mosaic, x, y)))
        {
          double sum = 0;
          int count = 0;
          for (int i = 0; i < 9; i++)
            {
              const float v =
                  nd_mosaic_sample (mosaic, nd_mirror (x + i % 3 * 2 - 2, mosaic->width),
                                    nd_mirror (y + i / 3 * 2 - 2, mosaic->height));
              sum += isfinite (v) ? v : 0;
              count += !!isfinite (v);
            }
          const NdDefect defect = {
            x, y, (float)(count ? sum / count : sensor->black[(y & 1) * 2 + (x & 1)])
          };
          g_array_append_val (defects, defect);
        }
}

NdRecipe *
nd_analyse (NdMosaic *mosaic, const NdSettings *settings, GError **error)
{
  if (!nd_settings_check (settings, error))
    return NULL;

  g_autoptr (NdRecipe) recipe = nd_recipe_new (mosaic);
  g_autoptr (GStrvBuilder) notes = g_strv_builder_new ();
  recipe->settings = *settings;
  recipe->given = settings->sensor.known;
  recipe->read = mosaic->sensor.known & ~recipe->given;

  NdSensor *sensor = &recipe->settings.sensor;
  *sensor = (NdSensor){ .matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 } };
  take_fields (sensor, &mosaic->sensor, recipe->read);
  take_fields (sensor, &settings->sensor, recipe->given);

  g_autoptr (NdSurvey) survey = nd_survey_new (mosaic, 2048, settings->threads);
  if (!survey->count)
    {
      g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                           _("The picture holds no finite samples."));
      return NULL;
    }

  if (!(sensor->known & ND_FIELD_WHITE))
    sensor->white = mosaic->type == ND_SAMPLE_FLOAT && survey->high < 4
                        ? 1
                        : exp2 (ceil (log2 (MAX (survey->high, 255) + 1))) - 1;
  for (int place = 0; place < 4; place++)
    if (sensor->white <= sensor->black[place])
      {
        g_set_error_literal (error, ND_ERROR, ND_ERROR_SETTINGS,
                             _("The white level must be above the black level."));
        return NULL;
      }
  if (!(sensor->known & ND_FIELD_PATTERN))
    {
      sensor->pattern = guess_pattern (survey);
      g_strv_builder_add (notes,
                          _("Red and blue are a guess. If they are swapped, give the pattern."));
    }
  grey_world (survey, sensor, recipe->auto_wb);
  if (!(sensor->known & ND_FIELD_WB))
    {
      const gboolean custom = settings->develop.wb_mode == ND_WB_CUSTOM;
      memcpy (sensor->wb, custom ? settings->develop.wb : recipe->auto_wb, sizeof sensor->wb);
      recipe->given |= custom ? ND_FIELD_WB : 0;
    }
  sensor->wb[0] /= sensor->wb[1];
  sensor->wb[2] /= sensor->wb[1];
  sensor->wb[1] = 1;
  if (!(sensor->known & ND_FIELD_NOISE))
    guess_noise (survey, sensor);
  if (!(sensor->known & ND_FIELD_MATRIX) && nd_space_describe (settings->develop.space))
    g_strv_builder_add (notes, _("Colour is uncalibrated, as no camera matrix is known."));
  sensor->known = ND_FIELD_BASELINE * 2 - 1;

  g_clear_pointer (&recipe->defects, g_array_unref);
  recipe->defects = g_array_new (FALSE, FALSE, sizeof (NdDefect));
  find_gaps (mosaic, sensor, recipe->defects);
  g_strfreev (recipe->notes);
  recipe->notes = g_strv_builder_end (notes);
  nd_recipe_set_develop (recipe, &settings->develop);
  return g_steal_pointer (&recipe);
}
