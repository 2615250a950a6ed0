/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns a request into a recipe. */

#include "ui/request.h"

NdRecipe *
nd_request_analyse (const NdRequest *request, NdMosaic *mosaic, GError **error)
{
  g_autoptr (NdRecipe) recipe = nd_analyse (mosaic, &request->settings, error);
  return recipe ? nd_request_adjust (request, recipe, error) : NULL;
}

NdRecipe *
nd_request_adjust (const NdRequest *request, const NdRecipe *recipe, GError **error)
{
  NdDevelop develop = request->settings.develop;

  if (request->temperature > 0)
    {
      develop.wb_mode = ND_WB_CUSTOM;
      nd_wb_from_temperature (&nd_recipe_get_settings (recipe)->sensor, request->temperature,
                              request->tint, develop.wb);
    }
  return nd_recipe_adjust (recipe, &develop, error);
}
