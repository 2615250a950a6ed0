/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The operation's properties, and the settings that they stand for.
 *
 * XCF files hold these names, and the numbers of the enums.
 */

#pragma once

#include "neural-demosaic.h"

#define ND_GEGL_OPERATION "neural-demosaic:develop"

/* Before the class is made. */
void nd_properties_register_enums (GTypeModule *module);
/* Their ids count from 1. */
void nd_properties_install (GObjectClass *klass);

/* Fails unless every setting is given, and in range. The depth is float. */
gboolean nd_properties_read (GObject *operation, NdSettings *settings, GError **error);
