/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Between a camera's matrix as DNG states it, from XYZ to camera RGB, and NdSensor's. */

#pragma once

#include "neural-demosaic.h"

/* All matrices are 3×3, row by row. `out` may be `a` or `b`. */
void nd_matrix_multiply (const double a[9], const double b[9], double out[9]);
/* Here `out` must not be `m`. FALSE if the matrix is singular. */
gboolean nd_matrix_invert (const double m[9], double out[9]);
/* Sets the sensor's matrix and daylight gains, unless no camera could have this matrix. */
gboolean nd_sensor_set_xyz_matrix (NdSensor *sensor, const double xyz_to_camera[9]);
/* The reverse, for D65. Without daylight gains, the sensor's white balance stands in for them. */
gboolean nd_sensor_get_xyz_matrix (const NdSensor *sensor, double xyz_to_camera[9]);
/* Sets the sensor's white balance, with green 1, unless the gains are implausible. */
gboolean nd_sensor_set_gains (NdSensor *sensor, double red, double green, double blue);
