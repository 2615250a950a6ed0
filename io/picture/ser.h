/* SPDX-License-Identifier: GPL-3.0-or-later */
/* SER video, which planetary cameras record. */

#pragma once

#include "io/format.h"

gboolean nd_is_ser (const guint8 *data, gsize size);
/* The whole frames that it holds. */
gint64 nd_count_ser (const NdInput *input);
/* Of one frame, as the header states them. */
double nd_ser_get_pixels (const guint8 *data);
/* The source's `header` holds the frame's time as a FITS card. */
NdSource *nd_read_ser (const NdInput *input, GError **error);
