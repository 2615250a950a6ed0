/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Colour fringes for one example. */

#include "adapt/fringes.h"

#include "adapt/dice.h"
#include "base/rect.h"

#define FRINGED_SHARE 0.5
#define USUAL_SHIFT 2.5
#define LARGEST_SHIFT 5.0
#define LARGE_SHARE 0.13
#define LOBES 3
#define TAPS (2 * LOBES)

/* Lanczos's filter for one shift along one axis. */
typedef struct
{
  int first;
  float weights[TAPS];
} Taps;

void
nd_fringes_draw (GRand *random, float shifts[2][2])
{
  memset (shifts, 0, sizeof (float[2][2]));
  if (!nd_chance (random, FRINGED_SHARE))
    return;

  const double reach = nd_chance (random, LARGE_SHARE)
                           ? g_rand_double_range (random, USUAL_SHIFT, LARGEST_SHIFT)
                           : USUAL_SHIFT * pow (g_rand_double (random), 1.2);
  const int larger = g_rand_int_range (random, 0, 2);
  double angle = g_rand_double_range (random, 0, 2 * G_PI);

  for (int i = 0; i < 2; i++)
    {
      const double length = reach * (i == larger ? 1 : g_rand_double_range (random, -1, 1));

      /* Both mostly move along the radius, but a decentred lens parts them. */
      if (nd_chance (random, 0.3))
        angle = g_rand_double_range (random, 0, 2 * G_PI);
      shifts[i][0] = (float) (length * sin (angle));
      shifts[i][1] = (float) (length * cos (angle));
    }
}

static Taps
taps_for (float shift)
{
  Taps taps = { .first = (int) floorf (shift) - LOBES + 1 };
  float sum = 0;

  for (int k = 0; k < TAPS; k++)
    {
      const float t = (float) G_PI * ((float) (taps.first + k) - shift);

      taps.weights[k] = fabsf (t) < 1e-4f ? 1 : LOBES * sinf (t) * sinf (t / LOBES) / (t * t);
      sum += taps.weights[k];
    }
  for (int k = 0; k < TAPS; k++)
    taps.weights[k] /= sum;
  return taps;
}

/* At place `i` of a line of `count` values that lie `step` apart. */
static float
filtered (const Taps *taps, const float *line, gssize step, int count, int i)
{
  float sum = 0;

  for (int k = 0, at = i + taps->first; k < TAPS; k++, at++)
    sum += taps->weights[k] * line[(at >= 0 && at < count ? at : nd_mirror (at, count)) * step];
  return sum;
}

/* Red has the even rows and columns, and blue the odd ones. Roots ring less in the shadows. */
static void
move_colour (const float *picture, gssize side, int odd, const float shift[2], float *light)
{
  const Taps down = taps_for (shift[0]);
  const Taps across = taps_for (shift[1]);
  g_autofree float *roots = g_new (float, side *(side + 1));
  float *row = roots + side * side;

  for (gssize i = 0; i < side * side; i++)
    roots[i] = sqrtf (picture[3 * i + (odd ? 2 : 0)]);
  for (int y = odd; y < side; y += 2)
    {
      for (int x = 0; x < side; x++)
        row[x] = filtered (&down, roots + x, side, (int) side, y);
      for (int x = odd; x < side; x += 2)
        {
          const float root = filtered (&across, row, 1, (int) side, x);
          light[y * side + x] = root > 0 ? root * root : 0;
        }
    }
}

float *
nd_fringes_project (const float *picture, int side, float shifts[2][2])
{
  float *light = g_new (float, side *side);

  for (int y = 0, i = 0; y < side; y++)
    for (int x = 0; x < side; x++, i++)
      light[i] = picture[3 * i + (x & 1) + (y & 1)];
  for (int odd = 0; odd < 2; odd++)
    if (shifts[odd][0] != 0 || shifts[odd][1] != 0)
      move_colour (picture, side, odd, shifts[odd], light);
  return light;
}
