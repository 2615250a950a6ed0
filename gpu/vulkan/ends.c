/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The two ends of a graph: from samples to its input, and from its output to finished pixels. */

#include "gpu/vulkan/ends.h"

#include "base/rect.h"

/* The shaders repeat these. A new transform or part of the finish needs its code there. */
G_STATIC_ASSERT (ND_TRANSFORM_PACKED == 0 && ND_TRANSFORM_CLASSIC == 1 && ND_TRANSFORM_SHIFTED == 2
                 && ND_TRANSFORM_MASKED == 3 && ND_N_TRANSFORMS == 4);
G_STATIC_ASSERT (ND_DEPTH_16 == 0 && ND_DEPTH_8 == 1 && ND_FINISH_ROLL_OFF == 64);
G_STATIC_ASSERT (sizeof (NdPack) == 20 * sizeof (float)
                 && sizeof (NdFinish) == 27 * sizeof (float));

static const guint32 balance_code[] = {
#include "gpu/vulkan/balance.spv.h"
};
static const guint32 pack_code[] = {
#include "gpu/vulkan/pack.spv.h"
};
static const guint32 finish_code[] = {
#include "gpu/vulkan/finish.spv.h"
};

gboolean
nd_vk_ends_init (NdVkEnds *ends, NdVkDevice *device, const NdModel *model, GError **error)
{
  const int kind = model->transform.kind;
  const NdVkRecipe balance = { balance_code, sizeof balance_code, 0, { kind } };
  const NdVkRecipe pack = { pack_code, sizeof pack_code, 0, { kind } };
  const NdVkRecipe finish = { finish_code, sizeof finish_code, 0, { kind } };

  *ends = (NdVkEnds) { 0 };
  return (kind != ND_TRANSFORM_CLASSIC || nd_vk_compile (device, &balance, &ends->balance, error))
         && nd_vk_compile (device, &pack, &ends->pack, error)
         && nd_vk_compile (device, &finish, &ends->finish, error);
}

NdVkPass
nd_vk_describe_tile (const NdModel *model, const NdTile *tile, gsize *size)
{
  const NdGuide *guide = tile->guide.lines ? &tile->guide : &(NdGuide) { 0 };
  const NdRect source = nd_rect_grow (&tile->area, model->halo);
  const gsize balanced =
      model->transform.kind == ND_TRANSFORM_CLASSIC ? (gsize) source.width * source.height : 0;
  const gsize kept = tile->stages || tile->passes == (ND_PASS_DENOISE | ND_PASS_KEEP)
                         ? (gsize) 3 * tile->area.width * tile->area.height
                         : 0;

  *size = ((balanced + kept) * sizeof (float) + 255) / 256 * 256;
  return (NdVkPass) {
    .pack = tile->pack,
    .finish = tile->finish,
    .columns = guide->columns,
    .grey = guide->grey,
    .gains = guide->gains,
    .shifts = guide->shifts,
    .noise = guide->noise,
    .brightness = guide->brightness,
    .last_level = guide->last_level,
    .first_stop = guide->first_stop,
    .levels_a_stop = guide->levels_a_stop,
    .width = tile->area.width,
    .height = tile->area.height,
    .halo = model->halo,
    .float_samples = tile->type == ND_SAMPLE_FLOAT,
    .kept = (int) balanced,
  };
}

void
nd_vk_record_pixels (NdVkStream *stream, VkPipeline pipeline, const NdVkPixelWork *work)
{
  nd_vk_dispatch (stream, pipeline, work, sizeof *work,
                  nd_divide_up (work->threads.width, ND_VK_GROUP_WIDTH),
                  nd_divide_up (work->threads.height, ND_VK_GROUP_HEIGHT), 1);
}

static void
record (NdVkStream *stream, VkPipeline pipeline, NdRect threads, const NdVkTensor *tensor,
        gboolean keeps)
{
  const NdVkTensor none = { 0 };

  if (!tensor)
    tensor = &none;
  nd_vk_record_pixels (stream, pipeline,
                       &(NdVkPixelWork) { threads, nd_vk_tensor_at (tensor, 0, 0), tensor->row,
                                          tensor->plane, keeps });
}

void
nd_vk_record_balance (NdVkStream *stream, const NdVkEnds *ends, const NdVkPass *pass)
{
  const NdRect quads = { 0, 0, pass->width / 2, pass->height / 2 };

  if (ends->balance)
    record (stream, ends->balance, nd_rect_grow (&quads, pass->halo / 2), NULL, FALSE);
}

void
nd_vk_record_pack (NdVkStream *stream, const NdVkEnds *ends, const NdVkTensor *input)
{
  record (stream, ends->pack, input->rect, input, FALSE);
}

void
nd_vk_record_finish (NdVkStream *stream, const NdVkEnds *ends, const NdVkPass *pass,
                     const NdVkTensor *output, gboolean keeps)
{
  record (stream, ends->finish, (NdRect) { 0, 0, pass->width / ND_VK_ALIGN, pass->height }, output,
          keeps);
}
