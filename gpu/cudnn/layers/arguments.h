/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the layers' kernels take. A gradient has the shape of its tensor. */

#pragma once

#include "gpu/cudnn/batch.h"

#define ND_EPILOGUE_MAX_CHANNELS 1024

/* output = prelu (raw + bias) + residual. ReLU is slopes of 0, and no activation slopes of 1. */
typedef struct
{
  NdBatch output;
  uint64_t raw;                    /* may be the output */
  uint64_t bias, slopes, residual; /* or 0 */

  uint64_t output_gradient, raw_gradient;
  uint64_t bias_gradient, slopes_gradient; /* or 0; floats, which are added to */
  int32_t channels;                        /* without padding */
} NdEpilogueArguments;

/* to[y][x] = from[y + top][x + left], or 0 beyond its edges. */
typedef struct
{
  NdBatch from, to;
  int32_t top, left;
} NdFrameArguments;

/* For pooling and shuffling. */
typedef struct
{
  NdBatch input, output;
  uint64_t input_gradient, output_gradient;
  int32_t kernel, stride, top, left;
  int32_t count_padding;
  int32_t channels; /* of the output, without padding */
} NdWindowArguments;
