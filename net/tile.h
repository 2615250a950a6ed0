/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The piece of work that an engine is given. */

#pragma once

#include "net/finish.h"
#include "net/guide.h"
#include "net/stages/detail.h"
#include "net/stages/warp.h"
#include "neural-demosaic.h"

typedef enum
{
  ND_PASS_DENOISE = 1 << 0,
  ND_PASS_KEEP = 1 << 1, /* the network is told of no noise, so it only demosaics */
} NdPass;

/* What follows the network, for an engine that runs it too: the detail stage, the frame, and the
 * rest of the finish. Only `output` is in the picture's coordinates; the others are the mosaic's.
 */
typedef struct
{
  int x, y;        /* of the first pixel of the tile's area */
  NdRect input;    /* the part of that area which is read; beyond it, its edges repeat */
  NdDetail detail; /* skipped if it has no steps */
  NdRect detailed; /* its output and the frame's input; without steps, `input` */
  gboolean framed; /* else `output` is `detailed`, pixel for pixel */
  NdWarp warp;
  const float *moves; /* for nd_warp_locate (), in ordinary memory; or NULL */
  NdRect output;
  NdFinish finish;
  gboolean dither; /* with nd_dither (), at the picture's coordinates */
} NdTileStages;

/* Core has already mirrored the edges, moved the filter to an even phase and repaired bad pixels.
 */
typedef struct
{
  NdRect area; /* all four are multiples of NdTiling.align, and the origin is the stride grid's */
  NdSampleType type;
  const void *samples; /* `area` with the model's halo on each side, in rows without gaps */
  NdGuide guide;       /* for those samples */
  guint passes;        /* NdPass bits; with both, finish.stages has ND_FINISH_MIX */
  NdPack pack;
  NdFinish finish;
  /* NULL unless the backend takes stages. With them, `finish` gives their input as floats, and
   * `pixels` receives their output. */
  const NdTileStages *stages;
  void *pixels;              /* receives `area` at finish.depth, in rows without gaps */
  GCancellable *cancellable; /* or NULL; an engine whose tiles take long gives up early */
} NdTile;

/* The bytes to reserve for a guide. Those of a picture's tiles differ a little, and growing a
 * buffer stalls a card. */
static inline gsize
nd_guide_room (gsize size)
{
  return (size | 0xfffff) + 1;
}

/* Hands a pass through untouched, as floats. */
static inline NdFinish
nd_finish_untouched (void)
{
  return (NdFinish) {
    .depth = ND_DEPTH_FLOAT,
    .wb = { 1, 1, 1 },
    .matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 },
  };
}
