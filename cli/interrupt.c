/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Ctrl-C and its kin, deferred until no file is half written. */

#include "cli/interrupt.h"

#include "base/platform.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int pending;
static char *watched;

static void
remember (int number)
{
  pending = number;
}

void
nd_interrupt_defer (void)
{
  nd_platform_defer_ending (remember);
}

void
nd_interrupt_when_removed (const char *path)
{
  g_free (watched);
  watched = g_strdup (path);
}

gboolean
nd_interrupt_is_pending (void)
{
  if (!pending && watched && !g_file_test (watched, G_FILE_TEST_EXISTS))
    pending = SIGTERM;
  return pending != 0;
}

void
nd_interrupt_obey (void)
{
  nd_platform_end_by (pending);
}
