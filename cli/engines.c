/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One engine for each device that the user names. */

#include "cli/engines.h"

typedef struct
{
  NdEngineOptions options;
  GThread *starter; /* NULL once it is joined */
  NdEngine *engine;
  GError *error;
  int users;
} Slot;

struct NdEngines
{
  GMutex mutex;
  int count;
  Slot slots[];
};

static gpointer
start (gpointer data)
{
  Slot *slot = data;

  slot->engine = nd_engine_new (&slot->options, &slot->error);
  return NULL;
}

NdEngines *
nd_engines_start (const NdOptions *options)
{
  const int count = (int) g_strv_length (options->devices);
  NdEngines *engines = g_malloc0 (sizeof (NdEngines) + count * sizeof (Slot));

  g_mutex_init (&engines->mutex);
  engines->count = count;
  for (int i = 0; i < count; i++)
    {
      Slot *slot = &engines->slots[i];
      slot->options = options->request.engine;
      slot->options.device = options->devices[i];
      slot->starter = g_thread_try_new ("nd-start", start, slot, NULL);
      if (!slot->starter)
        start (slot);
    }
  return engines;
}

gboolean
nd_engines_wait (NdEngines *engines, GError **error)
{
  g_mutex_lock (&engines->mutex);
  for (int i = 0; i < engines->count; i++)
    g_clear_pointer (&engines->slots[i].starter, g_thread_join);
  g_mutex_unlock (&engines->mutex);

  for (int i = 0; i < engines->count; i++)
    if (engines->slots[i].error)
      {
        g_propagate_error (error, g_error_copy (engines->slots[i].error));
        return FALSE;
      }
  return TRUE;
}

int
nd_engines_count (const NdEngines *engines)
{
  return engines->count;
}

NdEngine *
nd_engines_get (const NdEngines *engines, int index)
{
  return engines->slots[index].engine;
}

gboolean
nd_engine_is_cpu (NdEngine *engine)
{
  return g_str_equal (nd_engine_get_device (engine), "cpu");
}

NdEngine *
nd_engines_take (NdEngines *engines)
{
  Slot *least = &engines->slots[0];

  g_mutex_lock (&engines->mutex);
  for (int i = 1; i < engines->count; i++)
    if (engines->slots[i].users < least->users)
      least = &engines->slots[i];
  least->users++;
  g_mutex_unlock (&engines->mutex);
  return least->engine;
}

void
nd_engines_give_back (NdEngines *engines, NdEngine *engine)
{
  g_mutex_lock (&engines->mutex);
  for (int i = 0; i < engines->count; i++)
    engines->slots[i].users -= engines->slots[i].engine == engine;
  g_mutex_unlock (&engines->mutex);
}

void
nd_engines_free (NdEngines *engines)
{
  nd_engines_wait (engines, NULL);
  for (int i = 0; i < engines->count; i++)
    {
      g_clear_pointer (&engines->slots[i].engine, nd_engine_free);
      g_clear_error (&engines->slots[i].error);
    }
  g_mutex_clear (&engines->mutex);
  g_free (engines);
}
