/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A dark's hottest pixels, which show how it lies on a light, whatever the headers say. */

#pragma once

#include "develop/calibration/frame.h"

#define ND_MOST_LANDMARKS 64

typedef struct
{
  int x, y;
  float excess;
} NdLandmark;

typedef struct
{
  int count;
  NdLandmark points[ND_MOST_LANDMARKS];
} NdLandmarks;

void nd_landmarks_find (NdLandmarks *landmarks, const NdMaster *dark);
/* How many times as bright they are in a frame of the dark's size, or 0 if it does not show them.
 */
double nd_landmarks_compare (const NdLandmarks *landmarks, const NdMaster *frame, gboolean flipped);
