/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A stage works on neighbourhoods of pixels, between the network and the finish.
 *
 * Its pixels are linear camera RGB with black 0 and white 1, and no white balance. Its coordinates
 * are the mosaic's, except that the frame stage, which is the last, puts out the picture's. A pixel
 * must not depend on the rectangle that it is asked for in.
 */

#pragma once

#include "net/stages/view.h"
#include "net/transform/transform.h"

/* A view of interleaved floats. */
typedef struct
{
  NdRect rect;
  float *rgb;
  gsize stride; /* in floats */
  /* Of the network that made them, which says what it knew of the recipe's maps; or NULL. */
  const NdTransform *transform;
} NdImage;

static inline float *
nd_image_at (const NdImage *image, int x, int y)
{
  return image->rgb + (gsize) (y - image->rect.y) * image->stride + 3 * (gsize) (x - image->rect.x);
}

static inline NdImage
nd_image_new (const NdRect *rect, float *rgb)
{
  return (NdImage) { *rect, rgb, 3 * (gsize) rect->width };
}

static inline NdImage
nd_image_part (const NdImage *image, const NdRect *rect)
{
  return (NdImage) { *rect, nd_image_at (image, rect->x, rect->y), image->stride };
}

static inline NdView
nd_image_view (const NdImage *image)
{
  const NdRect *r = &image->rect;

  return (NdView) { r->x, r->y, r->width, r->height, (gint64) image->stride, .rgb = image->rgb };
}

typedef struct
{
  gboolean (*applies) (const NdRecipe *recipe, const NdTransform *transform);
  /* The input that `output` depends on. A stage that does not apply names what it would need if a
   * slider turned it on, so that a patch can hold that. */
  NdRect (*needs) (const NdRecipe *recipe, const NdRect *output);
  /* The most pixels that this adds on each side, beside moving them. */
  int reach;
  /* Floats of scratch memory for each pixel that it needs. */
  int scratch;
  /* `input` is what it needs, cut off at the mosaic's edges. */
  gboolean (*run) (const NdRecipe *recipe, const NdImage *input, const NdImage *output,
                   float *scratch, GError **error);
} NdStage;

extern const NdStage nd_flux_stage;
extern const NdStage nd_detail_stage;
extern const NdStage nd_frame_stage;
