/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The camera bodies that are known, and the colour matrix that goes with one. */

#pragma once

#include "neural-demosaic.h"

/* `key` is from nd_camera_key (). */
gboolean nd_libraw_lists (const char *key);
/* Like nd_camera_lookup (), for a file's own words. Either may be NULL. */
gboolean nd_camera_find_matrix (const char *make, const char *model, NdSensor *sensor);
