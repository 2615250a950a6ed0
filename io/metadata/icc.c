/* SPDX-License-Identifier: GPL-3.0-or-later */
/* ICC profiles for the output spaces. */

#include "io/format.h"

#include <lcms2.h>
#include <string.h>

#define DATE_OFFSET 24

static void
set_text (cmsHPROFILE profile, cmsTagSignature tag, const char *text)
{
  cmsMLU *words = cmsMLUalloc (NULL, 1);

  cmsMLUsetASCII (words, "en", "US", text);
  cmsWriteTag (profile, tag, words);
  cmsMLUfree (words);
}

static cmsToneCurve *
build_curve (const NdColourimetry *space)
{
  if (space->knee <= 0 && space->offset == 0)
    return cmsBuildGamma (NULL, space->gamma);

  const double parameters[] = { space->gamma, 1 / (1 + space->offset),
                                space->offset / (1 + space->offset), 1 / space->slope,
                                space->knee };
  return cmsBuildParametricToneCurve (NULL, 4, parameters);
}

/* A grey profile has the space's curve. */
static GBytes *
build_profile (NdSpace space, gboolean grey)
{
  const NdColourimetry *colours = nd_space_describe (space);
  if (!colours)
    return NULL;

  const cmsCIExyY white = { colours->white[0], colours->white[1], 1 };
  const cmsCIExyYTRIPLE primaries = { { colours->red[0], colours->red[1], 1 },
                                      { colours->green[0], colours->green[1], 1 },
                                      { colours->blue[0], colours->blue[1], 1 } };
  cmsToneCurve *curve = build_curve (colours);
  cmsToneCurve *curves[] = { curve, curve, curve };
  cmsHPROFILE profile = grey ? cmsCreateGrayProfile (cmsD50_xyY (), curve)
                             : cmsCreateRGBProfile (&white, &primaries, curves);
  g_autofree char *name = g_strconcat (colours->name, grey ? " grey" : "", NULL);
  cmsUInt32Number size = 0;

  set_text (profile, cmsSigProfileDescriptionTag, name);
  set_text (profile, cmsSigCopyrightTag, "Public domain");
  cmsSaveProfileToMem (profile, NULL, &size);
  guint8 *bytes = g_malloc (size);
  cmsSaveProfileToMem (profile, bytes, &size);
  cmsCloseProfile (profile);
  cmsFreeToneCurve (curve);

  /* A fixed date, so that the same picture is always the same file. */
  const guint8 date[12] = { 2025 >> 8, 2025 & 0xff, 0, 1, 0, 1 };
  memcpy (bytes + DATE_OFFSET, date, sizeof date);
  return g_bytes_new_take (bytes, size);
}

GBytes *
nd_icc_profile (NdSpace space)
{
  return build_profile (space, FALSE);
}

GBytes *
nd_job_get_profile (const NdWriteJob *job)
{
  return build_profile (nd_recipe_get_settings (job->recipe)->develop.space,
                        nd_job_get_planes (job) == 1);
}
