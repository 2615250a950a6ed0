/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Ctrl-C and its kin, deferred until no file is half written. */

#include "cli/interrupt.h"

#include "base/platform.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int pending;

static void
remember (int number)
{
  pending = number;
}

/* A signal that is ignored, as under nohup, stays so. */
static void
defer (int number)
{
  if (signal (number, remember) == SIG_IGN)
    signal (number, SIG_IGN);
}

void
nd_interrupt_defer (void)
{
  for (const int *number = nd_platform_ending_signals (); *number; number++)
    defer (*number);
  nd_platform_survive_failed_writes ();
}

gboolean
nd_interrupt_is_pending (void)
{
  return pending != 0;
}

void
nd_interrupt_obey (void)
{
  signal (pending, SIG_DFL);
  raise (pending);
  _Exit (128 + pending);
}
