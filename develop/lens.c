/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses the data by which a source's lens is corrected: the file's own, or Lensfun's. */

#include "develop/lens.h"

#include "base/i18n.h"
#include "io/metadata/lens.h"

static void
note (NdSource *source, const char *text)
{
  g_ptr_array_add (source->notes, g_strdup (text));
}

/* What the job itself rules out. */
static void
restrict_settings (NdSource *source, const NdRequest *request, NdSettings *settings)
{
  if (request->flat && !nd_request_says (request, "vignetting"))
    settings->vignetting = FALSE;
  if (nd_request_get_format (request, source->kind) != ND_FORMAT_DNG)
    return;

  /* A raw developer would apply the DNG's lens data, or Lensfun's, a second time. */
  if (settings->distortion || settings->vignetting)
    note (source, _ ("a DNG leaves distortion and vignetting to the raw developer"));
  settings->distortion = settings->vignetting = FALSE;
}

/* A file with data of its own gets none from Lensfun, as what it leaves out is often corrected in
 * the samples already. */
static gboolean
find_lens (const NdSource *source, NdSettings *settings, NdLens *lens, GError **error)
{
  const NdLensRecord *record = source->lens;

  if (settings->lens)
    return (settings->lens = nd_lensfun_find (source, settings->lens, lens, error)) != NULL;
  if (record && record->own.known)
    *lens = record->own;
  else if (record && *record->names[0])
    settings->lens = nd_lensfun_find (source, NULL, lens, NULL);

  /* A phone's gain map has lifted the corners. */
  if (settings->lens && nd_mosaic_get_gain_map (source->mosaic))
    lens->known &= ~ND_LENS_VIGNETTING;
  return TRUE;
}

gboolean
nd_source_choose_lens (NdSource *source, const NdRequest *request, NdSettings *settings,
                       GError **error)
{
  g_autofree NdLens *lens = g_new0 (NdLens, 1);
  g_autoptr (GError) damage = NULL;

  restrict_settings (source, request, settings);
  const gboolean corrects = settings->distortion || settings->vignetting;
  if (!corrects && settings->fringe_mode != ND_FRINGES_AUTO && !settings->lens)
    return TRUE;
  if (!find_lens (source, settings, lens, error))
    return FALSE;

  NdMosaic *mosaic = nd_mosaic_with_lens (source->mosaic, lens->known ? lens : NULL, &damage);
  if (!mosaic)
    {
      g_ptr_array_add (source->notes, g_strdup_printf (_ ("a value in the file was ignored: %s"),
                                                       damage->message));
      return TRUE;
    }
  nd_mosaic_unref (source->mosaic);
  source->mosaic = mosaic;

  if (corrects && source->lens && source->lens->unread)
    g_ptr_array_add (source->notes,
                     g_strdup_printf (_ ("a correction in the DNG (opcode %u) is damaged or "
                                         "unsupported, and was left out"),
                                      source->lens->unread));
  if (settings->distortion && nd_request_says (request, "distortion")
      && !(lens->known & ND_LENS_DISTORTION))
    note (source,
          _ ("no data on this lens's distortion was found; try giving its name as the lens"));
  if (settings->vignetting && nd_request_says (request, "vignetting")
      && !(lens->known & ND_LENS_VIGNETTING) && !nd_mosaic_get_gain_map (mosaic))
    note (source,
          _ ("no data on this lens's vignetting was found; try giving its name as the lens"));
  return TRUE;
}

const char *
nd_lens_check_model (NdEngine *engine, const NdRecipe *recipe)
{
  const NdSettings *settings = nd_recipe_get_settings (recipe);
  const double *corner = settings->fringes.corner;

  if (settings->fringe_mode == ND_FRINGES_NO || (corner[0] == 0 && corner[1] == 0)
      || nd_engine_corrects_fringes (engine, recipe))
    return NULL;
  return _ ("this model cannot correct colour fringes; the built-in ones can, and so can those "
            "adapted from them");
}
