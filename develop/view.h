/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A coarse look at a frame, by which it is compared with the others of its sequence. */

#pragma once

#include "neural-demosaic.h"

#define ND_VIEW_SIDE 12
#define ND_VIEW_PATCHES (ND_VIEW_SIDE * ND_VIEW_SIDE)

typedef struct
{
  gboolean valid;                   /* FALSE for a tiny mosaic, of which nothing below is true */
  double means[4][ND_VIEW_PATCHES]; /* by site */
  double step;                      /* between neighbours, on average */
} NdView;

void nd_view_init (NdView *view, const NdMosaic *mosaic);
double nd_view_get_median (const NdView *view);
/* Whether no place and no colour is brighter than another by more than the noise. */
gboolean nd_view_is_dark (const NdView *view);
/* Whether they differ by so little of the sensor's range that glow or stripes would explain it. */
gboolean nd_view_is_faint (const NdView *view, const NdSensor *sensor);
/* Whether most of both is one scene, in light of any strength, and of any colour if `tinted`. */
gboolean nd_views_agree (const NdView *a, const NdView *b, double black, gboolean tinted);
/* Whether a good part of it lies under the sensor's black or over its white. */
gboolean nd_view_exceeds (const NdView *view, const NdSensor *sensor);
