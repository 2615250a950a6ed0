/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What each format's file provides to read.c and write.c, and what they provide to it. */

#pragma once

#include "io/io.h"
#include "io/output.h"

/* A file to read, mapped into memory. */
typedef struct
{
  const char *path;
  const guint8 *data;
  gsize size;
  NdReadOptions options;
} NdInput;

/* Samples that a reader fills. Rows follow each other without gaps. */
typedef struct
{
  void *data;
  NdSampleType type;
  int width, height;
  int channels; /* 1, or 3 for a mosaic saved as RGB */
} NdSamples;

/* Refuses a size that no mosaic has. */
gboolean nd_check_size (gint64 width, gint64 height, GError **error);
/* Checks the size first. The samples are not cleared. */
gboolean nd_samples_init (NdSamples *samples, NdSampleType type, gint64 width, gint64 height,
                          int channels, GError **error);
void nd_samples_clear (NdSamples *samples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdSamples, nd_samples_clear)
/* Takes the samples' memory. Three channels must be equal, or hold one colour at each pixel.
 * `sensor` may be NULL. */
NdSource *nd_samples_to_source (NdSamples *samples, const NdSensor *sensor, NdSourceKind kind,
                                int bits, const NdInput *input, GError **error);

/* Sets ND_ERROR_INPUT. `detail` is a library's own words, or NULL for a file that ends early. */
void nd_set_damaged (GError **error, const char *detail);
/* Like g_try_malloc (), with ND_ERROR_MEMORY. */
void *nd_try_alloc (gsize size, GError **error);

NdSource *nd_read_png (const NdInput *input, GError **error);
NdSource *nd_read_pnm (const NdInput *input, GError **error);
NdSource *nd_read_tiff (const NdInput *input, GError **error);
/* Returns NULL without an error if LibRaw does not recognise the file. */
NdSource *nd_read_raw (const NdInput *input, GError **error);

/* A picture to write. */
typedef struct
{
  NdOutput *output;
  NdEngine *engine;
  const NdRecipe *recipe;
  const NdSource *source;
  const NdMonitor *monitor;
  NdWriteOptions options; /* the defaults are filled in */
} NdWriteJob;

gboolean nd_write_tiff (const NdWriteJob *job, GError **error);
gboolean nd_write_png (const NdWriteJob *job, GError **error);
gboolean nd_write_jpeg (const NdWriteJob *job, GError **error);
gboolean nd_write_dng (const NdWriteJob *job, GError **error);
