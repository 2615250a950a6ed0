/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A transposed convolution is the backward pass of the convolution from its output to its input. */

#include "gpu/cudnn/layer.h"

static gsize
weight_index (const NdCudnnLayer *layer, int out, int tap, int in)
{
  const gsize taps = (gsize)layer->source->kernel * layer->source->kernel;

  return (in * taps + tap) * layer->out_channels + out;
}

const NdLayerKind nd_deconv_kind = { ND_DIRECTION_BACKWARD_DATA, weight_index };
