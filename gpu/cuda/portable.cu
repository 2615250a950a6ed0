/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernels that every card from Turing on runs. */

#include "gpu/cuda/block.cuh"
#include "gpu/cuda/conv.cuh"
#include "gpu/cuda/head.cuh"
#include "gpu/cuda/resample.cuh"
#include "gpu/cuda/tail.cuh"
#include "gpu/cuda/wide-resample.cuh"

#define CONVOLUTION(name, blocks, ...)                                                             \
  ND_KERNEL (name, ND_CONV_THREADS, blocks, Convolution<__VA_ARGS__>)
ND_CONV_KERNELS (CONVOLUTION)

#define HEAD(name, blocks, transform, inputs)                                                      \
  ND_KERNEL (name, ND_HEAD_THREADS, blocks, Head<transform, (inputs) / 8>)
ND_HEAD_KERNELS (HEAD)

ND_KERNEL (tail32, ND_TAIL_THREADS, 3, Tail<32>)
ND_KERNEL (tail64, ND_TAIL_THREADS, 2, Tail<64>)
ND_KERNEL (down, ND_RESAMPLE_THREADS, 3, Resampling<false>)
ND_KERNEL (up, ND_RESAMPLE_THREADS, 3, Resampling<true>)
ND_KERNEL (down_from64, ND_STREAM_THREADS, 2, WideResampling<false, 64>)
ND_KERNEL (down_from128, ND_STREAM_THREADS, 1, WideResampling<false, 128>)
ND_KERNEL (up_to64, ND_STREAM_THREADS, 2, WideResampling<true, 64>)
ND_KERNEL (up_to128, ND_STREAM_THREADS, 1, WideResampling<true, 128>)
ND_KERNEL (block32, 2 * nd_team_threads (32), 2, Block<32>)
ND_KERNEL (block64, 2 * nd_team_threads (64), 1, Block<64>)
ND_KERNEL (conv128_relu, 2 * nd_team_threads (128), 1, SplitConvolution<128, false>)
ND_KERNEL (conv128_residual, 2 * nd_team_threads (128), 1, SplitConvolution<128, true>)
