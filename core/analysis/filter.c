/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decides the colour filter: checks the one that a file records, or takes the one that shows. */

#include "base/i18n.h"
#include "core/analysis/analysis.h"
#include "core/analysis/measure.h"

static void
set_guess (NdSensor *sensor, const NdCfa *cfa)
{
  nd_sensor_set_cfa (sensor, cfa);
  sensor->known &= ~ND_FIELD_PATTERN;
}

static NdCfa
bayer_for (double diagonal)
{
  return nd_cfa_from_pattern (diagonal >= 0 ? ND_PATTERN_RGGB : ND_PATTERN_GRBG);
}

static void
check_recorded (const NdAnalysis *analysis, const NdSurvey *survey)
{
  NdCfa found = survey->cfa;

  if (nd_cfa_get_kind (&survey->cfa) == ND_CFA_BAYER)
    {
      const double diagonal = nd_measure_diagonal (survey, analysis->threads).score;
      if (fabs (diagonal) > ND_DIAGONAL_CERTAIN)
        found = bayer_for (diagonal);
    }
  else if (survey->by_site || survey->count < ND_ENOUGH_BLOCKS
           || !nd_measure_cell (survey, analysis->threads, &found))
    return;

  const NdCfa swapped = nd_cfa_swap_red_and_blue (&found);
  if (nd_cfa_equal (&survey->cfa, &found) || nd_cfa_equal (&survey->cfa, &swapped))
    return;

  g_autofree char *recorded = nd_cfa_format (&survey->cfa);
  g_autofree char *one = nd_cfa_format (&found), *other = nd_cfa_format (&swapped);
  nd_analysis_note (analysis,
                    _ ("the picture contradicts the file's pattern %s; if it shows a grid, give %s "
                       "or %s as the pattern"),
                    recorded, one, other);
}

static NdSurvey *
survey_known (const NdAnalysis *analysis, GError **error)
{
  const NdCfa cfa = nd_sensor_get_cfa (analysis->sensor);

  if (nd_cfa_get_kind (&cfa) == ND_CFA_OTHER)
    {
      g_autofree char *name = nd_cfa_format (&cfa);
      g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                   _ ("no model knows the colour filter %s, only Bayer, X-Trans, Quad Bayer and "
                      "monochrome"),
                   name);
      return NULL;
    }

  NdSurvey *survey = nd_survey_new (analysis->recipe->mosaic, &cfa, analysis->threads, error);
  if (survey && !(analysis->recipe->given & ND_FIELD_PATTERN))
    check_recorded (analysis, survey);
  return survey;
}

static NdSurvey *
survey_bare (const NdAnalysis *analysis, GError **error)
{
  const NdMosaic *mosaic = analysis->recipe->mosaic;
  NdCfa cfa = nd_cfa_from_kind (ND_CFA_BAYER);
  g_autoptr (NdSurvey) survey = nd_survey_new (mosaic, &cfa, analysis->threads, error);

  if (!survey)
    return NULL;

  if (nd_measure_cell (survey, analysis->threads, &cfa))
    {
      set_guess (analysis->sensor, &cfa);
      return nd_survey_new (mosaic, &cfa, analysis->threads, error);
    }

  const NdDiagonal diagonal = nd_measure_diagonal (survey, analysis->threads);
  if (MIN (fabs (diagonal.score), fabs (diagonal.clear)) < ND_DIAGONAL_SHOWN
      && survey->count >= ND_ENOUGH_BLOCKS)
    {
      g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                           _ ("this looks like a monochrome picture, not a mosaic; to denoise it "
                              "as one, give mono as the pattern, or else give its pattern"));
      return NULL;
    }
  cfa = bayer_for (diagonal.score);
  set_guess (analysis->sensor, &cfa);
  nd_survey_recolour (survey, &cfa);
  return g_steal_pointer (&survey);
}

NdSurvey *
nd_resolve_filter (const NdAnalysis *analysis, GError **error)
{
  return analysis->sensor->known & ND_FIELD_PATTERN ? survey_known (analysis, error)
                                                    : survey_bare (analysis, error);
}

void
nd_resolve_red_and_blue (const NdAnalysis *analysis)
{
  if (analysis->sensor->known & ND_FIELD_PATTERN)
    return;

  const NdCfa both[2] = { analysis->survey->cfa,
                          nd_cfa_swap_red_and_blue (&analysis->survey->cfa) };
  const gboolean swapped = nd_guess_swapped (analysis->survey, analysis->sensor);
  g_autofree char *guess = nd_cfa_format (&both[swapped]), *other = nd_cfa_format (&both[!swapped]);

  set_guess (analysis->sensor, &both[swapped]);
  nd_survey_recolour (analysis->survey, &both[swapped]);
  nd_analysis_note (
      analysis,
      _ ("the pattern %s is a guess; if red and blue are swapped, give %s as the pattern"), guess,
      other);
}
