/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The inside of a mosaic. */

#pragma once

#include "neural-demosaic.h"

#define ND_MAX_MAP_GAIN 1000.0f

struct NdMosaic
{
  GBytes *bytes;
  const guint8 *samples;
  NdSampleType type;
  int width, height;
  gsize stride;
  NdSensor sensor;
  NdGainMap gain_map;  /* `gains` is NULL without one */
  float top_gain;      /* the gain map's largest value, or 1 */
  gboolean grey_gains; /* it has one, the same for every site */
  NdLens *lens;        /* owned, or NULL */
  GBytes *suspects;    /* or NULL */
};

static inline gsize
nd_sample_size (NdSampleType type)
{
  return type == ND_SAMPLE_U16 ? sizeof (guint16) : sizeof (float);
}

static inline float
nd_mosaic_sample (const NdMosaic *mosaic, int x, int y)
{
  const void *row = mosaic->samples + (gsize) y * mosaic->stride;
  return mosaic->type == ND_SAMPLE_U16 ? (float) ((const guint16 *) row)[x]
                                       : ((const float *) row)[x];
}
