/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compares the colours' edges in one small part of a mosaic. */

#pragma once

#include "neural-demosaic.h"

/* Tiles start at multiples of this, which holds every filter's cell. */
#define ND_TILE_GRID 12
#define ND_TILE_PIXELS 84
#define ND_TILE_POINTS 36  /* a side of a blurred plane, which has a point for every other pixel */
#define ND_TILE_WINDOWS 16 /* that are compared in a tile */
/* A plane beside the three colours': the greens in red's rows. It is as sparse as red and has no
 * shift, so whatever shift it shows is aliasing, as of a drawn chart whose edges fit the filter. */
#define ND_CONTROL 3

typedef struct
{
  int x, y;
  /* NaN near a sample that is clipped. */
  float planes[ND_CONTROL + 1][ND_TILE_POINTS][ND_TILE_POINTS];
} NdFringeTile;

/* What one window says of a shift s, from where it was looked for: the log likelihood is
 * pull·s - s·(weight s) / 2. */
typedef struct
{
  double weight[3]; /* xx, xy and yy */
  double pull[2];
} NdFringeEvidence;

/* Fills the planes of tiles whose x and y are set. */
void nd_fringe_tiles_load (NdFringeTile *tiles, int count, const NdMosaic *mosaic,
                           const NdSensor *sensor, int threads);
void nd_fringe_window_centre (const NdFringeTile *tile, int window, double centre[2]);
/* Looks for green's edges in `colour`, `shift` (x and y) away. FALSE if the window shows none. */
gboolean nd_fringe_window_compare (const NdFringeTile *tile, int window, int colour,
                                   const double shift[2], NdFringeEvidence *evidence);
