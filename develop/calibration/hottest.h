/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A dark's hottest pixels, which show how it lies on a light, whatever the headers say. */

#pragma once

#include "develop/calibration/frame.h"

#define ND_MOST_HOT_SPOTS 64

typedef struct
{
  int x, y;
  float excess;
} NdHotSpot;

typedef struct
{
  int count;
  NdHotSpot points[ND_MOST_HOT_SPOTS];
} NdHottest;

void nd_hottest_find (NdHottest *hottest, const NdMaster *dark);
/* How many times as bright they are in a frame of the dark's size, or 0 if it does not show them.
 */
double nd_hottest_compare (const NdHottest *hottest, const NdMaster *frame, gboolean flipped);
