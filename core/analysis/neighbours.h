/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the samples around a pixel say about it, under any colour filter. */

#pragma once

#include "core/sensor/mosaic.h"

#include <math.h>

#define ND_LOOK_REACH 3
#define ND_FAR_REACH 4
#define ND_TILED (ND_MAX_PERIOD + 2 * ND_FAR_REACH)
#define ND_PAIRS 8

typedef struct
{
  const NdMosaic *mosaic;
  float mark; /* the number that stands for a bad pixel, or NaN */
  NdCfa cfa;
  guint8 tiled[ND_TILED][ND_TILED]; /* the cell, repeated ND_FAR_REACH beyond each side */
  gboolean bayer;
  /* The shortest step of 2 pixels or more that leads from any pixel to one of its colour, as its
   * quarter turns do. `aside` is 0, or equal to `along` for a diagonal. */
  int along, aside;
  int pairs[ND_PAIRS][4]; /* x and y of two nearby pixels of one colour */
} NdNeighbours;

typedef struct
{
  double second;  /* the second largest step */
  double scatter; /* the mean size of the steps beyond the halo */
  double halo;    /* the mean step of the four adjacent samples */
  double ring;    /* that of the nearest of the same colour, over the next */
} NdSurroundings;

/* NaN outside the picture, and where a sample is marked or not finite. */
static inline double
nd_sample_or_nan (const NdNeighbours *neighbours, int x, int y)
{
  const NdMosaic *mosaic = neighbours->mosaic;
  const gboolean inside = x >= 0 && y >= 0 && x < mosaic->width && y < mosaic->height;
  const float sample = inside ? nd_mosaic_sample (mosaic, x, y) : NAN;

  return isfinite (sample) && sample != neighbours->mark ? sample : NAN;
}

NdNeighbours nd_neighbours_for (const NdMosaic *mosaic, const NdSensor *sensor);
/* The median of the nearest finite samples of a pixel's colour, or NaN. `far` looks further. */
double nd_median_of_own (const NdNeighbours *neighbours, int x, int y, gboolean far);
/* The same where other defects may be among the nearest, as they are of its colour but in Bayer's.
 */
double nd_median_of_many (const NdNeighbours *neighbours, int x, int y);
/* A step is a sample's distance from the median of its colour there. */
NdSurroundings nd_look_around (const NdNeighbours *neighbours, int x, int y, double own_median);
/* Most suspects are the crests of a texture, which goes on along a diagonal or in the other
 * colours. That shows without any median, in how many of the pairs differ much. */
int nd_count_texture (const NdNeighbours *neighbours, int x, int y);
