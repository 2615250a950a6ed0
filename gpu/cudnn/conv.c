/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A convolution is cuDNN's forward pass. */

#include "gpu/cudnn/layer.h"

static gsize
weight_index (const NdCudnnLayer *layer, int out, int tap, int in)
{
  const gsize taps = (gsize)layer->source->kernel * layer->source->kernel;

  return (out * taps + tap) * layer->in_channels + in;
}

const NdLayerKind nd_conv_kind = { ND_DIRECTION_FORWARD, weight_index };
