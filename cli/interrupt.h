/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Ctrl-C and its kin, deferred until no file is half written. */

#pragma once

#include <glib.h>

void nd_interrupt_defer (void);
/* For a caller that cannot send a signal. */
void nd_interrupt_when_removed (const char *path);
gboolean nd_interrupt_is_pending (void);
/* Ends the process by the signal that came, so that a shell's loop stops too. */
G_NORETURN void nd_interrupt_obey (void);
