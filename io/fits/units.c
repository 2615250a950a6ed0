/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds a FITS file's frames: its images, and the planes of its cubes. An extension is a frame if
 * it has the first image's size, and its name but for digits. Masks and errors are named otherwise.
 */

#include "io/fits/units.h"

#include "base/i18n.h"

#include <string.h>

#define MAX_NAMES_LENGTH 60

typedef struct
{
  int unit, bitpix, axes;
  LONGLONG sides[ND_FITS_MAX_AXES];
  char name[FLEN_VALUE];
} FitsImage;

void
nd_fits_close (NdFitsFile *fits)
{
  int status = 0;

  if (fits->file)
    fits_close_file (fits->file, &status);
  if (fits->others)
    g_string_free (fits->others, TRUE);
  g_free (fits->padded);
}

gboolean
nd_fits_check_status (const NdFitsFile *fits, GError **error)
{
  char text[FLEN_STATUS];

  if (!fits->status)
    return TRUE;
  fits_get_errstatus (fits->status, text);
  nd_set_damaged (error, fits->status == END_OF_FILE ? NULL : text);
  return FALSE;
}

static void
open_at (NdFitsFile *fits, gsize start)
{
  if (fits->file && start == fits->start)
    return;
  if (fits->file)
    fits_close_file (g_steal_pointer (&fits->file), &(int) { 0 });
  fits->memory = (char *) fits->memory - fits->start + start;
  fits->size = fits->size + fits->start - start;
  fits->start = start;
  fits_open_memfile (&fits->file, "mosaic", READONLY, &fits->memory, &fits->size, 0, NULL,
                     &fits->status);
}

static gboolean
open_memory (NdFitsFile *fits, const NdInput *input, GError **error)
{
  fits->memory = (void *) input->data;
  fits->size = (input->size + ND_FITS_BLOCK - 1) / ND_FITS_BLOCK * ND_FITS_BLOCK;

  /* cfitsio reads whole blocks, and some capture programs leave the last one short. */
  if (fits->size > input->size)
    {
      fits->memory = fits->padded = nd_try_alloc (fits->size, error);
      if (!fits->padded)
        return FALSE;
      memcpy (fits->padded, input->data, input->size);
      memset ((char *) fits->padded + input->size, 0, fits->size - input->size);
    }
  open_at (fits, 0);
  return nd_fits_check_status (fits, error);
}

/* cfitsio goes on with uninitialised sizes unless a table's first cards are the standard's. */
static gboolean
has_sizes (const char *unit)
{
  static const char *const cards[][2] = {
    { "BITPIX", "8" },           { "NAXIS", "2" },
    { "NAXIS1", "[0-9]{1,9}" },  { "NAXIS2", "[0-9]{1,12}" },
    { "PCOUNT", "[0-9]{1,15}" }, { "GCOUNT", "1" },
    { "TFIELDS", "[0-9]{1,3}" },
  };

  if (!g_strstr_len (unit, ND_FITS_CARD, "TABLE"))
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (cards); i++)
    {
      g_autofree char *card = g_strndup (unit + (i + 1) * ND_FITS_CARD, ND_FITS_CARD);
      g_autofree char *form =
          g_strdup_printf ("^%-8s= +\\+?0*%s *(/|\\z)", cards[i][0], cards[i][1]);

      if (!g_regex_match_simple (form, card, G_REGEX_RAW, 0))
        return FALSE;
    }
  return TRUE;
}

/* FALSE at the end of the file, or with a status. */
static gboolean
go_to_next (NdFitsFile *fits)
{
  LONGLONG start, data, end = 0;

  fits_get_hduaddrll (fits->file, &start, &data, &end, &fits->status);
  if (fits->status || end <= start || (guint64) end + ND_FITS_BLOCK > fits->size)
    return FALSE;

  const guint8 *next = (const guint8 *) fits->memory + end;
  if (nd_is_fits (next, ND_FITS_CARD))
    open_at (fits, fits->start + end);
  else if (memcmp (next, "XTENSION", 8) != 0)
    return FALSE;
  else if (!has_sizes ((const char *) next))
    fits->status = BAD_NAXES;
  else
    fits_movrel_hdu (fits->file, 1, NULL, &fits->status);
  return fits->status == 0;
}

/* Whether the current unit is an image. */
static gboolean
describe (NdFitsFile *fits, FitsImage *image)
{
  int type = ANY_HDU;

  *image = (FitsImage) { 0 };
  fits_get_hdu_num (fits->file, &image->unit);
  fits_get_hdu_type (fits->file, &type, &fits->status);
  if (type == IMAGE_HDU)
    fits_get_img_paramll (fits->file, ND_FITS_MAX_AXES, &image->bitpix, &image->axes, image->sides,
                          &fits->status);
  fits_read_key_str (fits->file, "EXTNAME", image->name, NULL, &(int) { 0 });
  for (char *c = image->name; *c; c++)
    *c = g_ascii_isprint (*c) ? *c : '?';
  image->axes = MIN (image->axes, ND_FITS_MAX_AXES);
  return !fits->status && image->axes >= 2;
}

static gboolean
is_colour (const FitsImage *image)
{
  int axis = 2;

  while (axis < image->axes && image->sides[axis] == 1)
    axis++;
  return axis < image->axes && image->sides[axis] == 3;
}

static char *
get_letters (const char *name)
{
  GString *letters = g_string_new (NULL);

  for (; *name; name++)
    if (g_ascii_isalpha (*name))
      g_string_append_c (letters, g_ascii_toupper (*name));
  if (g_str_equal (letters->str, "PRIMARY") || g_str_equal (letters->str, "COMPRESSEDIMAGE"))
    g_string_truncate (letters, 0);
  return g_string_free (letters, FALSE);
}

static gboolean
is_frame (const FitsImage *image, const FitsImage *first)
{
  g_autofree char *own = get_letters (image->name);
  g_autofree char *wanted = get_letters (first->name);

  return image->sides[0] == first->sides[0] && image->sides[1] == first->sides[1]
         && image->bitpix == first->bitpix && !is_colour (image) && g_str_equal (own, wanted);
}

/* Those that the file holds, and one at least, whose reading then fails. */
static gint64
count_planes (NdFitsFile *fits, const FitsImage *image, gsize length)
{
  const double bytes =
      (double) image->sides[0] * (double) image->sides[1] * ABS (image->bitpix) / 8;
  LONGLONG start = 0;
  double stated = 1;

  for (int axis = 2; axis < image->axes; axis++)
    stated *= (double) image->sides[axis];
  fits_get_hduaddrll (fits->file, NULL, &start, NULL, &fits->status);

  /* A compressed plane takes a byte at least. */
  const gboolean compressed = fits_is_compressed_image (fits->file, &fits->status);
  const double held = ((double) length - (double) start) / (compressed ? 1 : bytes);
  fits->pictures.cut |= held < stated;
  return (gint64) CLAMP (MIN (stated, held), 1, G_MAXINT);
}

static void
name_other (NdFitsFile *fits, const FitsImage *image)
{
  GString *names = fits->others;

  fits->pictures.others++;
  if (g_str_has_suffix (names->str, "…"))
    return;
  g_string_append (names, names->len ? ", " : "");
  if (names->len > MAX_NAMES_LENGTH)
    g_string_append (names, "…");
  else if (*image->name)
    g_string_append (names, image->name);
  else
    g_string_append_printf (names, "[%d]", image->unit - 1);
}

static gboolean
find_first (NdFitsFile *fits, FitsImage *first, GError **error)
{
  while (!describe (fits, first))
    if (!go_to_next (fits))
      {
        if (nd_fits_check_status (fits, error))
          g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("this FITS file holds no image"));
        return FALSE;
      }
  if (!is_colour (first))
    return nd_check_size (first->sides[0], first->sides[1], error);
  g_set_error_literal (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                       _ ("it has three planes, so it is already demosaiced"));
  return FALSE;
}

gboolean
nd_fits_open (NdFitsFile *fits, const NdInput *input, GError **error)
{
  const int wanted = MAX (input->options.picture, 1);
  FitsImage first, image;
  gsize start = 0;
  int unit = 0;

  fits->others = g_string_new (NULL);
  if (!open_memory (fits, input, error) || !find_first (fits, &first, error))
    return FALSE;

  do
    if (describe (fits, &image) && is_frame (&image, &first))
      {
        const gint64 before = fits->pictures.count;

        fits->pictures.count += count_planes (fits, &image, input->size - fits->start);
        if (!unit && fits->pictures.count >= wanted)
          {
            start = fits->start;
            unit = image.unit;
            fits->plane = wanted - 1 - before;
          }
      }
    else if (image.axes >= 2)
      name_other (fits, &image);
  while (!(unit && wanted > 1) && go_to_next (fits));

  /* What is wrong behind a frame does not spoil it. */
  fits->pictures.cut |= fits->status != 0;
  fits->status = unit ? 0 : END_OF_FILE;
  open_at (fits, start);
  if (!fits->status)
    fits_movabs_hdu (fits->file, unit, NULL, &fits->status);
  fits->bitpix = first.bitpix;
  memcpy (fits->sides, first.sides, sizeof fits->sides);
  return nd_fits_check_status (fits, error);
}

gint64
nd_count_fits (const NdInput *input)
{
  g_auto (NdFitsFile) fits = { 0 };

  return nd_fits_open (&fits, input, NULL) ? fits.pictures.count : 1;
}
