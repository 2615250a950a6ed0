/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the engines with kernels of their own ask about a graph. */

#include "gpu/graph.h"

#include "base/rect.h"

#define MOST_ROWS 8192

gboolean
nd_starts_block (const NdModel *model, int index)
{
  const NdLayer *first = &model->layers[index];
  const NdLayer *second = first + 1;

  return index + 1 < model->n_layers && nd_is_conv3 (first) && !first->bias
         && first->activation == ND_ACTIVATION_RELU && first->residual == ND_NO_TENSOR
         && nd_is_conv3 (second) && nd_is_bare (second) && second->input == index + 1
         && second->residual == first->input && nd_model_last_use (model, index + 1) == index + 1;
}

NdTiling
nd_least_halo (const NdModel *model, int align, int pixels, int width, int height)
{
  const int margin = 2 * model->halo;
  NdTiling best = { ND_GRID, ND_GRID, align };
  double least = INFINITY;

  /* An area that is not aligned covers one step more. */
  width += align;
  height += align;
  for (int columns = 1; columns == 1 || width / columns >= ND_GRID; columns++)
    {
      const int tile_width = nd_round_up (nd_divide_up (width, columns), align);
      const int tile_height = nd_round_down (pixels / (tile_width + margin) - margin, align);
      if (tile_height < ND_GRID)
        continue;

      const double work = (double) (width + columns * margin)
                          * (height + nd_divide_up (height, tile_height) * margin);
      if (work < least)
        {
          least = work;
          best.width = tile_width;
          best.height = MIN (tile_height, MOST_ROWS);
        }
    }
  return best;
}
