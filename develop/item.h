/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An item is one frame of a run: where it comes from, where it goes, and what came of it. */

#pragma once

#include "io/dump/dump.h"

typedef enum
{
  ND_STATUS_PENDING,
  ND_STATUS_DONE,
  ND_STATUS_SKIPPED, /* its result is up to date */
  ND_STATUS_FAILED,
} NdStatus;

/* What a picture was developed with, for the mosaic as its file stores it. */
typedef struct
{
  int width, height; /* 0 until it is analysed */
  NdSourceKind kind;
  NdSettings settings;
  guint given, read; /* NdField bits; the other fields were guessed */
} NdValues;

typedef struct
{
  char *path;        /* as the user spelled it */
  char *subfolder;   /* the way to it from the folder that was named, or NULL */
  NdSourceKind kind; /* all that is no dump or FITS counts as a picture until it is read */
  int number;        /* from 1 in a file of several frames or a pipe, else 0 */
  GBytes *bytes;     /* from a pipe, until they are read */
  gboolean alone;    /* those bytes hold no earlier frame */
  gint64 pixels;     /* an estimate */
  /* Digests of the input's place, of a sample of its content, and of its size and time. They are
   * NULL for a pipe. */
  char *place, *content, *state;
  char *moment; /* a digest of the time at which a raw was taken, once it is read, or NULL */

  int threads; /* its share of the processors, or 0 for all that the options allow */
  char *output;
  int attempt;  /* which of its possible names that is, from 1 */
  char *tag;    /* names its work among all processes; see develop/lease.h. NULL for a pipe */
  int lease;    /* a descriptor while this process has the frame to itself, else -1 */
  char *digest; /* a digest of all that the result depends on, or NULL for a pipe */

  NdStatus status;
  GError *error;
  NdValues values;
  GPtrArray *notes;
  char *model;
  const char *device;
} NdItem;

NdItem *nd_item_new (const char *path);
void nd_item_free (NdItem *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdItem, nd_item_free)

void nd_item_fail (NdItem *item, const char *message);
/* Such as "clip.raw, frame 3". */
char *nd_item_get_name (const NdItem *item);
NdSource *nd_item_read (const NdItem *item, const NdDumpLayout *layout, int threads,
                        GError **error);

NdOrigin nd_values_get_origin (const NdValues *values, NdField field);
