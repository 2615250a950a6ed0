/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CPU engine, as core sees it. */

#pragma once

#include "cpu/kernels/kernels.h"
#include "net/backend.h"

const NdBackend *nd_cpu_backend (void);

/* Finishes `count` pixels exactly as the engine's tiles do. `result` and `kept` are interleaved
 * RGB on the sensor's scale; `kept` is read only with ND_FINISH_MIX. */
void nd_cpu_finish (const NdFinish *finish, const float *result, const float *kept, int count,
                    void *pixels);
/* See NdKernels.detail. */
void nd_cpu_detail (const NdDetail *detail, const NdCursor *at, const NdView *input,
                    const NdView *output, float *scratch);
