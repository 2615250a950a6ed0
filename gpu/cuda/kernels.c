/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernels, as the host sees them. */

#include "gpu/cuda/kernels.h"

#include "base/rect.h"

#include "gpu/portable-image.h"
#ifdef ND_HAVE_HOPPER
#include "gpu/hopper-image.h"
#endif

/* Rows that fill the pipeline before the first result, and a little for the loads' latency. */
#define BLOCK_START 6
#define CONV_START 2

#define HEAD(name, blocks, transform, inputs)                                                      \
  { #name, ND_FAMILY_HEAD, inputs, blocks, FALSE, transform },
#define CONVOLUTION(name, blocks, ...) { #name, ND_FAMILY_CONV, .shape = { __VA_ARGS__ } },

const NdKernel nd_kernels[] = {
  ND_HEAD_KERNELS (HEAD){ "tail32", ND_FAMILY_TAIL, 32, 3 },
  { "tail64", ND_FAMILY_TAIL, 64, 2 },
  { "hopper_block32", ND_FAMILY_NARROW_BLOCK, 32, 2, TRUE },
  { "hopper_block64", ND_FAMILY_BLOCK, 64, 1, TRUE },
  { "hopper_conv128_relu", ND_FAMILY_SPLIT_RELU, 128, 1, TRUE },
  { "hopper_conv128_residual", ND_FAMILY_SPLIT_RESIDUAL, 128, 1, TRUE },
  { "block32", ND_FAMILY_BLOCK, 32, 2 },
  { "block64", ND_FAMILY_BLOCK, 64, 1 },
  { "conv128_relu", ND_FAMILY_SPLIT_RELU, 128, 1 },
  { "conv128_residual", ND_FAMILY_SPLIT_RESIDUAL, 128, 1 },
  { "down_from64", ND_FAMILY_WIDE_DOWN, 64, 2 },
  { "down_from128", ND_FAMILY_WIDE_DOWN, 128, 1 },
  { "up_to64", ND_FAMILY_WIDE_UP, 64, 2 },
  { "up_to128", ND_FAMILY_WIDE_UP, 128, 1 },
  { "down", ND_FAMILY_DOWN },
  { "up", ND_FAMILY_UP },
  ND_CONV_KERNELS (CONVOLUTION){ NULL },
};

gboolean
nd_kernel_set_load (NdKernelSet *set, const NdCard *card, GError **error)
{
  set->card = card;
#ifdef ND_HAVE_HOPPER
  if (card->capability == 90 && g_strcmp0 (g_getenv ("ND_CUDA_KERNELS"), "portable") != 0
      && !ND_CU (error, cuModuleLoadData, &set->hopper, nd_hopper_image))
    return FALSE;
#endif
  return ND_CU (error, cuModuleLoadData, &set->portable, nd_portable_image);
}

void
nd_kernel_set_clear (NdKernelSet *set)
{
  if (set->portable)
    nd_driver.cuModuleUnload (g_steal_pointer (&set->portable));
  if (set->hopper)
    nd_driver.cuModuleUnload (g_steal_pointer (&set->hopper));
}

int
nd_kernel_outputs (const NdKernel *kernel)
{
  return 16 * kernel->shape.pairs * kernel->shape.groups;
}

static int
shared_chunks (const NdKernel *kernel, const NdCard *card)
{
  switch (kernel->family)
    {
    case ND_FAMILY_CONV:
      return nd_conv_stage (kernel->shape) * nd_conv_buffers (kernel->shape, card->capability);
    case ND_FAMILY_HEAD:
      return ND_HEAD_PLANE * kernel->channels / 8;
    case ND_FAMILY_TAIL:
      return ND_TAIL_RING * ND_TAIL_PLANE * kernel->channels / 8;
    case ND_FAMILY_BLOCK:
    case ND_FAMILY_SPLIT_RELU:
    case ND_FAMILY_SPLIT_RESIDUAL:
      return kernel->hopper ? ND_HOPPER_SHARED
                            : nd_team_shared (kernel->channels, card->capability);
    case ND_FAMILY_WIDE_DOWN:
    case ND_FAMILY_WIDE_UP:
      return nd_wide_ring (card->capability)
             * nd_wide_stage (kernel->channels, kernel->family == ND_FAMILY_WIDE_UP);
    case ND_FAMILY_NARROW_BLOCK:
      return ND_NARROW_SHARED;
    default:
      return 0;
    }
}

CUfunction
nd_kernel_load (const NdKernelSet *set, const NdKernel *kernel, GError **error)
{
  CUmodule module = kernel->hopper ? set->hopper : set->portable;
  CUfunction function;

  if (ND_CU (error, cuModuleGetFunction, &function, module, kernel->name)
      && ND_CU (error, cuFuncSetAttribute, function,
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                shared_chunks (kernel, set->card) * ND_CHUNK))
    return function;
  return NULL;
}

/* Shares the output's strips between up to `workers`, and returns how many get any. */
static int
share_rows (NdLayerArguments *arguments, int strip_width, int start, int workers)
{
  const int rows =
      nd_divide_up (arguments->output.width, strip_width) * (arguments->output.height + start);

  arguments->start = start;
  arguments->share = MAX (nd_divide_up (rows, MAX (workers, 1)), start);
  return nd_divide_up (rows, arguments->share);
}

static NdLaunch
resampling_launch (const NdGpuTensor *output, int factor)
{
  const NdRect rect = { output->x, output->y, output->width, output->height };
  const NdRect whole = nd_rect_align (&rect, factor);
  const int warps = nd_divide_up (whole.width / factor, ND_RESAMPLE_PIXELS)
                    * nd_divide_up (factor * factor * output->channels, ND_RESAMPLE_CHANNELS);

  return (NdLaunch) { nd_divide_up (warps, ND_RESAMPLE_THREADS / 32), whole.height / factor, 1,
                      ND_RESAMPLE_THREADS, 0 };
}

/* Returns the turns of all rows. */
static int
share_turns (NdLayerArguments *arguments, int factor)
{
  const NdGpuTensor *output = &arguments->output;
  const NdRect rect = { output->x, output->y, output->width, output->height };
  const NdRect whole = nd_rect_align (&rect, factor);

  arguments->share = nd_divide_up (whole.width / factor, ND_WIDE_PIXELS);
  return arguments->share * (whole.height / factor);
}

static NdLaunch
plan_launch (const NdKernel *kernel, const NdCard *card, NdLayerArguments *arguments)
{
  const NdGpuTensor *output = &arguments->output;
  const int blocks = card->processors * kernel->blocks;
  const int strip =
      kernel->hopper ? ND_HOPPER_WIDTH : 8 * nd_team_span (kernel->channels, card->capability);
  NdLaunch launch = { 1, 1, 1, ND_STREAM_THREADS, shared_chunks (kernel, card) * ND_CHUNK };

  switch (kernel->family)
    {
    case ND_FAMILY_CONV:
      launch.x = output->channels / nd_kernel_outputs (kernel);
      launch.y = nd_divide_up (output->width, ND_CONV_WIDTH);
      launch.z = nd_divide_up (output->height, nd_conv_height (kernel->shape));
      launch.threads = ND_CONV_THREADS;
      break;
    case ND_FAMILY_HEAD:
      launch.x = nd_divide_up (output->width, ND_HEAD_WIDTH);
      launch.y = nd_divide_up (output->height, ND_HEAD_HEIGHT);
      launch.threads = MIN (2 * output->channels, ND_HEAD_THREADS);
      break;
    case ND_FAMILY_TAIL:
      launch.x = share_rows (arguments, ND_TAIL_WIDTH, CONV_START, blocks);
      launch.threads = ND_TAIL_THREADS;
      break;
    case ND_FAMILY_DOWN:
    case ND_FAMILY_UP:
      return resampling_launch (output, kernel->family == ND_FAMILY_UP ? 2 : 1);
    case ND_FAMILY_BLOCK:
      launch.x = share_rows (arguments, strip - 2, BLOCK_START, blocks);
      launch.threads = 2 * nd_team_threads (kernel->channels);
      break;
    case ND_FAMILY_SPLIT_RELU:
    case ND_FAMILY_SPLIT_RESIDUAL:
      launch.x = kernel->channels / ND_TEAM_CHANNELS;
      launch.y = share_rows (arguments, strip, CONV_START, blocks / (int) launch.x);
      break;
    case ND_FAMILY_NARROW_BLOCK:
      launch.x = share_rows (arguments, strip - 2, BLOCK_START, blocks);
      break;
    case ND_FAMILY_WIDE_DOWN:
    case ND_FAMILY_WIDE_UP:
      launch.x = share_turns (arguments, kernel->family == ND_FAMILY_WIDE_UP ? 2 : 1);
      launch.x = MIN (launch.x, (guint) blocks);
      break;
    }
  return launch;
}

/* Describes a tensor to Hopper's copy engine, which moves it in boxes of a team's channels. */
static gboolean
map_tensor (CUtensorMap *map, const NdGpuTensor *tensor, guint width, guint height, GError **error)
{
  const cuuint64_t pixel = tensor->channels * sizeof (guint16);
  const cuuint64_t sizes[] = { tensor->channels, tensor->width, tensor->height };
  const cuuint64_t strides[] = { pixel, pixel * tensor->width };
  const cuuint32_t box[] = { ND_TEAM_CHANNELS, width, height };
  const cuuint32_t steps[] = { 1, 1, 1 };

  return ND_CU (error, cuTensorMapEncodeTiled, map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 3,
                GSIZE_TO_POINTER (tensor->data), sizes, strides, box, steps,
                CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

static gboolean
launch_with_maps (CUfunction function, NdLaunch launch, CUstream stream,
                  const NdLayerArguments *layer, GError **error)
{
  NdHopperArguments a = { .layer = *layer };

  return map_tensor (&a.input, &layer->input, ND_HOPPER_INPUTS, 2, error)
         && (!layer->residual.data
             || map_tensor (&a.residual, &layer->residual, ND_HOPPER_INPUTS, 2, error))
         && map_tensor (&a.output, &layer->output, nd_hopper_strip (layer->output.channels), 1,
                        error)
         && nd_card_launch (function, launch, stream, &a, error);
}

gboolean
nd_kernel_queue (const NdKernel *kernel, CUfunction function, const NdCard *card, CUstream stream,
                 NdLayerArguments *arguments, GError **error)
{
  const NdLaunch launch = plan_launch (kernel, card, arguments);

  if (kernel->hopper && kernel->family != ND_FAMILY_NARROW_BLOCK)
    return launch_with_maps (function, launch, stream, arguments, error);
  return nd_card_launch (function, launch, stream, arguments, error);
}
