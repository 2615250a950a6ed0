/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The camera that training simulates: its profile's noise, and its dark frames. */

#pragma once

#include "adapt/crops.h"
#include "io/io.h"

/* Noise about black, with white 1, in an RGGB mosaic. */
typedef struct
{
  float values[ND_CROP][ND_CROP];
} NdDark;

typedef struct
{
  double iso;
  NdSensor sensor;      /* shot and read noise, and the levels if the profile has them */
  double rows, columns; /* the variances of banding, which comes on top of the read noise */
  GPtrArray *darks;     /* of NdDark * */
} NdLevel;

typedef struct
{
  NdSensor sensor; /* all that the profile and the user say of it */
  NdLevel *levels;
  guint n_levels;
  gboolean one_iso; /* the user has chosen it, so frames of other ISOs are passed over */
} NdSimulatedCamera;

/* `given` overrides the profile. A positive `iso` takes only that one. Errors do not name the file.
 */
NdSimulatedCamera *nd_camera_new (const char *profile, const NdSensor *given, double iso,
                                  GError **error);
void nd_camera_free (NdSimulatedCamera *camera);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdSimulatedCamera, nd_camera_free)

/* The level that a frame belongs to. NULL without an error means that it is not wanted. */
NdLevel *nd_camera_find_level (const NdSimulatedCamera *camera, const NdSource *source,
                               GError **error);
/* An array of at most `most` NdDark *, for NdLevel.darks. Any thread may call it. */
GPtrArray *nd_camera_cut_dark (const NdSimulatedCamera *camera, const NdLevel *level,
                               NdMosaic *mosaic, guint most, GError **error);
