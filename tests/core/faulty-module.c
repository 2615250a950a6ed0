/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Stands in for a GPU's module: the CPU engine, failing as FAULT in the environment says.
 *
 *   full     tiles of more than 128×128 pixels lack memory
 *   crash    the third tile fails, and all after it
 *   kill     the process is killed at the fortieth tile
 *   stop     it is stopped there instead
 *   old      the card is refused
 */

#include "config.h"

#include "cpu/cpu.h"

#include <signal.h>

static int tiles_run;

static gboolean
has_fault (const char *name)
{
  return g_strcmp0 (g_getenv ("FAULT"), name) == 0;
}

static char *
describe (int index, GError **error)
{
  g_atomic_int_set (&tiles_run, 0);
  if (!has_fault ("old"))
    return g_strdup ("Faulty card");
  g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, "the card is too old");
  return NULL;
}

static gboolean
run (gpointer lane, const NdTile *tile, GError **error)
{
#ifdef G_OS_UNIX
  if (has_fault ("kill") && g_atomic_int_add (&tiles_run, 1) >= 39)
    raise (SIGKILL);
  if (has_fault ("stop") && g_atomic_int_add (&tiles_run, 1) == 39)
    raise (SIGSTOP);
#endif
  if (has_fault ("full") && tile->area.width * tile->area.height > 128 * 128)
    g_set_error (error, ND_ERROR, ND_ERROR_MEMORY, "the card is full");
  else if (has_fault ("crash") && g_atomic_int_add (&tiles_run, 1) >= 2)
    g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, "the card fell off the bus");
  else
    return nd_cpu_backend ()->run (lane, tile, error);
  return FALSE;
}

static NdSpeed
speed (gpointer device)
{
  return ND_SPEED_FAST;
}

const NdBackend *
nd_backend_v1 (void)
{
  static NdBackend backend;

  backend = *nd_cpu_backend ();
  backend.describe = describe;
  backend.speed = speed;
  backend.run = run;
  return &backend;
}
