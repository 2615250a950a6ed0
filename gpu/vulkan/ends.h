/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The two ends of a graph: from samples to its input, and from its output to finished pixels. */

#pragma once

#include "gpu/vulkan/tensors.h"
#include "net/tile.h"

/* A thread finishes this many pixels of a row, so a tile's width is a multiple of it. */
#define ND_VK_ALIGN 4

typedef struct
{
  VkPipeline balance, pack, finish;
} NdVkEnds;

/* Rows of floats among the tensors. */
typedef struct
{
  NdRect rect;
  gint32 start, stride;
} NdVkView;

/* Pass in tile.glsl. */
typedef struct
{
  NdPack pack;
  NdFinish finish;
  gint32 columns, grey;
  NdGuideMap gains, shifts, noise;
  gint32 brightness, last_level;
  float first_stop, levels_a_stop;
  gint32 width, height;
  gint32 halo, float_samples;
  gint32 kept;
  struct
  {
    gint32 x, y;
    NdVkView source, planes, detailed;
    NdDetail detail;
    NdWarp warp;
    gint32 framed, dither;
  } stages;
} NdVkPass;

/* Arguments in tile.glsl. */
typedef struct
{
  NdRect threads;
  gint32 origin, row, plane;
  gint32 keeps;
  gint32 from, to, spacing;
  float falloff;
} NdVkPixelWork;

/* The threads of such a shader's workgroup. */
#define ND_VK_GROUP_WIDTH 32
#define ND_VK_GROUP_HEIGHT 4

void nd_vk_record_pixels (NdVkStream *stream, VkPipeline pipeline, const NdVkPixelWork *work);

gboolean nd_vk_ends_init (NdVkEnds *ends, NdVkDevice *device, const NdModel *model, GError **error);

/* The tile's numbers. Its planes of floats go to the start of the tensors' buffer, and `size`
 * receives the bytes that they take. */
NdVkPass nd_vk_describe_tile (const NdModel *model, const NdTile *tile, gsize *size);

/* What both passes need first. */
void nd_vk_record_balance (NdVkStream *stream, const NdVkEnds *ends, const NdVkPass *pass);
void nd_vk_record_pack (NdVkStream *stream, const NdVkEnds *ends, const NdVkTensor *input);
/* A NULL `output` is the classic pre-demosaic alone. A pass that `keeps` leaves floats for the
 * next pass or the stages. */
void nd_vk_record_finish (NdVkStream *stream, const NdVkEnds *ends, const NdVkPass *pass,
                          const NdVkTensor *output, gboolean keeps);
