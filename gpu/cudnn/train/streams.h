/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The trainer's two streams, and the workspace that they share. */

#pragma once

#include "gpu/cudnn/queue.h"

typedef enum
{
  ND_STREAM_MAIN,
  ND_STREAM_FILTERS, /* the weights' gradients, which nothing needs until the step's end */
  ND_N_STREAMS,
} NdStream;

typedef struct
{
  NdQueue queues[ND_N_STREAMS];
  CUevent events[ND_N_STREAMS];
  NdCardBuffer shares[ND_N_STREAMS]; /* buffers of their own, until the workspace exists */
  NdCardBuffer workspace;
} NdStreams;

/* `streams` starts as zeros, and may be cleared after a failure. Clearing waits for the work. */
gboolean nd_streams_init (NdStreams *streams, CUmodule kernels, gsize workspace_limit,
                          GError **error);
void nd_streams_clear (NdStreams *streams);

/* Makes `stream` wait for what the other has been given so far. */
gboolean nd_streams_wait (const NdStreams *streams, NdStream stream, GError **error);
gboolean nd_streams_finish (const NdStreams *streams, GError **error);
/* Once all plans are chosen, replaces what the trials needed by one workspace with these shares. */
gboolean nd_streams_share (NdStreams *streams, const gsize sizes[ND_N_STREAMS], GError **error);
