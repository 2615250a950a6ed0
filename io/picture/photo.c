/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads ordinary photographs. Their colour profiles are ignored. */

#include "io/picture/photo.h"

#include "io/tiff/ifd.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

typedef struct
{
  struct jpeg_decompress_struct jpeg;
  struct jpeg_error_mgr errors;
  jmp_buf escape;
  GError **error;
} Decoder;

static void
on_error (j_common_ptr jpeg)
{
  Decoder *decoder = (Decoder *) jpeg;
  char message[JMSG_LENGTH_MAX];

  jpeg->err->format_message (jpeg, message);
  nd_set_damaged (decoder->error, message);
  longjmp (decoder->escape, 1);
}

/* A warning means that libjpeg is making pixels up. */
static void
on_message (j_common_ptr jpeg, int level)
{
  if (level < 0 && ((j_decompress_ptr) jpeg)->input_scan_number > 0)
    on_error (jpeg);
}

static gboolean
decode (Decoder *decoder, const NdInput *input, NdSamples *samples)
{
  j_decompress_ptr jpeg = &decoder->jpeg;

  if (setjmp (decoder->escape))
    return FALSE;
  jpeg_create_decompress (jpeg);
  jpeg_mem_src (jpeg, input->data, input->size);
  jpeg_read_header (jpeg, TRUE);
  jpeg->out_color_space = JCS_RGB;
  jpeg->scale_num = 1;
  jpeg->scale_denom = 2;
  jpeg_calc_output_dimensions (jpeg);
  if (!nd_check_size (jpeg->image_width, jpeg->image_height, decoder->error)
      || !nd_samples_init (samples, ND_SAMPLE_U16, jpeg->output_width, jpeg->output_height, 3,
                           decoder->error))
    return FALSE;

  const JDIMENSION length = 3 * jpeg->output_width;
  JSAMPARRAY row = jpeg->mem->alloc_sarray ((j_common_ptr) jpeg, JPOOL_IMAGE, length, 1);
  jpeg_start_decompress (jpeg);
  for (guint16 *out = samples->data; jpeg->output_scanline < jpeg->output_height; out += length)
    {
      jpeg_read_scanlines (jpeg, row, 1);
      for (JDIMENSION i = 0; i < length; i++)
        out[i] = row[0][i];
    }
  return TRUE;
}

static gboolean
read_jpeg (const NdInput *input, NdPhoto *photo, GError **error)
{
  Decoder decoder = { .error = error };

  decoder.jpeg.err = jpeg_std_error (&decoder.errors);
  decoder.errors.error_exit = on_error;
  decoder.errors.emit_message = on_message;
  photo->top = G_MAXUINT8;
  photo->halved = TRUE;

  const gboolean decoded = decode (&decoder, input, &photo->samples);
  jpeg_destroy_decompress (&decoder.jpeg);
  return decoded;
}

/* A raw file's first directory is marked as a thumbnail. */
static gboolean
read_tiff (const NdInput *input, NdPhoto *photo, GError **error)
{
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (input->data, input->size);
  const NdIfd *first = ifds->len > 0 ? ifds->pdata[0] : NULL;

  return first && (nd_ifd_get_int (first, ND_TAG_SUBFILE_TYPE, 0) & 1) == 0
         && nd_decode_tiff (input, first->offset, &photo->samples, &photo->top, error);
}

static gboolean
starts_with (const NdInput *input, const char *signature)
{
  return input->size > strlen (signature)
         && memcmp (input->data, signature, strlen (signature)) == 0;
}

gboolean
nd_photo_read (GBytes *file, NdPhoto *photo, GError **error)
{
  const NdInput input = { NULL, g_bytes_get_data (file, NULL), g_bytes_get_size (file) };
  gboolean read;

  *photo = (NdPhoto) { 0 };
  if (starts_with (&input, ND_JPEG_SIGNATURE))
    read = read_jpeg (&input, photo, error);
  else if (starts_with (&input, ND_PNG_SIGNATURE))
    read = nd_decode_png (&input, &photo->samples, &photo->top, error);
  else
    read = nd_is_tiff (input.data, input.size) && read_tiff (&input, photo, error);

  if (read && photo->samples.channels == 3)
    return TRUE;
  nd_samples_clear (&photo->samples);
  return FALSE;
}
