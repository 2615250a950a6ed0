/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a mosaic saved as TIFF, in strips or tiles, with samples of any usual kind. */

#include "base/i18n.h"
#include "io/dng/dng.h"
#include "io/tiff/open.h"
#include "io/tiff/pages.h"
#include "io/tiff/rows.h"
#include "io/tiff/tags.h"

/* libtiff fills all of a strip that fails to decode, so a larger one is read row by row. */
#define MAX_STRIP_SIZE (8 << 20)

static void
choose_blocks (TIFF *tiff, NdTiffLayout *layout)
{
  if (TIFFIsTiled (tiff))
    {
      TIFFGetField (tiff, TIFFTAG_TILEWIDTH, &layout->block_width);
      TIFFGetField (tiff, TIFFTAG_TILELENGTH, &layout->block_height);
      return;
    }
  TIFFGetFieldDefaulted (tiff, TIFFTAG_ROWSPERSTRIP, &layout->block_height);
  layout->by_rows = TIFFStripSize64 (tiff) > MAX_STRIP_SIZE;
  layout->block_height = layout->by_rows ? 1 : MIN (layout->block_height, layout->height);
  layout->block_width = layout->width;
}

/* libtiff would refuse these. It keeps the tag only for the codecs that have a predictor. */
static void
take_over_predictor (TIFF *tiff, NdTiffLayout *layout)
{
  guint16 predictor = PREDICTOR_NONE;

  if (layout->compression == COMPRESSION_ADOBE_DEFLATE
      && TIFFGetField (tiff, TIFFTAG_PREDICTOR, &predictor)
      && nd_tiff_is_dng_predictor (layout, predictor)
      && TIFFSetField (tiff, TIFFTAG_PREDICTOR, PREDICTOR_NONE))
    layout->predictor = predictor;
  layout->swapped = TIFFIsByteSwapped (tiff);
}

static gboolean
read_layout (TIFF *tiff, NdTiffLayout *layout, GError **error)
{
  *layout = (NdTiffLayout) { .photometric = PHOTOMETRIC_MINISBLACK };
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
  choose_blocks (tiff, layout);
  take_over_predictor (tiff, layout);
  if (layout->channels == 1)
    layout->planar = PLANARCONFIG_CONTIG;

  if (layout->photometric > PHOTOMETRIC_PALETTE && layout->photometric != PHOTOMETRIC_CFA
      && !(layout->photometric == ND_PHOTOMETRIC_LINEAR_RAW && layout->channels == 1))
    {
      nd_refuse_sensor (error, ND_KIND_DEMOSAICED);
      return FALSE;
    }
  if (!TIFFIsCODECConfigured (layout->compression))
    {
      g_set_error (
          error, ND_ERROR, ND_ERROR_UNSUPPORTED,
          _ ("this libtiff lacks TIFF compression %d. Save the file uncompressed or with Deflate."),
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
          _ ("this kind of TIFF (%d channels of %d bits) holds no mosaic. Save it as 16-bit grey."),
          layout->channels, bits);
      return FALSE;
    }
  return TRUE;
}

static gsize
row_size (TIFF *tiff)
{
  return TIFFIsTiled (tiff) ? TIFFTileRowSize (tiff) : TIFFScanlineSize (tiff);
}

/* Whether the file is long enough for what its header claims. */
static gboolean
can_hold (const NdTiffFile *file, const NdTiffLayout *layout)
{
  /* Zstandard, the densest codec, needs 4 bytes for a flat block of 128 KiB. */
  const double expansion = layout->compression == COMPRESSION_NONE ? 1 : 32768;
  const double pixels = (double) layout->width * layout->height;
  const double block = (double) row_size (file->tiff) * layout->block_height;
  const guint32 blocks =
      TIFFIsTiled (file->tiff) ? TIFFNumberOfTiles (file->tiff) : TIFFNumberOfStrips (file->tiff);
  const gsize size = file->input->size;

  if (block == 0 || block > (double) nd_likely_size (file->input)
      || pixels * layout->channels * layout->bits / 8 > expansion * (double) size)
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
read_block (NdTiffFile *file, const NdTiffLayout *layout, guint32 x, guint32 y, int plane,
            guint8 *block, tmsize_t size)
{
  TIFF *tiff = file->tiff;

  if (layout->by_rows)
    return TIFFReadScanline (tiff, block, y, plane) > 0;
  if (TIFFIsTiled (tiff))
    return TIFFReadTile (tiff, block, x, y, 0, plane) >= size;
  return TIFFReadEncodedStrip (tiff, TIFFComputeStrip (tiff, y, plane), block, size) >= size;
}

/* With NULL for `samples`, it only finds out whether all blocks decode. */
static gboolean
read_blocks (NdTiffFile *file, const NdTiffLayout *layout, int channels, NdSamples *samples,
             GError **error)
{
  const gsize stride = row_size (file->tiff);
  const int planes = layout->planar == PLANARCONFIG_SEPARATE ? channels : 1;
  g_autofree guint8 *block = nd_try_alloc (stride * (layout->block_height + 1), error);

  if (!block)
    return FALSE;
  /* libjpeg only warns of missing data, and invents it. */
  file->heeds_warnings =
      layout->compression == COMPRESSION_JPEG || layout->compression == COMPRESSION_OJPEG;
  g_clear_pointer (&file->problem, g_free);
  for (int plane = 0; plane < planes; plane++)
    for (guint32 y = 0; y < layout->height; y += layout->block_height)
      for (guint32 x = 0; x < layout->width; x += layout->block_width)
        {
          const gsize rows = MIN (layout->block_height, layout->height - y);

          if (!read_block (file, layout, x, y, plane, block, (tmsize_t) (rows * stride))
              || (file->heeds_warnings && file->problem))
            {
              nd_set_damaged (error, file->problem);
              return FALSE;
            }
          for (gsize row = 0; samples && row < rows; row++)
            {
              if (layout->predictor)
                nd_tiff_undo_predictor (layout, block + row * stride, stride,
                                        block + layout->block_height * stride);
              nd_tiff_store_row (layout, block + row * stride, plane,
                                 MIN (layout->block_width, layout->width - x), samples,
                                 (y + row) * layout->width + x);
            }
        }
  return TRUE;
}

static gboolean
decode (NdTiffFile *file, NdSamples *samples, guint *top, GError **error)
{
  NdTiffLayout layout;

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
  const NdSampleType type = integer ? ND_SAMPLE_U16 : ND_SAMPLE_FLOAT;
  const int channels = colour ? 3 : 1;
  const gsize size = nd_sample_bytes (type) * layout.width * layout.height * channels;
  if (size > nd_likely_size (file->input) && !read_blocks (file, &layout, channels, NULL, error))
    return FALSE;
  if (nd_samples_init (samples, type, layout.width, layout.height, channels, error)
      && !read_blocks (file, &layout, channels, samples, error))
    nd_samples_clear (samples);
  return samples->data != NULL;
}

static gboolean
go_to (NdTiffFile *file, guint64 offset, GError **error)
{
  if (offset
      && (offset == TIFFCurrentDirOffset (file->tiff) || TIFFSetSubDirectory (file->tiff, offset)))
    return TRUE;
  nd_set_damaged (error, file->problem);
  return FALSE;
}

gboolean
nd_decode_tiff (const NdInput *input, guint64 offset, NdSamples *samples, guint *top,
                GError **error)
{
  g_auto (NdTiffFile) file = { 0 };

  return nd_tiff_open (&file, input, TRUE, error) && go_to (&file, offset, error)
         && decode (&file, samples, top, error);
}

/* What a page does not say, the file's first picture may, or the preview before that. */
static const NdIfd *
find_holder (const NdIfd *page, const GPtrArray *ifds, guint id)
{
  const NdIfd *picture = nd_tiff_find_picture (ifds);

  return nd_ifd_find (page, id) ? page : nd_ifd_find (picture, id) ? picture : ifds->pdata[0];
}

/* A grey page may have a pattern too, and does without one that makes no sense. */
static gboolean
read_pattern (NdSensor *sensor, const NdIfd *page, const GPtrArray *ifds, GError **error)
{
  const NdIfd *holder = find_holder (page, ifds, ND_TAG_CFA_PATTERN);
  const int photometric = nd_ifd_get_int (page, ND_TAG_PHOTOMETRIC, 0);

  if (!nd_ifd_find (holder, ND_TAG_CFA_PATTERN))
    return TRUE;
  if (photometric == ND_PHOTOMETRIC_CFA && holder == page)
    return nd_dng_read_filter (sensor, ifds->pdata[0], page, error);
  if (photometric == ND_PHOTOMETRIC_CFA)
    return nd_dng_read_cell (sensor, holder, error);
  if (photometric <= ND_PHOTOMETRIC_GREY)
    nd_dng_read_cell (sensor, holder, NULL);
  return TRUE;
}

NdSource *
nd_read_tiff (const NdInput *input, GError **error)
{
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (input->data, input->size);
  g_auto (NdTiffFile) file = { 0 };
  g_auto (NdSamples) samples = { 0 };
  guint top = 0;

  g_return_val_if_fail (ifds->len > 0, NULL);
  const NdTiffPages pages = nd_tiff_find_pages (input, ifds);
  if (!nd_tiff_open (&file, input, pages.shift == 0, error) || !go_to (&file, pages.offset, error))
    return NULL;
  file.shift = pages.shift;
  if (!decode (&file, &samples, &top, error))
    return NULL;

  g_autoptr (NdIfd) page = nd_ifd_parse (input->data, input->size, pages.offset);
  NdSensor sensor = nd_sensor_with_top (top);
  if (!read_pattern (&sensor, page, ifds, error))
    return NULL;

  const int integer_bits = top > G_MAXUINT8 ? 16 : 8;
  NdSource *source =
      nd_samples_to_source (&samples, &sensor, ND_SOURCE_PICTURE,
                            samples.type == ND_SAMPLE_FLOAT ? 32 : integer_bits, input, error);
  if (!source)
    return NULL;

  const int orientation =
      nd_ifd_get_int (find_holder (page, ifds, ND_TAG_ORIENTATION), ND_TAG_ORIENTATION, 1);
  source->orientation = orientation >= 1 && orientation <= 8 ? orientation : 1;
  source->make = nd_ifd_get_text (find_holder (page, ifds, ND_TAG_MAKE), ND_TAG_MAKE);
  source->model = nd_ifd_get_text (find_holder (page, ifds, ND_TAG_MODEL), ND_TAG_MODEL);
  nd_note_pictures (source, input, &pages.pictures);
  return source;
}
