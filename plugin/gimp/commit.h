/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Puts finished work into an image, as one undo step. Nothing else touches the image. */

#pragma once

#include "plugin/gegl/attach.h"
#include "plugin/gimp/memo.h"
#include "plugin/gimp/target.h"

/* The work on one selected layer. */
typedef struct
{
  GimpLayer *selected;
  GimpLayer *mosaic; /* the selected layer, or the one that it was developed from */
  NdSource *source;  /* held only while it is needed */
  NdMemo memo;

  gboolean done; /* not if the selection misses the layer */
  NdRect crop;
  GeglBuffer *pixels; /* NULL for an editable layer */
  NdEditable made;    /* it owns its findings, which only an editable layer has */
} NdLayerJob;

/* Returns the new layers, NULL-terminated. They remember `texts`. With `replace`, each takes the
 * place of an earlier result that is untouched. */
GimpLayer **nd_commit (GimpImage *image, const NdTarget *target, NdLayerJob *jobs, int count,
                       GHashTable *texts, gboolean replace, GError **error);
