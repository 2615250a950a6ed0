/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernels that every card from Turing on runs. */

#include "gpu/cuda/block.cuh"
#include "gpu/cuda/conv.cuh"
#include "gpu/cuda/resample.cuh"

#define CONVOLUTION(name, blocks, ...)                                                             \
  ND_KERNEL (name, ND_CONV_THREADS, blocks, Convolution<__VA_ARGS__>)
ND_CONV_KERNELS (CONVOLUTION)

ND_KERNEL (down, ND_RESAMPLE_THREADS, 3, Resampling<false>)
ND_KERNEL (up, ND_RESAMPLE_THREADS, 3, Resampling<true>)
ND_KERNEL (block32, ND_STREAM_THREADS, 1, Block<32>)
ND_KERNEL (block64, ND_STREAM_THREADS, 1, Block<64>)
