/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gives a mosaic its lens data, which may come from a damaged file. */

#include "core/sensor/lens.h"

#include "base/i18n.h"
#include "base/rect.h"
#include "core/sensor/mosaic.h"

#define MAX_SCALE 16

static gboolean
all_within (const void *numbers, gsize size, float low, float high)
{
  const float *values = numbers;

  for (gsize i = 0; i < size / sizeof (float); i++)
    if (!(values[i] >= low && values[i] <= high))
      return FALSE;
  return TRUE;
}

static gboolean
is_sound (const NdLens *lens, const NdMosaic *mosaic)
{
  const NdRect whole = { 0, 0, mosaic->width, mosaic->height };
  const gboolean moves =
      nd_rect_holds (&whole, &lens->frame)
      && all_within (lens->centre, sizeof lens->centre, -ND_MAX_SIDE, 2 * ND_MAX_SIDE)
      && all_within (lens->radius, sizeof lens->radius, 0.25f, MAX_SCALE * ND_MAX_SIDE)
      && all_within (lens->tilt, sizeof lens->tilt, -1, 1)
      && all_within (lens->scales, sizeof lens->scales, -MAX_SCALE, MAX_SCALE);

  return memchr (lens->source, 0, sizeof lens->source) && g_utf8_validate (lens->source, -1, NULL)
         && (moves || !(lens->known & (ND_LENS_FRINGES | ND_LENS_DISTORTION)))
         && (!(lens->known & ND_LENS_VIGNETTING)
             || all_within (lens->gains, sizeof lens->gains, 1 / 64.0f, 64));
}

NdMosaic *
nd_mosaic_with_lens (const NdMosaic *mosaic, const NdLens *lens, GError **error)
{
  if (lens && !is_sound (lens, mosaic))
    {
      g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                           _ ("the lens data has numbers that no lens has"));
      return NULL;
    }

  NdMosaic *copy = g_atomic_rc_box_dup (sizeof *mosaic, (NdMosaic *) mosaic);
  g_bytes_ref (copy->bytes);
  if (copy->gain_map.gains)
    g_bytes_ref (copy->gain_map.gains);
  if (copy->suspects)
    g_bytes_ref (copy->suspects);
  copy->lens = g_memdup2 (lens, sizeof *lens);
  return copy;
}

const NdLens *
nd_mosaic_get_lens (const NdMosaic *mosaic)
{
  return mosaic->lens;
}
