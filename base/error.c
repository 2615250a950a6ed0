/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The error domain, which the library and its modules share. */

#include "neural-demosaic.h"

GQuark
nd_error_quark (void)
{
  return g_quark_from_string ("neural-demosaic-error");
}
