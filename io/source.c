/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A mosaic, with what its file says besides. */

#include "io/dng/data.h"
#include "io/format.h"

NdSource *
nd_source_new (NdSourceKind kind, const char *path, NdMosaic *mosaic)
{
  NdSource *source = g_new0 (NdSource, 1);

  source->kind = kind;
  source->path = g_strdup (path);
  source->mosaic = nd_mosaic_ref (mosaic);
  source->bits = 8 * (int) nd_sample_bytes (nd_mosaic_get_sample_type (mosaic));
  source->crop = (NdRect) { 0, 0, nd_mosaic_get_width (mosaic), nd_mosaic_get_height (mosaic) };
  source->orientation = 1;
  source->pixel_aspect = 1;
  source->notes = g_ptr_array_new_with_free_func (g_free);
  return source;
}

void
nd_source_free (NdSource *source)
{
  if (!source)
    return;
  g_clear_pointer (&source->mosaic, nd_mosaic_unref);
  g_clear_pointer (&source->header, g_bytes_unref);
  nd_dng_data_free (source->dng);
  g_ptr_array_unref (source->notes);
  g_free (source->lens);
  g_free (source->path);
  g_free (source->make);
  g_free (source->model);
  g_free (source);
}
