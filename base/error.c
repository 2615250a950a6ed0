/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The error domain, which the library and its modules share, and wrong usage. */

#include "base/error.h"

GQuark
nd_error_quark (void)
{
  return g_quark_from_string ("neural-demosaic-error");
}

gboolean
nd_usage_error (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (ND_ERROR, ND_ERROR_SETTINGS, format, arguments));
  va_end (arguments);
  return FALSE;
}

void
nd_name_error (GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);

  g_prefix_error (error, "%s: ", name);
}
