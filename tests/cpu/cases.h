/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Random arguments for each kernel, and the calls that use them. */

#pragma once

#include "cpu/kernels/kernels.h"

#define UNTOUCHED 123.0f

typedef struct
{
  int inputs, outputs, kernel, stride;
} Shape;

typedef struct
{
  bool timed; /* a long row, and only the kernel's own work */

  int count, rows;
  float *out; /* starts as UNTOUCHED */
  size_t out_size;
  float step; /* by which quantised values may differ */

  const float *in[9];
  const float *residual;
  NdFilter filter, winograd;
  ptrdiff_t in_step, out_step;
  int first_row; /* those above are not wanted */
  float *scratch;

  NdPack pack;
  NdGuide guide;
  NdCursor cursor;
  int channels;
  NdFinish finish;
  int size;
} Case;

void case_seed (unsigned long seed);
/* Random floats that live until case_free_all (). */
float *case_floats (size_t count, float low, float high);
void case_free_all (void);

/* Without a shape, they draw one. */
void case_direct (Case *c, const Shape *shape);
void case_winograd (Case *c, const Shape *shape);
void case_pixels (Case *c, const Shape *shape);
void case_finish (Case *c, const Shape *shape);

void run_direct (const NdKernels *kernels, const Case *c);
void run_winograd (const NdKernels *kernels, const Case *c);
void run_pack (const NdKernels *kernels, const Case *c);
void run_unpack (const NdKernels *kernels, const Case *c);
void run_classic (const NdKernels *kernels, const Case *c);
void run_finish (const NdKernels *kernels, const Case *c);
