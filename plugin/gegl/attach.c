/* SPDX-License-Identifier: GPL-3.0-or-later */
/* For the GIMP plug-in: hands what its analysis found to the non-destructive filter. */

#include "plugin/gegl/attach.h"

#include "base/i18n.h"
#include "base/text.h"
#include "plugin/gegl/findings.h"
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
configure (gpointer config, const NdEditable *editable)
{
  const NdSettings *settings = &editable->resolved;
  g_autofree char *scale_text = nd_format_numbers (&editable->scale, 1);
  const NdSettingInfo *info;

  for (guint i = 0; (info = nd_setting_at (i)); i++)
    {
      const GParamSpec *spec =
          g_object_class_find_property (G_OBJECT_GET_CLASS (config), info->name);
      g_autofree char *text = nd_settings_format (settings, info->name);

      if (!spec)
        continue;
      if (info->field == ND_FIELD_PATTERN && nd_find_name (info->words, text) < 0)
        g_object_set (config, "cell", text, NULL);
      else if (spec->value_type == G_TYPE_DOUBLE)
        g_object_set (config, info->name, g_ascii_strtod (text, NULL), NULL);
      else if (spec->value_type == G_TYPE_BOOLEAN)
        g_object_set (config, info->name, g_str_equal (text, "yes"), NULL);
      /* To a plug-in, an enum of GEGL is text too. */
      else
        g_object_set (config, info->name, text, NULL);
    }
  g_object_set (config, "scale", scale_text, "model", editable->model, ND_GEGL_FINDINGS,
                editable->findings, NULL);
}

gboolean
nd_gegl_attach (GimpLayer *layer, const NdEditable *editable, GError **error)
{
  GimpDrawable *drawable = GIMP_DRAWABLE (layer);
  GimpImage *image = gimp_item_get_image (GIMP_ITEM (layer));
  GimpDrawableFilter *filter = gimp_drawable_filter_new (drawable, ND_GEGL_OPERATION, "");

  if (!filter)
    return missing (error);
  configure (gimp_drawable_filter_get_config (filter), editable);

  /* GIMP cuts a filter's result to its layer, and a stretched picture may be larger. */
  const NdFraming *framing = &editable->framing;
  gimp_layer_resize (
      layer, MAX (gimp_drawable_get_width (drawable), framing->crop.x + framing->width),
      MAX (gimp_drawable_get_height (drawable), framing->crop.y + framing->height), 0, 0);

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
