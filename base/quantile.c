/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Medians and other quantiles. */

#include "base/quantile.h"

/* Hoare's selection: afterwards no value before `rank` is larger than it, and none after smaller.
 */
static void
select_rank (double *values, int count, int rank)
{
  for (int first = 0, last = count - 1; first < last;)
    {
      const double pivot = values[rank];
      int i = first, j = last;

      while (i <= j)
        {
          while (values[i] < pivot)
            i++;
          while (values[j] > pivot)
            j--;
          if (i <= j)
            {
              const double swapped = values[i];
              values[i++] = values[j];
              values[j--] = swapped;
            }
        }
      first = j < rank ? i : first;
      last = rank < i ? j : last;
    }
}

double
nd_quantile (double *values, int count, double share)
{
  const double rank = share * (count - 1);
  const int below = (int) rank;

  select_rank (values, count, below);

  double next = values[count - 1];
  for (int i = below + 1; i < count; i++)
    next = MIN (next, values[i]);
  return values[below] + (rank - below) * (next - values[below]);
}
