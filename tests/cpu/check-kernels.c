/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Checks each vector kernel against the C one on random shapes. With --time, times them instead.
 *
 * Usage: check-kernels [--time] [SEED]
 * It prints TAP and needs only the C library, so that it can be built for other processors.
 */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cpu/kernels/kernels.h"
#include "tests/cpu/cases.h"

#define ROUNDS 40
#define TIMED_SECONDS 0.1

typedef struct
{
  const char *name;
  void (*make) (Case *c, const Shape *shape);
  void (*run) (const NdKernels *kernels, const Case *c);
  float tolerance; /* of values near 1 */
  Shape timed[7];
} Check;

static const Check checks[] = {
  { "direct",
    case_direct,
    run_direct,
    1e-5f,
    { { 32, 64, 2, 2 }, { 64, 32, 1, 1 }, { 3, 64, 9, 1 } } },
  { "winograd",
    case_winograd,
    run_winograd,
    5e-5f,
    { { 32, 32, 3, 1 },
      { 64, 64, 3, 1 },
      { 128, 128, 3, 1 },
      { 32, 16, 3, 1 },
      { 64, 64, 5, 1 } } },
  { "pack", case_pixels, run_pack, 1e-5f, { { 8 } } },
  { "unpack", case_pixels, run_unpack, 1e-5f, { { 8 } } },
  { "classic", case_pixels, run_classic, 1e-5f, { { 8 } } },
  { "finish", case_finish, run_finish, 1e-4f, { { 8 } } },
};

static double
seconds (void)
{
  return (double) clock () / CLOCKS_PER_SEC;
}

/* The whole output is compared, so writing where the reference does not is a fault too. */
static bool
agrees (const Check *check, const NdKernels *kernels, const Case *c)
{
  float *expected = case_floats (c->out_size, 0, 0);

  check->run (&nd_kernels_c, c);
  memcpy (expected, c->out, c->out_size * sizeof (float));
  for (size_t i = 0; i < c->out_size; i++)
    c->out[i] = UNTOUCHED;
  check->run (kernels, c);

  for (size_t i = 0; i < c->out_size; i++)
    if (!(fabsf (c->out[i] - expected[i])
          <= c->step + check->tolerance * fmaxf (1.0f, fabsf (expected[i]))))
      {
        printf ("# %d to %d channels, kernel %d, %d pixels: value %zu is %g, not %g\n",
                c->filter.inputs, c->filter.outputs, c->filter.kernel, c->count, i, c->out[i],
                expected[i]);
        return false;
      }
  return true;
}

static bool
check_kernel (const Check *check, const NdKernels *kernels)
{
  bool ok = true;

  for (int round = 0; round < ROUNDS && ok; round++)
    {
      Case c = { 0 };
      check->make (&c, NULL);
      ok = agrees (check, kernels, &c);
      case_free_all ();
    }
  return ok;
}

/* The fastest of many calls, which a busy machine disturbs least. */
static void
time_kernel (const Check *check, const NdKernels *kernels, const Shape *shape)
{
  Case c = { .timed = true };
  double best = INFINITY;

  check->make (&c, shape);
  for (const double end = seconds () + TIMED_SECONDS; seconds () < end;)
    {
      const double start = seconds ();
      for (int i = 0; i < 8; i++)
        check->run (kernels, &c);
      best = fmin (best, (seconds () - start) / 8);
    }

  const double pixels = (double) c.count * c.rows;
  printf ("%-7s %-9s %8.2f ns a pixel", kernels->name, check->name, best / pixels * 1e9);
  if (shape->kernel)
    printf (" %7.1f GMAC/s  %d×%d, %d to %d channels",
            pixels * shape->inputs * shape->outputs * shape->kernel * shape->kernel / best / 1e9,
            shape->kernel, shape->kernel, shape->inputs, shape->outputs);
  printf ("\n");
  case_free_all ();
}

int
main (int argc, char **argv)
{
  const bool timing = argc > 1 && strcmp (argv[1], "--time") == 0;
  int count = 0;
  int failed = 0;

  case_seed (argc > 1 + timing ? strtoul (argv[1 + timing], NULL, 10) : 1);
  nd_float_mode_flush ();
  for (const Check *check = checks; check < checks + sizeof checks / sizeof *checks; check++)
    for (int k = timing ? 0 : 1; nd_kernels_get (k); k++)
      if (timing)
        for (const Shape *shape = check->timed; shape->inputs; shape++)
          time_kernel (check, nd_kernels_get (k), shape);
      else
        {
          const bool ok = check_kernel (check, nd_kernels_get (k));
          printf ("%s %d %s %s\n", ok ? "ok" : "not ok", ++count, nd_kernels_get (k)->name,
                  check->name);
          failed += !ok;
        }
  if (!timing)
    printf ("1..%d%s\n", count, count ? "" : " # SKIP this processor has no vector kernels");
  return failed > 0;
}
