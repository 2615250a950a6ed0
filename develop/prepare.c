/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads, calibrates and analyses a frame, with the values that its sequence shares. */

#include "develop/prepare.h"

#include "base/i18n.h"
#include "develop/lens.h"
#include "develop/profiles.h"

#include <string.h>

#define LEVELS (ND_FIELD_BLACK | ND_FIELD_WHITE)

void
nd_prepared_clear (NdPrepared *prepared)
{
  g_clear_pointer (&prepared->recipe, nd_recipe_unref);
  g_clear_pointer (&prepared->source, nd_source_free);
}

static void
add_notes (NdItem *item, const char *const *notes, guint count)
{
  for (guint i = 0; i < count; i++)
    if (!g_ptr_array_find_with_equal_func (item->notes, notes[i], g_str_equal, NULL))
      g_ptr_array_add (item->notes, g_strdup (notes[i]));
}

/* Gives `settings` those of the shared `fields` that it lacks, and returns them. The softness
 * goes with them, as it would flicker. */
static guint
share (const NdShared *shared, guint fields, NdSettings *settings, NdItem *item)
{
  const NdSettings *from = &shared->values.settings;

  fields &= shared->fields & ~settings->sensor.known;
  nd_sensor_copy_fields (&settings->sensor, &from->sensor, fields);
  if (shared->fields && settings->develop.softness[0] == 0)
    memcpy (settings->develop.softness, from->develop.softness, sizeof from->develop.softness);
  if (fields && shared->notes)
    add_notes (item, (const char *const *) shared->notes->pdata, shared->notes->len);
  return fields;
}

/* What a raw file or a FITS header records of its own sensor is no detected value. Balance, noise
 * and baseline exposure are always fixed, as they would flicker. */
static void
apply_same_as (const NdShared *same_as, const NdSource *source, NdSettings *settings, NdItem *item)
{
  const NdSensor *own = nd_mosaic_get_sensor (source->mosaic);
  const NdSettings *from = &same_as->values.settings;
  const gboolean records = source->kind == ND_SOURCE_RAW || source->kind == ND_SOURCE_FITS;
  const guint kept = records ? own->known & ~(ND_FIELD_WB | ND_FIELD_NOISE | ND_FIELD_BASELINE) : 0;
  const guint fields = share (same_as, ~kept, settings, item);

  if (same_as->fields && settings->develop.wb_mode < ND_WB_CUSTOM)
    {
      settings->develop.wb_mode = ND_WB_CUSTOM;
      memcpy (settings->develop.wb, from->develop.wb, sizeof from->develop.wb);
    }

  /* Noise is stated for a white of 1, and each FITS of floats finds its own white. */
  if (fields & ND_FIELD_NOISE && source->kind == ND_SOURCE_FITS && source->bits == 32
      && same_as->values.kind == ND_SOURCE_FITS && !(settings->sensor.known & LEVELS))
    {
      const double ratio =
          (from->sensor.white - from->sensor.black[0]) / (own->white - own->black[0]);
      settings->sensor.shot = MIN (settings->sensor.shot * ratio, 1);
      settings->sensor.read = MIN (settings->sensor.read * ratio * ratio, 1);
    }
}

/* Returns the fields that the sequence's first frames decided. */
static guint
apply_sequence (const NdShared *sequence, const NdSource *source, NdSettings *settings,
                NdItem *item)
{
  const NdValues *first = &sequence->values;
  const NdSensor *own = nd_mosaic_get_sensor (source->mosaic);
  const double ratio = own->white / MAX (first->settings.sensor.white, G_MINFLOAT);
  guint fields = ~own->known;

  /* A raw file's white follows where its samples clip, and so would the scale. One that is twice as
   * high is of another bit depth. */
  if (source->kind == ND_SOURCE_RAW && ratio > 0.55 && ratio < 1 / 0.55)
    fields |= ND_FIELD_WHITE;

  if (first->kind != source->kind || first->width != nd_mosaic_get_width (source->mosaic)
      || first->height != nd_mosaic_get_height (source->mosaic))
    return 0;
  return share (sequence, fields, settings, item);
}

/* Pixels measured in one size of mosaic do not hold for another. */
static void
share_fringes (const NdShared *shared, const NdValues *own, NdSettings *settings)
{
  const NdValues *from = &shared->values;

  if (settings->fringe_mode != ND_FRINGES_AUTO || from->settings.fringe_mode != ND_FRINGES_GIVEN
      || from->width != own->width || from->height != own->height)
    return;
  settings->fringe_mode = ND_FRINGES_GIVEN;
  settings->fringes = from->settings.fringes;
}

static void
record_origins (NdValues *values, const NdRecipe *recipe, guint guessed)
{
  for (guint field = 1; field <= ND_FIELD_BASELINE; field <<= 1)
    {
      const NdOrigin origin = nd_recipe_get_origin (recipe, field);
      values->given |= origin == ND_ORIGIN_GIVEN ? field & ~guessed : 0;
      values->read |= origin == ND_ORIGIN_READ ? field & ~guessed : 0;
    }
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

  NdValues values = {
    .width = nd_mosaic_get_width (source->mosaic),
    .height = nd_mosaic_get_height (source->mosaic),
    .kind = source->kind,
  };
  const char *doubt = source->notes->len ? source->notes->pdata[0] : NULL;
  const int orientation = upright ? source->orientation : 1;
  settings.threads = threads;
  apply_same_as (&context->same_as, source, &settings, item);
  const guint decided = apply_sequence (&context->sequence, source, &settings, item);
  share_fringes (&context->same_as, &values, &settings);
  share_fringes (&context->sequence, &values, &settings);
  nd_fringes_turn (&settings.fringes, orientation, FALSE);

  if ((context->calibration
       && !nd_calibration_apply (context->calibration, source, &settings.sensor, &measured, error))
      || (upright && !nd_source_turn_upright (source, &settings.sensor, error))
      || !nd_source_choose_lens (source, request, &settings, error))
    return FALSE;
  prepared->recipe = nd_analyse (source->mosaic, &settings, error);
  if (!prepared->recipe)
    {
      /* A wrong layout leaves no colour cell to find, and is then the better lead. */
      if (source->kind == ND_SOURCE_DUMP && doubt && error && (*error)->code != ND_ERROR_MEMORY)
        g_prefix_error (error, "%s ", doubt);
      return FALSE;
    }

  values.settings = *nd_recipe_get_settings (prepared->recipe);
  nd_sensor_turn_back (&values.settings.sensor, orientation, values.width, values.height);
  nd_fringes_turn (&values.settings.fringes, orientation, TRUE);
  record_origins (&values, prepared->recipe, decided | measured);
  item->values = values;

  if (source->kind != ND_SOURCE_DUMP && request->said_bits)
    add_notes (item,
               (const char *[]) { _ ("this file has a header, so --size and --bits are not used") },
               1);

  const char *const *notes = nd_recipe_get_notes (prepared->recipe);
  add_notes (item, (const char *const *) source->notes->pdata, source->notes->len);
  add_notes (item, notes, g_strv_length ((char **) notes));
  return TRUE;
}
