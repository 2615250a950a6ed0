/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An activation or an addition that stands alone. The epilogue does the work. */

#include "gpu/cudnn/layer.h"

static gboolean
copy (const NdCudnnTask *task, CUdeviceptr to, CUdeviceptr from, GError **error)
{
  return ND_CU (error, cuMemcpyDtoDAsync, to, from, nd_batch_size (&task->operands->input),
                task->queue->stream);
}

static gboolean
forward (const NdCudnnTask *task, GError **error)
{
  return copy (task, task->operands->raw, task->operands->input.data, error);
}

static gboolean
input_gradient (const NdCudnnTask *task, GError **error)
{
  return copy (task, task->operands->input_gradient, task->operands->raw_gradient, error);
}

const NdLayerKind nd_identity_kind = { { forward, input_gradient } };
