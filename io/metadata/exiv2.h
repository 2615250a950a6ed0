/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Exiv2, one thread at a time. */

#pragma once

#include <gexiv2/gexiv2.h>

/* Exiv2's XMP toolkit is not safe on several threads. Hold this until the metadata is freed. */
GMutexLocker *nd_exiv2_lock (void);
/* NULL if it cannot read the file. */
GExiv2Metadata *nd_exiv2_open (const guint8 *file, gsize size);
