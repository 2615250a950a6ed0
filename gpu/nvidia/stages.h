/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A tile's stages on the card, for both GPU engines. */

#pragma once

#include "gpu/nvidia/card.h"
#include "gpu/nvidia/views.h"

typedef struct
{
  NdCardBuffer moves, planes, detailed, pixels;
} NdGpuStages;

/* Call it before the tile's other work is queued: a copy from ordinary memory waits for that. */
gboolean nd_gpu_stages_upload (NdGpuStages *memory, const NdTileStages *stages, CUstream stream,
                               GError **error);
/* Queues them, from the floats of `tile` to `memory->pixels`. */
gboolean nd_gpu_stages_queue (NdGpuStages *memory, const NdTileStages *stages,
                              const NdGpuTile *tile, const NdCard *card, CUstream stream,
                              GError **error);
void nd_gpu_stages_clear (NdGpuStages *memory);

static inline int
nd_gpu_channel_size (const NdFinish *finish)
{
  return finish->depth == ND_DEPTH_FLOAT ? 4 : finish->depth == ND_DEPTH_16 ? 2 : 1;
}
