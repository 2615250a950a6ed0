/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What follows every operation: bias, ReLU or PReLU, and the addition of a residual. */

#pragma once

#include "gpu/cudnn/layer.h"

gboolean nd_epilogue_forward (const NdCudnnLayer *layer, const NdOperands *operands,
                              const NdQueue *queue, GError **error);

/* Whether the backward pass needs `raw` apart from the output. */
gboolean nd_epilogue_needs_raw (const NdCudnnLayer *layer);
/* From the output's gradient to raw's, which without an activation must be the same tensor. */
gboolean nd_epilogue_backward (const NdCudnnLayer *layer, const NdOperands *operands,
                               const NdQueue *queue, GError **error);

/* sum = a + b. Either may be the sum. */
gboolean nd_add (const NdBatch *sum, CUdeviceptr a, CUdeviceptr b, const NdQueue *queue,
                 GError **error);
