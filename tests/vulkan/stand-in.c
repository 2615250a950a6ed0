/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Stands in for the vulkan module: the CPU engine, as FAULT in the environment says.
 *
 *   wrong     one value of each tile is off
 *   slow      it says that it is far slower than any CPU
 *   software  it is no GPU
 */

#include "cpu/cpu.h"

static gboolean
has_fault (const char *name)
{
  return g_strcmp0 (g_getenv ("FAULT"), name) == 0;
}

static gboolean
is_software (int index)
{
  return has_fault ("software");
}

static double
rate (gpointer device)
{
  return has_fault ("slow") ? 1e3 : 1e12;
}

static gboolean
run (gpointer lane, const NdTile *tile, GError **error)
{
  const gboolean done = nd_cpu_backend ()->run (lane, tile, error);

  if (has_fault ("wrong"))
    ((float *) tile->pixels)[tile->area.width] += 0.03f;
  return done;
}

const NdBackend *
nd_backend_v1 (void)
{
  static NdBackend backend;

  backend = *nd_cpu_backend ();
  backend.is_software = is_software;
  backend.rate = rate;
  backend.run = run;
  return &backend;
}
