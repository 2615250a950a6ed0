/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a mosaic from a frame of a FITS file. Rows stay in the file's order. */

#include "base/i18n.h"
#include "base/text.h"
#include "io/fits/units.h"

#include <math.h>
#include <string.h>

#define EXIF_FLIPPED 4

static gboolean
describes_array (char *card)
{
  const int class = fits_get_keyclass (card);

  return class == TYP_STRUC_KEY || class == TYP_CMPRS_KEY || class == TYP_SCAL_KEY
         || class == TYP_NULL_KEY || class == TYP_RANG_KEY || class == TYP_CKSUM_KEY;
}

/* Adds the current unit's cards, except those whose keyword `overriding` has. */
static void
collect_cards (NdFitsFile *reader, GBytes *overriding, GString *cards)
{
  int count = 0;

  fits_get_hdrspace (reader->file, &count, NULL, &reader->status);
  for (int i = 1; i <= count && !reader->status; i++)
    {
      char card[FLEN_CARD] = "";
      fits_read_record (reader->file, i, card, &reader->status);

      g_autofree char *keyword = g_strndup (card, 8);
      g_autofree char *other = nd_fits_get_value (overriding, keyword);
      if (!describes_array (card) && !(other && card[8] == '='))
        g_string_append_printf (cards, "%-80s", card);
    }
}

/* An extension inherits the primary header. */
static GBytes *
read_cards (NdFitsFile *reader)
{
  GString *cards = g_string_new (NULL);
  int unit;

  collect_cards (reader, NULL, cards);
  if (fits_get_hdu_num (reader->file, &unit) > 1)
    {
      g_autoptr (GBytes) own = g_bytes_new (cards->str, cards->len);
      fits_movabs_hdu (reader->file, 1, NULL, &reader->status);
      collect_cards (reader, own, cards);
      fits_movabs_hdu (reader->file, unit, NULL, &reader->status);
    }
  return g_string_free_to_bytes (cards);
}

static gboolean
check_length (NdFitsFile *reader, gsize length, GError **error)
{
  LONGLONG start = 0;
  LONGLONG end = 0;

  fits_get_hduaddrll (reader->file, NULL, &start, &end, &reader->status);
  if (fits_is_compressed_image (reader->file, &reader->status))
    end -= ND_FITS_BLOCK - 1;
  else
    end = start
          + (reader->plane + 1) * reader->sides[0] * reader->sides[1] * (ABS (reader->bitpix) / 8);
  if (!reader->status && end > (LONGLONG) length)
    reader->status = END_OF_FILE;
  return nd_fits_check_status (reader, error);
}

static double
read_number (NdFitsFile *reader, const char *keyword, double absent)
{
  double value;
  int status = 0;

  return fits_read_key_dbl (reader->file, keyword, &value, NULL, &status) ? absent : value;
}

static int
tile_side (NdFitsFile *reader, const char *keyword, double absent)
{
  const double side = read_number (reader, keyword, absent);

  return side >= 1 && side <= ND_MAX_SIDE ? (int) side : 0;
}

/* Each tile's bytes must lie in the file. */
static void
check_heap (NdFitsFile *reader, gsize length)
{
  LONGLONG rows = 0;
  int columns = 0;

  fits_get_num_rowsll (reader->file, &rows, &reader->status);
  fits_get_num_cols (reader->file, &columns, &reader->status);
  for (int column = 1; column <= columns && !reader->status; column++)
    {
      int type = 0;

      fits_get_coltype (reader->file, column, &type, NULL, NULL, &reader->status);
      for (LONGLONG row = 1; type < 0 && row <= rows && !reader->status; row++)
        {
          LONGLONG count = 0, offset = 0;

          fits_read_descriptll (reader->file, column, row, &count, &offset, &reader->status);
          if ((guint64) offset > length || (guint64) count > length - offset)
            reader->status = END_OF_FILE;
        }
    }
}

/* cfitsio allocates whatever a tile claims, and its other codecs heed no buffer's end. */
static gboolean
check_tiles (NdFitsFile *reader, const NdInput *input, GError **error)
{
  static const char *const codecs[] = {
    "RICE_1", "RICE_ONE", "GZIP_1", "GZIP_2", "NOCOMPRESS", NULL
  };
  char codec[FLEN_VALUE] = "";

  if (!fits_is_compressed_image (reader->file, &reader->status))
    return TRUE;
  fits_read_key_str (reader->file, "ZCMPTYPE", codec, NULL, &reader->status);
  if (nd_find_name (codecs, codec) < 0)
    {
      g_set_error_literal (
          error, ND_ERROR, ND_ERROR_UNSUPPORTED,
          _ ("of FITS compressions, only Rice and gzip are read. Run funpack first."));
      return FALSE;
    }

  const LONGLONG *sides = reader->sides;
  const int width = tile_side (reader, "ZTILE1", (double) sides[0]);
  const int height = tile_side (reader, "ZTILE2", 1);
  const gsize bytes = ABS (reader->bitpix) / 8;
  const gboolean likely = bytes * sides[0] * sides[1] <= nd_likely_size (input);
  float sample;
  double tile = (double) bytes * width * height;

  for (int axis = 3; axis <= ND_FITS_MAX_AXES; axis++)
    {
      g_autofree char *keyword = g_strdup_printf ("ZTILE%d", axis);
      tile *= tile_side (reader, keyword, 1);
    }
  if (tile == 0 || tile > (double) nd_likely_size (input))
    reader->status = END_OF_FILE;
  check_heap (reader, input->size);
  /* Reading a sample decodes its tile. */
  for (LONGLONG y = 0; !likely && !reader->status && y < sides[1]; y += height)
    for (LONGLONG x = 0; !reader->status && x < sides[0]; x += width)
      fits_read_img (reader->file, TFLOAT, 1 + (reader->plane * sides[1] + y) * sides[0] + x, 1,
                     NULL, &sample, NULL, &reader->status);
  return nd_fits_check_status (reader, error);
}

/* Floats have no white, but the network needs one. It is never at a value that might be unclipped,
 * and a lone wild sample does not set it. */
static double
working_white (const float *samples, gsize count, double black)
{
  float top = 0;
  float paired = 0;

  for (gsize i = 0; i < count; i++)
    if (isfinite (samples[i]))
      {
        top = MAX (top, samples[i]);
        if (i >= 2 && samples[i - 2] > paired && samples[i] > paired)
          paired = MIN (samples[i - 2], samples[i]);
      }

  const double high = MAX (paired > 0 ? MIN (top, 65536.0 * paired) : top, -black);
  if (high == 0 || (high > 1.0 / 1024 && high <= 1))
    return 1;
  return high > 4096 && high <= 65535 ? 65535 : exp2 (floor (log2 (high)) + 1);
}

/* Levels follow the data type wherever they can, so that all frames of a night share one scale. */
static gboolean
read_samples (NdFitsFile *reader, NdSamples *samples, NdSensor *sensor, int *bits, GError **error)
{
  const double top = read_number (reader, "BZERO", 0) + (reader->bitpix == BYTE_IMG ? 255 : 32767);
  const gboolean counts = (reader->bitpix == BYTE_IMG || reader->bitpix == SHORT_IMG)
                          && read_number (reader, "BSCALE", 1) == 1 && top > 0;
  const gboolean plain =
      counts && top == exp2 (reader->bitpix) - 1 && isnan (read_number (reader, "BLANK", NAN));
  const LONGLONG count = reader->sides[0] * reader->sides[1];
  float dead = NAN;
  int any_dead;

  if (!nd_samples_init (samples, plain ? ND_SAMPLE_U16 : ND_SAMPLE_FLOAT, reader->sides[0],
                        reader->sides[1], 1, error))
    return FALSE;
  fits_read_img (reader->file, plain ? TUSHORT : TFLOAT, 1 + reader->plane * count, count,
                 plain ? NULL : &dead, samples->data, &any_dead, &reader->status);
  if (!nd_fits_check_status (reader, error))
    return FALSE;

  const double black =
      plain ? 0 : nd_fits_find_floor (samples->data, samples->width, samples->height);
  for (int place = 0; place < 4; place++)
    sensor->black[place] = black;
  sensor->white = counts ? top : working_white (samples->data, count, black);
  sensor->encoding = ND_ENCODING_LINEAR;
  sensor->known |= ND_FIELD_BLACK | ND_FIELD_WHITE | ND_FIELD_ENCODING;
  *bits = counts ? reader->bitpix : 32;
  return TRUE;
}

static char *
either_value (GBytes *cards, const char *keyword, const char *other)
{
  char *value = nd_fits_get_value (cards, keyword);

  return value ? value : nd_fits_get_value (cards, other);
}

static int
read_offset (GBytes *cards, const char *keyword, const char *other)
{
  g_autofree char *value = either_value (cards, keyword, other);
  const double offset = value ? g_ascii_strtod (value, NULL) : 0;

  return fabs (offset) <= ND_MAX_SIDE && offset == floor (offset) ? (int) offset : 0;
}

/* BAYERPAT describes the picture's top left corner, which a bottom-up file stores last. */
static gboolean
read_pattern (GBytes *cards, gboolean bottom_up, gint64 height, NdSensor *sensor, GError **error)
{
  static const char *const foreign[] = { "CMYG", "CYGM", "CMYG2", "LRGB", "RGBW", "RCCB", NULL };
  g_autofree char *name = either_value (cards, "BAYERPAT", "COLORTYP");
  NdCfa cfa;

  if (name && nd_find_name (foreign, name) >= 0)
    {
      g_set_error (
          error, ND_ERROR, ND_ERROR_UNSUPPORTED,
          _ ("its colour filter is %s, and only red, green and blue ones can be developed"), name);
      return FALSE;
    }
  /* One letter names a filter wheel's slot. */
  if (!name || strlen (name) < 4 || !nd_cfa_parse (&cfa, name, NULL))
    return TRUE;

  cfa = nd_cfa_shift (&cfa, read_offset (cards, "XBAYROFF", "BAYOFFX"),
                      read_offset (cards, "YBAYROFF", "BAYOFFY"));
  cfa = nd_cfa_flip (&cfa, 0, bottom_up ? (int) CLAMP (height, 0, ND_MAX_SIDE) : 0);
  nd_sensor_set_cfa (sensor, &cfa);
  return TRUE;
}

static void
note_rest (NdSource *source, const NdInput *input, const NdFitsFile *reader)
{
  nd_note_pictures (source, input,
                    &(NdPictures) { reader->pictures.count, .cut = reader->pictures.cut });
  if (reader->pictures.others && input->options.picture <= 1)
    g_ptr_array_add (source->notes,
                     g_strdup_printf (_ ("These extensions have another name, size or type than "
                                         "the first image, and are not read: %s"),
                                      reader->others->str));
}

NdSource *
nd_read_fits (const NdInput *input, GError **error)
{
  g_auto (NdFitsFile) reader = { 0 };
  g_auto (NdSamples) samples = { 0 };
  NdSensor sensor = { 0 };
  int bits;

  if (!nd_fits_open (&reader, input, error)
      || !check_length (&reader, input->size - reader.start, error)
      || !check_tiles (&reader, input, error))
    return NULL;

  g_autoptr (GBytes) cards = read_cards (&reader);
  g_autofree char *order = nd_fits_get_value (cards, "ROWORDER");
  const gboolean bottom_up = order && g_ascii_strcasecmp (order, "BOTTOM-UP") == 0;
  if (!read_pattern (cards, bottom_up, reader.sides[1], &sensor, error)
      || !read_samples (&reader, &samples, &sensor, &bits, error))
    return NULL;

  NdSource *source = nd_samples_to_source (&samples, &sensor, ND_SOURCE_FITS, bits, input, error);
  if (source)
    {
      source->orientation = bottom_up ? EXIF_FLIPPED : 1;
      source->model = nd_fits_get_value (cards, "INSTRUME");
      source->header = g_steal_pointer (&cards);
      note_rest (source, input, &reader);
    }
  return source;
}
