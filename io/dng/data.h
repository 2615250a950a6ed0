/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the outputs, above all a DNG, take over from a camera's raw file. */

#pragma once

#include "io/io.h"
#include "io/tiff/ifd.h"

struct NdDngData
{
  NdIfd *colour; /* matrices, illuminants and profile; empty if no matrix is known */
  NdIfd *main;   /* other tags for the first directory */
  NdIfd *raw;    /* tags for the picture's directory, such as lens corrections */
  NdIfd *exif;   /* the exposure as LibRaw reads it, for files that Exiv2 cannot read */
  NdRect frame;  /* what darktable shows of the mosaic, if that is not the crop; else empty */
};

NdDngData *nd_dng_data_new (void);
void nd_dng_data_free (NdDngData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdDngData, nd_dng_data_free)
/* Keeps the lens corrections that cameras and converters store beside the raw samples. */
void nd_dng_keep_lens_tags (NdDngData *data, const NdIfd *raw);
