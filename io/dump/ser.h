/* SPDX-License-Identifier: GPL-3.0-or-later */
/* SER video, whose frames are read as a dump. */

#pragma once

#include <glib.h>

/* If the file is a SER video, sets an error with the flags that read it, and returns TRUE. */
gboolean nd_refuse_ser (const guint8 *data, gsize size, GError **error);
