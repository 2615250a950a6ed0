/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the outputs take over from a camera's raw file. */

#include "io/dng/data.h"

NdDngData *
nd_dng_data_new (void)
{
  NdDngData *data = g_new (NdDngData, 1);

  *data = (NdDngData) { nd_ifd_new (), nd_ifd_new (), nd_ifd_new (), nd_ifd_new () };
  return data;
}

void
nd_dng_data_free (NdDngData *data)
{
  if (!data)
    return;
  nd_ifd_free (data->colour);
  nd_ifd_free (data->main);
  nd_ifd_free (data->raw);
  nd_ifd_free (data->exif);
  g_free (data);
}

void
nd_dng_keep_lens_tags (NdDngData *data, const NdIfd *raw)
{
  for (guint id = ND_TAG_SONY_LENS_FIRST; id <= ND_TAG_SONY_LENS_LAST; id++)
    nd_ifd_copy_tag (data->raw, nd_ifd_find (raw, id));
}
