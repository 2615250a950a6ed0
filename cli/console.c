/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the command says on standard error. */

#include "cli/console.h"

#include "base/i18n.h"
#include "neural-demosaic.h"

#include <errno.h>
#include <stdio.h>

#define BAR_WIDTH 20
#define LABEL_WIDTH 32
#define REDRAW_SECONDS 0.1

static gboolean is_quiet;
static gboolean progress_shown;

void
nd_console_set_quiet (gboolean quiet)
{
  is_quiet = quiet;
}

gboolean
nd_console_is_terminal (void)
{
  return g_log_writer_supports_color (fileno (stderr));
}

void
nd_console_clear_progress (void)
{
  if (progress_shown)
    g_printerr ("\r\033[K");
  progress_shown = FALSE;
}

/* A file's name may hold line breaks, or a terminal's escapes. */
static char *
printable (const char *text)
{
  char *valid = g_utf8_make_valid (text, -1);

  for (char *c = valid; *c; c++)
    if (g_ascii_iscntrl (*c))
      *c = ' ';
  return valid;
}

void
nd_console_error (const char *subject, const char *message)
{
  g_autofree char *line = g_strconcat (subject ? subject : "neural-demosaic", ": ", message, NULL);
  g_autofree char *shown = printable (line);

  nd_console_clear_progress ();
  g_printerr ("%s\n", shown);
}

void
nd_console_say (const char *subject, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (!is_quiet)
    nd_console_error (subject, message);
}

void
nd_console_note (const char *subject, const char *note)
{
  static GHashTable *said;

  if (!said)
    said = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_add (said, g_strdup (note)))
    nd_console_say (subject, "%s", note);
}

int
nd_console_fail (const GError *error)
{
  nd_console_error (NULL, error->message);
  return g_error_matches (error, ND_ERROR, ND_ERROR_SETTINGS) ? ND_EXIT_USAGE : ND_EXIT_FAILED;
}

static char *
format_time_left (double seconds)
{
  if (seconds >= 5400)
    return g_strdup_printf (_ ("%d h %d min left"), (int) seconds / 3600, (int) seconds / 60 % 60);
  if (seconds >= 90)
    return g_strdup_printf (_ ("%d min left"), (int) (seconds / 60 + 0.5));
  return g_strdup_printf (_ ("%d s left"), (int) seconds + 1);
}

void
nd_console_progress (const char *label, double fraction)
{
  static double start, start_fraction, drawn;
  const double now = (double) g_get_monotonic_time () / G_USEC_PER_SEC;

  if (is_quiet || !nd_console_is_terminal () || (progress_shown && now - drawn < REDRAW_SECONDS))
    return;
  /* The pace is taken from the first progress on, since starting up says nothing about it. */
  if (start_fraction <= 0)
    {
      start = now;
      start_fraction = fraction;
    }

  g_autofree char *name = printable (label);
  g_autofree char *cut = g_utf8_substring (name, 0, MIN (g_utf8_strlen (name, -1), LABEL_WIDTH));
  g_autoptr (GString) line = g_string_new (cut);
  if (fraction >= 0)
    {
      g_string_append (line, "  [");
      for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c (line, i + 0.5 < fraction * BAR_WIDTH ? '#' : '.');
      g_string_append_printf (line, "] %3d %%", (int) (fraction * 100));
    }
  if (fraction > start_fraction)
    {
      g_autofree char *left =
          format_time_left ((now - start) * (1 - fraction) / (fraction - start_fraction));
      g_string_append_printf (line, "  %s", left);
    }
  g_printerr ("\r%s\033[K", line->str);
  progress_shown = TRUE;
  drawn = now;
}

gboolean
nd_console_print (const char *line)
{
  nd_console_clear_progress ();
  if (puts (line) != EOF && fflush (stdout) == 0)
    return TRUE;
  if (errno != EPIPE)
    nd_console_error (_ ("standard output"), g_strerror (errno));
  return FALSE;
}
