/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CPU engine, as core sees it. */

#pragma once

#include "cpu/kernels/kernels.h"
#include "net/backend.h"

const NdBackend *nd_cpu_backend (void);
/* The same engine without bf16, for checking others against. */
const NdBackend *nd_cpu_fp32_backend (void);
/* As nd_kernels_get (), without the table that the system does not allow. */
const NdKernels *nd_cpu_kernels (int index);

/* Finishes `count` pixels exactly as the engine's tiles do. `result` and `kept` are interleaved
 * RGB on the sensor's scale; `kept` is read only with ND_FINISH_MIX. */
void nd_cpu_finish (const NdFinish *finish, const float *result, const float *kept, int count,
                    void *pixels);
/* See NdKernels.detail. */
void nd_cpu_detail (const NdDetail *detail, const NdCursor *at, const NdView *input,
                    const NdView *output, float *scratch);
