/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs a GPU engine's graph on a tensor from the host, for tests. */

#include "gpu/nvidia/lane.h"
#include "net/half.h"

gboolean
nd_gpu_lane_probe (NdGpuLane *lane, const NdPlane *input, int tensor, NdPlane *output,
                   GError **error)
{
  NdGpuTensor first = nd_gpu_tensor (0, &input->rect, nd_gpu_input_channels (lane->model));
  const gsize pixels = (gsize) first.width * first.height;
  g_autofree guint16 *halves = g_malloc0 (nd_gpu_tensor_size (&first));
  NdGpuTensor last;

  for (gsize i = 0; i < pixels; i++)
    for (int c = 0; c < input->channels; c++)
      halves[i * first.channels + c] = nd_float_to_half (input->values[i * input->channels + c]);
  if (!nd_card_enter (lane->card, error)
      || !nd_card_upload (&lane->input, halves, nd_gpu_tensor_size (&first), error))
    return FALSE;
  first.data = lane->input.data;

  if (!lane->graph (lane, &first, tensor, &output->rect, &last, error))
    return FALSE;
  g_autofree guint16 *result = g_malloc (nd_gpu_tensor_size (&last));
  if (!ND_CU (error, cuMemcpyDtoHAsync, result, last.data, nd_gpu_tensor_size (&last), lane->stream)
      || !ND_CU (error, cuStreamSynchronize, lane->stream))
    return FALSE;

  float *value = output->values;
  for (int y = output->rect.y; y < output->rect.y + output->rect.height; y++)
    for (int x = output->rect.x; x < output->rect.x + output->rect.width; x++)
      {
        const gsize pixel = (gsize) (y - last.y) * last.width + (x - last.x);
        for (int c = 0; c < output->channels; c++)
          *value++ = nd_half_to_float (result[pixel * last.channels + c]);
      }
  return TRUE;
}
