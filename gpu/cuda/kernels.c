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

#define CONVOLUTION(name, blocks, end, transform, ...)                                             \
  { #name, ND_FAMILY_CONV, 0, blocks, end, (NdTransformKind) (transform), { __VA_ARGS__ } },

const NdKernel nd_kernels[] = {
  { "hopper_block32", ND_FAMILY_HOPPER_BLOCK, 32, 2 },
  { "hopper_block64", ND_FAMILY_HOPPER_BLOCK, 64, 1 },
  { "hopper_conv128", ND_FAMILY_HOPPER_CONV, 128, 1 },
  { "block32", ND_FAMILY_BLOCK, 32, 1 },
  { "block64", ND_FAMILY_BLOCK, 64, 1 },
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

gboolean
nd_kernel_needs_hopper (const NdKernel *kernel)
{
  return kernel->family == ND_FAMILY_HOPPER_BLOCK || kernel->family == ND_FAMILY_HOPPER_CONV;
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
    case ND_FAMILY_BLOCK:
      return nd_block_shared (kernel->channels);
    case ND_FAMILY_HOPPER_BLOCK:
      return nd_hopper_block_shared (kernel->channels);
    case ND_FAMILY_HOPPER_CONV:
      return nd_hopper_conv_shared (kernel->channels);
    default:
      return 0;
    }
}

CUfunction
nd_kernel_load (const NdKernelSet *set, const NdKernel *kernel, GError **error)
{
  CUmodule module = nd_kernel_needs_hopper (kernel) ? set->hopper : set->portable;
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

NdLaunch
nd_kernel_launch (const NdKernel *kernel, const NdCard *card, NdLayerArguments *arguments)
{
  const NdGpuTensor *output = &arguments->output;
  const int blocks = card->processors * kernel->blocks;
  NdLaunch launch = { 1, 1, 1, ND_STREAM_THREADS, shared_chunks (kernel, card) * ND_CHUNK };

  switch (kernel->family)
    {
    case ND_FAMILY_CONV:
      launch.x = output->channels / nd_kernel_outputs (kernel);
      launch.y = nd_divide_up (output->width, ND_CONV_WIDTH);
      launch.z = nd_divide_up (output->height, nd_conv_height (kernel->shape));
      launch.threads = ND_CONV_THREADS;
      break;
    case ND_FAMILY_DOWN:
    case ND_FAMILY_UP:
      return resampling_launch (output, kernel->family == ND_FAMILY_UP ? 2 : 1);
    case ND_FAMILY_BLOCK:
      launch.x = share_rows (arguments, nd_block_width (kernel->channels) - 2, BLOCK_START, blocks);
      break;
    case ND_FAMILY_HOPPER_BLOCK:
      launch.x = share_rows (arguments, ND_HOPPER_WIDTH - 2, BLOCK_START, blocks);
      break;
    case ND_FAMILY_HOPPER_CONV:
      launch.x = kernel->channels / ND_HOPPER_OUTPUTS;
      launch.y = nd_divide_up (
          share_rows (arguments, ND_HOPPER_WIDTH, CONV_START, blocks / (int) launch.x * 2), 2);
      break;
    }
  return launch;
}
