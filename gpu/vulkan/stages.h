/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What follows the network on the device: the detail stage, the frame and the finish. */

#pragma once

#include "gpu/vulkan/ends.h"

typedef struct
{
  VkPipeline split, blur, cells, detail, frame;
} NdVkStages;

gboolean nd_vk_stages_init (NdVkStages *shaders, NdVkDevice *device, GError **error);

/* Completes a tile's numbers. The stages' floats go to byte `start` of the tensors' buffer, and the
 * result is where they end. */
gsize nd_vk_describe_stages (const NdTileStages *stages, gsize start, NdVkPass *pass);
void nd_vk_record_stages (NdVkStream *stream, const NdVkStages *shaders, const NdVkPass *pass,
                          const NdRect *output);
