/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernels, as the host sees them: what each computes, and how it is launched. */

#pragma once

#include "gpu/cuda/shapes.h"
#include "gpu/nvidia/card.h"

typedef enum
{
  ND_FAMILY_CONV,
  ND_FAMILY_DOWN,
  ND_FAMILY_UP,
  ND_FAMILY_BLOCK,
  ND_FAMILY_HOPPER_BLOCK,
  ND_FAMILY_HOPPER_CONV,
} NdFamily;

typedef struct
{
  const char *name;
  NdFamily family;
  int channels;              /* in and out, for the streaming families */
  int blocks;                /* that fit on a processor, for the streaming families */
  int end;                   /* for ND_FAMILY_CONV, as is the shape */
  NdTransformKind transform; /* for ND_END_PACK */
  NdConvShape shape;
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

gboolean nd_kernel_needs_hopper (const NdKernel *kernel);
/* The output channels that one block of a tiled convolution makes. */
int nd_kernel_outputs (const NdKernel *kernel);
CUfunction nd_kernel_load (const NdKernelSet *set, const NdKernel *kernel, GError **error);
/* Also sets arguments->share and start. */
NdLaunch nd_kernel_launch (const NdKernel *kernel, const NdCard *card, NdLayerArguments *arguments);
