/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells how a mosaic has been cropped, flipped or turned, which GIMP does not record. */

#pragma once

#include "neural-demosaic.h"

/* Hashes of small squares on a grid over the mosaic. */
typedef struct
{
  int width, height; /* of the mosaic */
  GBytes *hashes;    /* guint32, row by row; or NULL */
} NdLandmarks;

/* Turn the first mosaic upright as if it had this orientation; the layer then starts at x, y of it.
 */
typedef struct
{
  int orientation; /* as in Exif */
  int x, y;
  int width, height; /* of the first mosaic */
} NdPlacement;

typedef struct
{
  int x, y;
} NdLandmark;

NdLandmark nd_placement_to_layer (const NdPlacement *placement, NdLandmark first);
NdLandmark nd_placement_to_first (const NdPlacement *placement, NdLandmark layer);

NdLandmarks nd_landmarks_new (const NdMosaic *mosaic);
/* FALSE unless most of the landmarks that would lie in this mosaic are there. */
gboolean nd_landmarks_find (const NdLandmarks *landmarks, const NdMosaic *mosaic,
                            NdPlacement *placement);

void nd_landmarks_store (const NdLandmarks *landmarks, GVariantDict *fields);
/* FALSE if they are damaged. There may be none. */
gboolean nd_landmarks_fetch (NdLandmarks *landmarks, GVariant *fields);
