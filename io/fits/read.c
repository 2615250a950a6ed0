/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a mosaic from the first image of a FITS file. Rows stay in the file's order. */

#include "base/i18n.h"
#include "base/text.h"
#include "io/fits/fits.h"

#include <fitsio.h>
#include <math.h>
#include <string.h>

#define MAX_AXES 9
#define EXIF_FLIPPED 4

typedef struct
{
  fitsfile *file;
  void *memory; /* cfitsio keeps the addresses of these two */
  size_t size;
  void *padded;
  int status;
  int bitpix;
  int axes;
  LONGLONG sides[MAX_AXES];
} Reader;

static void
reader_clear (Reader *reader)
{
  int status = 0;

  if (reader->file)
    fits_close_file (reader->file, &status);
  g_free (reader->padded);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static gboolean
check_status (const Reader *reader, GError **error)
{
  char text[FLEN_STATUS];

  if (!reader->status)
    return TRUE;
  fits_get_errstatus (reader->status, text);
  nd_set_damaged (error, reader->status == END_OF_FILE ? NULL : text);
  return FALSE;
}

static gboolean
open_memory (Reader *reader, const NdInput *input, GError **error)
{
  reader->memory = (void *) input->data;
  reader->size = (input->size + ND_FITS_BLOCK - 1) / ND_FITS_BLOCK * ND_FITS_BLOCK;

  /* cfitsio reads whole blocks, and some capture programs leave the last one short. */
  if (reader->size > input->size)
    {
      reader->memory = reader->padded = nd_try_alloc (reader->size, error);
      if (!reader->padded)
        return FALSE;
      memcpy (reader->padded, input->data, input->size);
      memset ((char *) reader->padded + input->size, 0, reader->size - input->size);
    }
  fits_open_memfile (&reader->file, "mosaic", READONLY, &reader->memory, &reader->size, 0, NULL,
                     &reader->status);
  return check_status (reader, error);
}

static gboolean
describes_array (char *card)
{
  const int class = fits_get_keyclass (card);

  return class == TYP_STRUC_KEY || class == TYP_CMPRS_KEY || class == TYP_SCAL_KEY
         || class == TYP_NULL_KEY || class == TYP_RANG_KEY || class == TYP_CKSUM_KEY;
}

/* Adds the current unit's cards, except those whose keyword `overriding` has. */
static void
collect_cards (Reader *reader, GBytes *overriding, GString *cards)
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
read_cards (Reader *reader)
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

/* cfitsio goes on with uninitialised sizes where it cannot read those of a table. */
static gboolean
next_unit_has_sizes (Reader *reader)
{
  LONGLONG start, data, at = 0;

  fits_get_hduaddrll (reader->file, &start, &data, &at, &reader->status);
  for (; at >= 0 && (guint64) at + 80 <= reader->size; at += 80)
    {
      g_autofree char *card = g_strndup ((const char *) reader->memory + at, 80);

      if (g_str_has_prefix (card, "END "))
        break;
      if (g_regex_match_simple ("^(NAXIS[12]|[PG]COUNT|TFIELDS)\\b(?! *= *\\+?[0-9]+ *(/|$))", card,
                                G_REGEX_RAW, 0))
        return FALSE;
    }
  return TRUE;
}

static gboolean
find_image (Reader *reader, GError **error)
{
  int type = IMAGE_HDU;

  while (!reader->status)
    {
      if (type == IMAGE_HDU)
        fits_get_img_paramll (reader->file, MAX_AXES, &reader->bitpix, &reader->axes, reader->sides,
                              &reader->status);
      if (reader->axes >= 2)
        break;
      if (!next_unit_has_sizes (reader))
        reader->status = BAD_NAXES;
      else if (fits_movrel_hdu (reader->file, 1, &type, &reader->status) == END_OF_FILE)
        {
          g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("this FITS file holds no image"));
          return FALSE;
        }
    }
  if (!check_status (reader, error))
    return FALSE;

  for (int axis = 2; axis < MIN (reader->axes, MAX_AXES); axis++)
    if (reader->sides[axis] != 1)
      {
        g_set_error_literal (
            error, ND_ERROR, ND_ERROR_UNSUPPORTED,
            reader->sides[axis] == 3
                ? _ ("it has three planes, so it is already demosaiced")
                : _ ("it is a cube of several frames. Split it into files first."));
        return FALSE;
      }
  return nd_check_size (reader->sides[0], reader->sides[1], error);
}

static gboolean
check_length (Reader *reader, gsize length, GError **error)
{
  LONGLONG start = 0;
  LONGLONG end = 0;

  fits_get_hduaddrll (reader->file, NULL, &start, &end, &reader->status);
  if (fits_is_compressed_image (reader->file, &reader->status))
    end -= ND_FITS_BLOCK - 1;
  else
    end = start + reader->sides[0] * reader->sides[1] * (ABS (reader->bitpix) / 8);
  if (!reader->status && end > (LONGLONG) length)
    reader->status = END_OF_FILE;
  return check_status (reader, error);
}

static double
read_number (Reader *reader, const char *keyword, double absent)
{
  double value;
  int status = 0;

  return fits_read_key_dbl (reader->file, keyword, &value, NULL, &status) ? absent : value;
}

static int
tile_side (Reader *reader, const char *keyword, double absent)
{
  const double side = read_number (reader, keyword, absent);

  return side >= 1 && side <= ND_MAX_SIDE ? (int) side : 0;
}

/* cfitsio allocates whatever a tile claims, and its other codecs heed no buffer's end. */
static gboolean
check_tiles (Reader *reader, const NdInput *input, GError **error)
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

  if (width == 0 || height == 0 || bytes * width * height > nd_likely_size (input))
    reader->status = END_OF_FILE;
  /* Reading a sample decodes its tile. */
  for (LONGLONG y = 0; !likely && !reader->status && y < sides[1]; y += height)
    for (LONGLONG x = 0; !reader->status && x < sides[0]; x += width)
      fits_read_img (reader->file, TFLOAT, 1 + y * sides[0] + x, 1, NULL, &sample, NULL,
                     &reader->status);
  return check_status (reader, error);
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
read_samples (Reader *reader, NdSamples *samples, NdSensor *sensor, int *bits, GError **error)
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
  fits_read_img (reader->file, plain ? TUSHORT : TFLOAT, 1, count, plain ? NULL : &dead,
                 samples->data, &any_dead, &reader->status);
  if (!check_status (reader, error))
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

NdSource *
nd_read_fits (const NdInput *input, GError **error)
{
  g_auto (Reader) reader = { 0 };
  g_auto (NdSamples) samples = { 0 };
  NdSensor sensor = { 0 };
  int bits;

  if (!open_memory (&reader, input, error) || !find_image (&reader, error)
      || !check_length (&reader, input->size, error) || !check_tiles (&reader, input, error))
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
    }
  return source;
}
