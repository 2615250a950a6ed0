/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Makes a result keep the light that the sensor counted, for photometry. */

#pragma once

#include "io/format.h"

/* Whether the job asks for it and has a result that can: floats in linear camera space, at
 * strength 0. */
gboolean nd_flux_applies (const NdWriteJob *job);

typedef struct NdFlux NdFlux;

/* A filter in front of `sink`, for the rows of `area`. */
NdFlux *nd_flux_new (const NdRecipe *recipe, const NdRect *area, NdSink sink, gpointer sink_data,
                     GError **error);
/* An NdSink whose data is the filter. */
gboolean nd_flux_take (const NdRect *rows, const void *pixels, gsize stride, gpointer data,
                       GError **error);
void nd_flux_free (NdFlux *flux);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdFlux, nd_flux_free)
