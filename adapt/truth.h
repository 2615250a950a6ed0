/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Ground truth: full-colour crops of photographs and raws. Any thread may make them. */

#pragma once

#include "adapt/crops.h"
#include "io/picture/photo.h"

typedef struct
{
  guint16 pixels[ND_CROP][ND_CROP][3]; /* linear sRGB, as halves */
  NdSensor colours; /* the balance and matrix of the raw that it is from, if any */
} NdTruth;

/* Both return an array of at most `most` NdTruth *. */
GPtrArray *nd_truth_from_photo (const NdPhoto *photo, guint most, GError **error);
/* At a quarter of the size, where each pixel has samples of every colour. */
GPtrArray *nd_truth_from_mosaic (NdMosaic *mosaic, const NdSettings *settings, guint most,
                                 GError **error);
