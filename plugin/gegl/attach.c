/* SPDX-License-Identifier: GPL-3.0-or-later */
/* For the GIMP plug-in: hands what its analysis found to the non-destructive filter. */

#include "plugin/gegl/attach.h"

#include "base/i18n.h"
#include "base/text.h"
#include "plugin/gegl/properties.h"

static gboolean
missing (GError **error)
{
  g_set_error_literal (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                       _ ("The editable filter is not installed. Put nd-gegl into GEGL's plug-in "
                          "folder and restart GIMP."));
  return FALSE;
}

gboolean
nd_gegl_check (GError **error)
{
  /* A plug-in inherits GIMP's environment, so its GEGL finds the same modules. */
  return gegl_has_operation (ND_GEGL_OPERATION) || missing (error);
}

static void
configure (gpointer config, const NdSettings *settings, double scale, const char *model)
{
  /* To a plug-in, an enum of GEGL is text too. */
  static const char *const texts[] = { "pattern", "encoding", "black",    "white", "as-shot", "wb",
                                       "matrix",  "noise",    "baseline", "look",  "space" };
  const NdDevelop *develop = &settings->develop;
  g_autofree char *scale_text = nd_format_numbers (&scale, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autofree char *text = nd_settings_format (settings, texts[i]);
      g_object_set (config, texts[i], text, NULL);
    }
  g_object_set (config, "strength", develop->strength, "grain", develop->grain, "exposure",
                develop->exposure, "repair-highlights", develop->repair_highlights,
                "repair-hot-pixels", settings->repair_hot_pixels, "scale", scale_text, "model",
                model, NULL);
}

gboolean
nd_gegl_attach (GimpLayer *layer, const NdSettings *resolved, double scale, const char *model,
                GError **error)
{
  GimpDrawable *drawable = GIMP_DRAWABLE (layer);
  GimpImage *image = gimp_item_get_image (GIMP_ITEM (layer));
  GimpDrawableFilter *filter = gimp_drawable_filter_new (drawable, ND_GEGL_OPERATION, "");

  if (!filter)
    return missing (error);
  configure (gimp_drawable_filter_get_config (filter), resolved, scale, model);

  /* GIMP would hand the filter the selected part alone, and so shift the pattern. */
  GimpChannel *selection = gimp_selection_is_empty (image) ? NULL : gimp_selection_save (image);
  if (selection)
    gimp_selection_none (image);
  gimp_drawable_append_filter (drawable, filter);
  if (selection)
    {
      gimp_image_select_item (image, GIMP_CHANNEL_OP_REPLACE, GIMP_ITEM (selection));
      gimp_image_remove_channel (image, selection);
    }
  return TRUE;
}
