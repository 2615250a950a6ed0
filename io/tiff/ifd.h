/* SPDX-License-Identifier: GPL-3.0-or-later */
/* TIFF directories, read and written tag by tag. libtiff drops the tags that it does not know and
 * cannot keep a maker note where its offsets point, and a DNG needs both. */

#pragma once

#include "io/tiff/tags.h"

#include <glib.h>

/* Files are written little-endian, straight from memory. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef enum
{
  ND_TYPE_BYTE = 1,
  ND_TYPE_ASCII,
  ND_TYPE_SHORT,
  ND_TYPE_LONG,
  ND_TYPE_RATIONAL,
  ND_TYPE_SBYTE,
  ND_TYPE_UNDEFINED,
  ND_TYPE_SSHORT,
  ND_TYPE_SLONG,
  ND_TYPE_SRATIONAL,
  ND_TYPE_FLOAT,
  ND_TYPE_DOUBLE,
  ND_TYPE_IFD,
  ND_TYPE_LONG8 = 16,
} NdTagType;

typedef struct
{
  guint16 id, type;
  guint32 count; /* at least 1 */
  const guint8 *data;
  gboolean big_endian;
  gboolean owned;
  gsize entry; /* its offset in the file that it was read from */
} NdTag;

typedef struct
{
  GArray *tags;
  guint64 offset, next; /* in the file that it was read from */
  gboolean cut;         /* some tag's value lies beyond the end of that file */
} NdIfd;

NdIfd *nd_ifd_new (void);
void nd_ifd_free (NdIfd *ifd);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdIfd, nd_ifd_free)

/* An unsigned number of 1 to 8 bytes. */
guint64 nd_load (const guint8 *data, int bytes, gboolean big_endian);
/* The bytes of one value, or 0 for an unknown type. */
int nd_type_size (guint type);

/* Reading. The tags point into `file`. */

gboolean nd_is_tiff (const guint8 *file, gsize size);
/* NULL if the directory does not lie within the file. */
NdIfd *nd_ifd_parse (const guint8 *file, gsize size, guint64 offset);
/* The first directory, then the others of its chain and their SubIFDs. It may be empty. */
GPtrArray *nd_ifd_parse_all (const guint8 *file, gsize size);

/* NULL if the tag is missing or `ifd` is NULL. */
const NdTag *nd_ifd_find (const NdIfd *ifd, guint id);
/* Always finite: 0 / 0, NaN and an index past the end give 0. */
double nd_tag_number (const NdTag *tag, gsize index);
/* The first value, limited to the range from 0 to G_MAXINT. */
int nd_ifd_get_int (const NdIfd *ifd, guint id, int fallback);
/* Leaves `values` alone unless the tag has exactly `count` of them. */
gboolean nd_ifd_get_numbers (const NdIfd *ifd, guint id, guint count, double *values);
/* Trimmed UTF-8, or NULL if that would be empty. */
char *nd_ifd_get_text (const NdIfd *ifd, guint id);
/* Whether all its strips or tiles lie within a file of that size. */
gboolean nd_ifd_pixels_fit (const NdIfd *ifd, gsize size);

/* Writing. Values are copied, and replace those that the tag had. */

void nd_ifd_set (NdIfd *ifd, guint id, NdTagType type, gsize count, const void *data);
/* `type` is one of the unsigned integers or a rational. */
void nd_ifd_set_numbers (NdIfd *ifd, guint id, NdTagType type, gsize count, const double *values);
void nd_ifd_set_number (NdIfd *ifd, guint id, NdTagType type, double value);
/* Does nothing for NULL. */
void nd_ifd_set_text (NdIfd *ifd, guint id, const char *text);
/* Does nothing for NULL. */
void nd_ifd_copy_tag (NdIfd *ifd, const NdTag *tag);
void nd_ifd_copy_all (NdIfd *ifd, const NdIfd *from);
void nd_ifd_remove (NdIfd *ifd, guint id);
/* Describes interleaved pixels. */
void nd_ifd_set_image (NdIfd *ifd, int width, int height, int channels, int bits, int photometric,
                       int compression);

/* Adds the directory and its values to `bytes`, which start at `base` in their file, and returns
 * its offset there. `wide` is for BigTIFF. */
guint64 nd_ifd_append (const NdIfd *ifd, GByteArray *bytes, guint64 base, gboolean wide);
/* Returns the header's size: 8, or 16 if it is wide. */
gsize nd_tiff_header (guint8 *header, guint64 first_ifd, gboolean wide);
