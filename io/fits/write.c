/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes planes of floats as FITS. cfitsio makes the header; rows go straight to the file. */

#include "base/i18n.h"
#include "base/text.h"
#include "io/dng/data.h"
#include "io/fits/fits.h"

#include <fitsio.h>
#include <string.h>

/* A result would be demosaiced again if it kept these. */
static const char *const bayer_keywords[] = {
  "BAYERPAT", "COLORTYP", "XBAYROFF", "YBAYROFF", "BAYOFFX", "BAYOFFY", "CFAIMAGE", "CFATYPE",
};

/* A stored value is (sample - zero) / span, and rendered * gain + offset. */
typedef struct
{
  double zero, span;
  float gain, offset;
} Scale;

typedef struct
{
  NdOutput *output;
  Scale scale;
  guint64 start;
  int width, height, count;
  guint32 *row;
} Planes;

/* The levels that the reader chose only serve the network, and may differ from frame to frame.
 * Unless the user gave others, they are undone: 0 stays 0, and floats keep their units. */
static Scale
choose_scale (const NdWriteJob *job)
{
  const NdSettings *settings = nd_recipe_get_settings (job->recipe);
  const double *levels = settings->sensor.black;
  const double black = (levels[0] + levels[1] + levels[2] + levels[3]) / 4;
  const double white = settings->sensor.white;
  Scale scale = { black, white - black, 1, 0 };

  if (job->source->kind != ND_SOURCE_FITS || nd_space_describe (settings->develop.space))
    return scale;

  if (nd_recipe_get_origin (job->recipe, ND_FIELD_BLACK) != ND_ORIGIN_GIVEN && white > 0)
    scale.zero = 0;
  scale.span = white - scale.zero;
  if (nd_recipe_get_origin (job->recipe, ND_FIELD_WHITE) != ND_ORIGIN_GIVEN
      && job->source->bits == 32)
    scale.span = 1;
  scale.gain = (float) ((white - black) / scale.span);
  scale.offset = (float) ((black - scale.zero) / scale.span);
  return scale;
}

static void
copy_cards (fitsfile *file, GBytes *cards, int *status)
{
  gsize size;
  const char *data = g_bytes_get_data (cards, &size);

  for (gsize at = 0; at + ND_FITS_CARD <= size; at += ND_FITS_CARD)
    {
      g_autofree char *card = g_strndup (data + at, ND_FITS_CARD);
      gboolean keep = TRUE;
      int refused = *status;

      for (gsize i = 0; i < G_N_ELEMENTS (bayer_keywords); i++)
        keep = keep && !nd_fits_card_is (card, bayer_keywords[i]);
      /* A card that breaks the standard is not worth the picture. */
      if (keep)
        fits_write_record (file, card, &refused);
    }
}

static void
describe_exposure (fitsfile *file, const NdIfd *exif, int *status)
{
  const double seconds = nd_tag_number (nd_ifd_find (exif, ND_TAG_EXPOSURE_TIME), 0);
  g_autofree char *date = nd_ifd_get_text (exif, ND_TAG_DATE_TAKEN);

  if (seconds > 0)
    fits_write_key_dbl (file, "EXPTIME", seconds, -8, "[s]", status);
  if (date
      && g_regex_match_simple ("^[12][0-9]{3}(:[0-9]{2}){2} [0-9]{2}(:[0-9]{2}){2}$", date, 0, 0))
    {
      date[4] = date[7] = '-';
      date[10] = 'T';
      fits_write_key_str (file, "DATE-OBS", date, "by the camera's clock, in its time zone",
                          status);
    }
}

static void
describe_source (fitsfile *file, const NdSource *source, int *status)
{
  g_autofree char *camera = source->model ? g_str_to_ascii (source->model, "C") : NULL;

  fits_write_key_str (file, "ROWORDER", "TOP-DOWN", "the first row is the sensor's top", status);
  if (camera)
    fits_write_key_str (file, "INSTRUME", camera, NULL, status);
  if (source->iso > 0)
    fits_write_key_lng (file, "ISOSPEED", (LONGLONG) source->iso, NULL, status);
  if (source->dng)
    describe_exposure (file, source->dng->exif, status);
}

G_GNUC_PRINTF (3, 4)
static void
add_history (fitsfile *file, int *status, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *line = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *ascii = g_str_to_ascii (line, "C");
  fits_write_history (file, ascii, status);
}

static void
write_history (fitsfile *file, const NdWriteJob *job, const Scale *scale, int *status)
{
  const NdSettings *settings = nd_recipe_get_settings (job->recipe);
  g_autofree char *strength = nd_format_numbers (&settings->develop.strength, 1);
  g_autofree char *zero = nd_format_numbers (&scale->zero, 1);
  g_autofree char *span = nd_format_numbers (&scale->span, 1);
  const NdCfa cfa = nd_sensor_get_cfa (&settings->sensor);
  g_autofree char *pattern = nd_cfa_format (&cfa);

  add_history (file, status, "Demosaiced by Neural Demosaic %s, model %s", nd_version (),
               nd_engine_get_model (job->engine, job->recipe));
  add_history (file, status, "Pattern %s as stored, strength %s, hot pixels %s", pattern, strength,
               settings->repair_hot_pixels ? "repaired" : "kept");
  if (settings->develop.keep_flux && settings->develop.strength == 0
      && settings->sensor.encoding == ND_ENCODING_LINEAR)
    add_history (file, status, "Each colour keeps the flux of its own samples");
  if (nd_space_describe (settings->develop.space))
    add_history (file, status, "Developed to %s",
                 nd_setting_find ("space")->words[settings->develop.space]);
  else
    add_history (file, status, "Camera space, values are (sample - %s) / %s", zero, span);
}

/* cfitsio would fill a whole array on closing, so it is told of a single pixel. */
static GString *
make_header (const NdWriteJob *job, const Planes *planes, GError **error)
{
  fitsfile *file = NULL;
  char *cards = NULL;
  int count = 0;
  int status = 0;

  fits_create_file (&file, "mem://", &status);
  fits_create_img (file, FLOAT_IMG, planes->count == 1 ? 2 : 3, (long[]) { 1, 1, 3 }, &status);
  if (job->source->kind != ND_SOURCE_FITS)
    describe_source (file, job->source, &status);
  if (job->source->header)
    copy_cards (file, job->source->header, &status);
  write_history (file, job, &planes->scale, &status);
  fits_write_key_longwarn (file, &status);
  fits_write_key_longstr (file, ND_FITS_PROVENANCE,
                          job->options.provenance ? job->options.provenance : "", NULL, &status);
  fits_hdr2str (file, FALSE, NULL, 0, &cards, &count, &status);
  if (file)
    fits_close_file (file, &status);

  GString *header = status ? NULL : g_string_new (cards);
  fits_free_memory (cards, &(int) { 0 });
  if (!header)
    {
      char text[FLEN_STATUS];
      fits_get_errstatus (status, text);
      g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT, _ ("cannot make a FITS header: %s"), text);
      return NULL;
    }

  /* The standard fixes the order of the first cards, and the columns of their values. */
  for (int axis = 0; axis < 2; axis++)
    {
      g_autofree char *side = g_strdup_printf ("%20d", axis ? planes->height : planes->width);
      g_string_overwrite (header, (3 + axis) * ND_FITS_CARD + 10, side);
    }
  while (header->len % ND_FITS_BLOCK)
    g_string_append_c (header, ' ');
  return header;
}

static gboolean
write_rows (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  const Planes *planes = data;
  const gsize row_size = planes->width * sizeof (float);

  for (int y = 0; y < rows->height; y++)
    for (int c = 0; c < planes->count; c++)
      {
        const float *in = (const float *) ((const guint8 *) pixels + y * stride);
        const guint64 row = (guint64) c * planes->height + rows->y + y;

        for (int x = 0; x < planes->width; x++)
          {
            const float value =
                in[planes->count * x + c] * planes->scale.gain + planes->scale.offset;
            memcpy (&planes->row[x], &value, sizeof value);
            planes->row[x] = GUINT32_TO_BE (planes->row[x]);
          }
        if (!nd_output_write_at (planes->output, planes->start + row * row_size, planes->row,
                                 row_size, error))
          return FALSE;
      }
  return TRUE;
}

gboolean
nd_write_fits (const NdWriteJob *job, GError **error)
{
  static const guint8 zeros[ND_FITS_BLOCK];
  Planes planes = { .output = job->output,
                    .scale = choose_scale (job),
                    .count = nd_job_get_planes (job) };

  nd_job_get_picture_size (job, &planes.width, &planes.height);
  g_autoptr (GString) header = make_header (job, &planes, error);
  if (!header || !nd_output_write (job->output, header->str, header->len, error))
    return FALSE;

  const guint64 size = (guint64) planes.width * planes.height * planes.count * sizeof (float);
  g_autofree guint32 *row = g_new (guint32, planes.width);
  planes.row = row;
  planes.start = nd_output_reserve (job->output, size);
  return nd_job_render_picture (job, write_rows, &planes, error)
         && nd_output_write (job->output, zeros,
                             (ND_FITS_BLOCK - size % ND_FITS_BLOCK) % ND_FITS_BLOCK, error);
}
