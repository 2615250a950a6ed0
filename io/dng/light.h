/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A DNG's colour matrix for the light that a picture was taken in. */

#pragma once

#include "neural-demosaic.h"

/* Lamps lie under this, daylight above. */
#define ND_WARM_KELVIN 4500

/* What a DNG records for one illuminant. */
typedef struct
{
  double kelvin;
  double matrix[9];      /* XYZ to the stored samples */
  double calibration[9]; /* the part of that from the profile's reference camera to the samples */
  double forward[9];     /* balanced reference camera to XYZ under D50, or zeros */
} NdDngLight;

/* `lights` are two, which may be the same. The first function gives the sensor the balance for a
 * white point. */
void nd_dng_balance_for_xy (NdSensor *sensor, const NdDngLight lights[2], const double xy[2]);
/* Replaces the sensor's matrix by the one for its balance, or for daylight without that. `tables`
 * says that the profile has tables of hue and saturation, which are not applied. */
void nd_dng_adapt_matrix (NdSensor *sensor, const NdDngLight lights[2], gboolean tables);
