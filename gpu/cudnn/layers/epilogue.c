/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What follows every operation: bias, ReLU or PReLU, and the addition of a residual. */

#include "gpu/cudnn/layers/epilogue.h"

#include "base/rect.h"

/* Every block ends by adding to the same few totals, so there must not be too many. */
#define SUMMING_BLOCKS 1024

G_STATIC_ASSERT (ND_EPILOGUE_MAX_CHANNELS >= ND_MAX_CHANNELS);

static gboolean
launch_forward (const NdEpilogueArguments *arguments, const NdQueue *queue, GError **error)
{
  return nd_queue_launch (queue, "epilogue_forward", nd_batch_groups (&arguments->output), 1,
                          arguments, error);
}

gboolean
nd_epilogue_forward (const NdCudnnLayer *layer, const NdOperands *operands, const NdQueue *queue,
                     GError **error)
{
  const NdEpilogueArguments arguments = {
    .output = operands->output,
    .raw = operands->raw,
    .bias = layer->bias,
    .slopes = layer->slopes,
    .residual = operands->residual,
  };

  return launch_forward (&arguments, queue, error);
}

gboolean
nd_add (const NdBatch *sum, CUdeviceptr a, CUdeviceptr b, const NdQueue *queue, GError **error)
{
  return launch_forward (&(NdEpilogueArguments) { .output = *sum, .raw = a, .residual = b }, queue,
                         error);
}

gboolean
nd_epilogue_needs_raw (const NdCudnnLayer *layer)
{
  const NdLayer *source = layer->source;

  return source->activation == ND_ACTIVATION_PRELU
         || (source->activation == ND_ACTIVATION_RELU && source->residual != ND_NO_TENSOR);
}

gboolean
nd_epilogue_backward (const NdCudnnLayer *layer, const NdOperands *operands, const NdQueue *queue,
                      GError **error)
{
  const gboolean activates = layer->source->activation != ND_ACTIVATION_NONE;
  /* A ReLU's output, which has the bias in it, shows well enough where it passed. */
  const NdEpilogueArguments arguments = {
    .output = operands->output,
    .raw = activates ? operands->raw : 0,
    .bias = nd_epilogue_needs_raw (layer) ? layer->bias : 0,
    .slopes = activates ? layer->slopes : 0,
    .output_gradient = operands->output_gradient,
    .raw_gradient = operands->raw_gradient,
    .bias_gradient = operands->bias_gradient,
    .slopes_gradient = operands->slopes_gradient,
    .channels = layer->source->out_channels,
  };
  const gboolean sums = arguments.bias_gradient || arguments.slopes_gradient;
  const int blocks = nd_divide_up ((int) nd_batch_groups (&operands->output), ND_KERNEL_THREADS);
  const gsize grid =
      nd_round_up (sums ? MIN (blocks, SUMMING_BLOCKS) : blocks, layer->out_channels / 8);

  return (!activates && !sums)
         || nd_queue_launch (queue, "epilogue_backward", grid * ND_KERNEL_THREADS, 1, &arguments,
                             error);
}
