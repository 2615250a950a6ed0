/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs the searches for fixed patterns, and takes what they find out of the survey. */

#include "core/analysis/fixed.h"

/* A smaller picture has too few repeats to tell a sensor's pattern from a scene's. */
#define LEAST_SIDE 128

static void
correct_survey (const NdAnalysis *analysis)
{
  const NdSurvey *survey = analysis->survey;

  nd_noise_fit_clear (analysis->fit);
  for (NdBlock *block = survey->blocks; block < survey->blocks + survey->count; block++)
    {
      NdGroups groups;

      if (block->gaps || block->low == block->high)
        continue;
      nd_block_get_groups (survey, block, groups);
      memset (block->mean, 0, sizeof block->mean);
      for (int y = 0; y < ND_BLOCK; y++)
        {
          nd_fixed_read (analysis->recipe, block->left, block->top + y, ND_BLOCK,
                         block->samples[y]);
          for (int x = 0; x < ND_BLOCK; x++)
            block->mean[groups[y][x]] +=
                (double) block->samples[y][x] / block->counts[groups[y][x]];
        }
    }
}

gboolean
nd_resolve_fixed (const NdAnalysis *analysis, GError **error)
{
  const NdRecipe *recipe = analysis->recipe;

  if (!recipe->settings.repair_patterns || analysis->sensor->encoding != ND_ENCODING_LINEAR
      || MIN (recipe->mosaic->width, recipe->mosaic->height) < LEAST_SIDE)
    return TRUE;

  const NdNoise noise = nd_analysis_get_noise (analysis);
  if (!nd_find_lattice (analysis, &noise, error)
      || !nd_find_lines (analysis, &noise, ND_MAP_ROWS, error)
      || !nd_find_lines (analysis, &noise, ND_MAP_COLUMNS, error))
    return FALSE;
  if (nd_recipe_has_fixed (recipe))
    correct_survey (analysis);
  nd_find_cell_gains (analysis, &noise);
  if (recipe->maps[ND_MAP_CELL].values)
    correct_survey (analysis);
  nd_find_lossy_blocks (analysis, &noise);
  return TRUE;
}
