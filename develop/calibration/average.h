/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a master, which is the mean of the frames that are given for it. */

#pragma once

#include "develop/request.h"

/* `path` is a file of one or more frames, or a folder. Errors name the file. */
NdSource *nd_read_master (const NdRequest *request, const char *path, GError **error);
