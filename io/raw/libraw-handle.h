/* SPDX-License-Identifier: GPL-3.0-or-later */
/* LibRaw's handle. */

#pragma once

#include <glib.h>
#include <libraw.h>

/* By default, LibRaw would print what it finds wrong. */
static inline libraw_data_t *
nd_libraw_new (void)
{
  return libraw_init (LIBRAW_OPTIONS_NO_DATAERR_CALLBACK);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (libraw_data_t, libraw_close)
