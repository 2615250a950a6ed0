/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From samples to light, and from light to gains. */

#pragma once

#include "core/sensor/cfa.h"

#include <math.h>

/* Sensors bend or clip a little under their stated white. */
#define ND_NEARLY_WHITE 0.97

/* Black 0, white 1, in the mosaic's encoding. */
static inline double
nd_level (const NdSensor *sensor, double sample, int site)
{
  return (sample - sensor->black[site]) / (sensor->white - sensor->black[site]);
}

static inline double
nd_mean_black (const NdSensor *sensor)
{
  return (sensor->black[0] + sensor->black[1] + sensor->black[2] + sensor->black[3]) / 4;
}

static inline double
nd_light (const NdSensor *sensor, double level)
{
  if (sensor->encoding == ND_ENCODING_LINEAR)
    return level;
  return level <= 0.04045 ? level / 12.92 : pow ((level + 0.055) / 1.055, 2.4);
}

/* The gains that make a camera's colour grey, within what the settings accept. */
static inline void
nd_gains_for (const double colour[3], double wb[3])
{
  const double limit = 32, green = MAX (colour[1], G_MINFLOAT);

  for (int c = 0; c < 3; c++)
    wb[c] = c == 1 ? 1 : 1 / CLAMP (colour[c] / green, 1 / limit, limit);
}
