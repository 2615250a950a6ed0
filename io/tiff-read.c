/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a mosaic saved as TIFF, in strips or tiles, with samples of any usual kind. */

#include "base/i18n.h"
#include "io/tiff-open.h"

#include <math.h>
#include <string.h>

typedef struct
{
  guint32 width, height;
  guint32 block_width, block_height; /* of a strip or tile */
  guint16 bits, format, channels, photometric, planar, compression;
  guint16 *palette[3];
} Layout;

/* The floats of 16 and 24 bits. */
static float
small_float (guint32 bits, int exponent_bits, int fraction_bits)
{
  const int top = (1 << exponent_bits) - 1;
  const int exponent = (int)(bits >> fraction_bits) & top;
  const guint32 fraction = bits & ((1U << fraction_bits) - 1);
  const float size = ldexpf ((float)(exponent ? fraction | 1U << fraction_bits : fraction),
                             MAX (exponent, 1) - top / 2 - fraction_bits);

  if (exponent == top)
    return NAN;
  return bits >> (exponent_bits + fraction_bits) ? -size : size;
}

static float
sample (const Layout *layout, const guint8 *row, gsize index)
{
  const int bits = layout->bits;
  union
  {
    guint64 bits;
    float single;
    double full;
  } value = { 0 };

  if (bits % 8 == 0)
    memcpy (&value, row + index * (bits / 8), bits / 8);
  else
    {
      const gsize end = (index + 1) * bits;
      for (gsize i = index * bits / 8; i * 8 < end; i++)
        value.bits = value.bits << 8 | row[i];
      value.bits = value.bits >> (-end & 7) & ((1U << bits) - 1);
    }

  if (layout->format == SAMPLEFORMAT_INT)
    return (float)((gint64)(value.bits << (64 - bits)) >> (64 - bits));
  if (layout->format != SAMPLEFORMAT_IEEEFP)
    return (float)value.bits;
  if (bits < 32)
    return bits == 16 ? small_float (value.bits, 5, 10) : small_float (value.bits, 7, 16);
  return bits == 32 ? value.single : (float)value.full;
}

/* Copies `count` pixels of a decoded row to pixel `start` of the picture. */
static void
store_row (const Layout *layout, const guint8 *row, int plane, gsize count, NdSamples *samples,
           gsize start)
{
  const gboolean integer = samples->type == ND_SAMPLE_U16;
  const gboolean separate = layout->planar == PLANARCONFIG_SEPARATE;
  const gboolean palette = layout->photometric == PHOTOMETRIC_PALETTE;
  const gboolean inverted = integer && layout->photometric == PHOTOMETRIC_MINISWHITE;
  const gsize size = nd_sample_bytes (samples->type);

  if (layout->channels == 1 && layout->bits == 8 * size && !palette && !inverted
      && (integer || layout->format == SAMPLEFORMAT_IEEEFP))
    {
      memcpy ((guint8 *)samples->data + start * size, row, count * size);
      return;
    }

  for (int c = plane; c < (separate ? plane + 1 : samples->channels); c++)
    for (gsize x = 0; x < count; x++)
      {
        const gsize to = (start + x) * samples->channels + c;
        const float value =
            sample (layout, row, separate ? x : x * layout->channels + (palette ? 0 : c));
        if (!integer)
          ((float *)samples->data)[to] = value;
        else if (palette)
          ((guint16 *)samples->data)[to] = layout->palette[c][(int)value] >> 8;
        else
          ((guint16 *)samples->data)[to] =
              inverted ? (1 << layout->bits) - 1 - (int)value : (int)value;
      }
}

static gboolean
read_layout (TIFF *tiff, Layout *layout, GError **error)
{
  *layout = (Layout){ .photometric = PHOTOMETRIC_MINISBLACK };
  TIFFGetField (tiff, TIFFTAG_IMAGEWIDTH, &layout->width);
  TIFFGetField (tiff, TIFFTAG_IMAGELENGTH, &layout->height);
  TIFFGetField (tiff, TIFFTAG_PHOTOMETRIC, &layout->photometric);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_BITSPERSAMPLE, &layout->bits);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLEFORMAT, &layout->format);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLESPERPIXEL, &layout->channels);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_PLANARCONFIG, &layout->planar);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_COMPRESSION, &layout->compression);
  if (!nd_check_size (layout->width, layout->height, error))
    return FALSE;

  if (TIFFIsTiled (tiff))
    {
      TIFFGetField (tiff, TIFFTAG_TILEWIDTH, &layout->block_width);
      TIFFGetField (tiff, TIFFTAG_TILELENGTH, &layout->block_height);
    }
  else
    {
      TIFFGetFieldDefaulted (tiff, TIFFTAG_ROWSPERSTRIP, &layout->block_height);
      layout->block_height = MIN (layout->block_height, layout->height);
      layout->block_width = layout->width;
    }
  if (layout->channels == 1)
    layout->planar = PLANARCONFIG_CONTIG;

  if (layout->photometric > PHOTOMETRIC_PALETTE && layout->photometric != PHOTOMETRIC_CFA)
    {
      nd_set_not_bayer (error, ND_KIND_DEMOSAICED);
      return FALSE;
    }
  if (!TIFFIsCODECConfigured (layout->compression))
    {
      g_set_error (
          error, ND_ERROR, ND_ERROR_UNSUPPORTED,
          _("this libtiff lacks TIFF compression %d. Save the file uncompressed or with Deflate."),
            layout->compression);
      return FALSE;
    }

  const int bits = layout->bits;
  gboolean usable = layout->format == SAMPLEFORMAT_IEEEFP
                        ? bits == 16 || bits == 24 || bits == 32 || bits == 64
                        : layout->format <= SAMPLEFORMAT_VOID
                              && ((bits >= 2 && bits <= 16) || bits == 32 || bits == 64);
  if (layout->photometric == PHOTOMETRIC_PALETTE)
    usable = usable && bits <= 8 && layout->format == SAMPLEFORMAT_UINT
             && layout->planar == PLANARCONFIG_CONTIG
             && TIFFGetField (tiff, TIFFTAG_COLORMAP, &layout->palette[0], &layout->palette[1],
                              &layout->palette[2]);
  if (!usable || layout->channels < 1 || layout->channels > 8)
    {
      g_set_error (
          error, ND_ERROR, ND_ERROR_UNSUPPORTED,
          _("this kind of TIFF (%d channels of %d bits) holds no mosaic. Save it as 16-bit grey."),
            layout->channels, bits);
      return FALSE;
    }
  return TRUE;
}

/* Whether the file is long enough for what its header claims. */
static gboolean
can_hold (const NdTiffFile *file, const Layout *layout)
{
  /* Zstandard, the densest codec, needs 4 bytes for a flat block of 128 KiB. */
  const double expansion = layout->compression == COMPRESSION_NONE ? 1 : 32768;
  const double pixels = MAX ((double)layout->width * layout->height,
                             (double)layout->block_width * layout->block_height);
  const guint32 blocks =
      TIFFIsTiled (file->tiff) ? TIFFNumberOfTiles (file->tiff) : TIFFNumberOfStrips (file->tiff);
  const gsize size = file->input->size;

  if (layout->block_width == 0 || layout->block_height == 0 || pixels > ND_MAX_PIXELS
      || pixels * layout->channels * layout->bits / 8 > expansion * (double)size)
    return FALSE;
  for (guint32 i = 0; i < blocks; i++)
    {
      const guint64 start = TIFFGetStrileOffset (file->tiff, i);
      const guint64 length = TIFFGetStrileByteCount (file->tiff, i);
      if (length == 0 || start > size || length > size - start)
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_blocks (NdTiffFile *file, const Layout *layout, NdSamples *samples, GError **error)
{
  TIFF *tiff = file->tiff;
  const gboolean tiled = TIFFIsTiled (tiff);
  const gsize stride = tiled ? TIFFTileRowSize (tiff) : TIFFScanlineSize (tiff);
  const int planes = layout->planar == PLANARCONFIG_SEPARATE ? samples->channels : 1;
  g_autofree guint8 *block = nd_try_alloc (MAX (stride, 1) * layout->block_height, error);

  if (!block)
    return FALSE;
  for (int plane = 0; plane < planes; plane++)
    for (guint32 y = 0; y < layout->height; y += layout->block_height)
      for (guint32 x = 0; x < layout->width; x += layout->block_width)
        {
          const gsize rows = MIN (layout->block_height, layout->height - y);
          const tmsize_t size = (tmsize_t)(rows * stride);
          const tmsize_t got =
              tiled ? TIFFReadTile (tiff, block, x, y, 0, plane)
                    : TIFFReadEncodedStrip (tiff, TIFFComputeStrip (tiff, y, plane), block, size);
          if (size == 0 || got < size)
            {
              nd_set_damaged (error, file->problem);
              return FALSE;
            }
          for (gsize row = 0; row < rows; row++)
            store_row (layout, block + row * stride, plane,
                       MIN (layout->block_width, layout->width - x), samples,
                       (y + row) * layout->width + x);
        }
  return TRUE;
}

static gboolean
decode (NdTiffFile *file, NdSamples *samples, guint *top, GError **error)
{
  Layout layout;

  if (!read_layout (file->tiff, &layout, error))
    return FALSE;
  if (!can_hold (file, &layout))
    {
      nd_set_damaged (error, NULL);
      return FALSE;
    }

  const gboolean palette = layout.photometric == PHOTOMETRIC_PALETTE;
  const gboolean colour =
      palette || (layout.photometric == PHOTOMETRIC_RGB && layout.channels >= 3);
  const gboolean integer = layout.bits <= 16 && layout.format != SAMPLEFORMAT_IEEEFP
                           && layout.format != SAMPLEFORMAT_INT;
  *top = palette ? G_MAXUINT8 : (1U << (integer ? layout.bits : 16)) - 1;
  if (nd_samples_init (samples, integer ? ND_SAMPLE_U16 : ND_SAMPLE_FLOAT, layout.width,
                       layout.height, colour ? 3 : 1, error)
      && !read_blocks (file, &layout, samples, error))
    nd_samples_clear (samples);
  return samples->data != NULL;
}

gboolean
nd_decode_tiff (const NdInput *input, guint64 offset, NdSamples *samples, guint *top,
                GError **error)
{
  g_auto (NdTiffFile) file = { 0 };

  if (!nd_tiff_open (&file, input, error))
    return FALSE;
  if (offset != TIFFCurrentDirOffset (file.tiff) && !TIFFSetSubDirectory (file.tiff, offset))
    {
      nd_set_damaged (error, file.problem);
      return FALSE;
    }
  return decode (&file, samples, top, error);
}

static char *
get_text (TIFF *tiff, guint32 tag)
{
  const char *text = NULL;

  return TIFFGetField (tiff, tag, &text) && text && *text ? g_utf8_make_valid (text, -1) : NULL;
}

NdSource *
nd_read_tiff (const NdInput *input, GError **error)
{
  g_auto (NdTiffFile) file = { 0 };
  g_auto (NdSamples) samples = { 0 };
  guint16 orientation = 1;
  guint top = 0;

  if (!nd_tiff_open (&file, input, error) || !decode (&file, &samples, &top, error))
    return NULL;

  const NdSensor sensor = nd_sensor_with_top (top);
  const int integer_bits = top > G_MAXUINT8 ? 16 : 8;
  NdSource *source =
      nd_samples_to_source (&samples, &sensor, ND_SOURCE_PICTURE,
                            samples.type == ND_SAMPLE_FLOAT ? 32 : integer_bits, input, error);
  if (!source)
    return NULL;

  TIFFGetField (file.tiff, TIFFTAG_ORIENTATION, &orientation);
  source->orientation = orientation >= 1 && orientation <= 8 ? orientation : 1;
  source->make = get_text (file.tiff, TIFFTAG_MAKE);
  source->model = get_text (file.tiff, TIFFTAG_MODEL);
  return source;
}
