/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a master, which is the mean of the frames that are given for it. */

#pragma once

#include "develop/request.h"

/* `paths` has files of one or more frames, or folders, parted by ND_MASTER_SEPARATOR. Adds the
 * files that it has read to `files`. Errors name the file. */
NdSource *nd_read_master (const NdRequest *request, const char *paths, GPtrArray *files,
                          GError **error);
