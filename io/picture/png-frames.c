/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The pictures of an animated PNG, or of several PNGs in a row. libpng knows neither, so each is
 * cut out as a PNG of its own. A frame that only patches the one before is no exposure, and is
 * left.
 */

#include "io/picture/png-frames.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

#define SIGNATURE_SIZE 8
#define OVERHEAD 12     /* a chunk's length, type and checksum */
#define SEQUENCE_SIZE 4 /* the number that an animation's chunks begin with */
#define HEADER_SIZE 13
#define CONTROL_SIZE 26

typedef struct
{
  const guint8 *start, *body, *end;
  guint32 size;
} PngChunk;

typedef struct
{
  const guint8 *file;   /* the signature of its PNG */
  const guint8 *pixels; /* that PNG's first IDAT */
  const guint8 *own;    /* its fcTL, or the first IDAT */
} PngFrame;

static gboolean
read_chunk (const NdInput *input, const guint8 *at, PngChunk *chunk)
{
  const gsize left = input->data + input->size - at;

  if (left < OVERHEAD || png_get_uint_32 (at) > left - OVERHEAD)
    return FALSE;
  *chunk = (PngChunk) { at, at + 8, at + OVERHEAD + png_get_uint_32 (at), png_get_uint_32 (at) };
  return TRUE;
}

static gboolean
is (const PngChunk *chunk, const char *type)
{
  return memcmp (chunk->start + 4, type, 4) == 0;
}

/* Whether the frame replaces every pixel. */
static gboolean
is_whole (const PngChunk *control, const PngChunk *header, gboolean transparent)
{
  const gboolean alpha = transparent || header->body[9] & PNG_COLOR_MASK_ALPHA;

  return control->size == CONTROL_SIZE && memcmp (control->body + 4, header->body, 8) == 0
         && (!alpha || control->body[CONTROL_SIZE - 1] == 0);
}

/* Counts the pictures of one PNG, and returns its end, or NULL if it has none. */
static const guint8 *
walk_file (const NdInput *input, const guint8 *file, NdPictures *pictures, PngFrame *found)
{
  const guint8 *pixels = NULL;
  gboolean transparent = FALSE;
  PngChunk header, chunk;

  if (!read_chunk (input, file + SIGNATURE_SIZE, &header) || header.size != HEADER_SIZE)
    return NULL;
  for (chunk = header; !is (&chunk, "IEND");)
    {
      if (!read_chunk (input, chunk.end, &chunk))
        return NULL;

      const gboolean first = !pixels && is (&chunk, "IDAT");
      const gboolean later = pixels && is (&chunk, "fcTL");
      transparent |= is (&chunk, "tRNS");
      pixels = first ? chunk.start : pixels;
      if (later && !is_whole (&chunk, &header, transparent))
        pictures->others++;
      else if ((first || later) && ++pictures->count == MAX (input->options.picture, 1))
        *found = (PngFrame) { file, pixels, chunk.start };
    }
  return chunk.end;
}

static NdPictures
walk (const NdInput *input, PngFrame *found)
{
  NdPictures pictures = { 0 };
  const guint8 *at = input->data;

  while (at && !(found->file && input->options.picture > 0)
         && nd_input_has (input, at - input->data, ND_PNG_SIGNATURE))
    at = walk_file (input, at, &pictures, found);
  pictures.cut = !at;
  return pictures;
}

NdPictures
nd_count_png (const NdInput *input)
{
  const NdInput whole = { .data = input->data, .size = input->size };

  return walk (&whole, &(PngFrame) { 0 });
}

static gboolean
append_data (GString *png, const PngChunk *chunk)
{
  guint8 word[4];

  if (chunk->size < SEQUENCE_SIZE
      || crc32_z (0, chunk->start + 4, (gsize) chunk->size + 4) != png_get_uint_32 (chunk->end - 4))
    return FALSE;

  const guint32 size = chunk->size - SEQUENCE_SIZE;
  png_save_uint_32 (word, size);
  g_string_append_len (png, (const char *) word, sizeof word);
  g_string_append (png, "IDAT");
  g_string_append_len (png, (const char *) chunk->body + SEQUENCE_SIZE, size);
  png_save_uint_32 (word, crc32_z (0, (guint8 *) png->str + png->len - size - 4, (gsize) size + 4));
  g_string_append_len (png, (const char *) word, sizeof word);
  return TRUE;
}

GBytes *
nd_extract_png (const NdInput *input, GError **error)
{
  static const char end[] = "\0\0\0\0IEND\xae\x42\x60\x82";
  PngFrame frame = { 0 };
  PngChunk chunk;

  walk (input, &frame);
  if (!frame.file)
    {
      nd_set_damaged (error, NULL);
      return NULL;
    }
  g_autoptr (GString) png = g_string_new_len ((const char *) frame.file, frame.pixels - frame.file);
  for (const guint8 *at = frame.own; read_chunk (input, at, &chunk) && !is (&chunk, "IEND")
                                     && (at == frame.own || !is (&chunk, "fcTL"));
       at = chunk.end)
    if (is (&chunk, "IDAT"))
      g_string_append_len (png, (const char *) at, chunk.end - at);
    else if (is (&chunk, "fdAT") && !append_data (png, &chunk))
      {
        nd_set_damaged (error, "fdAT: CRC error");
        return NULL;
      }
  g_string_append_len (png, end, sizeof end - 1);
  return g_string_free_to_bytes (g_steal_pointer (&png));
}
