/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Measures a camera's noise from its frames, and writes the profile and its plot. */

#pragma once

#include "develop/profiles.h"

/* It holds one frame for each ISO, to compare with the next. */
typedef struct NdProfiler NdProfiler;

NdProfiler *nd_profiler_new (void);
void nd_profiler_free (NdProfiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdProfiler, nd_profiler_free)

/* Fails for a frame of another camera, or of another size than its ISO's first. */
gboolean nd_profiler_add (NdProfiler *profiler, const NdSource *source, const NdSettings *settings,
                          GError **error);
/* The profile, or an error if no ISO has a lit frame. Each that has none adds a line to `notes`. */
JsonNode *nd_profiler_finish (NdProfiler *profiler, GPtrArray *notes, GError **error);

/* Adds the entries of `earlier` for the ISOs that `profile` lacks, and sorts them all. */
void nd_profile_merge (JsonNode *profile, JsonNode *earlier);
/* Adds the ISOs that only darktable's noiseprofiles.json has for this camera. */
gboolean nd_profile_extend (JsonNode *profile, GError **error);

char *nd_profile_to_text (JsonNode *profile);
/* Variance against signal, as an SVG that holds ND_PLOT_MARK. */
char *nd_profile_plot (JsonNode *profile);
#define ND_PLOT_MARK "<desc>Neural Demosaic noise profile</desc>"
