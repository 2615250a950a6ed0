/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Medians and other quantiles. */

#include "base/quantile.h"

/* Moves the values under the pivot, or those not over it, to the front, and counts them. It has no
 * branch on a value, since those would be guessed wrong half of the time. */
static inline int
partition (double *values, int count, double pivot, gboolean with_equal)
{
  int front = 0;

  for (int i = 0; i < count; i++)
    {
      const double value = values[i];

      values[i] = values[front];
      values[front] = value;
      front += with_equal ? !(value > pivot) : value < pivot;
    }
  return front;
}

/* Afterwards no value before `rank` is larger than it, and none after smaller. */
static void
select_rank (double *values, int count, int rank)
{
  while (count > 1)
    {
      const double a = values[count / 4], b = values[count / 2], c = values[count - 1 - count / 4];
      const double low = MIN (a, b), high = MAX (a, b), under = MIN (high, c);
      const double pivot = MAX (low, under);
      int front = partition (values, count, pivot, FALSE);

      if (rank < front)
        {
          count = front;
          continue;
        }
      if (front == 0)
        front = partition (values, count, pivot, TRUE);
      if (rank < front)
        return;
      values += front;
      count -= front;
      rank -= front;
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
