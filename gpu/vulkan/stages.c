/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What follows the network on the device: the detail stage, the frame and the finish. */

#include "gpu/vulkan/stages.h"

#include "base/rect.h"

/* The frame's workgroups are one long row, folded at this many. */
#define GROUPS_ACROSS 256

/* The shaders repeat these. */
G_STATIC_ASSERT (sizeof (NdDetail) == 30 * sizeof (float) && sizeof (NdWarp) == 8 * sizeof (float));
G_STATIC_ASSERT (ND_DETAIL_REACH == 12 && ND_DETAIL_HIGHLIGHTS == 8 && ND_PLANE_GLOW == 7
                 && ND_BLUR_TAPS == 4 && ND_WARP_TAPS == 6);
G_STATIC_ASSERT (ND_DETAIL_NOISE == 16 && ND_PLANE_CELLS == 8 && ND_NOISE_CELL == 4
                 && ND_NOISE_BOX == 4 && ND_MAX_SHIFT == 6);

static const guint32 split_code[] = {
#include "gpu/vulkan/split.spv.h"
};
static const guint32 blur_code[] = {
#include "gpu/vulkan/blur.spv.h"
};
static const guint32 cells_code[] = {
#include "gpu/vulkan/cells.spv.h"
};
static const guint32 detail_code[] = {
#include "gpu/vulkan/detail.spv.h"
};
static const guint32 frame_code[] = {
#include "gpu/vulkan/frame.spv.h"
};

gboolean
nd_vk_stages_init (NdVkStages *shaders, NdVkDevice *device, GError **error)
{
  const NdVkRecipe split = { split_code, sizeof split_code };
  const NdVkRecipe blur = { blur_code, sizeof blur_code };
  const NdVkRecipe cells = { cells_code, sizeof cells_code };
  const NdVkRecipe detail = { detail_code, sizeof detail_code };
  const NdVkRecipe frame = { frame_code, sizeof frame_code };

  return nd_vk_compile (device, &split, &shaders->split, error)
         && nd_vk_compile (device, &blur, &shaders->blur, error)
         && nd_vk_compile (device, &cells, &shaders->cells, error)
         && nd_vk_compile (device, &detail, &shaders->detail, error)
         && nd_vk_compile (device, &frame, &shaders->frame, error);
}

gsize
nd_vk_describe_stages (const NdTileStages *stages, gsize start, NdVkPass *pass)
{
  const NdRect *input = &stages->input;
  const NdRect *detailed = &stages->detailed;
  const NdRect around = nd_rect_grow (detailed, ND_DETAIL_REACH);
  const gsize first = 3 * ((gsize) (input->y - stages->y) * pass->width + (input->x - stages->x));
  const gsize planes = start / sizeof (float);
  const gsize result = planes + (gsize) ND_DETAIL_PLANES * around.width * around.height;

  pass->stages.x = stages->x;
  pass->stages.y = stages->y;
  pass->stages.detail = stages->detail;
  pass->stages.warp = stages->warp;
  pass->stages.framed = stages->framed;
  pass->stages.dither = stages->dither;
  pass->stages.source = (NdVkView) { *input, (int) (pass->kept + first), 3 * pass->width };
  pass->stages.detailed = pass->stages.source;
  if (!stages->detail.steps)
    return start;

  pass->stages.planes = (NdVkView) { around, (int) planes, around.width };
  pass->stages.detailed = (NdVkView) { *detailed, (int) result, 3 * detailed->width };
  return (result + (gsize) 3 * detailed->width * detailed->height) * sizeof (float);
}

void
nd_vk_record_stages (NdVkStream *stream, const NdVkStages *shaders, const NdVkPass *pass,
                     const NdRect *output)
{
  const guint32 steps = pass->stages.detail.steps;
  const NdRect *detailed = &pass->stages.detailed.rect;
  const int groups =
      nd_divide_up (output->width * output->height, ND_VK_GROUP_WIDTH * ND_VK_GROUP_HEIGHT);

  if (steps & (ND_DETAIL_PURPLE | ND_DETAIL_SHARPEN))
    nd_vk_record_pixels (stream, shaders->split, &(NdVkPixelWork) { pass->stages.planes.rect });
  for (const NdBlur *blur = nd_detail_blurs; blur < nd_detail_blurs + ND_DETAIL_BLURS; blur++)
    if (steps & blur->step)
      nd_vk_record_pixels (stream, shaders->blur,
                           &(NdVkPixelWork) { nd_rect_grow (detailed, blur->margin),
                                              .from = blur->from, .to = blur->to,
                                              .spacing = blur->spacing, .falloff = blur->falloff });
  if (steps & ND_DETAIL_NOISE)
    {
      NdRect cells;

      nd_noise_cells (detailed->x, detailed->width, &cells.x, &cells.width);
      nd_noise_cells (detailed->y, detailed->height, &cells.y, &cells.height);
      nd_vk_record_pixels (stream, shaders->cells, &(NdVkPixelWork) { cells });
    }
  if (steps)
    nd_vk_record_pixels (stream, shaders->detail, &(NdVkPixelWork) { *detailed });
  nd_vk_dispatch (stream, shaders->frame, &(NdVkPixelWork) { *output }, sizeof (NdVkPixelWork),
                  MIN (groups, GROUPS_ACROSS), nd_divide_up (groups, GROUPS_ACROSS), 1);
}
