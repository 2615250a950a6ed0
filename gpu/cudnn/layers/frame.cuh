/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Pads a tensor with zeros or crops it. Each is the other's gradient. */

#pragma once

#include "gpu/cudnn/batch.cuh"
#include "gpu/cudnn/layers/arguments.h"

ND_KERNEL (reframe, NdFrameArguments)
{
  NdPlace p;
  if (!nd_locate (a.to, p))
    return;

  const int y = p.y + a.top;
  const int x = p.x + a.left;
  nd_store_group (a.to.data, a.to.half, nd_thread (),
                  nd_inside (a.from, y, x) ? nd_group_at (a.from, p, y, x) : NdGroup{});
}
