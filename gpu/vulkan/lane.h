/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes a tile through the device: copies, passes, and submissions short enough for a desktop. */

#pragma once

#include "gpu/vulkan/stages.h"

typedef struct
{
  NdVkProgram *program;
  NdVkEnds ends;
  NdVkStages stages;
  int most_pixels; /* of a tile with its halo */
  int lanes;
  /* Lanes take turns in one buffer of tensors: the queue runs their passes one by one anyway. */
  GMutex mutex; /* held until a tile's last commands are submitted */
  NdVkBuffer tensors;
} NdVkNetwork;

gpointer nd_vk_lane_new (gpointer network, GError **error);
void nd_vk_lane_free (gpointer lane);
/* NdBackend.run. A tile without samples and pixels reruns the last ones and copies nothing, which
 * is how benchmarks time the device alone. */
gboolean nd_vk_lane_run (gpointer lane, const NdTile *tile, GError **error);
