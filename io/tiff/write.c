/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes an uncompressed TIFF, straight from the rendered rows. */

#include "io/metadata/metadata.h"

#define STRIP_SIZE (1 << 20)
/* Leaves room for the directory within 32-bit offsets. */
#define MAX_CLASSIC_SIZE 4200000000U

typedef struct
{
  NdOutput *output;
  gsize row_size;
} Writer;

static gboolean
write_rows (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  const Writer *writer = data;
  const int step = stride == writer->row_size ? rows->height : 1;

  for (int y = 0; y < rows->height; y += step)
    if (!nd_output_write (writer->output, (const guint8 *) pixels + y * stride,
                          step * writer->row_size, error))
      return FALSE;
  return TRUE;
}

static void
describe_strips (NdIfd *ifd, guint64 start, gsize row_size, int height, gboolean wide)
{
  const int rows = (int) CLAMP (STRIP_SIZE / row_size, 1, (gsize) height);
  const int count = (height + rows - 1) / rows;
  const NdTagType type = wide ? ND_TYPE_LONG8 : ND_TYPE_LONG;
  g_autofree double *offsets = g_new (double, count);
  g_autofree double *sizes = g_new (double, count);

  for (int i = 0; i < count; i++)
    {
      offsets[i] = (double) (start + row_size * rows * i);
      sizes[i] = (double) (row_size * MIN (rows, height - i * rows));
    }
  nd_ifd_set_number (ifd, ND_TAG_ROWS_PER_STRIP, ND_TYPE_LONG, rows);
  nd_ifd_set_numbers (ifd, ND_TAG_STRIP_OFFSETS, type, count, offsets);
  nd_ifd_set_numbers (ifd, ND_TAG_STRIP_SIZES, type, count, sizes);
}

gboolean
nd_write_tiff (const NdWriteJob *job, GError **error)
{
  const int planes = nd_job_get_planes (job);
  const gsize pixel_size = nd_job_get_pixel_size (job);
  g_autoptr (GBytes) profile = nd_job_get_profile (job);
  g_auto (NdMetadata) metadata = { 0 };
  int width;
  int height;

  nd_job_get_picture_size (job, &width, &height);
  nd_metadata_collect (&metadata, job, ND_FORMAT_TIFF, 0);
  if (!nd_metadata_begin_tiff (&metadata, job->output, error))
    return FALSE;

  Writer writer = { job->output, width * pixel_size };
  const gboolean wide = (guint64) writer.row_size * height > MAX_CLASSIC_SIZE;
  nd_ifd_set_image (metadata.ifd, width, height, planes, (int) pixel_size / planes * 8,
                    planes == 1 ? ND_PHOTOMETRIC_GREY : ND_PHOTOMETRIC_RGB, ND_COMPRESSION_NONE);
  describe_strips (metadata.ifd, nd_output_reserve (job->output, 0), writer.row_size, height, wide);
  if (profile)
    nd_ifd_set (metadata.ifd, ND_TAG_ICC_PROFILE, ND_TYPE_UNDEFINED, g_bytes_get_size (profile),
                g_bytes_get_data (profile, NULL));

  return nd_job_render_picture (job, write_rows, &writer, error)
         && nd_metadata_end_tiff (&metadata, NULL, wide, job->output, error);
}
