/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads standard input or another pipe: a dump frame after frame, or else one whole file. */

#pragma once

#include "develop/item.h"

typedef struct NdPipe NdPipe;

gboolean nd_is_pipe (const char *path);
NdPipe *nd_pipe_new (const char *path, const NdDumpLayout *layout);
void nd_pipe_free (NdPipe *pipe);
/* Waits for a frame, and returns NULL at the end. The first is never NULL, but may have failed. */
NdItem *nd_pipe_next (NdPipe *pipe);
/* Whether it is known that no frame will follow. */
gboolean nd_pipe_has_ended (const NdPipe *pipe);
