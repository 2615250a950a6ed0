/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernels, as the host sees them: what each computes, and how it is launched. */

#pragma once

#include "gpu/cuda/shapes.h"
#include "gpu/nvidia/card.h"

typedef enum
{
  ND_FAMILY_HEAD,
  ND_FAMILY_TAIL,
  ND_FAMILY_CONV,
  ND_FAMILY_DOWN,
  ND_FAMILY_UP,
  ND_FAMILY_WIDE_DOWN,
  ND_FAMILY_WIDE_UP,
  ND_FAMILY_BLOCK,
  ND_FAMILY_SPLIT_RELU,
  ND_FAMILY_SPLIT_RESIDUAL,
  ND_FAMILY_NARROW_BLOCK,
} NdFamily;

typedef struct
{
  const char *name;
  NdFamily family;
  int channels; /* of the input, or a wide step's fine level; 0 if any will do */
  int blocks;   /* that fit on a processor, for kernels that stay there */
  gboolean hopper;
  NdTransformKind transform; /* for ND_FAMILY_HEAD */
  NdConvShape shape;         /* for ND_FAMILY_CONV */
} NdKernel;

/* In order of preference, up to one without a name. */
extern const NdKernel nd_kernels[];

/* Both modules of kernels on one card. */
typedef struct
{
  const NdCard *card;
  CUmodule portable;
  CUmodule hopper; /* NULL on other cards, and with ND_CUDA_KERNELS=portable */
} NdKernelSet;

gboolean nd_kernel_set_load (NdKernelSet *set, const NdCard *card, GError **error);
void nd_kernel_set_clear (NdKernelSet *set);

/* The output channels that one block of a tiled convolution makes. */
int nd_kernel_outputs (const NdKernel *kernel);
CUfunction nd_kernel_load (const NdKernelSet *set, const NdKernel *kernel, GError **error);
/* Sets arguments->share and start itself. */
gboolean nd_kernel_queue (const NdKernel *kernel, CUfunction function, const NdCard *card,
                          CUstream stream, NdLayerArguments *arguments, GError **error);
