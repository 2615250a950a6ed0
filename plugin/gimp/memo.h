/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a layer remembers in its parasites, which are saved in the XCF. */

#pragma once

#include "io/io.h"

#include <libgimp/gimp.h>

/* What the pixels of a mosaic layer cannot say about themselves. */
typedef struct
{
  NdSourceKind kind;
  int bits;     /* the samples are integers of 8 or 16 bits, or floats for 32 */
  double scale; /* the sample that the layer shows as white */
  NdSensor sensor;
  NdGainMap gain_map; /* there is none if it has no gains */
  NdRect crop;        /* all of the layer if it is empty */
  double pixel_aspect;
  NdLensRecord *lens; /* owned, or NULL */
  guint32 stamp;      /* tells whether the pixels still lie where they did */
} NdMemo;

void nd_memo_init (NdMemo *memo, const NdSource *source, double scale);
void nd_memo_clear (NdMemo *memo);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdMemo, nd_memo_clear)

void nd_memo_attach (const NdMemo *memo, GimpLayer *layer);
/* A layer without a memo gets one that follows its precision. */
gboolean nd_memo_read (NdMemo *memo, GimpLayer *layer, GError **error);
/* Forgets all that depends on positions if the layer has since been cropped, flipped or turned. */
void nd_memo_verify (NdMemo *memo, const NdMosaic *mosaic);
gboolean nd_memo_exists (GimpLayer *layer);

/* A developed layer remembers its mosaic, so that the filter can be run on either. */
void nd_memo_link (GimpLayer *developed, GimpLayer *mosaic);
/* The mosaic of a developed layer, or else the layer itself. */
GimpLayer *nd_memo_follow_link (GimpLayer *layer);
