/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the kernels and the code that launches them must agree on.
 *
 * Shared memory and weights are counted in chunks of 16 bytes, which are eight channels of a pixel.
 * In shared memory each chunk of a pixel has a plane of its own. Eight neighbouring pixels are then
 * 128 contiguous bytes wherever they start, so that a tap of the filter is just an offset, for
 * ldmatrix and wgmma alike, and no banks conflict.
 */

#pragma once

#include "gpu/nvidia/views.h"
#include "net/transform/quads.h"

#ifdef __CUDACC__
#define ND_SHAPE static constexpr __host__ __device__
#else
#define ND_SHAPE static inline
#endif

#define ND_CHUNK 16
#define ND_CHANNEL_STEP 32 /* the stored channels of an inner tensor are a multiple of it */

typedef struct
{
  NdGpuTensor input, output;
  NdGpuTensor residual; /* `data` is 0 without one */
  uint64_t weights;     /* a block's two layers follow each other */
  uint64_t bias;        /* floats, or 0 */
  uint64_t slopes;      /* floats for values under 0 (zeros for ReLU), or 0 */
  int32_t share;        /* of the rows, for one worker of a streaming kernel */
  int32_t start;        /* the rows that starting on a strip counts as */
  NdGpuTile tile;       /* for the kernels at the graph's ends */
} NdLayerArguments;

/* Tiled convolutions: four warps, each with 16 pixels by `rows` by 16 `pairs` channels. */

#define ND_CONV_THREADS 128
#define ND_CONV_WIDTH 32

typedef struct
{
  int kernel;
  int narrow; /* 0, or the chunks of the graph's input: a step takes one from each of two pixels */
  int pairs;  /* of 8-channel output tiles */
  int groups; /* warps that share pixels and differ in channels: 1 or 2 */
  int rows;
} NdConvShape;

enum
{
  ND_END_NONE,
  ND_END_PACK,   /* the input is computed from the samples */
  ND_END_FINISH, /* the output becomes finished pixels */
};

/* name, blocks to a processor, end, the transform that it packs, then the shape; in order of
 * preference */
#define ND_FIRST_KERNELS(X, name, transform, inputs)                                               \
  X (head_wide_##name, 4, ND_END_PACK, transform, 3, (inputs) / 8, 2, 2, 4)                        \
  X (head_##name, 4, ND_END_PACK, transform, 3, (inputs) / 8, 2, 1, 4)                             \
  X (conv3_first_##name, 3, ND_END_NONE, 0, 3, (inputs) / 8, 2, 1, 4)
#define ND_CONV_KERNELS(X)                                                                         \
  ND_FIRST_KERNELS (X, packed, ND_TRANSFORM_PACKED, ND_PACKED_INPUTS)                              \
  ND_FIRST_KERNELS (X, shifted, ND_TRANSFORM_SHIFTED, ND_SHIFTED_INPUTS)                           \
  ND_FIRST_KERNELS (X, masked, ND_TRANSFORM_MASKED, ND_MASKED_INPUTS)                              \
  X (tail, 5, ND_END_FINISH, 0, 3, 0, 1, 1, 4)                                                     \
  X (conv3_wide, 2, ND_END_NONE, 0, 3, 0, 2, 2, 8)                                                 \
  X (conv3, 2, ND_END_NONE, 0, 3, 0, 2, 1, 8)                                                      \
  X (conv5_last, 3, ND_END_NONE, 0, 5, 0, 1, 1, 8)                                                 \
  X (conv5, 2, ND_END_NONE, 0, 5, 0, 2, 1, 8)                                                      \
  X (conv9_first, 2, ND_END_NONE, 0, 9, 1, 2, 1, 8)

ND_SHAPE int
nd_conv_height (NdConvShape s)
{
  return s.rows * 2 / s.groups;
}

/* Steps along a row of the filter. */
ND_SHAPE int
nd_conv_steps (NdConvShape s)
{
  return s.narrow ? (s.kernel + 1) / 2 : s.kernel;
}

ND_SHAPE int
nd_conv_pitch (NdConvShape s)
{
  return ND_CONV_WIDTH + s.kernel - 1 + (s.narrow > 0);
}

/* Two planes lie half the banks apart, for the copies that fill both at once. */
ND_SHAPE int
nd_conv_plane (NdConvShape s)
{
  return (nd_conv_pitch (s) * (nd_conv_height (s) + s.kernel - 1) + 3) / 8 * 8 + 4;
}

/* One group's weights for one stage, which is 16 input channels, or 8 narrow ones. */
ND_SHAPE int
nd_conv_weights (NdConvShape s)
{
  return nd_conv_steps (s) * s.kernel * s.pairs * 32;
}

ND_SHAPE int
nd_conv_stage (NdConvShape s)
{
  return (s.narrow ? 1 : 2) * nd_conv_plane (s) + s.groups * nd_conv_weights (s);
}

/* A narrow input is there all at once. Turing copies synchronously, so a second buffer would gain
 * nothing, and would not fit. */
ND_SHAPE int
nd_conv_buffers (NdConvShape s, int capability)
{
  return s.narrow ? s.narrow : capability < 80 ? 1 : 2;
}

/* Down and up: a warp has 32 pixels of the coarse level by 64 channels. */

#define ND_RESAMPLE_THREADS 128
#define ND_RESAMPLE_PIXELS 32
#define ND_RESAMPLE_CHANNELS 64

/* Streaming kernels walk down a strip of the picture. Workers share the rows of all strips evenly.
 */

#define ND_STREAM_THREADS 256

/* The portable block: the strip's middle layer is as wide as eight warps' registers allow. */

#define ND_BLOCK_ROWS 3 /* between two barriers */
#define ND_BLOCK_RING 3 /* input buffers of that many rows; the middle layer has two */

ND_SHAPE int
nd_block_width (int channels)
{
  return 2048 / channels;
}

ND_SHAPE int
nd_block_pairs (int channels)
{
  return 64 / channels;
}

ND_SHAPE int
nd_block_shared (int channels)
{
  return (ND_BLOCK_RING + 2) * ND_BLOCK_ROWS * (nd_block_width (channels) + 2) * channels / 8;
}

/* Hopper: a warpgroup multiplies 64 pixels of a row with all three rows of the filter. */

#define ND_HOPPER_WIDTH 64
#define ND_HOPPER_OUTPUTS 64 /* channels that one block of the 128-channel kernel makes */

ND_SHAPE int
nd_hopper_row (int channels)
{
  return (ND_HOPPER_WIDTH + 2) * channels / 8;
}

ND_SHAPE int
nd_hopper_weights (int inputs, int outputs)
{
  return 9 * inputs * outputs / 8;
}

/* A block's input rows: those in flight, and five from the newest back to the residual's. */
ND_SHAPE int
nd_hopper_ring (int channels)
{
  return channels == 32 ? 8 : 7;
}

ND_SHAPE int
nd_hopper_block_shared (int channels)
{
  return 2 * nd_hopper_weights (channels, channels)
         + (nd_hopper_ring (channels) + 2) * nd_hopper_row (channels);
}

ND_SHAPE int
nd_hopper_conv_shared (int channels)
{
  return nd_hopper_weights (channels, ND_HOPPER_OUTPUTS) + 4 * nd_hopper_row (channels);
}
