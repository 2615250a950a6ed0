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

/* Fails unless the sensor is given, and all is in range. The depth is float. `internal` is a line
 * of the settings that have no property, or NULL. */
gboolean nd_properties_read (GObject *operation, const char *internal, NdSettings *settings,
                             GError **error);
