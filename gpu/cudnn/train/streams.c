/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The trainer's two streams, and the workspace that they share. */

#include "gpu/cudnn/train/streams.h"

#define ALIGNMENT 256

gboolean
nd_streams_init (NdStreams *streams, CUmodule kernels, gsize workspace_limit, GError **error)
{
  for (NdStream i = 0; i < ND_N_STREAMS; i++)
    {
      NdQueue *queue = &streams->queues[i];

      queue->kernels = kernels;
      queue->workspace = &streams->shares[i];
      queue->workspace_limit = workspace_limit / ND_N_STREAMS / ALIGNMENT * ALIGNMENT;
      if (!ND_CU (error, cuStreamCreate, &queue->stream, CU_STREAM_NON_BLOCKING)
          || !ND_CU (error, cuEventCreate, &streams->events[i], CU_EVENT_DISABLE_TIMING)
          || !ND_CUDNN_CALL (error, cudnnCreate, &queue->handle)
          || !ND_CUDNN_CALL (error, cudnnSetStream, queue->handle, queue->stream))
        return FALSE;
    }
  return TRUE;
}

void
nd_streams_clear (NdStreams *streams)
{
  nd_streams_finish (streams, NULL);
  for (NdStream i = 0; i < ND_N_STREAMS; i++)
    {
      if (streams->queues[i].handle)
        nd_cudnn.cudnnDestroy (streams->queues[i].handle);
      if (streams->events[i])
        nd_driver.cuEventDestroy (streams->events[i]);
      if (streams->queues[i].stream)
        nd_driver.cuStreamDestroy (streams->queues[i].stream);
      if (!streams->workspace.data)
        nd_card_release (&streams->shares[i]);
    }
  nd_card_release (&streams->workspace);
}

gboolean
nd_streams_wait (const NdStreams *streams, NdStream stream, GError **error)
{
  const NdStream other = stream == ND_STREAM_MAIN ? ND_STREAM_FILTERS : ND_STREAM_MAIN;

  return ND_CU (error, cuEventRecord, streams->events[other], streams->queues[other].stream)
         && ND_CU (error, cuStreamWaitEvent, streams->queues[stream].stream, streams->events[other],
                   0);
}

gboolean
nd_streams_finish (const NdStreams *streams, GError **error)
{
  for (NdStream i = 0; i < ND_N_STREAMS; i++)
    if (streams->queues[i].stream && !ND_CU (error, cuStreamSynchronize, streams->queues[i].stream))
      return FALSE;
  return TRUE;
}

gboolean
nd_streams_share (NdStreams *streams, const gsize sizes[ND_N_STREAMS], GError **error)
{
  const gsize first = (sizes[0] + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

  if (!nd_streams_finish (streams, error))
    return FALSE;
  for (NdStream i = 0; i < ND_N_STREAMS; i++)
    nd_card_release (&streams->shares[i]);
  if (!nd_card_reserve (&streams->workspace, first + sizes[1], error))
    return FALSE;
  for (NdStream i = 0; i < ND_N_STREAMS; i++)
    streams->shares[i] = (NdCardBuffer) { streams->workspace.data + i * first, sizes[i] };
  return TRUE;
}
