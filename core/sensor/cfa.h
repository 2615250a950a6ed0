/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sites and colours, for loops over pixels. */

#pragma once

#include "neural-demosaic.h"

enum
{
  ND_RED,
  ND_GREEN,
  ND_BLUE,
};

/* A pixel's position among 2×2, row by row. It says nothing of the colour. */
static inline int
nd_site (int x, int y)
{
  return (y & 1) * 2 + (x & 1);
}

/* nd_cfa_colour () for a pixel that is not left of or above the picture. */
static inline int
nd_cfa_at (const NdCfa *cfa, int x, int y)
{
  return cfa->colours[y % cfa->height][x % cfa->width];
}

/* Whether each site has one colour, as under a Bayer filter or none. */
static inline gboolean
nd_cfa_fits_sites (const NdCfa *cfa)
{
  return cfa->width <= 2 && cfa->height <= 2;
}

/* FALSE if the pattern or the cell holds what nd_sensor_set_cfa () never writes. */
gboolean nd_sensor_cfa_is_sound (const NdSensor *sensor);
