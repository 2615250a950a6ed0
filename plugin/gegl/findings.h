/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the plug-in knows of a mosaic beyond the filter's own properties. A hidden one holds it. */

#pragma once

#include "plugin/gegl/landmarks.h"

#define ND_GEGL_FINDINGS "findings"

/* Zeros for a filter that was started without the plug-in. */
typedef struct
{
  NdLandmarks landmarks;
  NdFraming framing;  /* all zeros unless the pixels are oblong */
  NdGainMap gain_map; /* there is none if it has no gains */
  GBytes *suspects;   /* for nd_mosaic_set_suspects (), or NULL */
  GBytes *lens;       /* an NdLens, or NULL */
  const char *line;   /* the internal settings, interned; or NULL */
} NdFindings;

/* `mosaic` is the one that was analysed, with the lens's data even if no correction is on. */
char *nd_findings_format (const NdMosaic *mosaic, const NdFraming *framing,
                          const NdSettings *resolved);
gboolean nd_findings_parse (NdFindings *findings, const char *text, GError **error);
void nd_findings_clear (NdFindings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdFindings, nd_findings_clear)

/* The mosaic as it first lay, with its gain map and lens. `placement` gets where the layer lies in
 * it. Fails if the settings ask for data that is not there. */
NdMosaic *nd_findings_apply (const NdFindings *findings, NdMosaic *layer,
                             const NdSettings *settings, NdPlacement *placement, GError **error);

/* The forms that layers' parasites have too. */
GBytes *nd_suspects_copy (const NdMosaic *mosaic);
void nd_suspects_store (GBytes *suspects, GVariantDict *fields);
GBytes *nd_suspects_fetch (GVariant *fields);
/* Gives them to a mosaic that has been cropped, flipped or turned. They may be NULL. */
void nd_suspects_place (GBytes *suspects, const NdPlacement *placement, NdMosaic *mosaic);
void nd_gain_map_store (const NdGainMap *map, GVariantDict *fields);
void nd_gain_map_fetch (NdGainMap *map, GVariant *fields);
/* To and from the little-endian form that files hold. */
GVariant *nd_variant_little_endian (GVariant *value);
