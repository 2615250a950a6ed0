/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The inside of a recipe: what the analysis found, and what rendering reads. */

#pragma once

#include "neural-demosaic.h"

/* A sample that rendering replaces: hot, dead or not finite. */
typedef struct
{
  int x, y;
  float value; /* in the samples' units */
} NdDefect;

/* The farthest that the analysis looks from a pixel to judge and repair it. */
#define ND_DEFECT_REACH 8

struct NdRecipe
{
  NdMosaic *mosaic;
  NdSettings settings; /* resolved */
  guint given, read;   /* NdField bits; the other fields were guessed */
  double auto_wb[3];   /* what ND_WB_AUTO means for this picture */
  GArray *defects;     /* of NdDefect, sorted by row; every sample that is not finite is here */
  GStrv notes;
};

/* An empty recipe that holds the mosaic, for the analysis to fill. */
NdRecipe *nd_recipe_new (NdMosaic *mosaic);

/* Stores `develop` with its white balance resolved. Sensor and auto_wb must be filled. */
void nd_recipe_set_develop (NdRecipe *recipe, const NdDevelop *develop);
