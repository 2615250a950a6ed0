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

#include <cuda.h>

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
  int32_t share;        /* a streaming worker's rows, or a wide step's turns to a row */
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

/* name, blocks to a processor, then the shape; in order of preference */
#define ND_CONV_KERNELS(X)                                                                         \
  X (conv3_first_packed, 3, 3, ND_PACKED_INPUTS / 8, 2, 1, 4)                                      \
  X (conv3_first_shifted, 3, 3, ND_SHIFTED_INPUTS / 8, 2, 1, 4)                                    \
  X (conv3_first_masked, 3, 3, ND_MASKED_INPUTS / 8, 2, 1, 4)                                      \
  X (conv3_wide, 2, 3, 0, 2, 2, 8)                                                                 \
  X (conv3, 2, 3, 0, 2, 1, 8)                                                                      \
  X (conv5_last, 3, 5, 0, 1, 1, 8)                                                                 \
  X (conv5, 2, 5, 0, 2, 1, 8)                                                                      \
  X (conv9_first, 2, 9, 1, 2, 1, 8)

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

/* The first layer, from the samples. */

#define ND_HEAD_THREADS 128 /* at most */
#define ND_HEAD_WIDTH 32
#define ND_HEAD_HEIGHT 28
#define ND_HEAD_PLANE ((ND_HEAD_WIDTH + 2) * (ND_HEAD_HEIGHT + 2))

/* name, blocks to a processor, the transform and its channels */
#define ND_HEAD_KERNELS(X)                                                                         \
  X (head_packed, 3, ND_TRANSFORM_PACKED, ND_PACKED_INPUTS)                                        \
  X (head_shifted, 3, ND_TRANSFORM_SHIFTED, ND_SHIFTED_INPUTS)                                     \
  X (head_masked, 2, ND_TRANSFORM_MASKED, ND_MASKED_INPUTS)

/* Steps along a row of the filter. */
ND_SHAPE int
nd_head_steps (int chunks)
{
  return (3 * chunks + 1) / 2;
}

/* Down and up: a warp has 32 pixels of the coarse level by 64 channels. */

#define ND_RESAMPLE_THREADS 128
#define ND_RESAMPLE_PIXELS 32
#define ND_RESAMPLE_CHANNELS 64

/* The same for the widest levels. */

#define ND_WIDE_CHANNELS 128 /* of the coarse level */
#define ND_WIDE_PIXELS 16

ND_SHAPE int
nd_wide_ring (int capability)
{
  return capability < 80 ? 3 : 4;
}

ND_SHAPE int
nd_wide_stage (int fine_channels, int up)
{
  return (ND_WIDE_PIXELS + 1) * (4 * fine_channels + up * ND_WIDE_CHANNELS) / 8;
}

/* Streaming kernels walk down a strip of the picture. Workers share the rows of all strips evenly.
 */

#define ND_STREAM_THREADS 256

/* The last layer, to finished pixels. */

#define ND_TAIL_THREADS 128
#define ND_TAIL_WIDTH 64
#define ND_TAIL_PLANE (ND_TAIL_WIDTH + 3)
#define ND_TAIL_RING 5 /* input rows */
#define ND_TAIL_MOST_CHANNELS 64

/* The portable blocks have two teams of warps, and a warp makes 16 channels. */

#define ND_TEAM_CHANNELS 64 /* the most that a team reads, and makes */
#define ND_TEAM_RING 3      /* pairs of rows */

ND_SHAPE int
nd_team_threads (int channels)
{
  return 2 * (channels < ND_TEAM_CHANNELS ? channels : ND_TEAM_CHANNELS);
}

/* An eighth of a strip, which is as wide as a GeForce card's shared memory allows. */
ND_SHAPE int
nd_team_span (int channels, int capability)
{
  return capability < 80 ? 3 : channels > ND_TEAM_CHANNELS ? 5 : 7;
}

/* It is odd, so that a pixel's chunks lie in different banks. */
ND_SHAPE int
nd_team_plane (int span)
{
  return 8 * span + 3;
}

ND_SHAPE int
nd_team_shared (int channels, int capability)
{
  const int rings = channels > ND_TEAM_CHANNELS ? 3 : 2;
  const int row =
      nd_team_plane (nd_team_span (channels, capability)) * nd_team_threads (channels) / 16;

  return rings * ND_TEAM_RING * 2 * row;
}

/* Hopper: a warpgroup multiplies 64 pixels of a row at once. */

#define ND_HOPPER_WIDTH 64
#define ND_HOPPER_INPUTS (ND_HOPPER_WIDTH + 2)
#define ND_HOPPER_PLANE (ND_HOPPER_WIDTH + 3)
#define ND_HOPPER_TERMS (2 * 4 * 8 * ND_HOPPER_PLANE) /* of both teams */
/* Two rows, up to a multiple of the 64 chunks after which the copy engine's order repeats. */
#define ND_HOPPER_PAIR ((2 * 8 * ND_HOPPER_INPUTS + 63) / 64 * 64)
#define ND_HOPPER_PAIRS 9
#define ND_HOPPER_SHARED (ND_HOPPER_TERMS + ND_HOPPER_PAIRS * ND_HOPPER_PAIR + 2)

/* Inputs and residuals go in boxes of two rows, and outputs by the strip's row. */
typedef struct
{
  CUtensorMap input, residual, output;
  NdLayerArguments layer;
} NdHopperArguments;

ND_SHAPE int
nd_hopper_strip (int channels)
{
  return ND_HOPPER_WIDTH - (channels > ND_TEAM_CHANNELS ? 0 : 2);
}

/* Hopper's block of few channels. */

#define ND_NARROW_CHANNELS 32
#define ND_NARROW_ROW (ND_HOPPER_INPUTS * ND_NARROW_CHANNELS / 8)
#define ND_NARROW_FILTER (9 * ND_NARROW_CHANNELS * ND_NARROW_CHANNELS / 8)
/* Input rows: those in flight, and five from the newest back to the residual's. */
#define ND_NARROW_RING 8
#define ND_NARROW_SHARED (2 * ND_NARROW_FILTER + (ND_NARROW_RING + 2) * ND_NARROW_ROW)
