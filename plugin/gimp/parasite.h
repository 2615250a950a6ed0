/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A layer's parasites, which are saved in the XCF: a format version and a dictionary. */

#pragma once

#include <libgimp/gimp.h>

#define ND_MOSAIC_PARASITE "neural-demosaic-mosaic"
#define ND_RESULT_PARASITE "neural-demosaic-developed"
#define ND_PARASITE_VERSION 1

/* Ends the dictionary. */
void nd_parasite_attach (GimpLayer *layer, const char *name, GVariantDict *fields);
/* NULL if the layer has no such parasite. `version` may be NULL. */
GVariant *nd_parasite_fetch (GimpLayer *layer, const char *name, guint32 *version);

/* Every layer that may have one, from the top, and without the groups that hold them. */
GPtrArray *nd_list_layers (GimpImage *image);
