/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes a DNG's samples: lossless JPEG on every core, the rest with libtiff or LibRaw. */

#include "base/i18n.h"
#include "base/parallel.h"
#include "io/dng/dng.h"
#include "io/dng/ljpeg.h"
#include "io/raw/raw.h"

typedef struct
{
  const NdInput *input;
  const NdTag *offsets, *sizes;
  int tile_width, tile_height, across;
  NdSamples *samples;
  int worst; /* NdLjpegResult bits; atomic */
} Tiles;

static void
decode_tile (int index, int worker, gpointer data)
{
  Tiles *tiles = data;
  const NdSamples *samples = tiles->samples;
  const int x = index % tiles->across * tiles->tile_width;
  const int y = index / tiles->across * tiles->tile_height;
  const NdLjpegTarget target = {
    .samples = (guint16 *) samples->data + (gsize) y * samples->width + x,
    .stride = samples->width,
    .tile_width = tiles->tile_width,
    .width = MIN (tiles->tile_width, samples->width - x),
    .height = MIN (tiles->tile_height, samples->height - y),
  };
  const gsize start = (gsize) nd_tag_number (tiles->offsets, index);
  const gsize size = (gsize) nd_tag_number (tiles->sizes, index);

  if (g_atomic_int_get (&tiles->worst) == ND_LJPEG_DONE)
    g_atomic_int_or (&tiles->worst, nd_ljpeg_decode (tiles->input->data + start, size, &target));
}

/* Fails without an error for a kind of JPEG that is left to LibRaw. */
static gboolean
decode_ljpeg (const NdInput *input, const NdIfd *raw, int width, int height, NdSamples *samples,
              GError **error)
{
  const gboolean tiled = nd_ifd_find (raw, ND_TAG_TILE_OFFSETS) != NULL;
  const int rows = nd_ifd_get_int (raw, tiled ? ND_TAG_TILE_HEIGHT : ND_TAG_ROWS_PER_STRIP, height);
  Tiles tiles = {
    .input = input,
    .offsets = nd_ifd_find (raw, tiled ? ND_TAG_TILE_OFFSETS : ND_TAG_STRIP_OFFSETS),
    .sizes = nd_ifd_find (raw, tiled ? ND_TAG_TILE_SIZES : ND_TAG_STRIP_SIZES),
    .tile_width = tiled ? nd_ifd_get_int (raw, ND_TAG_TILE_WIDTH, 0) : width,
    .tile_height = MIN (rows, height),
    .samples = samples,
  };

  if (!tiles.offsets || !tiles.sizes || tiles.tile_width < 1 || tiles.tile_height < 1)
    return FALSE;

  tiles.across = (width - 1) / tiles.tile_width + 1;
  const int count = tiles.across * ((height - 1) / tiles.tile_height + 1);
  /* A sample takes a bit at least. */
  if (tiles.offsets->count < (guint) count || (gsize) width * height / 8 > input->size)
    {
      nd_set_damaged (error, NULL);
      return FALSE;
    }
  if (!nd_samples_init (samples, ND_SAMPLE_U16, width, height, 1, error))
    return FALSE;

  nd_parallel_for (count, input->options.threads, decode_tile, &tiles);
  if (tiles.worst & ND_LJPEG_DAMAGED)
    nd_set_damaged (error, _ ("a tile's lossless JPEG does not decode"));
  return tiles.worst == ND_LJPEG_DONE;
}

static void
linearise (NdFrame *frame, const NdTag *table)
{
  if (!table || frame->type != ND_SAMPLE_U16)
    return;

  g_autofree guint16 *curve = g_new (guint16, G_MAXUINT16 + 1);
  guint16 *data = nd_frame_pixel (frame, 0, 0);
  for (guint i = 0; i <= G_MAXUINT16; i++)
    {
      const double value = nd_tag_number (table, MIN (i, table->count - 1));
      curve[i] = (guint16) CLAMP (value, 0, G_MAXUINT16);
    }
  for (gsize i = 0; i < (gsize) frame->width * frame->height; i++)
    data[i] = curve[data[i]];
}

/* The name of a way of storing samples that nothing here decodes, or NULL. */
static const char *
missing_codec (const NdIfd *raw)
{
  const int compression = nd_ifd_get_int (raw, ND_TAG_COMPRESSION, ND_COMPRESSION_NONE);
  const NdTag *blocks = nd_ifd_find (raw, ND_TAG_SUB_TILE_SIZE);

  if (compression == ND_COMPRESSION_JPEG_XL)
    return "JPEG XL";
  if (compression == ND_COMPRESSION_VC5)
    return "VC-5";
  if (compression == ND_COMPRESSION_LOSSY_JPEG)
    return _ ("lossy JPEG");
  if (nd_ifd_get_int (raw, ND_TAG_ROW_INTERLEAVE, 1) > 1
      || nd_ifd_get_int (raw, ND_TAG_COLUMN_INTERLEAVE, 1) > 1 || nd_tag_number (blocks, 0) > 1
      || nd_tag_number (blocks, 1) > 1)
    return _ ("interleaved rows or columns");
  return NULL;
}

gboolean
nd_dng_decode (NdFrame *frame, const NdInput *input, const NdIfd *raw, GError **error)
{
  const int width = nd_ifd_get_int (raw, ND_TAG_WIDTH, 0);
  const int height = nd_ifd_get_int (raw, ND_TAG_HEIGHT, 0);
  const int compression = nd_ifd_get_int (raw, ND_TAG_COMPRESSION, ND_COMPRESSION_NONE);
  g_auto (NdSamples) samples = { 0 };
  g_autoptr (GError) problem = NULL;
  guint top;

  if (missing_codec (raw))
    {
      g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                   _ ("this DNG is stored with %s, which cannot be decoded here. Have Adobe DNG "
                      "Converter save it uncompressed, or for Camera Raw 7.1."),
                   missing_codec (raw));
      return FALSE;
    }
  if (!nd_check_size (width, height, error))
    return FALSE;
  if (!nd_ifd_pixels_fit (raw, input->size))
    {
      nd_set_damaged (error, NULL);
      return FALSE;
    }

  if (compression == ND_COMPRESSION_JPEG
          ? decode_ljpeg (input, raw, width, height, &samples, &problem)
          : nd_decode_tiff (input, raw->offset, &samples, &top, &problem))
    {
      nd_frame_take_samples (frame, &samples);
      nd_dng_apply_opcodes (frame, raw, ND_TAG_OPCODES_1, NULL);
      linearise (frame, nd_ifd_find (raw, ND_TAG_LINEARISATION));
      return TRUE;
    }

  /* LibRaw knows the rarer kinds of JPEG, and bears with directories that libtiff refuses. */
  nd_samples_clear (&samples);
  const gboolean plain =
      compression == ND_COMPRESSION_NONE
      && (double) width * height * nd_ifd_get_int (raw, ND_TAG_BITS, 16) / 8
             <= (double) input->size - nd_ifd_get_int (raw, ND_TAG_STRIP_OFFSETS, G_MAXINT);
  if ((plain || !problem) && nd_frame_decode_with_libraw (frame, input, problem ? NULL : &problem))
    {
      nd_dng_apply_opcodes (frame, raw, ND_TAG_OPCODES_1, NULL);
      return TRUE;
    }
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}
