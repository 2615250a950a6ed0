/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a model's transform adds to the numbers of a tile or an example. */

#include "net/model.h"

void
nd_transform_complete (const NdTransform *transform, double top_gain, double told, NdPack *pack)
{
  if (transform->kind != ND_TRANSFORM_PACKED)
    return;
  if (!pack->srgb)
    pack->lift =
        (float) (top_gain * (transform->lift_sigmas * sqrt ((double) pack->read) + pack->shot));
  pack->input_scale = transform->input_scale;
  pack->output_scale = transform->output_scale;
  pack->sigma_scale = (float) (transform->sigma_scale * told);
}
