/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Camera files: a sensor and its dumps' layout, described once in JSON. */

#pragma once

#include "io/dump/dump.h"

G_BEGIN_DECLS

/* Sets what the file holds and leaves the rest. Errors are ND_ERROR_SETTINGS, or
 * ND_ERROR_UNSUPPORTED for a file of a later release, and do not name the file. */
gboolean nd_camera_file_load (const char *path, NdSensor *sensor, NdDumpLayout *layout,
                              GError **error);
G_END_DECLS
