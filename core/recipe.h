/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The inside of a recipe: what the analysis found, and what rendering reads. */

#pragma once

#include "core/map.h"
#include "core/render/lossy.h"
#include "neural-demosaic.h"

/* A sample that rendering replaces: hot, dead or not finite. */
typedef struct
{
  int x, y;
  float value; /* in the samples' units */
} NdDefect;

/* The farthest that the analysis looks from a pixel to judge and repair it. */
#define ND_DEFECT_REACH 8

/* What varies over a picture. The engines evaluate these maps for each sample. */
typedef enum
{
  /* Red's dy and dx, then blue's, in pixels: the sample at (y, x) records its colour of the aligned
   * picture at (y + dy, x + dx). Only a model for which nd_model_takes_shifts () is told them. */
  ND_MAP_SHIFTS,
  ND_MAP_NOISE, /* factors on the sensor's shot and read, before any gain map */
  /* One row of factors on the variance. Its x is the stops by which a sample lies under white. */
  ND_MAP_BRIGHTNESS,
  /* dy and dx from a place behind a perfect lens to the mosaic's. Only the frame stage reads it. */
  ND_MAP_WARP,
  /* The gains of the sensor's fixed patterns, which gathering divides out. This has a row for each
   * of the mosaic's, with a gain for each colour. */
  ND_MAP_ROWS,
  /* A gain for each column. Each of its points in y takes nd_fixed_period () rows, for the mosaic's
   * rows in turn, so nd_map_at () cannot read it. */
  ND_MAP_COLUMNS,
  ND_MAP_STRIPES, /* one row with the x of each column that has a gain, if few have */
  ND_MAP_CELL,    /* a gain for each position in the square of nd_fixed_period (), row by row */
  ND_MAP_LATTICE, /* a point for each pixel of a cell that repeats; 0 for a blind pixel */
  ND_N_MAPS,
} NdMapKind;

/* Sigmas of the lens's blur, in pixels. */
typedef struct
{
  double centre, corner;
} NdSoftness;

/* Measured when a recipe first needs it, and shared with those that are adjusted from it. */
typedef struct
{
  gsize measured;
  NdSoftness value;
} NdLateSoftness;

struct NdRecipe
{
  NdMosaic *mosaic;
  NdSettings settings; /* resolved */
  guint given, read;   /* NdField bits; the other fields were guessed */
  double auto_wb[3];   /* what ND_WB_AUTO means for this picture */
  NdLateSoftness *softness;
  GArray *defects; /* of NdDefect, sorted by row; every sample that is not finite is here */
  double photon;   /* the size of a count, if shadows are told to the network as counts */
  GStrv notes;
  NdMap maps[ND_N_MAPS]; /* owned; any may have no values */
  NdRect lattice;        /* where ND_MAP_LATTICE holds */
  NdLossy lossy;
  NdFraming framing;
};

/* An empty recipe that holds the mosaic, for the analysis to fill. */
NdRecipe *nd_recipe_new (NdMosaic *mosaic);

/* Stores `develop` with its white balance resolved, and its softness if it sharpens. Sensor and
 * auto_wb must be filled.
 */
void nd_recipe_set_develop (NdRecipe *recipe, const NdDevelop *develop);

gboolean nd_recipe_same_maps (const NdRecipe *a, const NdRecipe *b);
