/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Recognises a file by its content and hands it to its reader. */

#include "base/i18n.h"
#include "io/dng/dng.h"
#include "io/dump/ser.h"
#include "io/fits/fits.h"
#include "io/map.h"
#include "io/metadata/lens.h"
#include "io/raw/raw.h"
#include "io/tiff/pages.h"

#include <string.h>

#define MAX_PICTURES 100000

static gboolean
has_bytes (const NdInput *input, gsize offset, const char *bytes)
{
  const gsize size = strlen (bytes);

  return input->size >= offset + size && memcmp (input->data + offset, bytes, size) == 0;
}

/* CRW, CR3, RAF, ORF, RW2 or MRW. */
static gboolean
has_raw_signature (const NdInput *input)
{
  return has_bytes (input, 6, "HEAPCCDR") || has_bytes (input, 4, "ftypcrx ")
         || has_bytes (input, 0, "FUJIFILM") || has_bytes (input, 0, "IIRO")
         || has_bytes (input, 0, "MMOR")
         || (input->size > 4 && memcmp (input->data, "IIU\0", 4) == 0)
         || has_bytes (input, 1, "MRM");
}

static const NdIfd *
find_cfa (const GPtrArray *ifds)
{
  for (guint i = 0; i < ifds->len; i++)
    if (nd_ifd_get_int (ifds->pdata[i], ND_TAG_PHOTOMETRIC, 0) == ND_PHOTOMETRIC_CFA)
      return ifds->pdata[i];
  return NULL;
}

/* Whether the first directory is the picture itself, and of no kind that raw files have. */
static gboolean
is_plain (const NdInput *input, const GPtrArray *ifds)
{
  const NdIfd *first = ifds->pdata[0];
  const gboolean branded =
      has_bytes (input, 8, "CR\2") || has_bytes (input, 8, "IIII") || has_bytes (input, 8, "MMMM");

  return !branded && nd_ifd_find (first, ND_TAG_WIDTH) && !nd_ifd_find (first, ND_TAG_DNG_VERSION)
         && (nd_ifd_get_int (first, ND_TAG_SUBFILE_TYPE, 0) & 1) == 0 && !find_cfa (ifds)
         && nd_ifd_get_int (first, ND_TAG_PHOTOMETRIC, 0) != ND_PHOTOMETRIC_LINEAR_RAW;
}

static gboolean
is_grey (const NdIfd *ifd)
{
  return nd_ifd_get_int (ifd, ND_TAG_PHOTOMETRIC, ND_PHOTOMETRIC_GREY) <= ND_PHOTOMETRIC_GREY
         && nd_ifd_get_int (ifd, ND_TAG_SAMPLES, 1) <= 2;
}

/* Most raw formats are TIFFs too. LibRaw would also take a grey TIFF that names a camera for that
 * camera's raw, and apply the wrong levels to it. */
static NdSource *
read_tiff_family (const NdInput *input, GError **error)
{
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (input->data, input->size);
  if (ifds->len == 0)
    {
      nd_set_damaged (error, NULL);
      return NULL;
    }

  const NdIfd *first = ifds->pdata[0];
  if (nd_ifd_find (first, ND_TAG_DNG_VERSION))
    return nd_read_dng (input, ifds, error);

  const NdIfd *cfa = find_cfa (ifds);
  const gboolean plain = is_plain (input, ifds);
  if (plain && is_grey (first))
    return nd_read_tiff (input, error);

  g_autoptr (GError) refusal = NULL;
  NdSource *source = nd_read_raw (input, &refusal);
  if (source)
    return source;

  g_autofree char *model = nd_ifd_get_text (first, ND_TAG_MODEL);
  if (refusal && !(plain && refusal->code == ND_ERROR_UNSUPPORTED))
    g_propagate_error (error, g_steal_pointer (&refusal));
  else if (model && !plain && cfa != first)
    g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                 _ ("LibRaw %s cannot read this raw file of the %s. It is cut off or too new: "
                    "convert it with Adobe DNG Converter or dnglab."),
                 nd_libraw_version (), model);
  else
    return nd_read_tiff (input, error);
  return NULL;
}

static NdSource *
read_input (const NdInput *input, GError **error)
{
  const guint8 *data = input->data;

  if (has_bytes (input, 0, ND_PNG_SIGNATURE))
    return nd_read_png (input, error);
  if (nd_is_pnm (data, input->size))
    return nd_read_pnm (input, error);
  if (nd_is_fits (data, input->size))
    return nd_read_fits (input, error);
  if (nd_is_tiff (data, input->size))
    return read_tiff_family (input, error);
  if (nd_refuse_ser (data, input->size, error))
    return NULL;
  if (has_bytes (input, 0, "XISF0100") || has_bytes (input, 0, "\x1f\x8b\x08"))
    {
      g_set_error_literal (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                           data[0] == 'X'
                               ? _ ("this is an XISF file. Save it as FITS first.")
                               : _ ("this file is compressed with gzip. Unpack it first."));
      return NULL;
    }
  if (has_bytes (input, 0, "FOVb"))
    {
      nd_refuse_sensor (error, ND_KIND_FOVEON);
      return NULL;
    }

  GError *refusal = NULL;
  NdSource *source = nd_read_raw (input, &refusal);
  if (refusal)
    g_propagate_error (error, refusal);
  else if (!source && has_raw_signature (input))
    g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                 _ ("this raw file is cut off, or too new for LibRaw %s. Copy it again, or convert "
                    "it with Adobe DNG Converter or dnglab."),
                 nd_libraw_version ());
  else if (!source && has_bytes (input, 0, "\xff\xd8\xff"))
    g_set_error_literal (
        error, ND_ERROR, ND_ERROR_UNSUPPORTED,
        _ ("a JPEG holds no mosaic: it is already demosaiced. Use the camera's raw file."));
  else if (!source)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                         _ ("this is not a raw file that LibRaw knows, nor a TIFF, PNG, PGM or "
                            "FITS. For a sensor dump, give the command --size and --bits."));
  return source;
}

static NdSource *
read_bytes (const char *path, GBytes *bytes, const NdReadOptions *options, GError **error)
{
  NdInput input = { path, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes) };
  NdSource *source = NULL;

  if (options)
    input.options = *options;
  if (input.size == 0)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                         _ ("the file is empty. Copy it again from its source."));
  else
    source = read_input (&input, error);
  if (source && source->dng)
    nd_source_read_lens (source, &input);
  return source;
}

int
nd_count_pictures (GBytes *file)
{
  const NdInput input = { NULL, g_bytes_get_data (file, NULL), g_bytes_get_size (file) };
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (input.data, input.size);
  gint64 count = 1;

  if (nd_is_pnm (input.data, input.size))
    count = nd_count_pnm (&input);
  else if (ifds->len > 1 && is_plain (&input, ifds) && is_grey (ifds->pdata[0]))
    count = nd_tiff_count_stack (&input, nd_tiff_find_picture (ifds));
  return count <= MAX_PICTURES ? (int) count : 1;
}

NdSource *
nd_source_read (const char *path, const NdReadOptions *options, GError **error)
{
  g_autoptr (GBytes) bytes = nd_map_file (path, error);
  g_autoptr (NdSource) source = bytes ? read_bytes (path, bytes, options, error) : NULL;

  if (source)
    source->file_size = g_bytes_get_size (bytes);
  return bytes && nd_map_check (bytes, error) ? g_steal_pointer (&source) : NULL;
}

NdSource *
nd_source_read_bytes (GBytes *bytes, const NdReadOptions *options, GError **error)
{
  return read_bytes (NULL, bytes, options, error);
}
