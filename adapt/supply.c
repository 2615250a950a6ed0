/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A fixed number of shots go round: to a thread, to the queue, to the trainer, and back. */

#include "adapt/supply.h"

#include "base/parallel.h"

#define SHOTS 256

struct NdSupply
{
  const NdSimulator *simulator;
  GThreadPool *pool;
  GAsyncQueue *ready;
  GPtrArray *shots;
  int next; /* the number of an example */
};

static void
make (gpointer shot, gpointer data)
{
  NdSupply *supply = data;

  nd_simulate (supply->simulator, ND_USE_TRAINING, g_atomic_int_add (&supply->next, 1), shot);
  g_async_queue_push (supply->ready, shot);
}

NdSupply *
nd_supply_new (const NdSimulator *simulator, guint32 first, int threads)
{
  NdSupply *supply = g_new (NdSupply, 1);

  *supply = (NdSupply) {
    .simulator = simulator,
    /* One processor is left to feed the card. */
    .pool = g_thread_pool_new (make, supply, MAX (nd_thread_count (threads) - 1, 1), FALSE, NULL),
    .ready = g_async_queue_new (),
    .shots = g_ptr_array_new_with_free_func ((GDestroyNotify) nd_shot_free),
    .next = (int) first,
  };
  for (int i = 0; i < SHOTS; i++)
    {
      g_ptr_array_add (supply->shots, nd_shot_new (simulator->side));
      nd_supply_give (supply, supply->shots->pdata[i]);
    }
  return supply;
}

void
nd_supply_free (NdSupply *supply)
{
  g_thread_pool_free (supply->pool, TRUE, TRUE);
  g_async_queue_unref (supply->ready);
  g_ptr_array_unref (supply->shots);
  g_free (supply);
}

NdShot *
nd_supply_take (NdSupply *supply, gboolean wait)
{
  return wait ? g_async_queue_pop (supply->ready) : g_async_queue_try_pop (supply->ready);
}

void
nd_supply_give (NdSupply *supply, NdShot *shot)
{
  g_thread_pool_push (supply->pool, shot, NULL);
}
