/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CPU engine's arithmetic: one table of functions for each instruction set.
 *
 * Nothing in this folder uses GLib, so its harness is a plain static build for any processor.
 * A pixel's channels lie side by side. A pixel's bits do not depend on how a row is cut into
 * calls, as long as the cuts for `winograd` fall between its blocks.
 */

#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "net/finish.h"
#include "net/guide.h"
#include "net/stages/detail.h"
#include "net/transform/form.h"

#define ND_PANEL 16 /* output channels whose weights lie side by side */
#define ND_WINOGRAD_SIDE 6
#define ND_WINOGRAD_POINTS 36
#define ND_SCRATCH_FLOATS (1 << 18)

/* output = prelu (input * weights + bias) + residual */
typedef struct
{
  int inputs;  /* floats in an input pixel */
  int outputs; /* a multiple of ND_PANEL */
  int kernel;
  const float *weights; /* from nd_arrange_direct () or nd_arrange_winograd () */
  const float *bias;
  const float *slopes; /* NULL for no activation */
  int depth;           /* for bf16.h: the values of an input pixel that are read */
} NdFilter;

/* One row of a convolution's output. */
typedef struct
{
  const float *const *in; /* `kernel` rows, each at the first pixel that is read */
  float *out;
  const float *residual;       /* laid out like `out`, or NULL */
  ptrdiff_t in_step, out_step; /* floats from one output pixel to the next */
  int count;
} NdSpan;

/* 7 - kernel rows of a convolution of stride 1. Whole blocks are written, so `out` and `residual`
 * have room for three more pixels; `in` is not read past what `count` needs. */
typedef struct
{
  const float *in[ND_WINOGRAD_SIDE];
  float *out[4]; /* NULL for a row that is not wanted */
  const float *residual[4];
  int count;
} NdBlockRow;

/* A place among a tile's samples. */
typedef struct
{
  NdTransformKind transform;
  const NdPack *pack;
  const NdGuide *guide;
  const void *samples;
  bool floats; /* else 16 bits */
  ptrdiff_t stride;
  int column, row;
} NdCursor;

#define ND_RUN 64 /* quads */

/* The members of NdSample for part of a row, each side by side. */
typedef struct
{
  float x[2 * ND_RUN], gain[2 * ND_RUN], flat[2 * ND_RUN];
  float shot[2 * ND_RUN], read[2 * ND_RUN], excess[2 * ND_RUN];
  float dy[2 * ND_RUN], dx[2 * ND_RUN];
  int32_t colour[2 * ND_RUN];
} NdSampleRun;

ND_INLINE NdSample
nd_run_get (const NdSampleRun *r, int i)
{
  return (NdSample) { r->x[i],    r->colour[i], r->gain[i], r->flat[i], r->shot[i],
                      r->read[i], r->excess[i], r->dy[i],   r->dx[i] };
}

ND_INLINE void
nd_run_set (NdSampleRun *r, int i, const NdSample *s)
{
  r->x[i] = s->x;
  r->colour[i] = s->colour;
  r->gain[i] = s->gain;
  r->flat[i] = s->flat;
  r->shot[i] = s->shot;
  r->read[i] = s->read;
  r->excess[i] = s->excess;
  r->dy[i] = s->dy;
  r->dx[i] = s->dx;
}

/* Applies the cursor's guide to `count` plain samples: their places, and with `describe` the rest.
 * All tables share it, so that no fused multiply-add rounds a map differently. */
void nd_run_guide (const NdCursor *at, int count, bool describe, NdSampleRun *run);

typedef struct
{
  const char *name;

  void (*direct) (const NdFilter *filter, const NdSpan *span);
  /* For kernels of 3 and 5 whose inputs are a multiple of ND_PANEL. The reference has none. */
  void (*winograd) (const NdFilter *filter, const NdBlockRow *row, float *scratch);

  /* `count` quads to pixels of `channels` floats, of which those past the transform's become 0. */
  void (*pack) (const NdCursor *at, float sigma_scale, int count, int channels, float *out);
  /* `count` pixels of ND_PANEL floats to the upper and the lower row of their quads, as RGB. */
  void (*unpack) (const NdCursor *at, const float *in, int count, float *upper, float *lower);
  /* The classic pre-demosaic of `count` pixels, plus `offset`. */
  void (*classic) (const NdCursor *at, float offset, int count, float *rgb);
  /* `size` is the bytes of one output value: 1, 2 or 4. */
  void (*finish) (const NdFinish *finish, const float *result, const float *kept, int count,
                  int size, void *pixels);
  /* The detail stage. `at` is the sample of the output's first pixel; ND_DETAIL_NOISE reads those
   * of the whole input. `scratch` has room for ND_DETAIL_PLANES of the output with ND_DETAIL_REACH
   * around it, and for one more row. */
  void (*detail) (const NdDetail *detail, const NdCursor *at, const NdView *input,
                  const NdView *output, float *scratch);

  const struct NdBf16Kernels *bf16; /* or NULL; the system must allow AMX's tiles first */
} NdKernels;

extern const NdKernels nd_kernels_c, nd_kernels_avx2, nd_kernels_avx512, nd_kernels_amx,
    nd_kernels_neon;

/* The tables that this processor can run, from the reference to the fastest; then NULL. */
const NdKernels *nd_kernels_get (int index);

/* Makes this thread treat denormals as 0, since some processors take a hundred times as long over
 * them. Returns what nd_float_mode_restore () needs. */
uint64_t nd_float_mode_flush (void);
void nd_float_mode_restore (uint64_t mode);

/* Weights as a model has them. */
typedef struct
{
  const float *values; /* [out][row][column][in] */
  int inputs, outputs;
  ptrdiff_t out_step;
} NdWeights;

/* Both fill zeroed memory for a filter, which may have more channels than the weights. Its size in
 * floats is inputs * outputs times kernel * kernel, or times ND_WINOGRAD_POINTS. */
void nd_arrange_direct (const NdWeights *weights, const NdFilter *filter, float *arranged);
void nd_arrange_winograd (const NdWeights *weights, const NdFilter *filter, float *arranged);
