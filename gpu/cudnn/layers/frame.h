/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Unequal padding, which many of cuDNN's algorithms lack.
 *
 * The fine side of a convolution is its input, or the output of a transposed one. If no equal
 * padding does the same, it goes through a frame: a copy with the padding in it.
 */

#pragma once

#include "gpu/cudnn/layer.h"

gboolean nd_frame_is_needed (const NdLayer *source);
/* The frame's shape; without need of one, it has no examples. */
NdBatch nd_frame_shape (const NdCudnnLayer *layer, const NdOperands *operands);

/* These copy between a tensor shaped like the fine side and a frame, unless that is 0. */
gboolean nd_frame_pad (const NdCudnnTask *task, CUdeviceptr fine, CUdeviceptr frame,
                       GError **error);
gboolean nd_frame_crop (const NdCudnnTask *task, CUdeviceptr frame, CUdeviceptr fine,
                        GError **error);

/* The one that cuDNN works on. */
static inline CUdeviceptr
nd_frame_or (CUdeviceptr frame, CUdeviceptr fine)
{
  return frame ? frame : fine;
}
