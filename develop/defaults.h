/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a kind of file gets where the user says nothing, the same in every front end. */

#pragma once

#include "io/io.h"

G_BEGIN_DECLS

/* FITS on either side means that frames will be stacked and measured. */
gboolean nd_is_astronomy (NdSourceKind kind, NdFormat format);

/* nd_settings_init (), but astronomy gets strength 0 and no hot-pixel repair. Space and depth suit
 * the format. */
void nd_settings_init_for (NdSettings *settings, NdSourceKind kind, NdFormat format);

/* What the look "auto" means: standard for a camera's raw that is developed for display. */
NdLook nd_default_look (NdSourceKind kind, NdSpace space);

/* Reads a white balance such as "5500K" or "5500K,10". Without a tint it is 0. Returns FALSE for
 * any other text, and for values outside nd_wb_from_temperature ()'s ranges. */
gboolean nd_parse_temperature (const char *text, double *kelvin, double *tint);

G_END_DECLS
