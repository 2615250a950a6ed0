/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An analysis under way, for the files that resolve its fields. */

#pragma once

#include "core/analysis/measure.h"
#include "core/analysis/spectrum.h"
#include "core/recipe.h"

/* Fewer blocks than this cannot show that a picture is no mosaic, or that a file is wrong. */
#define ND_ENOUGH_BLOCKS 64

typedef struct
{
  NdNoise noise;
  NdReading *readings; /* that it was fitted to, or NULL if nothing is measured */
} NdNoiseFit;

static inline void
nd_noise_fit_clear (NdNoiseFit *fit)
{
  g_clear_pointer (&fit->readings, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdNoiseFit, nd_noise_fit_clear)

typedef struct
{
  NdRecipe *recipe;
  NdSensor *sensor; /* the recipe's; `known` holds what was given or read */
  NdSurvey *survey;
  int threads;
  GPtrArray *notes;
  NdNoiseFit *fit; /* of the survey; whatever changes that clears it */
} NdAnalysis;

G_GNUC_PRINTF (2, 3)
void nd_analysis_note (const NdAnalysis *analysis, const char *format, ...);

/* Settles the colour filter, but for which is red and which blue, and surveys the mosaic by it. */
NdSurvey *nd_resolve_filter (const NdAnalysis *analysis, GError **error);
/* It needs the levels. */
void nd_resolve_red_and_blue (const NdAnalysis *analysis);
/* It needs the levels, and measures only once. */
NdNoise nd_analysis_get_noise (const NdAnalysis *analysis);
/* It needs the levels, and corrects the survey by the fixed patterns that it finds. */
gboolean nd_resolve_fixed (const NdAnalysis *analysis, GError **error);
/* It needs the levels, and fills the recipe's maps of noise. */
void nd_resolve_noise (const NdAnalysis *analysis);
/* It needs the noise. */
void nd_resolve_floor (const NdAnalysis *analysis);
/* It needs the whole sensor, and may replace the recipe's mosaic. */
gboolean nd_resolve_lens (const NdAnalysis *analysis, GError **error);
