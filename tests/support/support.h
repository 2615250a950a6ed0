/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the C tests of net, core and the engines share. */

#pragma once

#include "net/backend.h"
#include "net/safetensors.h"

const char *fixture_path (const char *name);
GBytes *fixture_bytes (const char *name);
/* A fixture's tensor, turned from [channel][row][column] into a plane at the origin. */
NdPlane fixture_plane (const char *file, const char *tensor);

/* A noisy scene with edges, some of it clipped. Black is 256 and white 4095. */
NdMosaic *scene_mosaic (int width, int height, NdSampleType type, guint32 seed);
/* Takes the floats. */
NdMosaic *float_mosaic (float *values, int width, int height);
/* Settings that leave nothing to guess, for scene_mosaic (), with float camera values out. */
NdSettings scene_settings (void);
NdRecipe *analysed (NdMosaic *mosaic, const NdSettings *settings);

/* An engine with a fixture's or a built-in model. */
NdEngine *engine_for (const char *device, const char *model, int tile);
/* Skips the test with the reason, and returns FALSE, if the device is missing. With ND_NEED_GPU
 * set, that is a failure instead. */
gboolean need_device (const char *device);
/* How much more than other GPUs the device rounds: sums in packed halves are less exact. */
double rounding_factor (const char *device);

/* From 0 to 1 whatever the depth. */
float *as_floats (const void *pixels, NdDepth depth, gsize count);
/* The area, or the whole picture, as such floats. */
float *rendered (NdEngine *engine, const NdRecipe *recipe, const NdRect *area);
/* NaN counts as infinitely far. */
double largest_difference (const float *a, const float *b, gsize count);
#define assert_close(a, b, count, tolerance)                                                       \
  g_assert_cmpfloat (largest_difference (a, b, count), <=, tolerance)
