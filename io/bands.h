/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Regroups the rows that a render delivers into bands of the height that an encoder wants. */

#pragma once

#include "neural-demosaic.h"

typedef struct
{
  int unit;   /* every band but the last is a multiple of this many rows high */
  int height; /* of the picture */
  gsize row_size;
  NdSink sink;
  gpointer sink_data;

  guint8 *held; /* rows that wait for the rest of their band */
  int held_rows;
} NdBands;

/* An NdSink for an NdBands. Rows are copied only where a band straddles two calls. */
gboolean nd_bands_take (const NdRect *rows, const void *pixels, gsize stride, gpointer data,
                        GError **error);
void nd_bands_clear (NdBands *bands);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdBands, nd_bands_clear)
