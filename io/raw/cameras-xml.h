/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What darktable's cameras.xml knows about camera bodies. */

#pragma once

#include "neural-demosaic.h"

typedef struct
{
  double black, white;
  int iso_min, iso_max; /* both 0 for the levels that hold otherwise */
} NdCameraLevels;

/* A body in one mode, from cameras.xml. */
typedef struct
{
  GPtrArray *names; /* "Nikon D5000", then its other names */
  GPtrArray *keys;  /* of those names and of the ones that its files give */
  gboolean dng;     /* the entry is for the camera's own DNG files */
  gboolean has_crop;
  NdRect crop;      /* a side of 0 or less counts from the frame's far edge */
  GArray *levels;   /* of NdCameraLevels */
  double matrix[9]; /* XYZ to camera; zeros if there is none */
} NdListedCamera;

/* Every NdListedCamera * in the file; none if darktable is not installed. It is never freed. */
const GPtrArray *nd_darktable_cameras (void);
gboolean nd_camera_has_key (const NdListedCamera *camera, const char *key);
/* NULL if the entry has no levels. */
const NdCameraLevels *nd_camera_get_levels (const NdListedCamera *camera, double iso);
