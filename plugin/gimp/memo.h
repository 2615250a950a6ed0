/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a mosaic layer remembers, since its pixels cannot say it. */

#pragma once

#include "io/io.h"
#include "plugin/gegl/landmarks.h"

#include <libgimp/gimp.h>

/* It describes the mosaic as it first was. plugin/gimp/follow.h carries that over to the layer. */
typedef struct
{
  NdSourceKind kind;
  int bits;     /* the samples are integers of 8 or 16 bits, or floats for 32 */
  double scale; /* the sample that the layer shows as white */
  NdSensor sensor;
  NdSensor developed; /* the pattern that the last result was made with, if that is known */
  NdGainMap gain_map; /* there is none if it has no gains */
  GBytes *suspects;   /* the hot pixels that a profile lists, or NULL */
  NdRect crop;        /* all of the mosaic if it is empty */
  double pixel_aspect;
  NdLensRecord *lens; /* owned, or NULL */
  guint32 stamp;      /* of the size and the first pixels */
  guint32 id;         /* by which results know their mosaic in any copy of the image; or 0 */
  NdLandmarks landmarks;

  NdPlacement placement; /* from nd_memo_locate (); it is not stored */
} NdMemo;

void nd_memo_init (NdMemo *memo, const NdSource *source, double scale);
void nd_memo_clear (NdMemo *memo);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdMemo, nd_memo_clear)

void nd_memo_attach (const NdMemo *memo, GimpLayer *layer);
/* A layer without a memo gets one that follows its precision. */
gboolean nd_memo_read (NdMemo *memo, GimpLayer *layer, GError **error);
/* Finds where the layer's samples lie in the first mosaic. If they have changed beyond recognition,
 * it forgets all that depends on places, and takes them as the first. */
void nd_memo_locate (NdMemo *memo, const NdMosaic *mosaic);
