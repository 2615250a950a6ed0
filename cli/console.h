/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the command says on standard error. Only the main thread calls these. */

#pragma once

#include "base/error.h"

enum
{
  ND_EXIT_DONE = 0,
  ND_EXIT_FAILED = 1,
  ND_EXIT_USAGE = 2,
};

/* Leaves only errors. */
void nd_console_set_quiet (gboolean quiet);
gboolean nd_console_is_terminal (void);

/* Each prints one line. `subject` is a file's name, or NULL. */
void nd_console_error (const char *subject, const char *message);
void nd_console_say (const char *subject, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Says nothing if the same note has been said before, of whatever file. */
void nd_console_note (const char *subject, const char *note);
/* Prints an error that stops the command before any file is done, and returns the exit status. */
int nd_console_fail (const GError *error);

/* Draws a line that the next message replaces, on a terminal. `fraction` is negative if the end
 * is unknown. */
void nd_console_progress (const char *label, double fraction);
void nd_console_clear_progress (void);

/* Prints a line on standard output, and returns whether it could. */
gboolean nd_console_print (const char *line);
