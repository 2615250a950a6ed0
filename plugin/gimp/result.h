/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A developed picture on its way to becoming a layer.
 *
 * GIMP cancels a plug-in by killing it, so a result stays in this process until all is rendered. */

#pragma once

#include "io/io.h"

#include <libgimp/gimp.h>

/* Renders the source's crop. `format` says what the recipe's pixels mean. */
GeglBuffer *nd_result_render (const NdSource *source, NdEngine *engine, const NdRecipe *recipe,
                              const Babl *format, const NdMonitor *monitor, GError **error);

/* Empties `pixels` into a new layer just above `below`. It lies over `crop` of the mosaic's layer,
 * and takes its alpha from there. */
GimpLayer *nd_result_insert (GeglBuffer *pixels, const char *name, GimpLayer *mosaic,
                             const NdRect *crop, GimpLayer *below);

/* Only the last step of that, for a layer that is filled already. */
void nd_result_place (GimpLayer *layer, GimpLayer *below);

/* The part of GIMP's progress bar that a render fills. */
typedef struct
{
  int index, count;
} NdProgress;

NdMonitor nd_progress_monitor (NdProgress *progress);
