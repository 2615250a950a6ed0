/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A mosaic together with every number that rendering it takes. */

#include "core/recipe.h"

#include "base/i18n.h"
#include "base/rect.h"
#include "core/analysis/measure.h"
#include "core/sensor/mosaic.h"
#include "core/settings/settings.h"

#define MAX_STRETCH 16

NdRecipe *
nd_recipe_new (NdMosaic *mosaic)
{
  NdRecipe *recipe = g_atomic_rc_box_new0 (NdRecipe);

  recipe->mosaic = nd_mosaic_ref (mosaic);
  recipe->softness = g_atomic_rc_box_new0 (NdLateSoftness);
  recipe->framing =
      (NdFraming) { { 0, 0, mosaic->width, mosaic->height }, mosaic->width, mosaic->height };
  return recipe;
}

static const NdSoftness *
measured_softness (const NdRecipe *recipe)
{
  NdLateSoftness *softness = recipe->softness;

  if (g_once_init_enter (&softness->measured))
    {
      softness->value =
          nd_measure_softness (recipe->mosaic, &recipe->settings.sensor, recipe->settings.threads);
      g_once_init_leave (&softness->measured, TRUE);
    }
  return &softness->value;
}

void
nd_recipe_set_develop (NdRecipe *recipe, const NdDevelop *develop)
{
  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  const NdWbMode mode = nd_cfa_get_kind (&cfa) == ND_CFA_MONO ? ND_WB_CAMERA : develop->wb_mode;
  const double *gains = mode == ND_WB_CAMERA ? recipe->settings.sensor.wb
                        : mode == ND_WB_AUTO ? recipe->auto_wb
                                             : develop->wb;
  NdDevelop resolved = *develop;

  resolved.wb_mode = ND_WB_CUSTOM;
  if (develop->wb_mode == ND_WB_TEMPERATURE)
    nd_wb_from_temperature (&recipe->settings.sensor, develop->wb[0], develop->wb[1], resolved.wb);
  else
    for (int c = 0; c < 3; c++)
      resolved.wb[c] = gains[c] / gains[1];
  if (develop->sharpen > 0 && develop->softness[0] == 0)
    {
      resolved.softness[0] = measured_softness (recipe)->centre;
      resolved.softness[1] = measured_softness (recipe)->corner;
    }
  recipe->settings.develop = resolved;
}

NdRecipe *
nd_recipe_adjust (const NdRecipe *recipe, const NdDevelop *develop, GError **error)
{
  if (!nd_develop_check (develop, error))
    return NULL;

  NdRecipe *adjusted = nd_recipe_new (recipe->mosaic);
  g_atomic_rc_box_release (adjusted->softness);
  *adjusted = *recipe;
  adjusted->softness = g_atomic_rc_box_acquire (recipe->softness);
  adjusted->notes = g_strdupv (recipe->notes);
  if (recipe->defects)
    g_array_ref (recipe->defects);
  for (NdMapKind kind = 0; kind < ND_N_MAPS; kind++)
    if (recipe->maps[kind].values)
      g_bytes_ref (recipe->maps[kind].values);
  nd_recipe_set_develop (adjusted, develop);
  return adjusted;
}

gboolean
nd_recipe_same_maps (const NdRecipe *a, const NdRecipe *b)
{
  for (NdMapKind kind = 0; kind < ND_N_MAPS; kind++)
    if (!nd_map_equal (&a->maps[kind], &b->maps[kind]))
      return FALSE;
  return a->lossy.along_x == b->lossy.along_x && a->lossy.along_y == b->lossy.along_y;
}

NdRecipe *
nd_recipe_frame (const NdRecipe *recipe, const NdFraming *framing, GError **error)
{
  const NdRect whole = { 0, 0, recipe->mosaic->width, recipe->mosaic->height };
  const NdRect *crop = &framing->crop;

  if (!nd_rect_holds (&whole, crop) || framing->width < crop->width
      || framing->height < crop->height
      || MAX (framing->width, framing->height) > MAX_STRETCH * ND_MAX_SIDE)
    {
      g_set_error (
          error, ND_ERROR, ND_ERROR_SETTINGS,
          _ ("the crop %d×%d at %d, %d must lie in the mosaic of %d×%d, and can be stretched "
             "but not shrunk"),
          crop->width, crop->height, crop->x, crop->y, whole.width, whole.height);
      return NULL;
    }

  NdRecipe *framed = nd_recipe_adjust (recipe, &recipe->settings.develop, error);
  if (framed)
    framed->framing = *framing;
  return framed;
}

const NdFraming *
nd_recipe_get_framing (const NdRecipe *recipe)
{
  return &recipe->framing;
}

NdRecipe *
nd_recipe_ref (NdRecipe *recipe)
{
  return g_atomic_rc_box_acquire (recipe);
}

static void
clear (gpointer data)
{
  NdRecipe *recipe = data;

  nd_mosaic_unref (recipe->mosaic);
  g_clear_pointer (&recipe->defects, g_array_unref);
  g_atomic_rc_box_release (recipe->softness);
  g_strfreev (recipe->notes);
  for (NdMapKind kind = 0; kind < ND_N_MAPS; kind++)
    nd_map_clear (&recipe->maps[kind]);
}

void
nd_recipe_unref (NdRecipe *recipe)
{
  g_atomic_rc_box_release_full (recipe, clear);
}

NdMosaic *
nd_recipe_get_mosaic (const NdRecipe *recipe)
{
  return recipe->mosaic;
}

const NdSettings *
nd_recipe_get_settings (const NdRecipe *recipe)
{
  return &recipe->settings;
}

NdOrigin
nd_recipe_get_origin (const NdRecipe *recipe, NdField field)
{
  return recipe->given & field  ? ND_ORIGIN_GIVEN
         : recipe->read & field ? ND_ORIGIN_READ
                                : ND_ORIGIN_GUESSED;
}

const char *const *
nd_recipe_get_notes (const NdRecipe *recipe)
{
  static const char *const none[] = { NULL };

  return recipe->notes ? (const char *const *) recipe->notes : none;
}

gboolean
nd_recipe_get_defect (const NdRecipe *recipe, guint index, int *x, int *y)
{
  if (!recipe->defects || index >= recipe->defects->len)
    return FALSE;
  *x = g_array_index (recipe->defects, NdDefect, index).x;
  *y = g_array_index (recipe->defects, NdDefect, index).y;
  return TRUE;
}
