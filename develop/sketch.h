/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A coarse look at a frame, by which it is compared with the others of its sequence. */

#pragma once

#include "neural-demosaic.h"

#define ND_SKETCH_SIDE 12
#define ND_SKETCH_PATCHES (ND_SKETCH_SIDE * ND_SKETCH_SIDE)

typedef struct
{
  gboolean valid;                     /* FALSE for a tiny mosaic, of which nothing below is true */
  double means[4][ND_SKETCH_PATCHES]; /* by site */
  double step;                        /* between neighbours, on average */
} NdSketch;

void nd_sketch_init (NdSketch *sketch, const NdMosaic *mosaic);
double nd_sketch_get_median (const NdSketch *sketch);
/* Whether no place and no colour is brighter than another by more than the noise. */
gboolean nd_sketch_is_dark (const NdSketch *sketch);
/* Whether they differ by so little of the sensor's range that glow or stripes would explain it. */
gboolean nd_sketch_is_faint (const NdSketch *sketch, const NdSensor *sensor);
/* Whether most of both is one scene, in light of any strength, and of any colour if `tinted`. */
gboolean nd_sketches_agree (const NdSketch *a, const NdSketch *b, double black, gboolean tinted);
/* Whether a good part of it lies under the sensor's black or over its white. */
gboolean nd_sketch_exceeds (const NdSketch *sketch, const NdSensor *sensor);
