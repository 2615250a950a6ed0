/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Keeps two processes, on any hosts, from developing one frame into one result at once.
 *
 * A lease is a lock on a byte beyond the input's end. It needs no file of its own and ends with its
 * process. It only saves work: without it, results still appear whole.
 */

#pragma once

#include "develop/item.h"

/* A digest of the frame and its result's path, the same wherever a host mounts their folder. */
char *nd_lease_make_tag (const NdItem *item, const char *output);
/* For a frame with a tag. FALSE while another holds the lease. */
gboolean nd_lease_take (NdItem *item);
/* Does nothing if the frame holds none. */
void nd_lease_release (NdItem *item);
