/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Cuts an area into tiles and runs them on a device's lanes. */

#pragma once

#include "core/engine/device.h"
#include "core/stages/chain.h"

typedef struct
{
  const NdRecipe *recipe;
  NdRect area; /* in the picture */
  NdChain chain;

  /* The result goes to the sink if there is one, else to `pixels`. */
  guint8 *pixels;
  gsize stride;
  NdSink sink;
  gpointer sink_data;
  NdMonitor monitor;

  /* A job that failed on the device can go on from here, with other tiles or on another device. */
  int rows_done;
  gboolean stopped; /* by the sink or by cancelling, so that trying again is of no use */
  double progress;
} NdRenderJob;

/* A size up to `most` that cuts `length` into equal tiles. */
int nd_even_out (int length, int most, int align);

/* The device has its model ready. */
gboolean nd_schedule (NdDevice *device, const NdTiling *tiling, NdRenderJob *job, GError **error);
