/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reduces a picture in linear light as its rows come by. */

#pragma once

#include "neural-demosaic.h"

typedef struct
{
  int width, height;
  NdDepth depth;
} NdRaster;

typedef struct
{
  NdRaster from; /* of 16 bits or floats */
  NdRaster to;   /* no larger */
  int planes;
  const NdColourimetry *curve; /* of both; NULL if they are linear */
  gboolean dither;
  NdSink sink;
  gpointer sink_data;
} NdReduction;

typedef struct NdReducer NdReducer;

NdReducer *nd_reducer_new (const NdReduction *reduction);
void nd_reducer_free (NdReducer *reducer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdReducer, nd_reducer_free)

/* An NdSink for an NdReducer. */
gboolean nd_reducer_take (const NdRect *rows, const void *pixels, gsize stride, gpointer data,
                          GError **error);
