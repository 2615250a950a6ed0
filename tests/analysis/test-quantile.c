/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Quantiles, against sorting. */

#include "base/quantile.h"

#include <math.h>
#include <stdlib.h>

#define MOST 70

static int
compare (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static void
test_against_sorting (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int count = 1; count <= MOST; count++)
    for (int kinds = 1; kinds <= 1000; kinds *= 3)
      for (int eighths = 0; eighths <= 8; eighths++)
        {
          const int below = eighths * (count - 1) / 8, rest = eighths * (count - 1) % 8;
          double values[MOST], sorted[MOST + 1] = { 0 };

          for (int i = 0; i < count; i++)
            values[i] = sorted[i] = g_rand_int_range (random, 0, kinds);
          qsort (sorted, count, sizeof (double), compare);
          g_assert_cmpfloat (nd_quantile (values, count, eighths / 8.0), ==,
                             (sorted[below] * (8 - rest) + sorted[below + 1] * rest) / 8);
        }
}

static void
test_no_numbers (void)
{
  double values[] = { NAN, NAN, NAN, NAN, NAN };

  g_assert_true (isnan (nd_quantile (values, G_N_ELEMENTS (values), 0.5)));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/quantile/against-sorting", test_against_sorting);
  g_test_add_func ("/analysis/quantile/no-numbers", test_no_numbers);
  return g_test_run ();
}
