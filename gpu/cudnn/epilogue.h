/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the kernel of epilogue.cu takes. It has a thread for each group of 8 channels. */

#pragma once

#include <stdint.h>

#define ND_EPILOGUE_THREADS 256

/* values = prelu (values + bias) + residual, all halves. ReLU is slopes of 0, and no activation
 * slopes of 1. */
typedef struct
{
  uint64_t values, bias, slopes;
  uint64_t residual; /* or 0 */
  uint32_t groups;
  uint32_t groups_per_pixel;
} NdEpilogueArguments;
