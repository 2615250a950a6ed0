/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads, calibrates and analyses a frame, with the values that its sequence shares. */

#include "develop/prepare.h"

#include "base/i18n.h"
#include "develop/lens.h"
#include "develop/profiles.h"
#include "develop/sharing.h"

void
nd_prepared_clear (NdPrepared *prepared)
{
  g_clear_pointer (&prepared->recipe, nd_recipe_unref);
  g_clear_pointer (&prepared->source, nd_source_free);
}

/* A wrong layout leaves no colour cell to find, and is then the better lead. */
static void
blame_layout (const char *doubt, const NdSettings *settings, GError **error)
{
  if (doubt && (*error)->code != ND_ERROR_MEMORY)
    g_prefix_error (error, "%s ", doubt);
  else if ((*error)->code == ND_ERROR_INPUT && !(settings->sensor.known & ND_FIELD_PATTERN))
    g_prefix_error (error, "%s ", _ ("Check --size, --stride and --packing:"));
}

gboolean
nd_prepare (const NdContext *context, NdItem *item, gboolean upright, NdPrepared *prepared,
            GError **error)
{
  const NdRequest *request = context->request;
  const int threads = item->threads ? item->threads : request->engine.threads;
  NdSource *source = nd_item_read (item, &request->layout, threads, error);
  guint measured = 0;
  NdSettings settings;

  prepared->source = source;
  if (!source || !nd_request_get_settings (request, source->kind, &settings, error))
    return FALSE;

  if (request->camera_file)
    nd_source_use_profile (source, request->camera_file);

  const int width = nd_mosaic_get_width (source->mosaic);
  const int height = nd_mosaic_get_height (source->mosaic);
  const char *doubt = source->notes->len ? source->notes->pdata[0] : NULL;
  const int orientation = upright ? source->orientation : 1;
  settings.threads = threads;
  const guint decided = nd_sharing_apply (context, source, item, &settings);
  nd_fringes_turn (&settings.fringes, orientation, FALSE);

  if ((context->calibration
       && !nd_calibration_apply (context->calibration, source, &settings.sensor, &measured, error))
      || (upright && !nd_source_turn_upright (source, &settings.sensor, error))
      || !nd_source_choose_lens (source, request, &settings, error))
    return FALSE;
  prepared->recipe = nd_analyse (source->mosaic, &settings, error);
  if (!prepared->recipe)
    {
      if (source->kind == ND_SOURCE_DUMP && error)
        blame_layout (doubt, &settings, error);
      return FALSE;
    }

  NdValues *values = &item->values;
  nd_values_init (values, source, prepared->recipe, decided | measured);
  values->width = width;
  values->height = height;
  nd_sensor_turn_back (&values->settings.sensor, orientation, width, height);
  nd_fringes_turn (&values->settings.fringes, orientation, TRUE);

  if (source->kind != ND_SOURCE_DUMP && request->said_bits)
    nd_item_note (item, _ ("this file has a header, so --size and --bits are not used"));
  for (guint i = 0; i < source->notes->len; i++)
    nd_item_note (item, source->notes->pdata[i]);
  for (const char *const *note = nd_recipe_get_notes (prepared->recipe); *note; note++)
    nd_item_note (item, *note);
  return TRUE;
}
