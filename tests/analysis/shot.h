/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Synthetic scenes, and a simulated sensor that photographs them. */

#pragma once

#include "core/recipe.h"
#include "tests/support/support.h"

#include <math.h>

#define WIDTH 384
#define HEIGHT 256
#define PIXELS (WIDTH * HEIGHT)

/* Writes the white-balanced light at a pixel. */
typedef void (*Scene) (int x, int y, double rgb[3]);

void ramp (int x, int y, double rgb[3]);      /* smooth and grey, from nearly black to 0.9 */
void chart (int x, int y, double rgb[3]);     /* flat squares: greys, colours and a near black */
void landscape (int x, int y, double rgb[3]); /* smooth blue sky over rough grass and earth */
void fabric (int x, int y, double rgb[3]);    /* strong, fine texture everywhere, in two colours */
void sky (int x, int y, double rgb[3]);       /* dark, with small stars of several colours */

/* RGGB, black 0, white 1, gains 2 and 1.6, with this noise. No field is marked as known. */
NdSensor camera (double shot, double read);
/* PIXELS samples. Where white is 255 or more, they are rounded and held from 0 to white. */
float *expose (Scene scene, const NdSensor *sensor);

/* Copies the samples. `file`, which may be NULL, is what the mosaic's file records. */
NdMosaic *wrap (const float *samples, NdSampleType type, const NdSensor *file);
/* Settings that give these of the sensor's fields. */
NdSettings giving (const NdSensor *sensor, guint fields);
/* Analyses the samples as floats, with these fields given. */
NdRecipe *examined (const float *samples, const NdSensor *sensor, guint fields);
NdSensor found (const float *samples, const NdSensor *sensor, guint fields);
/* Analyses the samples with nothing given, from a file that records these fields. */
NdRecipe *opened (const float *samples, const NdSensor *sensor, guint fields);
gboolean has_note (const NdRecipe *recipe, const char *words);

#define LEVELS (ND_FIELD_PATTERN | ND_FIELD_BLACK | ND_FIELD_WHITE | ND_FIELD_ENCODING)

static inline void
set_levels (NdSensor *sensor, double black, double white)
{
  for (int place = 0; place < 4; place++)
    sensor->black[place] = black;
  sensor->white = white;
}

#define assert_within(value, truth, share)                                                         \
  g_assert_cmpfloat_with_epsilon (value, truth, fabs ((double) (truth)) * (share))
