/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a recipe to the numbers that an engine's tiles carry. */

#include "core/render/parameters.h"

#include "core/colour.h"
#include "core/recipe.h"
#include "core/render/gather.h"
#include "core/sensor/cfa.h"
#include "core/sensor/mosaic.h"

/* The networks know gains in about this range; the rest of a balance is applied after them. */
#define MIN_GAIN 0.5
#define MAX_GAIN 5.0
/* Values over white that an unclipped result keeps. It leaves the activations far from fp16's top.
 */
#define UNCLIPPED_CEILING 64.0f
/* Lift follows the maps up to this gain: more would cost the rest of the picture its contrast. */
#define MAX_LIFT_GAIN 3.0
/* Under this strength, the noise that is put back gives way to the network's own at strength 0. */
#define ONE_PASS_FROM 20
/* Stops at a setting of 100: of gain at the far ends, and of the slope. */
#define TONE_STOPS 2.5
#define CONTRAST_STOPS 0.6

double
nd_recipe_told (const NdRecipe *recipe)
{
  return MAX (recipe->settings.develop.strength, 100) / 100;
}

/* The most by which the maps raise the sigma of black. */
static double
top_noise (const NdRecipe *recipe)
{
  const NdMap *by_place = &recipe->maps[ND_MAP_NOISE];
  const NdMap *by_brightness = &recipe->maps[ND_MAP_BRIGHTNESS];
  double variance = by_place->values ? nd_map_top (by_place, 1) : 1;

  if (by_brightness->values)
    variance *= ((const float *) g_bytes_get_data (by_brightness->values,
                                                   NULL))[by_brightness->columns - 1];
  return recipe->mosaic->top_gain * sqrt (MAX (variance, 1));
}

NdPack
nd_recipe_pack (const NdRecipe *recipe, const NdTransform *transform)
{
  const NdSensor *sensor = &recipe->settings.sensor;
  const NdDevelop *develop = &recipe->settings.develop;
  const gboolean unclipped =
      nd_space_is_camera (develop->space) && develop->depth == ND_DEPTH_FLOAT;
  NdPack pack = {
    .srgb = sensor->encoding == ND_ENCODING_SRGB,
    .shot = (float) sensor->shot,
    .read = (float) sensor->read,
  };
  const NdRect origin = nd_picture_to_grid (recipe, &(NdRect) { 0 });
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  const gboolean balanced = !pack.srgb && nd_cfa_get_kind (&cfa) != ND_CFA_MONO;
  double top_gain = 0;

  /* Noise on an sRGB-encoded mosaic passes white as it passes black. */
  pack.ceiling = pack.srgb ? 2.0f : unclipped ? UNCLIPPED_CEILING : 1.0f;
  for (int site = 0; site < 4; site++)
    {
      const double black = sensor->black[site ^ nd_site (origin.x, origin.y)];
      const double gain = sensor->wb[(site + 1) / 2] / sensor->wb[1];

      pack.black[site] = (float) black;
      pack.scale[site] = (float) (1 / (sensor->white - black));
      pack.gain[site] = balanced ? (float) CLAMP (gain, MIN_GAIN, MAX_GAIN) : 1.0f;
      top_gain = MAX (top_gain, pack.gain[site]);
    }

  if (transform)
    nd_transform_complete (transform, top_gain * MIN (top_noise (recipe), MAX_LIFT_GAIN),
                           nd_recipe_told (recipe), &pack);
  if (pack.lift > 0 && recipe->photon > 0)
    pack.lift = (float) (top_gain * recipe->photon);
  return pack;
}

/* A classic network's other pass costs next to nothing, and leaves another kind of noise. */
NdBlend
nd_recipe_blend (const NdRecipe *recipe, const NdTransform *transform)
{
  const double strength = MIN (recipe->settings.develop.strength, 100);
  const gboolean spreads = transform && nd_transform_form (transform)->roots;

  if (strength == 0)
    return (NdBlend) { ND_PASS_KEEP, 1, 0 };
  if (strength >= (spreads ? ONE_PASS_FROM : 100))
    return (NdBlend) { ND_PASS_DENOISE, 0, 1 - strength / 100 };

  const double spread = spreads ? strength / ONE_PASS_FROM - strength / 100 : 0;
  return (NdBlend) { ND_PASS_DENOISE | ND_PASS_KEEP, 1 - strength / 100 / (1 - spread), spread };
}

static void
set_curve (NdFinish *finish, NdSpace space)
{
  const NdColourimetry *curve = nd_space_describe (space);

  if (curve->gamma == 1)
    return;
  finish->stages |= ND_FINISH_CURVE;
  finish->curve_power = (float) (1 / curve->gamma);
  finish->curve_offset = (float) curve->offset;
  finish->curve_slope = (float) curve->slope;
  finish->curve_knee = (float) (curve->knee / curve->slope);
}

static void
set_tone (NdFinish *finish, const NdDevelop *develop)
{
  if (develop->highlights == 0 && develop->shadows == 0 && develop->contrast == 0
      && develop->saturation == 0)
    return;
  finish->stages |= ND_FINISH_TONE;
  for (int c = 0; c < 3; c++)
    finish->luminance[c] = (float) nd_space_luminance (develop->space)[c];
  finish->highlights = (float) (TONE_STOPS * develop->highlights / 100);
  finish->shadows = (float) (TONE_STOPS * develop->shadows / 100);
  finish->contrast = (float) (exp2 (CONTRAST_STOPS * develop->contrast / 100) - 1);
  finish->saturation = (float) (1 + develop->saturation / 100);
}

static void
set_colour (NdFinish *finish, const NdSensor *sensor, const NdDevelop *develop)
{
  const gboolean look = develop->look == ND_LOOK_STANDARD;
  const double exposure = exp2 (develop->exposure + (look ? sensor->baseline : 0));
  const double *from_srgb = nd_space_from_srgb (develop->space);

  for (int row = 0; row < 3; row++)
    {
      finish->wb[row] = (float) develop->wb[row];
      for (int column = 0; column < 3; column++)
        {
          double sum = 0;
          for (int k = 0; k < 3; k++)
            sum += from_srgb[3 * row + k] * sensor->matrix[3 * k + column];
          finish->matrix[3 * row + column] = (float) (sum * exposure);
        }
    }
  set_tone (finish, develop);
  if (look)
    finish->stages |= develop->roll_off ? ND_FINISH_ROLL_OFF : ND_FINISH_LOOK;
  set_curve (finish, develop->space);
}

NdRepairer
nd_recipe_repairer (const NdRecipe *recipe)
{
  const NdSettings *settings = &recipe->settings;

  /* An sRGB-encoded mosaic is already developed: its pure red is a colour, not a clipped white. */
  if (!settings->develop.repair_highlights || nd_space_is_camera (settings->develop.space)
      || settings->sensor.encoding != ND_ENCODING_LINEAR)
    return ND_REPAIRER_NONE;
  /* A pixel knows only its own site's gain, which must stand for all three colours. */
  return settings->vignetting && recipe->mosaic->grey_gains ? ND_REPAIRER_DETAIL
                                                            : ND_REPAIRER_FINISH;
}

NdFinish
nd_recipe_finish (const NdRecipe *recipe, guint passes)
{
  const NdSensor *sensor = &recipe->settings.sensor;
  const NdDevelop *develop = &recipe->settings.develop;
  const gboolean mixed = passes == (ND_PASS_DENOISE | ND_PASS_KEEP);
  NdFinish finish = nd_finish_untouched ();

  finish.depth = develop->depth;
  if (mixed)
    finish.stages |= ND_FINISH_MIX;

  if (nd_space_is_camera (develop->space))
    {
      finish.pedestal = (float) develop->pedestal;
      finish.matrix[0] = finish.matrix[4] = finish.matrix[8] = 1 - finish.pedestal;
    }
  else
    set_colour (&finish, sensor, develop);
  if (nd_recipe_repairer (recipe) == ND_REPAIRER_FINISH)
    finish.stages |= ND_FINISH_HIGHLIGHTS;

  if (sensor->encoding == ND_ENCODING_SRGB && (develop->space != ND_SPACE_CAMERA || mixed))
    {
      finish.stages |= ND_FINISH_DECODE;
      if (develop->space == ND_SPACE_CAMERA)
        set_curve (&finish, ND_SPACE_SRGB);
    }
  return finish;
}

NdFinish
nd_recipe_plain_finish (const NdRecipe *recipe)
{
  NdFinish finish = nd_recipe_finish (recipe, ND_PASS_KEEP);

  if (nd_recipe_repairer (recipe) != ND_REPAIRER_NONE)
    finish.stages |= ND_FINISH_HIGHLIGHTS;
  return finish;
}
