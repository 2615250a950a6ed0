/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes purple fringes away, sharpens, and puts noise and grain back, as net/stages/ says. */

#include "core/stages/detail.h"

#include "base/memory.h"
#include "base/rect.h"
#include "core/colour.h"
#include "core/recipe.h"
#include "core/render/gather.h"
#include "core/render/guide.h"
#include "core/render/parameters.h"
#include "core/sensor/cfa.h"
#include "core/sensor/mosaic.h"
#include "core/stages/stage.h"
#include "cpu/cpu.h"

/* In sigmas of the noise, the contrast that is half sharpened: in a denoised picture, and what
 * noise that is left in it adds. */
#define FAINT 0.6
#define FAINT_IN_NOISE 14
#define CLEAR 7.5
#define CLEAR_IN_NOISE 30
/* With it, the root of brightness follows the slope of sRGB's curve. */
#define SRGB_LIFT 0.0015f

static const double balanced_luma[3] = { 0.3, 0.55, 0.15 };

static guint
find_steps (const NdRecipe *recipe, const NdTransform *transform)
{
  const NdDevelop *develop = &recipe->settings.develop;
  const NdSensor *sensor = &recipe->settings.sensor;
  /* The camera spaces are for measuring, and for programs that do their own developing. A mosaic
   * that is sRGB-encoded has been developed. */
  const gboolean purple = recipe->settings.fringe_mode != ND_FRINGES_NO
                          && !nd_space_is_camera (develop->space)
                          && sensor->encoding == ND_ENCODING_LINEAR;

  return (develop->sharpen > 0 ? ND_DETAIL_SHARPEN : 0)
         | (develop->grain > 0 && develop->strength > 0 ? ND_DETAIL_GRAIN : 0)
         | (nd_recipe_blend (recipe, transform).spread > 0 ? ND_DETAIL_NOISE : 0)
         | (purple ? ND_DETAIL_PURPLE : 0)
         | (nd_recipe_repairer (recipe) == ND_REPAIRER_DETAIL ? ND_DETAIL_HIGHLIGHTS : 0);
}

static float
falloff_of (double sigma)
{
  /* A narrower Gaussian has no weight beside its peak. */
  return (float) exp (-0.5 / pow (MAX (sigma, 0.2), 2));
}

static void
set_sharpening (NdDetail *detail, const NdRecipe *recipe, double noise_left)
{
  const NdDevelop *develop = &recipe->settings.develop;
  const double x = (recipe->mosaic->width - 1) / 2.0, y = (recipe->mosaic->height - 1) / 2.0;
  double sum = 0;

  detail->amount = (float) (develop->sharpen / 100);
  detail->faint = (float) pow (FAINT + FAINT_IN_NOISE * noise_left, 2);
  detail->clear = (float) pow (CLEAR + CLEAR_IN_NOISE * noise_left, 2);
  detail->centre_x = (float) x;
  detail->centre_y = (float) y;
  detail->to_corner = (float) (1 / MAX (x * x + y * y, 1));
  detail->falloff = falloff_of (develop->softness[0]);
  detail->rise = falloff_of (develop->softness[1]) - detail->falloff;

  for (int c = 0; c < 3; c++)
    sum += balanced_luma[c] * detail->gain[c];
  for (int c = 0; c < 3; c++)
    {
      detail->luma[c] = (float) (balanced_luma[c] * detail->gain[c] / sum);
      detail->grey[c] = (float) (sum / detail->gain[c]);
    }
}

/* The residual is grey as shot. The grain has its luminance, and is grey in the user's balance.
 * It is a share of what the strength has not put back. */
static void
set_grain (NdDetail *detail, const NdSensor *sensor, const NdDevelop *develop)
{
  double sum = 0, luminance = 0;

  for (int c = 0; c < 3; c++)
    {
      double weight = 0;

      for (int row = 0; row < 3; row++)
        weight += nd_space_luminance (ND_SPACE_SRGB)[row] * sensor->matrix[3 * row + c];
      /* The matrix's negative entries would make the grain stronger than the noise was. */
      weight = MAX (weight, 1e-3);
      sum += weight;
      luminance += weight * develop->wb[c] / detail->gain[c];
    }
  for (int c = 0; c < 3; c++)
    detail->grain[c] =
        (float) (develop->grain / 100 * (1 - detail->spread) * luminance / sum / develop->wb[c]);
}

/* A monochrome sensor's noise has no colour, and so no means. */
static void
set_noise (NdDetail *detail, const NdRecipe *recipe, const NdPack *pack, double spread)
{
  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  int counts[3] = { 0 };

  detail->spread = (float) spread;
  detail->lift = pack->srgb ? SRGB_LIFT : MAX (pack->lift, 1e-12f);
  for (int i = 0; i < cfa.width * cfa.height; i++)
    counts[nd_cfa_at (&cfa, i % cfa.width, i / cfa.width)]++;
  for (int c = 0; c < 3 && nd_cfa_get_kind (&cfa) != ND_CFA_MONO; c++)
    detail->share[c] =
        (float) (cfa.width * cfa.height) / (float) (counts[c] * ND_NOISE_CELL * ND_NOISE_CELL);
}

NdDetail
nd_recipe_detail (const NdRecipe *recipe, const NdTransform *transform)
{
  const NdPack pack = nd_recipe_pack (recipe, transform);
  const NdBlend blend = nd_recipe_blend (recipe, transform);
  NdDetail detail = { .steps = find_steps (recipe, transform), .srgb = pack.srgb };

  for (int c = 0; c < 3; c++)
    {
      detail.gain[c] = nd_colour_gain (&pack, c);
      detail.wb[c] = (float) recipe->settings.develop.wb[c];
    }
  set_sharpening (&detail, recipe, blend.kept);
  set_noise (&detail, recipe, &pack, blend.spread);
  set_grain (&detail, &recipe->settings.sensor, &recipe->settings.develop);
  return detail;
}

static gboolean
detail_applies (const NdRecipe *recipe, const NdTransform *transform)
{
  return find_steps (recipe, transform) != 0;
}

static NdRect
detail_needs (const NdRecipe *recipe, const NdRect *output)
{
  return nd_rect_grow (output, ND_DETAIL_INPUT);
}

static gboolean
detail_run (const NdRecipe *recipe, const NdImage *input, const NdImage *output, float *scratch,
            GError **error)
{
  const NdDetail detail = nd_recipe_detail (recipe, input->transform);
  const NdRect on_grid = nd_picture_to_grid (recipe, &output->rect);
  const NdRect around = nd_picture_to_grid (recipe, &input->rect);
  const NdRect quads = nd_rect_align (detail.steps & ND_DETAIL_NOISE ? &around : &on_grid, 2);
  const gsize guide_size = nd_recipe_guide (recipe, input->transform, &quads, NULL).size;
  g_autofree void *lines = guide_size ? nd_try_alloc (guide_size, error) : NULL;

  if (guide_size && !lines)
    return FALSE;

  const NdPack pack = nd_recipe_pack (recipe, NULL);
  const NdGuide guide = nd_recipe_guide (recipe, input->transform, &quads, lines);
  const NdCursor samples = {
    .pack = &pack,
    .guide = &guide,
    .samples = scratch,
    .floats = recipe->mosaic->type == ND_SAMPLE_FLOAT,
    .stride = quads.width,
    .column = on_grid.x - quads.x,
    .row = on_grid.y - quads.y,
  };
  const NdView from = nd_image_view (input), to = nd_image_view (output);

  nd_gather_samples (recipe, &quads, scratch);
  nd_cpu_detail (&detail, &samples, &from, &to, scratch + (gsize) quads.width * quads.height);
  return TRUE;
}

/* The samples and the kernel's row fit in one more plane. */
const NdStage nd_detail_stage = { detail_applies, detail_needs, ND_DETAIL_INPUT,
                                  ND_DETAIL_PLANES + 1, detail_run };
