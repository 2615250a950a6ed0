/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The pipeline's promises about order, memory and denormals, on stages that only count. */

#include <float.h>

#include "base/parallel.h"
#include "cpu/pipeline.h"
#include "neural-demosaic.h"

#define HEIGHT 4000
#define PARTS 3
#define THREADS 4

typedef struct
{
  NdPipelineStage stages[3];
  int delivered;    /* parts of rows */
  int lead;         /* the most rows by which the first stage was ahead */
  GHashTable *rows; /* the addresses that were used */
  GMutex mutex;
} Sums;

/* Stage 0 holds each row's number and stage 1 the sum of three. One task dawdles. */
static void
work (gpointer data, int stage, int top, int bottom, int part, float *scratch)
{
  Sums *sums = data;
  float **numbers = sums->stages[0].rows + 1;
  float **added = sums->stages[1].rows;
  volatile float tiny = FLT_MIN;

#if defined(__x86_64__) || defined(__aarch64__)
  tiny /= 4.0f;
  g_assert_cmpfloat (tiny, ==, 0.0f);
#endif
  if (stage == 1 && top == 40 && part == 1)
    g_usleep (100 * G_TIME_SPAN_MILLISECOND);

  for (int y = top; y < bottom; y++)
    if (stage == 0)
      numbers[y][part] = (float) y;
    else if (stage == 1)
      added[y][part] = numbers[y - 1][part] + numbers[y][part] + numbers[y + 1][part];
    else
      g_assert_cmpfloat (added[y][part], ==, 3.0f * (float) y);

  g_mutex_lock (&sums->mutex);
  for (int y = top; y < bottom && stage < 2; y++)
    g_hash_table_add (sums->rows, stage == 0 ? numbers[y] : added[y]);
  sums->delivered += stage == 2 ? bottom - top : 0;
  sums->lead = MAX (sums->lead, bottom - sums->delivered / PARTS);
  g_mutex_unlock (&sums->mutex);
}

static gboolean
run (NdTeam *team, gsize row_size, int delay, GError **error)
{
  g_autoptr (GHashTable) rows = g_hash_table_new (NULL, NULL);
  Sums sums = { { { -1, HEIGHT + 1, 4, PARTS },
                  { 0, HEIGHT, 4, PARTS, 1, { { 0, 1, 1, 1, 3 } } },
                  { 0, HEIGHT, 2, PARTS, 1, { { 1, 1, 0, 1, 1 } } } },
                .rows = rows };

  if (!nd_team_run (team, &(NdPipeline) { sums.stages, 3, delay, row_size, work, &sums }, error))
    return FALSE;
  g_assert_cmpint (sums.delivered, ==, HEIGHT * PARTS);
  g_assert_cmpint (sums.lead, <, 40);
  g_assert_cmpuint (g_hash_table_size (rows), <, 200);
  return TRUE;
}

static void
test_bounded (void)
{
  NdTeam *team = nd_team_new (THREADS, NULL);

  g_assert_true (run (team, PARTS, 10, NULL));
  g_assert_true (run (team, PARTS, -100, NULL));
  nd_team_free (team);
}

static void
run_growing (int index, int worker, gpointer team)
{
  g_assert_true (run (team, PARTS + 100 * (index / 2), 10, NULL));
}

static void
test_overlapping (void)
{
  NdTeam *team = nd_team_new (THREADS, NULL);

  nd_parallel_for (8, 3, run_growing, team);
  nd_team_free (team);
}

static void
test_out_of_memory (void)
{
  NdTeam *team = nd_team_new (THREADS, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_false (run (team, G_MAXSIZE / 16, 10, &error));
  g_assert_error (error, ND_ERROR, ND_ERROR_MEMORY);
  g_assert_true (run (team, PARTS, 10, NULL));
  nd_team_free (team);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cpu/pipeline/bounded", test_bounded);
  g_test_add_func ("/cpu/pipeline/overlapping", test_overlapping);
  g_test_add_func ("/cpu/pipeline/out-of-memory", test_out_of_memory);
  return g_test_run ();
}
