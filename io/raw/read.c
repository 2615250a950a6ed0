/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes cameras' own raw formats with LibRaw. */

#include "io/raw/raw.h"

#include "base/i18n.h"
#include "base/text.h"
#include "io/raw/codecs.h"
#include "io/raw/describe.h"

#include <string.h>

/* LibRaw's filters repeat after 6, 8 or 16 pixels. */
#define FILTER_SIDE 48
#define MAX_MEMORY_MB 2048

const char *
nd_libraw_version (void)
{
  return libraw_version ();
}

const char *const *
nd_raw_endings (void)
{
  static const char *const endings[] = {
    "3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "fff", "iiq", "kdc", "mef", "mos",
    "mrw", "nef", "nrw", "orf", "ori", "pef", "raf", "rw2", "rwl", "sr2", "srf", "srw", NULL,
  };

  return endings;
}

static void
set_libraw_error (GError **error, int code)
{
  if (code == LIBRAW_UNSUFFICIENT_MEMORY)
    g_set_error_literal (
        error, ND_ERROR, ND_ERROR_MEMORY,
        _ ("there is not enough memory to decode the file. Close other programs."));
  else if (code == LIBRAW_FILE_UNSUPPORTED || code == LIBRAW_NOT_IMPLEMENTED)
    g_set_error (
        error, ND_ERROR, ND_ERROR_UNSUPPORTED,
        _ ("LibRaw %s cannot decode this file's compression. Convert it with Adobe DNG Converter."),
        libraw_version ());
  else
    nd_set_damaged (
        error, code == LIBRAW_IO_ERROR || code == LIBRAW_TOO_BIG ? NULL : libraw_strerror (code));
}

/* A few cameras' sound files have these too, so they are no error. */
static void
on_data_error (void *data, const char *file,
#if LIBRAW_COMPILE_CHECK_VERSION_NOTLESS(0, 22)
               const INT64 offset
#else
               const int offset
#endif
)
{
  *(gboolean *) data = TRUE;
}

/* `damaged` is set if decoding meets bad data later. */
static libraw_data_t *
open_raw (const NdInput *input, gboolean *damaged, int *code)
{
  g_autoptr (libraw_data_t) raw = nd_libraw_new ();

  *code = LIBRAW_UNSUFFICIENT_MEMORY;
  if (!raw)
    return NULL;
  libraw_set_dataerror_handler (raw, on_data_error, damaged);
  /* Its own limit is 2 GB, whatever the file's length. A pixel takes two bytes, and a bit at least.
   */
  raw->rawparams.max_raw_memory_mb = MIN (2 * nd_likely_size (input) >> 20, MAX_MEMORY_MB);
  *code = libraw_open_buffer (raw, input->data, input->size);
  return *code == LIBRAW_SUCCESS ? g_steal_pointer (&raw) : NULL;
}

/* Phase One's black levels and calibration are applied only on the way to LibRaw's picture. */
static int
correct_phase_one (libraw_data_t *raw)
{
  const int code = libraw_raw2image (raw);
  const libraw_image_sizes_t *sizes = &raw->sizes;

  for (int y = 0; code == 0 && y < MIN (sizes->height, sizes->raw_height - sizes->top_margin); y++)
    for (int x = 0; x < MIN (sizes->width, sizes->raw_width - sizes->left_margin); x++)
      raw->rawdata.raw_image[(gsize) (y + sizes->top_margin) * (sizes->raw_pitch / 2) + x
                             + sizes->left_margin] =
          raw->image[(gsize) y * sizes->iwidth + x][libraw_COLOR (raw, y, x)];
  libraw_free_image (raw);
  return code;
}

/* The frame takes `raw`, whatever happens. */
static gboolean
unpack (NdFrame *frame, libraw_data_t *taken, const NdInput *input, const gboolean *damaged,
        GError **error)
{
  g_autoptr (libraw_data_t) raw = taken;
  const libraw_image_sizes_t *sizes = &raw->sizes;

  if (!nd_check_size (sizes->raw_width, sizes->raw_height, error))
    return FALSE;

  /* No format takes less than a bit for a pixel. Panasonic's takes 128 for 14, and its decoder
   * would not notice the end of the file. */
  const gboolean panasonic =
      g_str_has_prefix (libraw_unpack_function_name (raw), "panasonic_load_raw");
  const double least =
      (double) sizes->raw_width * sizes->raw_height * (panasonic ? 16 / 14.0 : 1 / 8.0);
  int code = least > (double) input->size ? LIBRAW_IO_ERROR : libraw_unpack (raw);
  if (code == 0 && !raw->rawdata.raw_image)
    code = LIBRAW_DATA_ERROR;
  if (code == 0 && *damaged)
    nd_frame_note (frame,
                   _ ("LibRaw met invalid data in the file; look for streaks in the picture"));
  if (code == 0 && g_str_has_prefix (libraw_unpack_function_name (raw), "phase_one"))
    code = correct_phase_one (raw);
  if (code != 0)
    {
      set_libraw_error (error, code);
      return FALSE;
    }

  libraw_recycle_datastream (raw);
  frame->data = (guint8 *) raw->rawdata.raw_image;
  frame->type = ND_SAMPLE_U16;
  frame->width = sizes->raw_width;
  frame->height = sizes->raw_height;
  frame->stride = sizes->raw_pitch;
  frame->owner = g_bytes_new_with_free_func (frame->data, frame->stride * frame->height,
                                             (GDestroyNotify) libraw_close, g_steal_pointer (&raw));
  return TRUE;
}

gboolean
nd_frame_decode_with_libraw (NdFrame *frame, const NdInput *input, GError **error)
{
  gboolean damaged = FALSE;
  int code;
  libraw_data_t *raw = open_raw (input, &damaged, &code);

  if (!raw)
    set_libraw_error (error, code);
  return raw && unpack (frame, raw, input, &damaged, error);
}

/* LibRaw gives a Bayer filter to the monochrome versions that it does not know. */
static gboolean
is_monochrome (const libraw_iparams_t *id)
{
  g_autofree char *model = g_ascii_strdown (id->model, -1);

  return id->colors == 1
         || (id->filters && (strstr (model, "monochrom") || strstr (model, "achromatic")));
}

static gboolean
find_pattern (libraw_data_t *raw, NdSensor *sensor, GError **error)
{
  const libraw_iparams_t *id = &raw->idata;
  const gboolean grey = is_monochrome (id);
  NdSensorKind kind = ND_KIND_OTHER;

  if (id->is_foveon)
    kind = ND_KIND_FOVEON;
  else if (raw->rawdata.ioparams.fuji_width)
    kind = ND_KIND_SUPER_CCD;
  else if (!grey && id->filters == 0)
    kind = ND_KIND_DEMOSAICED;
  else if (!grey && strcmp (id->cdesc, "RGBG") != 0)
    kind = ND_KIND_FOUR_COLOURS;
  else
    {
      guint8 colours[FILTER_SIDE * FILTER_SIDE];

      /* They count from the active area's corner. The second green is 3. */
      for (int i = 0; i < FILTER_SIDE * FILTER_SIDE; i++)
        {
          const int colour = libraw_COLOR (raw, i / FILTER_SIDE, i % FILTER_SIDE);
          colours[i] = grey || colour == 3 ? ND_GREEN : colour;
        }
      if (nd_sensor_set_filter (sensor, FILTER_SIDE, FILTER_SIDE, colours))
        return TRUE;
    }
  nd_refuse_sensor (error, kind);
  return FALSE;
}

/* LibRaw knows some cameras by a file's length alone, and would take any 1920×1080 dump for one of
 * them. Such a file is believed only if it is named like a camera's. */
static gboolean
is_taken_by_length (const NdInput *input, const libraw_data_t *raw)
{
  if (input->path && nd_has_ending (input->path, nd_raw_endings ()))
    return FALSE;

  g_autofree guint8 *zeros = g_try_malloc0 (input->size);
  g_autoptr (libraw_data_t) blank = nd_libraw_new ();
  return zeros && blank && libraw_open_buffer (blank, zeros, input->size) == LIBRAW_SUCCESS
         && g_str_equal (blank->idata.make, raw->idata.make)
         && !nd_is_tiff (input->data, input->size);
}

NdSource *
nd_read_raw (const NdInput *input, GError **error)
{
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (input->data, input->size);
  g_auto (NdFrame) frame = { .sensor.known = ND_FIELD_PATTERN };
  gboolean damaged = FALSE;
  int code;

  if (!nd_raw_check_file (input, ifds, error))
    return NULL;

  g_autoptr (libraw_data_t) opened = open_raw (input, &damaged, &code);
  libraw_data_t *raw = opened;
  if (code == LIBRAW_UNSUFFICIENT_MEMORY)
    set_libraw_error (error, code);
  if (code == LIBRAW_TOO_BIG && input->size > G_MAXINT32 && ifds->len > 0)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                         _ ("LibRaw reads no file over 2 GB. Convert it to DNG."));
  if (!raw || is_taken_by_length (input, raw) || !nd_raw_check_decoder (raw, error)
      || !find_pattern (raw, &frame.sensor, error)
      || !unpack (&frame, g_steal_pointer (&opened), input, &damaged, error))
    return NULL;

  const NdPictures exposures = { raw->idata.raw_count };
  NdSource *source = nd_describe_raw (&frame, raw, input, ifds, error);
  for (guint i = 0; source && i < ifds->len; i++)
    nd_dng_keep_lens_tags (source->dng, ifds->pdata[i]);
  nd_note_pictures (source, input, &exposures);
  return source;
}
