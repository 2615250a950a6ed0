/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Random numbers of the distributions that a sensor needs. */

#pragma once

#include <glib.h>
#include <math.h>

static inline gboolean
nd_chance (GRand *random, double probability)
{
  return g_rand_double (random) < probability;
}

static inline double
nd_log_uniform (GRand *random, double low, double high)
{
  return low * pow (high / low, g_rand_double (random));
}

/* Box and Muller's method. */
static inline float
nd_normal (GRand *random)
{
  const float radius = sqrtf (-2 * logf (((float) g_rand_int (random) + 1) * 0x1p-32f));

  return radius * cosf ((float) g_rand_int (random) * (float) (2 * G_PI * 0x1p-32));
}

/* Exact for few photons. For many, a normal distribution with the right skew. */
static inline float
nd_poisson (GRand *random, float mean)
{
  if (mean > 16)
    {
      const float z = nd_normal (random);
      return mean + sqrtf (mean) * z + (z * z - 1) / 6;
    }

  double term = exp (-(double) mean);
  double rest = g_rand_double (random) - term;
  int count = 0;
  while (rest > 0 && term > 0)
    {
      term *= (double) mean / ++count;
      rest -= term;
    }
  return (float) count;
}
