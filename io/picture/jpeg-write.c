/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Baseline JPEG, for pictures and for a DNG's preview. */

#include "io/picture/jpeg.h"

#include "base/i18n.h"
#include "io/metadata/metadata.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#define MAX_SEGMENT 65533
#define XMP_START "http://ns.adobe.com/xap/1.0/"
#define PREVIEW_QUALITY 85

typedef struct
{
  struct jpeg_compress_struct jpeg;
  struct jpeg_error_mgr errors;
  struct jpeg_destination_mgr destination;
  jmp_buf escape;
  GError *error;
  NdOutput *output;
  JOCTET buffer[1 << 16];
} Encoder;

static void
on_error (j_common_ptr jpeg)
{
  Encoder *encoder = (Encoder *) jpeg;
  char message[JMSG_LENGTH_MAX];

  jpeg->err->format_message (jpeg, message);
  g_set_error (&encoder->error, ND_ERROR, ND_ERROR_OUTPUT,
               _ ("the picture cannot be a JPEG (%s). Write a TIFF."), message);
  longjmp (encoder->escape, 1);
}

static void
on_message (j_common_ptr jpeg)
{
}

static void
on_start (j_compress_ptr jpeg)
{
  Encoder *encoder = (Encoder *) jpeg;

  jpeg->dest->next_output_byte = encoder->buffer;
  jpeg->dest->free_in_buffer = sizeof encoder->buffer;
}

static void
on_end (j_compress_ptr jpeg)
{
  Encoder *encoder = (Encoder *) jpeg;

  if (!nd_output_write (encoder->output, encoder->buffer,
                        sizeof encoder->buffer - jpeg->dest->free_in_buffer, &encoder->error))
    longjmp (encoder->escape, 1);
}

static boolean
on_full (j_compress_ptr jpeg)
{
  jpeg->dest->free_in_buffer = 0;
  on_end (jpeg);
  on_start (jpeg);
  return TRUE;
}

static void
encoder_free (Encoder *encoder)
{
  jpeg_destroy_compress (&encoder->jpeg);
  g_free (encoder);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Encoder, encoder_free)

static gboolean
pass_error (Encoder *encoder, GError **error)
{
  g_propagate_error (error, g_steal_pointer (&encoder->error));
  return FALSE;
}

static gboolean
start (Encoder *encoder, int width, int height, int planes, int quality, GError **error)
{
  struct jpeg_compress_struct *jpeg = &encoder->jpeg;

  if (setjmp (encoder->escape))
    return pass_error (encoder, error);

  jpeg->err = jpeg_std_error (&encoder->errors);
  encoder->errors.error_exit = on_error;
  encoder->errors.output_message = on_message;
  jpeg_create_compress (jpeg);
  encoder->destination = (struct jpeg_destination_mgr) { NULL, 0, on_start, on_full, on_end };
  jpeg->dest = &encoder->destination;
  jpeg->image_width = width;
  jpeg->image_height = height;
  jpeg->input_components = planes;
  jpeg->in_color_space = planes == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults (jpeg);
  jpeg_set_quality (jpeg, quality, TRUE);
  /* Subsampling would discard the colour detail that was just recovered. */
  jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
  jpeg->write_JFIF_header = FALSE;
  jpeg_start_compress (jpeg, TRUE);
  return TRUE;
}

static void
write_app1 (Encoder *encoder, const char *name, gsize name_size, const void *data, gsize size)
{
  if (name_size + size > MAX_SEGMENT)
    return;
  jpeg_write_m_header (&encoder->jpeg, JPEG_APP0 + 1, name_size + size);
  for (gsize i = 0; i < name_size + size; i++)
    jpeg_write_m_byte (&encoder->jpeg,
                       i < name_size ? (guint8) name[i] : ((const guint8 *) data)[i - name_size]);
}

static gboolean
write_segments (Encoder *encoder, const GByteArray *exif, const char *xmp, GBytes *profile,
                GError **error)
{
  if (setjmp (encoder->escape))
    return pass_error (encoder, error);

  write_app1 (encoder, ND_JPEG_EXIF, sizeof ND_JPEG_EXIF, exif->data, exif->len);
  if (xmp)
    write_app1 (encoder, XMP_START, sizeof XMP_START, xmp, strlen (xmp));
  if (profile)
    jpeg_write_icc_profile (&encoder->jpeg, g_bytes_get_data (profile, NULL),
                            g_bytes_get_size (profile));
  return TRUE;
}

static gboolean
write_rows (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  Encoder *encoder = data;

  if (setjmp (encoder->escape))
    return pass_error (encoder, error);

  for (int y = 0; y < rows->height; y++)
    {
      JSAMPROW row = (JSAMPROW) pixels + y * stride;
      jpeg_write_scanlines (&encoder->jpeg, &row, 1);
    }
  if (encoder->jpeg.next_scanline == encoder->jpeg.image_height)
    jpeg_finish_compress (&encoder->jpeg);
  return TRUE;
}

gboolean
nd_jpeg_append (NdOutput *output, const guint8 *pixels, int width, int height, GError **error)
{
  g_autoptr (Encoder) encoder = g_new0 (Encoder, 1);

  encoder->output = output;
  return start (encoder, width, height, 3, PREVIEW_QUALITY, error)
         && write_rows (&(NdRect) { 0, 0, width, height }, pixels, (gsize) width * 3, encoder,
                        error);
}

gboolean
nd_write_jpeg (const NdWriteJob *job, GError **error)
{
  g_autoptr (GBytes) profile = nd_job_get_profile (job);
  g_autoptr (Encoder) encoder = g_new0 (Encoder, 1);
  g_auto (NdMetadata) metadata = { 0 };
  int width;
  int height;

  encoder->output = job->output;
  nd_job_get_picture_size (job, &width, &height);
  nd_metadata_collect (&metadata, job, ND_FORMAT_JPEG, MAX_SEGMENT - sizeof ND_JPEG_EXIF);

  g_autoptr (GByteArray) exif = nd_metadata_to_exif (&metadata);
  return start (encoder, width, height, nd_job_get_planes (job), job->options.quality, error)
         && write_segments (encoder, exif, metadata.xmp, profile, error)
         && nd_job_render_picture (job, write_rows, encoder, error);
}
