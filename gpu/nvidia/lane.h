/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What both GPU engines do around their graph: copies, passes, packing, stages and finishing. */

#pragma once

#include "base/rect.h"
#include "gpu/nvidia/stages.h"
#include "net/backend.h"

typedef struct NdGpuLane NdGpuLane;

/* Queues the graph on the lane's stream, from `input` as far as `tensor`, and describes where the
 * result will be. `input` has nd_gpu_input_channels () and covers what nd_model_plan () asks for,
 * but need not be aligned to the strides. `output` must cover `wanted` and last until the stream's
 * next graph.
 */
typedef gboolean (*NdGpuGraph) (NdGpuLane *lane, const NdGpuTensor *input, int tensor,
                                const NdRect *wanted, NdGpuTensor *output, GError **error);
/* Queues one pass, from the samples to the pixels. */
typedef gboolean (*NdGpuPass) (NdGpuLane *lane, const NdGpuTile *tile, GError **error);

/* An engine's own lane starts with this. */
struct NdGpuLane
{
  const NdCard *card;
  const NdModel *model;
  NdGpuGraph graph;
  NdGpuPass pass; /* nd_gpu_lane_pass () unless the engine changes it */
  CUstream stream;
  NdCardBuffer samples, guide, balanced, input, kept, pixels;
  NdGpuStages stages;
};

/* `lane` starts as zeros, and may be cleared after a failure. Both enter the card. */
gboolean nd_gpu_lane_init (NdGpuLane *lane, const NdCard *card, const NdModel *model,
                           NdGpuGraph graph, GError **error);
void nd_gpu_lane_clear (NdGpuLane *lane);

/* NdBackend.run. A tile without samples and pixels reruns the last ones and copies nothing, which
 * is how benchmarks time the card alone. */
gboolean nd_gpu_lane_run (gpointer lane, const NdTile *tile, GError **error);
/* Packs, calls the graph, and finishes. */
gboolean nd_gpu_lane_pass (NdGpuLane *lane, const NdGpuTile *tile, GError **error);
/* NdBackend.probe, on a lane. */
gboolean nd_gpu_lane_probe (NdGpuLane *lane, const NdPlane *input, int tensor, NdPlane *output,
                            GError **error);

/* As stored. */
static inline int
nd_gpu_input_channels (const NdModel *model)
{
  return nd_round_up (nd_model_channels (model, 0), 8);
}

static inline NdGpuTensor
nd_gpu_tensor (CUdeviceptr data, const NdRect *rect, int channels)
{
  return (NdGpuTensor) { data, rect->x, rect->y, rect->width, rect->height, channels };
}

static inline gsize
nd_gpu_tensor_size (const NdGpuTensor *tensor)
{
  return (gsize) tensor->width * tensor->height * tensor->channels * sizeof (guint16);
}
