/* SPDX-License-Identifier: GPL-3.0-or-later */
/* All that a user asks for, the same in every front end. */

#pragma once

#include "io/dump/dump.h"

#define ND_STANDARD_STREAM "-"
/* Between the paths of a master that is given several times. */
#define ND_MASTER_SEPARATOR "\x1f"

/* Its strings are interned, so it is copied by assignment. */
typedef struct
{
  NdSettings settings; /* the sensor has what was said, over the camera file */
  guint64 said;        /* a bit for each row of the table of settings; the rest take defaults */
  NdEngineOptions engine;

  const char *camera;
  const char *camera_file; /* NULL if `camera` is a name */
  const char *same_as, *dark, *flat, *flat_dark;
  NdDumpLayout layout;
  gboolean said_bits;
  int quality;
  int dng; /* an NdDngKind */
  gboolean recursive;
  const char *crop; /* see develop/crop.h */
  int resize;       /* the long side, or 0 */

  /* The front end sets these itself. */
  const char *output; /* NULL writes beside each input */
  const char *suffix;
  gboolean to_file;   /* `output` is no folder */
  gboolean to_stdout; /* without a format, bare RGB frames */
  gboolean has_format;
  NdFormat format;
  gboolean overwrite;
  int shard, shards; /* it takes one frame in `shards`, from index `shard` on; 0 takes all */

  const char *prefix; /* what stands before an option's name in messages: "--" or "" */
} NdRequest;

/* `texts` goes from the names in develop/options.h, and those of a dump's layout, to what the user
 * said. Errors are ND_ERROR_SETTINGS, except for a camera file of a later release. */
gboolean nd_request_init (NdRequest *request, GHashTable *texts, const char *prefix,
                          GError **error);
gboolean nd_request_says (const NdRequest *request, const char *setting);
/* Whether the frame at that index among all inputs falls to this run's shard. */
gboolean nd_request_takes (const NdRequest *request, guint index);

NdFormat nd_request_get_format (const NdRequest *request, NdSourceKind kind);
/* What was said, over the defaults for that kind of input. */
gboolean nd_request_get_settings (const NdRequest *request, NdSourceKind kind, NdSettings *settings,
                                  GError **error);
/* Whether a FITS becomes a FITS in its own units, whatever its levels are taken to be. */
gboolean nd_request_keeps_units (const NdRequest *request, NdSourceKind kind);
/* Fails if no result could be written for that kind of input. */
gboolean nd_request_check (const NdRequest *request, NdSourceKind kind, GError **error);
