/* SPDX-License-Identifier: GPL-3.0-or-later */
/* libtiff on a file in memory, with its messages kept from the terminal. */

#pragma once

#include "io/format.h"

#include <tiffio.h>

typedef struct
{
  TIFF *tiff;
  const NdInput *input;
  guint64 position;
  guint64 shift;           /* is added to the position, to read a later plane of a stack */
  char *problem;           /* libtiff's last error, or NULL */
  gboolean heeds_warnings; /* they count as errors */
} NdTiffFile;

/* `file` must not move while it is open. Only a file that is not `mapped` heeds a shift. */
gboolean nd_tiff_open (NdTiffFile *file, const NdInput *input, gboolean mapped, GError **error);
void nd_tiff_close (NdTiffFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdTiffFile, nd_tiff_close)
