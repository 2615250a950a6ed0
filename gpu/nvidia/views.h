/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tiles and tensors in a card's memory, as kernels get them.
 *
 * Coordinates count from the top left pixel of the tile's area, so the halo's are negative.
 */

#pragma once

#include "net/finish.h"
#include "net/guide.h"
#include "net/stages/detail.h"
#include "net/stages/warp.h"
#include "net/transform/form.h"

/* Halves, as [row][column][channel] without gaps. */
typedef struct
{
  uint64_t data;
  int32_t x, y, width, height;
  int32_t channels; /* as stored: a multiple of 8, padded with finite values */
} NdGpuTensor;

/* One pass over a tile. */
typedef struct
{
  uint64_t samples;
  NdGuide guide;
  NdTransformKind transform;
  uint64_t kept; /* the other pass's result as float RGB, with ND_FINISH_MIX */
  uint64_t pixels;
  int32_t width, height, halo;
  int32_t sample_size, channel_size; /* in bytes */
  NdPack pack;
  NdFinish finish;
} NdGpuTile;

/* What the kernels of ends.cu take. Each has a thread for each pixel that it writes. */
typedef struct
{
  NdGpuTile tile;
  NdGpuTensor tensor;
  uint64_t balanced; /* the classic transform's plane of floats, laid out like the samples */
} NdEndsArguments;

/* The detail stage's planes of floats, and a spare one. */
typedef struct
{
  uint64_t data;
  int32_t x, y;       /* of their first pixel */
  int64_t row, plane; /* floats to the next */
} NdGpuPlanes;

/* What the kernels of stages.cuh take. Coordinates are those of NdTileStages. */
typedef struct
{
  NdGpuTile tile; /* for its samples */
  int32_t tile_x, tile_y;
  int32_t left, top, width; /* of the pixels that have threads */
  NdView input, output;
  NdDetail detail;
  NdGpuPlanes planes;
  NdBlur blur;
  NdWarp warp;
  uint64_t moves;
  NdFinish finish;
  int32_t channel_size, dither;
  uint64_t pixels;
} NdStageArguments;

#define ND_ENDS_THREADS 128
#define ND_CELLS_THREADS (32 * ND_NOISE_CELL)
