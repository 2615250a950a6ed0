/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Puts finished work into an image, as one undo step. */

#include "plugin/gimp/commit.h"

#include "base/i18n.h"
#include "plugin/gegl/attach.h"
#include "plugin/gimp/result.h"

/* The preview showed the mosaic's own numbers, whatever is done to them on the canvas. */
static void
keep_only_pixels (GimpLayer *layer)
{
  g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters (GIMP_DRAWABLE (layer));

  for (GimpDrawableFilter **filter = filters; filter && *filter; filter++)
    gimp_drawable_filter_delete (*filter);
  if (gimp_layer_get_mask (layer))
    gimp_layer_remove_mask (layer, GIMP_MASK_DISCARD);
  gimp_layer_set_opacity (layer, 100);
  gimp_layer_set_mode (
      layer, gimp_image_get_default_new_layer_mode (gimp_item_get_image (GIMP_ITEM (layer))));
}

/* A copy of the mosaic, with the GEGL operation on it as a filter. */
static GimpLayer *
insert_editable (const NdLayerJob *job, const char *name, GError **error)
{
  GimpLayer *layer = gimp_layer_copy (job->mosaic);

  gimp_item_set_name (GIMP_ITEM (layer), name);
  gimp_item_set_visible (GIMP_ITEM (layer), TRUE);
  nd_result_place (layer, job->mosaic, job->selected);
  keep_only_pixels (layer);
  return nd_gegl_attach (layer, &job->resolved, job->memo.scale, job->model, error) ? layer : NULL;
}

static GimpLayer *
insert (GimpImage *image, const NdLayerJob *job, GError **error)
{
  g_autofree char *old_name = gimp_item_get_name (GIMP_ITEM (job->mosaic));
  g_autofree char *name = job->memo.kind == ND_SOURCE_PICTURE
                              ? g_strdup_printf (_ ("%s, developed"), old_name)
                              : g_strdup (_ ("Developed"));

  if (!nd_memo_exists (job->mosaic))
    nd_memo_attach (&job->memo, job->mosaic);

  GimpLayer *layer =
      job->pixels ? nd_result_insert (job->pixels, name, job->mosaic, &job->crop, job->selected)
                  : insert_editable (job, name, error);
  if (layer && !gimp_selection_is_empty (image))
    {
      gimp_layer_add_mask (layer, gimp_layer_create_mask (layer, GIMP_ADD_MASK_SELECTION));
      gimp_layer_set_edit_mask (layer, FALSE);
    }
  return layer;
}

GimpLayer **
nd_commit (GimpImage *image, const NdTarget *target, const NdLayerJob *jobs, int count,
           GError **error)
{
  g_autofree GimpLayer **layers = g_new0 (GimpLayer *, count + 1);

  gimp_image_undo_group_start (image);
  gboolean good = nd_target_prepare (target, image, error);
  for (int i = 0, made = 0; good && i < count; i++)
    if (jobs[i].done)
      {
        layers[made] = insert (image, &jobs[i], error);
        good = layers[made++] != NULL;
      }
  if (good)
    gimp_image_set_selected_layers (image, (const GimpLayer **) layers);
  gimp_image_undo_group_end (image);
  return good ? g_steal_pointer (&layers) : NULL;
}
