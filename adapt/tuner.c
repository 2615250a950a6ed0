/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The training loop.
 *
 * A card is faster than the processors that simulate for it, so batches are drawn from a pool in
 * which fresh examples replace the oldest. Anchors are examples at strength 0 whose target is the
 * starting model's own result: they keep it from forgetting how to demosaic without denoising.
 */

#include "adapt/tuner.h"

#include "adapt/dice.h"
#include "base/i18n.h"
#include "base/parallel.h"
#include "net/half.h"

/* In batches */
#define HELD_OUT 8
#define ANCHORS 32
#define POOL 64
#define FIRST_FILL 2

#define ANCHOR_SHARE 0.125
#define MARGIN 12 /* as far as the classic network sees the zeros around a patch */
#define STEPS_AT_ONCE 16
#define WARM_UP_STEPS 200
#define DECAYING_SHARE 0.8

typedef struct
{
  const NdSimulator *simulator;
  NdUse use;
  int first; /* slot, which is also its example's number */
  NdShot **shots;
} Filling;

static void
simulate_one (int index, int worker, gpointer data)
{
  const Filling *filling = data;

  nd_simulate (filling->simulator, filling->use, filling->first + index, filling->shots[index]);
}

static gboolean
store (NdTuner *tuner, int slot, const NdShot *shot, const float *target, GError **error)
{
  return tuner->tuning.table->store (tuner->trainer, slot, &shot->example, shot->mosaic, target,
                                     error);
}

/* Runs a batch of slots in a row. */
static gboolean
evaluate (NdTuner *tuner, int first, float *errors, float *results, GError **error)
{
  g_autofree int *slots = g_new (int, tuner->tuning.batch);

  for (int i = 0; i < tuner->tuning.batch; i++)
    slots[i] = first + i;
  return tuner->tuning.table->evaluate (tuner->trainer, slots, errors, results, error);
}

static gboolean
anchor (NdTuner *tuner, const Filling *filling, GError **error)
{
  const gsize size = (gsize) tuner->simulator->side * tuner->simulator->side * 3;
  g_autofree float *errors = g_new (float, tuner->tuning.batch);
  g_autofree float *results = g_new (float, size * tuner->tuning.batch);
  gboolean done = evaluate (tuner, filling->first, errors, results, error);

  for (int i = 0; done && i < tuner->tuning.batch; i++)
    done = store (tuner, filling->first + i, filling->shots[i], results + i * size, error);
  return done;
}

static gboolean
fill_fixed_slots (NdTuner *tuner, GError **error)
{
  const int batch = tuner->tuning.batch;
  g_autoptr (GPtrArray) shots = g_ptr_array_new_with_free_func ((GDestroyNotify) nd_shot_free);
  gboolean done = TRUE;

  for (int i = 0; i < batch; i++)
    g_ptr_array_add (shots, nd_shot_new (tuner->simulator->side));
  for (int first = 0; done && first < tuner->held_out + tuner->anchors; first += batch)
    {
      const NdUse use = first < tuner->held_out ? ND_USE_HELD_OUT : ND_USE_STRENGTH_0;
      Filling filling = { tuner->simulator, use, first, (NdShot **) shots->pdata };

      nd_parallel_for (batch, tuner->tuning.threads, simulate_one, &filling);
      for (int i = 0; done && i < batch; i++)
        done = store (tuner, first + i, filling.shots[i], filling.shots[i]->target, error);
      done = done && (use == ND_USE_HELD_OUT || anchor (tuner, &filling, error));
    }
  return done;
}

static gpointer
open_trainer (NdTuner *tuner, GError **error)
{
  NdTrainerOptions options = ND_TRAINER_DEFAULTS;

  options.card = tuner->tuning.card;
  options.batch = tuner->tuning.batch;
  options.width = options.height = tuner->simulator->side;
  options.margin = MARGIN;
  options.loss = ND_LOSS_RECIPE;
  options.max_norm = 1;

  /* At strength 0 a classic network does not run. */
  tuner->anchors =
      nd_transform_form (&tuner->start->transform)->roots ? ANCHORS * options.batch : 0;
  tuner->held_out = HELD_OUT * options.batch;
  tuner->pool = POOL * options.batch;
  options.slots = tuner->held_out + tuner->anchors + tuner->pool;
  return tuner->tuning.table->open (tuner->start, &options, error);
}

NdTuner *
nd_tuner_new (const NdTuning *tuning, const NdSimulator *simulator, const NdModel *start,
              GError **error)
{
  g_autoptr (NdTuner) tuner = g_new (NdTuner, 1);
  GError *cause = NULL;

  *tuner = (NdTuner) { .tuning = *tuning, .simulator = simulator, .start = start };
  while (!(tuner->trainer = open_trainer (tuner, &cause)))
    {
      if (!g_error_matches (cause, ND_ERROR, ND_ERROR_MEMORY) || tuner->tuning.batch == 1)
        {
          g_propagate_error (error, cause);
          return NULL;
        }
      g_clear_error (&cause);
      tuner->tuning.batch /= 2;
    }
  return fill_fixed_slots (tuner, error) ? g_steal_pointer (&tuner) : NULL;
}

void
nd_tuner_free (NdTuner *tuner)
{
  g_clear_pointer (&tuner->supply, nd_supply_free);
  g_clear_pointer (&tuner->random, g_rand_free);
  if (tuner->trainer)
    tuner->tuning.table->close (tuner->trainer);
  g_free (tuner);
}

double
nd_tuner_get_progress (const NdTuner *tuner)
{
  const NdTuning *tuning = &tuner->tuning;

  return MIN (tuning->steps > 0 ? (double) tuner->position.steps / tuning->steps
                                : tuner->position.seconds / tuning->seconds,
              1);
}

/* A run too short for the whole warm-up gets less of it. */
static float
choose_rate (const NdTuner *tuner)
{
  const double progress = nd_tuner_get_progress (tuner);
  const double warmed =
      MAX ((tuner->position.steps + 1.0) / WARM_UP_STEPS, progress / (1 - DECAYING_SHARE));

  return (float) (tuner->tuning.rate * MIN (MIN (warmed, 1), (1 - progress) / DECAYING_SHARE));
}

/* Takes what is ready, up to a batch. Only the first step waits. */
static gboolean
restock (NdTuner *tuner, GError **error)
{
  const int batch = tuner->tuning.batch;
  gboolean done = TRUE;

  for (int i = 0; done && (i < batch || tuner->stored < FIRST_FILL * batch); i++)
    {
      NdShot *shot = nd_supply_take (tuner->supply, tuner->stored < FIRST_FILL * batch);
      if (!shot)
        break;

      const int slot = tuner->held_out + tuner->anchors + (int) (tuner->stored++ % tuner->pool);
      done = store (tuner, slot, shot, shot->target, error);
      nd_supply_give (tuner->supply, shot);
      tuner->position.examples++;
    }
  return done;
}

static gboolean
step (NdTuner *tuner, GError **error)
{
  const int filled = (int) MIN (tuner->stored, tuner->pool);
  g_autofree int *slots = g_new (int, tuner->tuning.batch);

  for (int i = 0; i < tuner->tuning.batch; i++)
    slots[i] = tuner->held_out
               + (tuner->anchors > 0 && nd_chance (tuner->random, ANCHOR_SHARE)
                      ? g_rand_int_range (tuner->random, 0, tuner->anchors)
                      : tuner->anchors + g_rand_int_range (tuner->random, 0, filled));
  return tuner->tuning.table->step (tuner->trainer, slots, choose_rate (tuner), error);
}

static gboolean
diverged (GError **error)
{
  g_set_error_literal (
      error, ND_ERROR, ND_ERROR_MODEL,
      _ ("the network's numbers have overflowed. Start again with a lower --rate."));
  return FALSE;
}

gboolean
nd_tuner_advance (NdTuner *tuner, GError **error)
{
  NdPosition *position = &tuner->position;
  const gint64 began = g_get_monotonic_time ();
  float loss;

  if (!tuner->supply)
    {
      tuner->supply =
          nd_supply_new (tuner->simulator, (guint32) position->examples, tuner->tuning.threads);
      tuner->random = g_rand_new_with_seed (position->steps);
    }
  for (int i = 0; i < STEPS_AT_ONCE && nd_tuner_get_progress (tuner) < 1; i++, position->steps++)
    if (!restock (tuner, error) || !step (tuner, error))
      return FALSE;
  if (!tuner->tuning.table->take_loss (tuner->trainer, &loss, error))
    return FALSE;
  position->seconds += (double) (g_get_monotonic_time () - began) / G_USEC_PER_SEC;
  return isfinite (loss) || diverged (error);
}

gboolean
nd_tuner_score (NdTuner *tuner, double *score, GError **error)
{
  g_autofree float *errors = g_new (float, tuner->held_out);

  *score = 0;
  for (int first = 0; first < tuner->held_out; first += tuner->tuning.batch)
    if (!evaluate (tuner, first, errors + first, NULL, error))
      return FALSE;
  /* The floor is 60 dB. A patch that is black or clipped all over would outweigh the rest. */
  for (int i = 0; i < tuner->held_out; i++)
    *score -= 10 * log10 (errors[i] + 1e-6) / tuner->held_out;
  return isfinite (*score) || diverged (error);
}

float *
nd_tuner_get_weights (NdTuner *tuner, GError **error)
{
  const gsize count = nd_model_count_parameters (tuner->start);
  g_autofree float *values = g_new (float, count);
  gboolean usable = tuner->tuning.table->read (tuner->trainer, ND_TRAINER_WEIGHTS, values, error);

  for (gsize i = 0; usable && i < count; i++)
    usable = fabsf (values[i]) <= ND_HALF_MAX || diverged (error);
  return usable ? g_steal_pointer (&values) : NULL;
}
