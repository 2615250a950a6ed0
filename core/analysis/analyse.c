/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns all that is unknown about a mosaic into numbers: given wins over read, and read over
 * guessed. */

#include "base/i18n.h"
#include "core/analysis/analysis.h"
#include "core/analysis/measure.h"
#include "core/colour.h"
#include "core/recipe.h"
#include "core/settings/settings.h"

#define ALL_FIELDS (2 * ND_FIELD_BASELINE - 1)

static const NdSensor neutral = {
  .known = ND_FIELD_WB | ND_FIELD_MATRIX,
  .wb = { 1, 1, 1 },
  .matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 },
};

void
nd_analysis_note (const NdAnalysis *analysis, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (analysis->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

/* The text lasts as long as the enclosing block. */
#define NUMBER(value)                                                                              \
  g_ascii_formatd ((char[G_ASCII_DTOSTR_BUF_SIZE]) { 0 }, G_ASCII_DTOSTR_BUF_SIZE, "%.5g", value)

/* A field that a file has filled with nonsense, such as a matrix of zeros, counts as missing. */
static void
merge (const NdAnalysis *analysis, const NdSensor *given, const NdSensor *read)
{
  NdRecipe *recipe = analysis->recipe;

  recipe->given = given->known & ALL_FIELDS;
  for (guint field = 1; field < ALL_FIELDS; field *= 2)
    {
      g_autoptr (GError) error = NULL;
      NdSensor alone = *read;

      alone.known &= field & ~recipe->given;
      if (nd_sensor_check (&alone, &error))
        recipe->read |= alone.known;
      else
        nd_analysis_note (analysis, _ ("a value in the file was ignored: %s"), error->message);
    }

  *analysis->sensor = neutral;
  analysis->sensor->known = 0;
  nd_sensor_copy_fields (analysis->sensor, read, recipe->read);
  nd_sensor_copy_fields (analysis->sensor, given, recipe->given);
}

static void
check_black (const NdAnalysis *analysis)
{
  const NdSensor *sensor = analysis->sensor;
  const NdBlack found = nd_measure_black (analysis->survey, sensor->white);
  const double lowest =
      MIN (MIN (sensor->black[0], sensor->black[1]), MIN (sensor->black[2], sensor->black[3]));
  const double black = nd_mean_black (sensor), slack = 0.004 * (sensor->white - black);

  if (found.darkest < lowest - MAX (slack, found.spread / 4))
    nd_analysis_note (
        analysis,
        _ ("the file's black level is %s, but the picture goes down to %s; if shadows are "
           "crushed, give a lower one"),
        NUMBER (black), NUMBER (found.darkest));
  else if (found.level > black + MAX (2 * slack, 4 * found.doubt))
    nd_analysis_note (
        analysis,
        _ ("the file's black level is %s, but the picture suggests %s; if shadows are pale or "
           "magenta, give that one"),
        NUMBER (black), NUMBER (found.level));
}

static double
guess_black (const NdAnalysis *analysis)
{
  const NdSurvey *survey = analysis->survey;
  const NdBlack found = nd_measure_black (survey, analysis->sensor->white);

  if (found.level != 0 || nd_cfa_get_kind (&survey->cfa) != ND_CFA_MONO
      || survey->count < ND_ENOUGH_BLOCKS)
    return found.level;
  return nd_measure_pedestal (survey, analysis->sensor, found.darkest, analysis->threads);
}

static void
resolve_levels (const NdAnalysis *analysis)
{
  NdSensor *sensor = analysis->sensor;
  const NdSurvey *survey = analysis->survey;
  const double least =
      MAX (MAX (sensor->black[0], sensor->black[1]), MAX (sensor->black[2], sensor->black[3]));
  const NdScale scale =
      sensor->known & ND_FIELD_WHITE
          ? (NdScale) { sensor->white, sensor->white, sensor->white >= 255, sensor->white <= 1 }
          : nd_measure_scale (analysis->recipe->mosaic, survey, least, analysis->threads);
  const gboolean from_camera =
      analysis->recipe->read & (ND_FIELD_WB | ND_FIELD_MATRIX) || least > 0;

  if (!(sensor->known & ND_FIELD_ENCODING) && !from_camera)
    {
      sensor->encoding = nd_measure_encoding (survey, scale.full);
      if (sensor->encoding == ND_ENCODING_SRGB)
        nd_analysis_note (analysis,
                          _ ("the mosaic is taken as sRGB-encoded; if it comes straight from a "
                             "sensor, give linear as the encoding"));
    }

  const gboolean linear = sensor->encoding == ND_ENCODING_LINEAR;
  sensor->white = linear ? scale.saturation : scale.full;

  if (linear && !(sensor->known & ND_FIELD_BLACK))
    {
      const double found = guess_black (analysis);
      const double level = scale.whole ? round (found) : found;
      const gboolean usable = scale.unit ? level < -0.02 : level < 0.9 * sensor->white;

      for (int site = 0; site < 4; site++)
        sensor->black[site] = usable ? MAX (level, -1e30) : 0;
    }
  /* A FITS file's black of 0 says where its numbers start, and is no claim about the sensor. */
  else if (linear && from_camera && analysis->recipe->read & ND_FIELD_BLACK
           && survey->count >= ND_ENOUGH_BLOCKS)
    check_black (analysis);
}

/* Levels that are sound one by one can still be the wrong way round. */
static gboolean
check_levels (const NdAnalysis *analysis, GError **error)
{
  const gboolean by_user = (analysis->recipe->given & (ND_FIELD_BLACK | ND_FIELD_WHITE)) != 0;
  NdSensor levels = *analysis->sensor;

  levels.known = ND_FIELD_BLACK | ND_FIELD_WHITE;
  if (!nd_sensor_check (&levels, error))
    {
      if (error && !by_user)
        (*error)->code = ND_ERROR_INPUT;
      return FALSE;
    }

  const NdSurvey *survey = analysis->survey;
  if (by_user && (survey->high < nd_mean_black (&levels) || survey->low > levels.white))
    nd_analysis_note (
        analysis,
        _ ("the samples run from about %s to %s, outside the black and white levels; give those "
           "in the file's own units"),
        NUMBER (survey->low), NUMBER (survey->high));
  return TRUE;
}

static void
resolve_colour (const NdAnalysis *analysis, const NdDevelop *develop)
{
  NdRecipe *recipe = analysis->recipe;
  NdSensor *sensor = analysis->sensor;

  /* Whatever a file or a preset says, nothing may tint a monochrome picture. */
  if (nd_cfa_get_kind (&analysis->survey->cfa) == ND_CFA_MONO)
    {
      nd_sensor_copy_fields (sensor, &neutral, ND_FIELD_WB | ND_FIELD_MATRIX);
      memcpy (recipe->auto_wb, neutral.wb, sizeof recipe->auto_wb);
      return;
    }

  nd_resolve_red_and_blue (analysis);
  nd_measure_balance (analysis->survey, sensor, recipe->auto_wb);
  if (!(sensor->known & ND_FIELD_WB) && develop->wb_mode == ND_WB_CUSTOM)
    {
      memcpy (sensor->wb, develop->wb, sizeof sensor->wb);
      recipe->given |= ND_FIELD_WB;
    }
  /* A photograph that was mosaicked has been balanced already. */
  else if (!(sensor->known & ND_FIELD_WB)
           && (sensor->encoding == ND_ENCODING_LINEAR || nd_measure_green_cast (analysis->survey)))
    {
      memcpy (sensor->wb, recipe->auto_wb, sizeof sensor->wb);
      if (develop->wb_mode == ND_WB_CAMERA && !nd_space_is_camera (develop->space))
        nd_analysis_note (analysis, _ ("the white balance is a guess, as the file records none; if "
                                       "the picture has a cast, give one"));
    }
  sensor->wb[0] /= sensor->wb[1];
  sensor->wb[2] /= sensor->wb[1];
  sensor->wb[1] = 1;

  if (!(sensor->known & ND_FIELD_MATRIX) && !nd_space_is_camera (develop->space))
    nd_analysis_note (analysis, _ ("colour is uncalibrated, as no camera matrix is known"));
}

NdRecipe *
nd_analyse (NdMosaic *mosaic, const NdSettings *settings, GError **error)
{
  g_return_val_if_fail (mosaic != NULL && settings != NULL, NULL);

  if (!nd_settings_check (settings, error))
    return NULL;

  g_autoptr (NdRecipe) recipe = nd_recipe_new (mosaic);
  g_autoptr (GPtrArray) notes = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  NdSensor *sensor = &recipe->settings.sensor;
  g_auto (NdNoiseFit) fit = { 0 };
  NdAnalysis analysis = { recipe, sensor, NULL, settings->threads, notes, &fit };

  recipe->settings = *settings;
  merge (&analysis, &settings->sensor, &mosaic->sensor);
  g_autoptr (NdSurvey) survey = analysis.survey = nd_resolve_filter (&analysis, error);
  if (!survey)
    return NULL;
  resolve_levels (&analysis);
  if (!check_levels (&analysis, error))
    return NULL;
  resolve_colour (&analysis, &settings->develop);
  if (!nd_resolve_fixed (&analysis, error))
    return NULL;
  nd_resolve_noise (&analysis);

  sensor->known = ALL_FIELDS;
  nd_resolve_floor (&analysis);
  recipe->defects =
      nd_find_defects (mosaic, sensor, settings->repair_hot_pixels, settings->threads);
  if (!nd_resolve_lens (&analysis, error))
    return NULL;
  recipe->notes = (GStrv) g_ptr_array_free (g_steal_pointer (&notes), FALSE);
  nd_recipe_set_develop (recipe, &settings->develop);
  return g_steal_pointer (&recipe);
}
