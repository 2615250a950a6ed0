/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A model made ready for one table of kernels, and its layers as stages of a pipeline. */

#pragma once

#include "cpu/kernels/bf16.h"
#include "cpu/pipeline.h"
#include "net/backend.h"

typedef struct
{
  const NdKernels *kernels;
  const NdBf16Kernels *bf16; /* theirs, or NULL to keep to fp32 */
  NdTeam *team;
  int threads;
} NdCpuDevice;

typedef struct
{
  NdFilter filter; /* a transposed convolution is a 1×1 filter for each place in its kernel */
  gboolean winograd;
  gboolean reference; /* no kernel runs it, and it has no filter */
  gsize tap_size;     /* floats of weights */
  gsize offset;       /* of its bias, slopes and weights in the network's memory */
} NdCpuLayer;

typedef struct
{
  const NdCpuDevice *device;
  const NdModel *model;
  float *memory;
  const NdBf16Kernels *bf16;             /* NULL if it runs in fp32 */
  NdBf16Pixel pixels[ND_MAX_LAYERS + 1]; /* how each tensor is stored in bf16 */
  NdCpuLayer layers[];
} NdCpuNetwork;

NdCpuNetwork *nd_cpu_network_new (const NdCpuDevice *device, const NdModel *model, GError **error);
void nd_cpu_network_free (NdCpuNetwork *network);
/* Floats in a pixel of the tensor for a source or a sink; those past the model's channels are 0. */
int nd_cpu_network_channels (const NdCpuNetwork *network, int tensor);
/* The floats that it takes in a row. */
int nd_cpu_network_stored (const NdCpuNetwork *network, int tensor);

/* One run of the graph. Both functions get a piece of one row, and are called from any thread. */
typedef struct
{
  int tensor;
  NdRect wanted;
  int passes; /* 1 or 2 inputs, which go through the graph side by side */
  void (*source) (gpointer data, int pass, int x, int y, int count, float *input);
  void (*sink) (gpointer data, int x, int y, int count, const float *const outputs[2]);
  gpointer data;
  GCancellable *cancellable; /* or NULL */
} NdCpuRun;

gboolean nd_cpu_network_run (const NdCpuNetwork *network, const NdCpuRun *run, GError **error);
/* As NdBackend.run. */
gboolean nd_cpu_run_tile (const NdCpuNetwork *network, const NdTile *tile, GError **error);

/* Bytes in one channel of a finished pixel. */
static inline int
nd_cpu_value_size (const NdFinish *finish)
{
  if (finish->depth == ND_DEPTH_FLOAT)
    return 4;
  return finish->depth == ND_DEPTH_16 ? 2 : 1;
}
