/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The source's Exif, GPS, maker notes and XMP, made fit for the output. */

#pragma once

#include "io/format.h"
#include "io/tiff/ifd.h"

/* The start of the Software tag in every file that we write. */
#define ND_SOFTWARE "Neural Demosaic"

typedef struct
{
  /* The first bytes of a little-endian TIFF. They must stay at offset 0, because maker notes count
   * from there. The header still has to be pointed at `ifd`. */
  GByteArray *head;
  NdIfd *ifd; /* the descriptive tags of the first directory, and its links into `head` */
  char *xmp;  /* or NULL */
} NdMetadata;

/* Metadata that cannot be read is left out. So are the maker notes if the Exif block would have
 * more than `limit` bytes; 0 is no limit. */
void nd_metadata_collect (NdMetadata *metadata, const NdWriteJob *job, NdFormat format,
                          gsize limit);
/* A step of that: fills the empty `head`, `ifd` and `xmp` from the source's file, if it can. */
void nd_metadata_read_source (NdMetadata *metadata, const NdWriteJob *job, NdFormat format,
                              gboolean maker_notes);
/* Another: puts over that what the XMP sidecars of the file at `source` say of the picture. */
void nd_metadata_add_sidecars (NdMetadata *metadata, const char *source);
void nd_metadata_clear (NdMetadata *metadata);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdMetadata, nd_metadata_clear)

/* A complete Exif block, for PNG and JPEG. */
GByteArray *nd_metadata_to_exif (const NdMetadata *metadata);

/* For TIFF and DNG: begin, add the pixels to the output and their tags to `ifd`, then end. `sub`
 * becomes the SubIFD unless it is NULL. A BigTIFF (`wide`) loses what lies in `head`. */
gboolean nd_metadata_begin_tiff (const NdMetadata *metadata, NdOutput *output, GError **error);
gboolean nd_metadata_end_tiff (NdMetadata *metadata, const NdIfd *sub, gboolean wide,
                               NdOutput *output, GError **error);
